"""Pings that have their pose, and wait to be placed together.

All that depends on the moment is noted when a ping is due. So a batch may have any size.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..georeference import Georeferencer, Soundings
from ..georeference.georeferencer import Placed
from ..georeference.sensor_poses import PosedScan
from ..georeference.soundings import NO_INTENSITIES, LineCounter, Ping
from ..georeference.tpu import NO_TPU, TpuInputs
from ..kernel import Floats, Integers, kernel
from .ping_numbers import PingId

LEAST_POINTS = 32  # that a ping counts as, so that a batch of single beams stays small

_NOWHERE = np.nan, np.nan, np.nan
_NOT_YET: tuple[Any, Any, Any, Any] = None, None, None, None


class DuePing(NamedTuple):
    name: PingId
    scan: PosedScan | Placed
    georeferencer: Georeferencer
    clock_rate: float
    is_sonar: bool
    is_afloat: bool
    position_sd_m: float
    tpu: TpuInputs
    wet_below_m: float | None  # of a lidar that scans the banks


class PingBatch:
    def __init__(self) -> None:
        self.pings: list[DuePing] = []
        self.points = 0

    def fits(self, ping: DuePing) -> bool:
        if not self.pings:
            return True
        first = self.pings[0]
        return (
            isinstance(first.scan, PosedScan)
            and isinstance(ping.scan, PosedScan)
            and ping.georeferencer is first.georeferencer
            and ping.name.source == first.name.source
            and ping.scan.axes is first.scan.axes
            and (ping.scan.timed.scan.intensities_db is None)
            == (first.scan.timed.scan.intensities_db is None)
        )

    def add(self, ping: DuePing, points: int) -> None:
        self.pings.append(ping)
        self.points += max(points, LEAST_POINTS)


def placed(pings: Sequence[DuePing]) -> list[Placed]:
    """Takes pings that fit together."""
    if not isinstance(first := pings[0].scan, PosedScan):
        return [first]
    return pings[0].georeferencer.place([e.scan for e in pings if isinstance(e.scan, PosedScan)])


def sensors_of(pings: Sequence[Ping]) -> Floats:
    return np.array([each.sensor or _NOWHERE for each in pings])


def soundings_of(
    names: Sequence[PingId], scans: Sequence[Placed], rates: Sequence[float], lines: LineCounter
) -> Soundings:
    """Takes one scan, or all that were placed together. The soundings have no TPU yet.

    `rates` are those of the autopilot's clock.
    """
    beams, pings = zip(*scans, strict=True)
    own = [each.timed.scan for each in pings]
    ties_s = np.array([(each.timed.ground_s, each.timed.offset_s) for each in pings], float)
    of_pings = (
        [each.offsets_s for each in own],
        np.array([len(each.xyz) for each in own]),
        ties_s,
        np.array(rates, float),
        lines.lines(sensors_of(pings)),
        np.array([each.number for each in names]),
    )
    intensities_db = [each.intensities_db for each in own if each.intensities_db is not None]
    soundings = _PingSoundings(
        names[0].source,
        beams[0].xyz if beams[0].batch_xyz is None else beams[0].batch_xyz,
        _joined([each.statuses for each in own]),
        *_NOT_YET,
        NO_TPU,
        _joined(intensities_db) if intensities_db else NO_INTENSITIES,
        _joined([each.origins for each in beams]),
        messages=pings,
    )
    soundings.defer_columns(of_pings)
    return soundings


class _PingSoundings(Soundings):
    """Makes each row's time, line, ping and beam when one is first read. Gridding needs none."""

    def defer_columns(self, of_pings: tuple[Any, ...]) -> None:
        self._of_pings = of_pings
        del self.times_s, self.lines, self.pings, self.beams

    def __getattr__(self, name: str) -> Any:
        if name not in ("times_s", "lines", "pings", "beams"):
            raise AttributeError(name)
        offsets_s, *others = self._of_pings
        self.times_s, self.lines, self.pings, self.beams = _columns(_joined(offsets_s), *others)
        return getattr(self, name)


def _joined(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """A large cloud is a batch of its own, and is not copied."""
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


@kernel
def _columns(
    offsets_s: Floats,
    counts: Integers,
    ties_s: Floats,
    rates: Floats,
    lines: Integers,
    numbers: Integers,
) -> tuple[Floats, Integers, Integers, Integers]:
    """Returns each sounding's time, line, ping and beam."""
    times_s, start = np.empty(len(offsets_s)), 0
    own_lines, pings = np.empty(len(times_s), np.int64), np.empty(len(times_s), np.int64)
    beams = np.empty(len(times_s), np.int64)
    for at in range(len(counts)):
        (ground_s, tied_s), rate, end = ties_s[at], rates[at], start + counts[at]
        own_lines[start:end], pings[start:end] = lines[at], numbers[at]
        own_offsets_s, own_times_s, own_beams = offsets_s[start:], times_s[start:], beams[start:]
        for beam in range(counts[at]):
            own_times_s[beam] = ground_s + (own_offsets_s[beam] - tied_s) / rate
            own_beams[beam] = beam
        start = end
    return times_s, own_lines, pings, beams
