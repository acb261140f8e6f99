"""The range of a look's colours, which follows the data without flickering."""

import math
from dataclasses import dataclass

import numpy as np

from ..kernel import Heights
from ..surface.grades import GRADE_LABELS

Limits = tuple[float, float]

_STRAY_SHARE = 0.002
_LEAST_ROUGH_SPAN_M, _ROUGH_DEVIATIONS = 0.05, 3
_LEAST_TURN_SPAN_DEG = 15.0
_LEAST_DISTANCE_SPAN_M = 20.0


@dataclass(frozen=True)
class Legend:
    quantity: str  # the look, but "depth" under water, and "gray height" or "gray depth"
    title: str
    unit: str
    limits: Limits

    @property
    def classes(self) -> tuple[str, ...]:
        """The name of each whole value, where the values are no measure."""
        return GRADE_LABELS if self.quantity == "order" else ()

    def label(self, value: float) -> str:
        if self.classes:
            return self.classes[round(value)]
        if self.unit == "°":
            return f"{value:.0f}°"
        if self.unit == "%":
            return f"{100 * value:.0f} %"
        if self.quantity == "rough":
            return f"{100 * value:.0f} cm"
        sign = "+" if self.quantity == "difference" and value else ""
        return f"{value:{sign},.6g} {self.unit}".rstrip()


def of_heights(values: Heights, shown: Limits | None, look: str, level_m: float | None) -> Legend:
    """Or of depths, where the water has a level."""
    measure = "height" if level_m is None else "depth"
    quantity = f"gray {measure}" if look == "gray" else measure
    return Legend(quantity, measure.title(), "m", round_limits(values, shown))


def round_limits(
    values: Heights,
    shown: Limits | None,
    least_span: float = 0.5,
    stray_share: float = _STRAY_SHARE,
) -> Limits:
    """Round limits that take in nearly all values. `shown` is kept for as long as it serves."""
    low, high = np.quantile(values, [stray_share, 1 - stray_share]).tolist()
    span = max(high - low, least_span)
    if shown and shown[0] <= low and high <= shown[1] and shown[1] - shown[0] < 3 * span:
        return shown
    step = round_step(span / 8)
    return math.floor(low / step) * step, (math.floor(high / step) + 1) * step


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10 and so on, in any decade, that is as large."""
    decade = 10.0 ** math.floor(math.log10(least))
    return next(size * decade for size in (1, 2, 5, 10) if size * decade >= least * (1 - 1e-9))


def from_zero(values: Heights, shown: Limits | None, least: float) -> float:
    """A round upper limit that leaves out the largest few."""
    high = max(float(np.quantile(np.abs(values), 0.98)), least)
    return shown[1] if shown and shown[1] / 4 < high <= shown[1] else round_step(high)


def rough_limits(values: Heights, shown: Limits | None) -> Limits:
    """From the average to three standard deviations above it, in whole centimetres."""
    low = float(values.mean())
    high = low + max(_ROUGH_DEVIATIONS * float(values.std()), _LEAST_ROUGH_SPAN_M)
    return _steadied((low, high), shown, digits=2)


def turn_limits(values: Heights, shown: Limits | None) -> Limits:
    """As `rough_limits`, in whole degrees."""
    low = float(values.mean())
    high = low + max(_ROUGH_DEVIATIONS * float(values.std()), _LEAST_TURN_SPAN_DEG)
    return _steadied((low, high), shown, digits=0)


def distance_limits(nearest_m: float, shown: Limits | None) -> Limits:
    farthest_m = nearest_m + max(_LEAST_DISTANCE_SPAN_M, 2 * nearest_m)
    return _steadied((nearest_m, farthest_m), shown, digits=0)


def _steadied(limits: Limits, shown: Limits | None, digits: int) -> Limits:
    slack = max(10.0**-digits, (limits[1] - limits[0]) / 10)
    if shown and all(abs(new - old) < slack for new, old in zip(limits, shown, strict=True)):
        return shown
    return round(limits[0], digits), round(limits[1], digits)
