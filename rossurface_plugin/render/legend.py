"""The range of a display mode's colours, which follows the data without flickering."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..kernel import Heights
from ..settings.orders import ENOUGH_SOUNDINGS
from ..surface.tile_index import TileIndex
from ..surface.tiles import TileKey
from ..units import METRE, LengthUnit

Limits = tuple[float, float]

_OUTLIER_SHARE = 0.002
_LEAST_ROUGHNESS_SPAN_M, _LEAST_ROUGHNESS_SPAN_DEG = 0.05, 15.0
_LEAST_DISTANCE_SPAN_M = 20.0
_MOST_SAMPLED_TILES = 128
# These are in the order of CellGrade.
GRADE_LABELS = ("Meets", f"< {ENOUGH_SOUNDINGS} soundings", "Fails horiz.", "Fails vertical")
GRADE_COLOURS = ("#3fa785", "#f3df4b", "#f08a3c", "#b2182b")


@dataclass(frozen=True)
class Legend:
    quantity: str  # the display mode, or "depth", "gray height" or "gray depth"
    title: str
    unit: str
    limits: Limits
    length_unit: LengthUnit = METRE  # of the labels; the limits stay in metres

    def in_unit(self, unit: LengthUnit) -> "Legend":
        """Widens the limits of lengths until they are round in that unit."""
        if unit.is_metric or self.unit != METRE.symbol or self.quantity in ("rough", "dist"):
            return replace(self, length_unit=unit)
        low, high = map(unit.length, self.limits)
        step = round_step((high - low) / 20)
        low, high = math.floor(low / step) * step, math.ceil(high / step) * step
        return replace(self, limits=(unit.in_metres(low), unit.in_metres(high)), length_unit=unit)

    @property
    def classes(self) -> tuple[str, ...]:
        return GRADE_LABELS if self.quantity == "order" else ()

    def label(self, value: float) -> str:
        if self.classes:
            return self.classes[round(value)]
        if self.unit == "°":
            return f"{value:.0f}°"
        if self.unit == "%":
            return f"{100 * value:.0f} %"
        if self.quantity == "rough" and self.length_unit.is_metric:
            return f"{100 * value:.0f} cm"
        sign = "+" if self.quantity == "difference" and value else ""
        unit, symbol = self.length_unit, self.unit
        if symbol == METRE.symbol:
            value, symbol = round(unit.length(value), 3), unit.symbol
        return f"{value:{sign},.6g} {symbol}".rstrip()


class LegendSample:
    """An even sample of a growing surface's tiles, from which the limits are taken."""

    def __init__(self) -> None:
        self._seen: TileIndex[TileKey] = TileIndex()
        self._tiles: dict[TileKey, Heights] = {}
        self._every = 1

    def observe(self, key: TileKey, values: Heights) -> None:
        if key in self._tiles:
            self._tiles[key] = values
        elif key not in self._seen and np.isfinite(values).any():
            if not len(self._seen) % self._every:
                self._tiles[key] = values
            self._seen[key] = 1
            if len(self._tiles) > _MOST_SAMPLED_TILES:
                self._tiles, self._every = dict(list(self._tiles.items())[::2]), 2 * self._every

    def values(self) -> Heights:
        values = np.array(list(self._tiles.values()), np.float32)
        return values[np.isfinite(values)]


def of_heights(values: Heights, shown: Limits | None, mode: str, level_m: float | None) -> Legend:
    """With a water level, the values are depths."""
    measure = "height" if level_m is None else "depth"
    quantity = f"gray {measure}" if mode == "gray" else measure
    return Legend(quantity, measure.title(), "m", round_limits(values, shown))


def round_limits(
    values: Heights,
    shown: Limits | None,
    least_span: float = 0.5,
    stray_share: float = _OUTLIER_SHARE,
) -> Limits:
    """Returns round limits around nearly all values, or `shown` if those still fit."""
    low, high = np.quantile(values, [stray_share, 1 - stray_share]).tolist()
    span = max(high - low, least_span)
    if shown and shown[0] <= low and high <= shown[1] and shown[1] - shown[0] < 3 * span:
        return shown
    step = round_step(span / 8)
    return math.floor(low / step) * step, (math.floor(high / step) + 1) * step


def round_step(least: float) -> float:
    """Rounds up to 1, 2 or 5 times a power of ten."""
    decade = 10.0 ** math.floor(math.log10(least))
    return next(size * decade for size in (1, 2, 5, 10) if size * decade >= least * (1 - 1e-9))


def from_zero(values: Heights, shown: Limits | None, least: float) -> float:
    """Returns a round upper limit that leaves out the largest few values."""
    high = max(float(np.quantile(np.abs(values), 0.98)), least)
    return shown[1] if shown and shown[1] / 4 < high <= shown[1] else round_step(high)


def roughness_limits(values: Heights, shown: Limits | None) -> Limits:
    return _without_flicker(_above_mean(values, _LEAST_ROUGHNESS_SPAN_M), shown, digits=2)


def cave_roughness_limits(values: Heights, shown: Limits | None) -> Limits:
    return _without_flicker(_above_mean(values, _LEAST_ROUGHNESS_SPAN_DEG), shown, digits=0)


def _above_mean(values: Heights, least_span: float) -> Limits:
    low = float(values.mean())
    return low, low + max(3 * float(values.std()), least_span)


def distance_limits(nearest_m: float, shown: Limits | None) -> Limits:
    farthest_m = nearest_m + max(_LEAST_DISTANCE_SPAN_M, 2 * nearest_m)
    return _without_flicker((nearest_m, farthest_m), shown, digits=0)


def _without_flicker(limits: Limits, shown: Limits | None, digits: int) -> Limits:
    slack = max(10.0**-digits, (limits[1] - limits[0]) / 10)
    if shown and all(abs(new - old) < slack for new, old in zip(limits, shown, strict=True)):
        return shown
    return round(limits[0], digits), round(limits[1], digits)
