"""The contents of the sweep scope, for any toolkit to draw."""

from dataclasses import dataclass

import numpy as np

from ..engine.sweeps import FADE_LEVELS, Sweep
from ..kernel import Floats
from ..sensors import PointStatus
from .legend import round_step

LIVE, IDLE, RINGS, TEXT = "#06280f", "#16181b", "#5c7f68", "#e6f2e9"
KEPT, DROPPED = "#7dff9b", "#ff9d2e"

_MOST_DOTS = 2500  # for each sweep
_RINGS = 5
_QUICKEST_FADE_S, _SLOWEST_FADE_S = 0.125, 5.0  # from one level to the next, once sweeps stop
_LEAST_SILENCE_S = 1.0


@dataclass(frozen=True)
class Trace:
    """One sweep's returns in metres, to the right and then up.

    The sensor's x axis is up, but a swath is seen from astern, with the bed below.
    """

    brightness: float
    kept: Floats
    dropped: Floats


@dataclass(frozen=True)
class ScopePicture:
    traces: tuple[Trace, ...]  # the faintest first
    rings_m: tuple[float, ...]
    is_live: bool
    readings: tuple[str, str, str]
    top: str  # which way the top of the picture is

    @classmethod
    def of(
        cls,
        sweeps: tuple[Sweep, ...],
        silence_s: float,
        battery_v: float | None,
        shown: "ScopePicture | None" = None,
    ) -> "ScopePicture":
        """`silence_s` is the time since the last sweep. The rings of `shown` stay if they fit."""
        period_s = 0.0
        if len(sweeps) > 1:
            period_s = float(np.median(np.diff([sweep.arrival_s for sweep in sweeps])))
        step_s = min(max(period_s, _QUICKEST_FADE_S), _SLOWEST_FADE_S)
        missed = max(int(min(silence_s / step_s, 2 * FADE_LEVELS) - 0.5), 0)
        ages = range(missed + len(sweeps) - 1, missed - 1, -1)
        traces = tuple(
            _trace(sweep, 1 - age / FADE_LEVELS)
            for sweep, age in zip(sweeps, ages, strict=True)
            if age < FADE_LEVELS
        )
        resolution = sweeps[-1].resolution_deg if traces else None
        readings = (
            f"{len(sweeps[-1].statuses):,} samples" if traces else "no sweep",
            "" if resolution is None else f"{resolution:.3g}° apart",
            f"battery {battery_v:.1f} V" if battery_v else "battery unknown",
        )
        is_live = bool(sweeps) and silence_s <= max(_LEAST_SILENCE_S, 2 * step_s)
        top = "up, from astern" if sweeps and sweeps[-1].scan.is_swath else "forward"
        return cls(traces, _rings(traces, shown.rings_m if shown else ()), is_live, readings, top)


def _trace(sweep: Sweep, brightness: float) -> Trace:
    # The stride is odd, so that every ring of a lidar is sampled.
    stride = (1 + len(sweep.statuses) // _MOST_DOTS) | 1
    plane = [1, 2] if sweep.scan.is_swath else [1, 0]
    statuses, dots = sweep.statuses[::stride], sweep.scan.xyz[::stride, plane] * (-1, 1)
    is_kept = (statuses == PointStatus.KEPT) | (statuses == PointStatus.NOT_SAMPLED)
    return Trace(brightness, dots[is_kept], dots[~is_kept & (statuses != PointStatus.INVALID)])


def _rings(traces: tuple[Trace, ...], shown: tuple[float, ...]) -> tuple[float, ...]:
    dots = [np.empty((0, 2)), *(each for trace in traces for each in (trace.kept, trace.dropped))]
    ranges = np.hypot(*np.concatenate(dots).T)
    if shown and not len(ranges):
        return shown
    reach_m = max(float(np.quantile(ranges, 0.99)), 0.5) if len(ranges) else 10.0
    if shown and shown[-1] / 2 < reach_m <= shown[-1]:
        return shown
    step_m = round_step(reach_m / _RINGS)
    return tuple(step_m * ring for ring in range(1, int(np.ceil(reach_m / step_m)) + 1))
