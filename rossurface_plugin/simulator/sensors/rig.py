"""What every sensor has in common: a mount on a moving vehicle, and rays into the scene."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ...events import Triple
from ...kernel import Bytes, Floats
from ..rotations import ned_to_enu, rotated
from ..scenario import Scenario
from ..scenes import Scene
from ..vehicle.track import Mover

_FLU_TO_FRD = np.array([1.0, -1.0, -1.0])


class Echo(IntEnum):
    """What a beam's return truly was."""

    GROUND = 0
    NOTHING = 1
    BUBBLE = 2
    FISH = 3


@dataclass(frozen=True)
class Measurement:
    """One message, and the truth about each of its beams."""

    fields: dict[str, Any]  # all but the header
    echoes: Bytes
    targets: Floats  # where the beam's axis meets the scene; not finite where it does not
    returns: Floats  # where the reported range puts it


class Sensor(Protocol):
    """A sensor keeps no state, so a message depends only on its index."""

    type: str
    frame_id: str
    mount_deg: Triple
    swath_deg: float

    def span_s(self, index: int) -> tuple[float, float]:
        """Returns when a message's first and last beams are measured."""

    def measure(self, index: int, random: np.random.Generator) -> Measurement: ...


@dataclass(frozen=True)
class Rig:
    scenario: Scenario
    scene: Scene
    mover: Mover
    lever_frd: Triple
    origin: Triple  # of the vehicle's own local frame
    is_afloat: bool
    is_second: bool = False  # of two sensors that map one surface

    def rays(self, mount_deg: Triple, times_s: Floats, beams_flu: Floats) -> tuple[Floats, Floats]:
        """Returns origins and directions in the scene. Give one time, or one for each beam.

        Beams may come in bundles, as (rays, beams, 3).
        """
        poses = self.mover.poses(times_s)
        to_body = _to_body(tuple(mount_deg), tuple(self.scenario.misalignment_deg))
        origins = poses[:, :3] + ned_to_enu(rotated(poses[:, 3:], self.lever_frd))
        turns = poses[:, 3:] * (0, 0, 1) if self.scenario.stabilised else poses[:, 3:]
        return origins, ned_to_enu(rotated(turns, beams_flu @ to_body))

    def cast(self, origins: Floats, directions: Floats, reach_m: float) -> Floats:
        starts = np.broadcast_to(origins, directions.shape).reshape(-1, 3)
        ranges = self.scene.cast(starts, directions.reshape(-1, 3), reach_m)
        return ranges.reshape(directions.shape[:-1])


@lru_cache
def _to_body(mount_deg: Triple, misalignment_deg: Triple) -> Floats:
    mounted = rotated(np.radians(mount_deg), np.diag(_FLU_TO_FRD))
    return rotated(np.radians(misalignment_deg), mounted)


def beams(azimuths_rad: ArrayLike, elevations_rad: ArrayLike = 0.0) -> Floats:
    """Returns unit vectors, turned left from the sensor's x axis and then up."""
    left, up = np.broadcast_arrays(azimuths_rad, elevations_rad)
    return np.stack([np.cos(up) * np.cos(left), np.cos(up) * np.sin(left), np.sin(up)], axis=-1)


def ends(origins: Floats | float, directions: Floats, ranges: Floats) -> Floats:
    return origins + directions * np.where(np.isfinite(ranges), ranges, np.nan)[:, None]
