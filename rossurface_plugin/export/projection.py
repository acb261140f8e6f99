"""Transforming from the surface's CRS to that of an export. No vertical datum is converted."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from pyproj import CRS, Geod, Transformer
from pyproj.enums import TransformDirection
from pyproj.exceptions import ProjError

from ..engine import Survey
from ..errors import ExportError
from ..kernel import Floats, Integers
from ..navigation.datum_shift import DatumShift, installed_group, place_of
from ..navigation.projection import is_meant_for
from ..settings.export import ExportSettings
from ..site_grid import SiteGrid
from ..units import LengthUnit
from .datum_checks import datum_of_export
from .heights import OutputHeights
from .vertical_crs import vertical_crs

_LONGEST_STEP = 1e6  # of a CRS's units, for one metre
_SITE_REACH_M, _FARTHEST_SITE_M = 2000, 50_000  # from the nearest control point


class Projection:
    """One datum shift serves the whole export: the best that is installed for the place `near`."""

    def __init__(self, source: CRS, target: str | None, near: tuple[float, float]) -> None:
        self.crs, self.near = source, near
        self.heights = OutputHeights()
        self.warnings: list[str] = []
        self.description = ""  # of the transformation, if there is one
        self.shifts: list[DatumShift] = []  # from the datums that the positions came in
        self.steps: Floats = np.eye(2)  # x and y for a metre along each of the surface's axes
        self._transformer: Transformer | None = None
        self._source_near, self._has_steps = near, False
        if target and CRS(target) != source:
            self._set_target(source, CRS(target), near)

    @classmethod
    def of_export(
        cls,
        survey: Survey,
        choices: ExportSettings,
        near: tuple[float, float],
        unit: LengthUnit | None = None,
    ) -> "Projection":
        projection, grid = cls(survey.crs, choices.target_crs, near), choices.fitted_grid
        datum_name, shift_m = survey.datum_name, 0.0
        if survey.is_georeferenced:
            place = place_of(survey.crs, *near)
            projection.shifts = survey.datums.shifts_to(datum_of_export(survey, choices), place)
        if grid:
            projection.warnings += [*grid.warnings, *_check_reach(grid, survey.crs, near)]
            if grid.height_shift_m is not None:
                datum_name, shift_m = "", grid.height_shift_m
        unit = unit or choices.unit
        vertical = vertical_crs(datum_name, choices.vertical_crs, unit)
        projection.heights = OutputHeights(unit, vertical, shift_m)
        return projection

    @property
    def is_identity(self) -> bool:
        return self._transformer is None

    @property
    def decimals(self) -> int:
        """The decimals that x and y need for about a millimetre."""
        return math.ceil(-math.log10(np.abs(self.steps).max() * 0.002))

    def rewound(self, triangles: Integers) -> Integers:
        """Reverses each triangle if the CRS is mirrored, so that it still faces the same way."""
        return triangles[:, ::-1] if np.linalg.det(self.steps) < 0 else triangles

    def converted(self, rows: Floats, columns: Sequence[str] = ()) -> Floats:
        """Takes rows of x, y, height and `columns`, and converts the lengths too."""
        rows = np.array(self.forward(rows), float)
        for at, name in enumerate(["elevation", *columns], 2):
            rows[:, at] = self.heights.of(name, rows[:, at])
        return rows

    def forward(self, points: Floats) -> Floats:
        """The first two columns are x and y, and any others stay as they are."""
        if self._transformer is None or not len(points):
            return points
        # pyproj takes an array of one for a number, and numpy then warns.
        x, y = self._transformer.transform(*(points.T[:2] if len(points) > 1 else points[0, :2]))
        moved = np.column_stack([np.ravel(x), np.ravel(y), points[:, 2:]])
        if not np.isfinite(moved[:, :2]).all():
            raise ExportError(f"{self.crs.name} does not reach the survey. Choose another CRS.")
        if self._full_circle:  # a survey across the antimeridian stays in one piece
            moved[:, 0] -= self._full_circle * np.round(
                (moved[:, 0] - self._middle) / self._full_circle
            )
        elif self._has_steps and not self._is_in_one_piece(points[:, :2], moved[:, :2]):
            raise self._cut_error()
        return moved

    def _cut_error(self) -> ExportError:
        return ExportError(f"The edge of {self.crs.name} runs through the survey. Choose another.")

    def _is_in_one_piece(self, points: Floats, moved: Floats) -> bool:
        """A world map is cut along a meridian, and what lies beyond lands at its other end."""
        reach = np.abs(points - self._source_near).max() * np.abs(self.steps).max()
        return bool(np.abs(moved - self.near).max() <= 10 * reach + 1)

    def back(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Transforms numbers or arrays back to the surface's CRS."""
        if self._transformer is None:
            return x, y
        return self._transformer.transform(x, y, direction=TransformDirection.INVERSE)

    def is_stated_by(self, wkt: str) -> bool:
        """Whether the CRS, as a file has stored it, still puts the survey in its place."""
        try:
            move = Transformer.from_crs(self.crs, wkt, always_xy=True).transform
        except ProjError:
            return False
        return math.dist(move(*self.near), self.near) < np.abs(self.steps).max() * 0.01

    def _set_target(self, source: CRS, target: CRS, near: tuple[float, float]) -> None:
        if source.is_engineering:
            raise ExportError(
                "The survey is not georeferenced, so it has no other CRS. Give it a Pin (--pin)."
            )
        place = Transformer.from_crs(source, source.geodetic_crs, always_xy=True).transform(*near)
        self.crs = target
        self._transformer = chosen = _best_installed(source, target, *place)
        unit_rad = target.axis_info[0].unit_conversion_factor
        self._full_circle = math.tau / unit_rad if target.is_geographic else 0.0
        self._middle = chosen.transform(*near)[0] if self._full_circle else 0.0
        start, *ends = self.forward(np.array([(0.0, 0.0), (1, 0), (0, 1)]) + near)
        self.near, self.steps = (start[0], start[1]), (np.array(ends) - start).T
        self._has_steps = True
        if np.abs(self.steps).max() > _LONGEST_STEP:
            raise self._cut_error()
        # Far from its zone a projection can give numbers that lead back to some other place.
        if not math.dist(self.back(*self.near), near) < 0.05:
            raise ExportError(f"{target.name} does not reach the survey. Choose another CRS.")
        self.description = chosen.description
        if not is_meant_for(target, *place):
            self.warnings.append(f"{target.name} is meant for another part of the world.")


def _check_reach(grid: SiteGrid, crs: CRS, near: tuple[float, float]) -> list[str]:
    """Returns a warning if the survey is far from the control points, or raises if very far."""
    place = Transformer.from_crs(crs, "EPSG:4326", always_xy=True).transform(*near)
    inverse = Geod(ellps="WGS84").inv
    away_m = min(inverse(*place, each.longitude, each.latitude)[2] for each in grid.residuals)
    text = f"The survey is {away_m / 1000:,.1f} km from the nearest control point of {grid.name}."
    if away_m > _FARTHEST_SITE_M:
        raise ExportError(f"{text} Check that the file belongs to this site.")
    return [f"{text} The fit's errors grow with that distance."] if away_m > _SITE_REACH_M else []


def _best_installed(source: CRS, target: CRS, longitude: float, latitude: float) -> Transformer:
    with suppress(ProjError, IndexError):
        for place in ((longitude, latitude), None):
            if found := installed_group(source, target, place).transformers:
                return found[0]
    raise ExportError(f"PROJ cannot transform {source.name} to {target.name}. Choose another CRS.")
