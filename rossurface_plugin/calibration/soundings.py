"""A sample of soundings that can be georeferenced again, with another mount and latency."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..kernel import Floats
from ..navigation.rotations import matrices, quaternion

TICK_S, _LAG_STEP_S = 0.04, 0.12
# `time_s` is the autopilot's uptime, continued across reboots and sessions.
SOUNDING = np.dtype([("time_s", "f8"), ("lag_gain", "f8"), ("xyz", "f8", 3), ("placed", "f8", 3)])


@dataclass(frozen=True)
class PoseTrack:
    """The sensor's 3 × 4 transforms into the grid, every TICK_S. The track may have gaps."""

    ticks: Floats
    poses: Floats

    def at(self, times_s: Floats) -> Floats:
        """Interpolates the transforms. They are NaN in a gap."""
        ticks = times_s / TICK_S
        before = np.clip(np.searchsorted(self.ticks, ticks, "right") - 1, 0, len(self.ticks) - 2)
        share = ticks - self.ticks[before]
        is_gap = self.ticks[before + 1] - self.ticks[before] > 1
        share[(share < 0) | (share > 1) | is_gap] = np.nan
        poses = self.poses[before]
        return poses + (self.poses[before + 1] - poses) * share[:, None, None]


@dataclass(frozen=True)
class BeamSample:
    """Sorted by time. A `correction` is roll, pitch and yaw in radians, and latency in seconds."""

    rows: Any  # of SOUNDING
    bends: Floats  # what georeferencing adds to a straight ray, such as refraction
    track: PoseTrack
    mount: Floats  # from the sensor's frame to the body's
    is_single_beam: bool

    @classmethod
    def of(cls, rows: Any, track: PoseTrack, mount: Floats, is_single_beam: bool) -> Self:
        rows = rows[np.argsort(rows["time_s"], kind="stable")]
        poses = track.at(rows["time_s"])
        straight = _transformed(poses, rows["xyz"])
        # Only heights are compared, so returns from walls and ceilings are of no use.
        looks_down = poses[:, 2, 3] - straight[:, 2] > 0.15 * np.linalg.norm(rows["xyz"], axis=1)
        whole = cls(rows, rows["placed"] - straight, track, mount, is_single_beam)
        return whole.only(looks_down)

    @property
    def times_s(self) -> Floats:
        return self.rows["time_s"]

    @property
    def range_m(self) -> float:
        return float(np.median(np.linalg.norm(self.rows["xyz"], axis=1)))

    def only(self, which: Any) -> Self:
        return replace(self, rows=self.rows[which], bends=self.bends[which])

    def georeferenced(self, correction: Floats) -> Floats:
        """A point is NaN if the pose is not known at its new time."""
        return _transformed(self._poses(correction[3]), self._turned(correction)) + self.bends

    def motion(self, correction: Floats) -> Floats:
        """Returns the derivatives of each point by the three angles, and twice by the latency.

        Those two are taken just before and just after, so they do not share the pose's noise.
        """
        rays, poses = self._turned(correction), self._poses(correction[3])
        axes = np.array([turn(correction)[:, 0], turn(correction * (0, 0, 1, 0))[:, 1], (0, 0, 1)])
        swings = np.cross((axes @ self.mount)[None], rays[:, None]).transpose(0, 2, 1)
        speeds = (
            np.nan_to_num(_transformed(self._poses(correction[3] + step_s) - poses, rays) / step_s)
            for step_s in (-_LAG_STEP_S, _LAG_STEP_S)
        )
        return np.dstack([poses[:, :, :3] @ swings, *speeds])

    def _poses(self, lag_s: float) -> Floats:
        return self.track.at(self.times_s + lag_s * self.rows["lag_gain"])

    def _turned(self, correction: Floats) -> Floats:
        return self.rows["xyz"] @ (self.mount.T @ turn(correction) @ self.mount).T


def turn(correction: Floats) -> Floats:
    """Rotates about the body's axes, because a downward mount's Euler angles are gimbal-locked."""
    return matrices(np.array([quaternion(correction[:3].tolist())]))[0]


def _transformed(poses: Floats, xyz: Floats) -> Floats:
    return np.einsum("nij,nj->ni", poses[:, :, :3], xyz) + poses[:, :, 3]
