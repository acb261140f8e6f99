"""One message's points, in the order that the sensor sent them."""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernel import Bytes, Floats, inlined_kernel, kernel

Intensities = NDArray[np.float32]

MAX_POINTS = 10_000_000
MAX_SPAN_S = 30.0  # how far a point's time may lie from the rest of its message
_ALL_BUT_SIGN = 2**63 - 1  # as a float, this is NaN


class PointStatus(IntEnum):
    """What became of a point. Kernels hold these numbers, so never reorder them."""

    KEPT = 0
    INVALID = 1
    OUT_OF_RANGE = 2
    SPIKE = 3
    NOT_SAMPLED = 4
    NO_POSE = 5
    NO_HOME = 6
    WILD = 7
    OTHER_DATUM = 8
    SURFACE_FULL = 9
    FRAME_CHANGED = 10
    REJECTED = 11
    LOW_CONFIDENCE = 12
    FLAGGED = 13
    NO_TIDE = 14
    NO_RTK = 15
    ABOVE_GROUND = 16
    LOW_NOISE = 17
    HIGH_NOISE = 18
    ON_THE_WATER = 19  # a lidar's, beside a sonar that maps the bed

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


class Shoal(NamedTuple):
    """Neighbouring returns of one scan that stand above the bed, and may be a hazard."""

    rise_m: float  # how much nearer than the bed they are, along the beam
    pings: int = 1  # of a single beam: how many in a row stand above the bed
    beams: slice = slice(0, 1)
    is_dense: bool = False  # of a multibeam, where a real object gives many returns
    is_ringing: bool = False  # so near that the sounder may have heard its own transducer
    is_aerated: bool = False  # as near as the bubbles under a hull


@dataclass
class Scan:
    """A dropped point stays in its place. Each filter only flags it."""

    frame_id: str
    stamp_s: float
    xyz: Floats  # one row a point, in the message's own frame; NaN where there was no return
    offsets_s: Floats  # each point's time after the stamp; NaN where it makes no sense
    statuses: Bytes
    rings: NDArray[Any] | None  # which laser or row each point is of; only these are neighbours
    fan_rad: tuple[float, float] | None = None  # a LaserScan's first angle, and its step
    angles_guessed: bool = False
    cone_rad: float | None = None  # a Range's field of view
    intensities_db: Intensities | None = None  # each point's, as the sensor gave it; NaN for none
    angles_rad: Floats | None = None  # each beam's from nadir, positive to starboard
    sound_speed_m_s: float | None = None  # what the sonar made its ranges with, if it says
    sound_speed_guessed: bool = False  # it gave travel times and no speed
    is_swath: bool = False  # a SonarDetections: a fan about x that hangs down from the sensor
    is_scattered: bool = False  # a swath whose angles change from ping to ping, with no even steps
    is_placed: bool = False  # a ping of a multibeam's file, which the sonar has georeferenced
    limits_m: tuple[float, float] = (0.0, math.inf)  # of the range, where the message states them
    shoals: list[Shoal] = field(default_factory=list)  # which the spike filter notes

    @classmethod
    def of(
        cls,
        frame_id: str,
        stamp_s: float,
        xyz: Floats,
        offsets_s: Floats | None = None,
        rings: NDArray[Any] | None = None,
        **shape: Any,
    ) -> "Scan":
        count = len(xyz)
        offsets_s = np.zeros(count) if offsets_s is None else offsets_s
        statuses = np.zeros(count, np.uint8)
        return cls(frame_id, stamp_s, xyz, offsets_s, statuses, rings, **shape)

    @property
    def is_fan(self) -> bool:
        """Returns whether the message's type promises that its beams are in order."""
        return self.fan_rad is not None or self.is_swath

    @property
    def type_name(self) -> str:
        if self.is_swath:
            return "SonarDetections"
        return "LaserScan" if self.is_fan else "PointCloud2" if self.cone_rad is None else "Range"

    @cached_property
    def span_s(self) -> tuple[float, float]:
        """Returns the first and last offset, counting beams with no return too."""
        return extremes(self.offsets_s)

    def last_echo_s(self) -> float:
        """Returns the offset at which the measuring ended. Call it after the filters.

        A multibeam's beams are timed as they are sent, and it listens until the last good echo.
        """
        if not (self.is_swath and self.sound_speed_m_s):
            return self.span_s[1]
        last_s = _last_echo_s(self.xyz, self.offsets_s, self.statuses, self.sound_speed_m_s)
        return max(self.span_s[1], min(last_s, MAX_SPAN_S))

    @property
    def kept(self) -> int:
        """Returns how many points are still kept."""
        return len(self.statuses) - int(np.count_nonzero(self.statuses))

    @property
    def has_kept(self) -> bool:
        return has_status(self.statuses, PointStatus.KEPT)

    def drop(self, verdict: PointStatus) -> None:
        """Flags every point that is still kept."""
        self.statuses[self.statuses == PointStatus.KEPT] = verdict


def has_status(statuses: Bytes, status: PointStatus) -> bool:
    """For the few beams of a ping, searching bytes is several times as quick as numpy."""
    return status in statuses.tobytes()


def as_intensities(values: Any) -> Intensities:
    """Returns a copy, which a correction may change."""
    with np.errstate(invalid="ignore", over="ignore"):
        levels: Intensities = np.array(values, np.float32, order="C").reshape(-1)
    np.putmask(levels, np.isinf(levels), np.nan)
    return levels


@kernel
def _last_echo_s(xyz: Floats, offsets_s: Floats, statuses: Bytes, speed_m_s: float) -> float:
    last_s = -np.inf
    for beam in range(len(xyz)):
        if statuses[beam] in (PointStatus.KEPT.value, PointStatus.NOT_SAMPLED.value):
            range_m = math.sqrt(xyz[beam, 0] ** 2 + xyz[beam, 1] ** 2 + xyz[beam, 2] ** 2)
            last_s = max(last_s, offsets_s[beam] + 2 * range_m / speed_m_s)
    return last_s


@kernel
def extremes(values: Floats) -> tuple[float, float]:
    """Returns NaN if all values are NaN. It compares integers, as only those run as SIMD."""
    least, most, bits = _ALL_BUT_SIGN, -_ALL_BUT_SIGN, values.view(np.int64)
    for at in range(len(values)):
        rank, is_known = _in_order(bits[at]), values[at] == values[at]
        least = min(least, rank if is_known else _ALL_BUT_SIGN)
        most = max(most, rank if is_known else -_ALL_BUT_SIGN)
    first, last = np.int64(_in_order(least)), np.int64(_in_order(most))
    return float(first.view(np.float64)), float(last.view(np.float64))


@inlined_kernel
def _in_order(bits: int) -> int:
    """Turns a float's bits into an integer that sorts as the float does, or back."""
    return bits ^ (bits >> 63 & _ALL_BUT_SIGN)
