"""Each check point's residual, and their statistics."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from pyproj import CRS

from ...errors import SettingError
from ...formatting import counted
from ...settings.checking import CheckSettings
from ...settings.export import ExportSettings
from ...units import LengthUnit
from ...volumes.grids import GroundGrid
from .placing import place_points
from .table import read_check_table

OPEN, VEGETATED = "open", "vegetated"
_ROBUST_SD = 1.4826  # times the median absolute deviation
_OUTLIER_SDS, _LEAST_OUTLIER_M = 5, 0.25
_MOST_NAMES = 12


@dataclass(frozen=True)
class PointResidual:
    name: str
    x: float
    y: float
    height_m: float
    surface_m: float  # NaN off the surface
    cover: str
    is_interpolated: bool
    is_outlier: bool

    @property
    def residual_m(self) -> float:
        """It is positive where the surface is too high."""
        return self.surface_m - self.height_m

    @property
    def is_on_the_surface(self) -> bool:
        return math.isfinite(self.surface_m)

    @property
    def remark(self) -> str:
        marks = {
            "off the surface": not self.is_on_the_surface,
            "outlier": self.is_outlier,
            "interpolated": self.is_interpolated,
        }
        return ", ".join(text for text, applies in marks.items() if applies)


@dataclass(frozen=True)
class ResidualStatistics:
    count: int
    bias_m: float
    deviation_m: float
    rmse_m: float
    p95_m: float  # of the residuals' sizes
    least_m: float
    most_m: float

    @classmethod
    def of(cls, points: Sequence[PointResidual]) -> Self:
        values = np.array([each.residual_m for each in points])
        deviation = values.std(ddof=1) if len(values) > 1 else 0.0
        sizes = np.sqrt(np.mean(values**2)), np.quantile(np.abs(values), 0.95)
        figures = values.mean(), deviation, *sizes, values.min(), values.max()
        return cls(len(values), *map(float, figures))

    def text(self, unit: LengthUnit) -> str:
        rmse, p95 = (unit.length_text(each, 3) for each in (self.rmse_m, self.p95_m))
        bias = f"{unit.length(self.bias_m):+z.3f} {unit.symbol}"
        return f"bias {bias}, RMSE {rmse}, 95th percentile {p95}"


@dataclass(frozen=True)
class CheckResult:
    table: str
    crs: CRS
    vertical_reference: str
    points: tuple[PointResidual, ...]
    are_depths: bool
    remark: str
    table_warnings: tuple[str, ...]

    @cached_property
    def statistics(self) -> dict[str, ResidualStatistics]:
        """There is one for each cover that has a point on the surface."""
        covers = {cover: self.counted_points(cover) for cover in (OPEN, VEGETATED)}
        return {cover: ResidualStatistics.of(points) for cover, points in covers.items() if points}

    def counted_points(self, cover: str) -> list[PointResidual]:
        return [each for each in self.points if each.is_on_the_surface and each.cover == cover]

    @property
    def is_corrected_by_these(self) -> bool:
        return self.vertical_reference.endswith(f" check points in {self.table}")

    def title_of(self, cover: str) -> str:
        if cover == VEGETATED:
            return "In vegetation"
        return "On open ground" if VEGETATED in self.statistics else "All points"

    def lines(self, unit: LengthUnit) -> list[str]:
        used = sum(each.count for each in self.statistics.values())
        return [
            f"{used} of {counted(len(self.points), 'check point')} on the surface.",
            *(
                f"{self.title_of(cover)} ({each.count}): {each.text(unit)}."
                for cover, each in self.statistics.items()
            ),
        ]

    @property
    def warnings(self) -> list[str]:
        kinds = (
            ("Off the surface, and not counted", lambda each: not each.is_on_the_surface),
            ("Far from the other residuals, and still counted", lambda each: each.is_outlier),
            ("On interpolated cells, and counted", lambda each: each.is_interpolated),
        )
        found = [(text, list(filter(applies, self.points))) for text, applies in kinds]
        lines = [f"{text}: {names_of(points)}." for text, points in found if points]
        return [*self.table_warnings, *lines]

    def figures(self) -> dict[str, Any]:
        return {
            "table": self.table,
            "off_the_surface": sum(not each.is_on_the_surface for each in self.points),
            **{cover: vars(each) for cover, each in self.statistics.items()},
            "points": self.rows(),
        }

    def rows(self, unit: LengthUnit | None = None) -> list[dict[str, Any]]:
        """Lengths are in metres unless a unit is given, and their keys end in its symbol."""

        def rounded(value: float, digits: int) -> float | None:
            return round(value, digits) if math.isfinite(value) else None

        symbol, size_m = (unit.symbol, unit.metres) if unit else ("m", 1.0)
        digits = 8 if self.crs.is_geographic else 3
        return [
            {
                "name": each.name,
                "x": rounded(each.x, digits),
                "y": rounded(each.y, digits),
                f"point_{symbol}": rounded(each.height_m / size_m, 3),
                f"surface_{symbol}": rounded(each.surface_m / size_m, 3),
                f"residual_{symbol}": rounded(each.residual_m / size_m, 3),
                "cover": each.cover,
                "remark": each.remark,
            }
            for each in self.points
        ]


def check_surface(
    grid: GroundGrid, settings: CheckSettings, choices: ExportSettings
) -> CheckResult:
    """`choices` give the unit and the CRS that the table has if it states none."""
    if not settings.check_points:
        raise SettingError("Give the table of Check points (--check-points).")
    table = read_check_table(Path(settings.check_points))
    placed = place_points(table, grid, settings, choices)
    samples = grid.at(placed.places, grid.wkt)
    outliers = _outliers(samples.heights - placed.heights_m, np.array(table.is_vegetated))
    points = zip(
        table.names,
        *placed.places.T.tolist(),
        placed.heights_m.tolist(),
        samples.heights.tolist(),
        [VEGETATED if each else OPEN for each in table.is_vegetated],
        (samples.filled > 0.5).tolist(),
        outliers.tolist(),
        strict=True,
    )
    return CheckResult(
        table.name,
        grid.crs,
        grid.tags.get("VERTICAL_REFERENCE", ""),
        tuple(PointResidual(*each) for each in points),
        table.are_depths,
        placed.remark,
        tuple(table.warnings),
    )


def names_of(points: Sequence[PointResidual]) -> str:
    more = f" and {len(points) - _MOST_NAMES:,} more" if points[_MOST_NAMES:] else ""
    return ", ".join(each.name for each in points[:_MOST_NAMES]) + more


def _outliers(residuals_m: Any, is_vegetated: Any) -> Any:
    found = np.zeros(len(residuals_m), bool)
    for cover in (is_vegetated, ~is_vegetated):
        if len(own := np.flatnonzero(cover & np.isfinite(residuals_m))) >= 3:
            apart_m = np.abs(residuals_m[own] - np.median(residuals_m[own]))
            limit_m = max(_OUTLIER_SDS * _ROBUST_SD * np.median(apart_m), _LEAST_OUTLIER_M)
            found[own] = apart_m > limit_m
    return found
