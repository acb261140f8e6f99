"""What all the files of one export share: the bands, the projection, the tags and the warnings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from ..engine import Survey
from ..engine.diagnostics.ground_status import GroundOrigin
from ..errors import ExportError
from ..kernel import Floats, Heights, Integers
from ..render.legend import Limits, round_limits, round_step
from ..settings import SPECS
from ..settings.export import ExportSettings
from ..surface import TILE
from ..surface.cave import TriangleMesh
from ..survey.areas import Area
from ..units import LengthUnit
from .bands import Bands, CaveBands, TileBands
from .chart.safe_grid import SafeGrid
from .chart.scale import on_the_ground_m, round_scale
from .chart.soundings import SelectedSoundings, select_soundings, select_spot_heights
from .datum_checks import checked_choices
from .lake import LakeMap
from .projection import Projection
from .tags import as_comments, tags_of

_FLOOR_MESH_FORMAT = {"ROSSURFACE_FLOOR_FORMAT": "1"}
_CAVE_MESH_FORMAT = {"ROSSURFACE_MESH_FORMAT": "2"}
_SAMPLED_TILES = 256
_MEASURED_TILES = 1024  # in a larger surface, whole tiles outline it well enough
_A3_MAP_MM = (250, 300)
_CONTOURS = 20  # at most, over the range of heights, unless an interval is given


class Contents:
    def __init__(self, survey: Survey, choices: ExportSettings, shore: Sequence[Area]) -> None:
        if choices.depth_level_m is not None:
            survey = _with_depths_below(survey, choices.depth_level_m)
        self.survey, self.cell_m, self.choices = survey, survey.surface.cell_m, choices
        self.projection = Projection.of_export(survey, choices, _somewhere_in(survey))
        self.heights, self.unit = self.projection.heights, choices.unit
        self.lake = LakeMap(survey, shore, choices.open_shore) if shore else None
        self.tags = tags_of(survey, self.projection) | (self.lake.tags if self.lake else {})
        self.warnings = [*self.projection.warnings, *(self.lake.warnings if self.lake else ())]
        self.remarks = [each.remark for each in self.projection.shifts]
        if survey.unknown:
            labels = " and the ".join(SPECS[name].label for name in survey.unknown)
            self.warnings.append(f"This export may be wrong, because the {labels} was not given.")
        if survey.left_out:
            self.warnings.append(
                f"This export is thinned. It lacks {survey.left_out:,} messages, because the "
                "computer could not keep up."
            )
        if survey.ground_origin is GroundOrigin.QUICK:
            self.warnings.append(
                "This export has only the quick ground, which may hold some trees and roofs. The "
                "full ground filter needs a recording."
            )

    @cached_property
    def bands(self) -> Bands:
        survey = self.survey
        return TileBands(survey, self.lake) if survey.shells is None else CaveBands(survey)

    @cached_property
    def cave_mesh(self) -> tuple[Floats, Integers]:
        """The vertices and the triangles. A vertex has x, y, height and roughness."""
        mesh = TriangleMesh.welded(part for _, part in sorted((self.survey.shells or {}).items()))
        return np.column_stack([mesh.vertices, mesh.roughness_deg]), mesh.triangles

    @property
    def mesh_comments(self) -> list[str]:
        version = _FLOOR_MESH_FORMAT if self.survey.shells is None else _CAVE_MESH_FORMAT
        return as_comments(version | self.tags)

    @property
    def shown(self) -> str:
        """The band that is coloured and contoured."""
        return "depth" if "depth" in self.bands.names else self.bands.names[0]

    def as_shown(self, heights_m: Any) -> Any:
        """Converts the surface's heights to values of the shown band, in the export's unit."""
        if self.shown == "depth":
            return self.unit.length(self.survey.water_level_m - heights_m)
        return self.heights.of("elevation", heights_m)

    def as_elevations(self, shown: Any) -> Any:
        """Converts values of the shown band to the export's elevations."""
        if self.shown == "depth":
            return self.heights.of("elevation", self.survey.water_level_m) - shown
        return shown

    @cached_property
    def limits(self) -> Limits:
        """Round limits that cover nearly all values of the shown band, in the export's unit."""
        if self.lake:
            return 0.0, self.unit.length(max(self.lake.deepest_m, 0.5))
        values = self._sample()
        return round_limits(values, None) if len(values) else (0.0, 1.0)

    @property
    def interval(self) -> float:
        low, high = self.limits
        return self.choices.contour_interval or round_step((high - low) / _CONTOURS)

    @cached_property
    def outline(self) -> Floats:
        """The corners of a convex shape around the cells, in the surface's CRS."""
        keys, corners = self.bands.keys, []
        for key in keys:
            cells = np.array([(0, 0), (TILE - 1, TILE - 1)])
            if len(keys) <= _MEASURED_TILES:
                cells = np.argwhere(np.isfinite(self.bands.ground(key)))[:, ::-1]
            if len(cells):
                box = np.array([cells.min(axis=0), cells.max(axis=0) + 1]) + np.multiply(key, TILE)
                corners.append(shapely.box(*box.ravel() * self.cell_m))
        hull: Floats = shapely.get_coordinates(shapely.GeometryCollection(corners).convex_hull)
        return hull

    @cached_property
    def scale(self) -> int:
        """The scale that soundings, safe contours and labels are made for."""
        if self.choices.scale:
            return self.choices.scale
        size_m = np.sort(np.ptp(self.outline, axis=0))
        return round_scale((1000 * size_m / _A3_MAP_MM).max(), self.unit)

    @property
    def map_tags(self) -> dict[str, str]:
        kind = "safe" if self.has_safe_contours else "plain"
        return self.tags | {"MAP_SCALE": str(self.scale), "CONTOURS": kind}

    @property
    def has_soundings(self) -> bool:
        return self.survey.shells is None

    @property
    def has_safe_contours(self) -> bool:
        kind = self.choices.contours
        return self.has_soundings and (kind == "safe" or (kind == "auto" and self.shown == "depth"))

    @property
    def has_depth_areas(self) -> bool:
        return self.has_safe_contours and self.shown == "depth"

    @property
    def is_terrain(self) -> bool:
        """Whether the ground filter made the surface. A file's own ground class may be a bed."""
        is_filtered = self.survey.ground_origin in (GroundOrigin.FILTER, GroundOrigin.QUICK)
        return is_filtered and self.shown != "depth"

    @cached_property
    def selected(self) -> SelectedSoundings:
        spacing_m = on_the_ground_m(self.choices.sounding_spacing_mm, self.scale)
        if self.is_terrain:
            return select_spot_heights(self.survey.surface, spacing_m)
        least_shoal_m = self.survey.settings.object_m if self.shown == "depth" else None
        return select_soundings(self.survey.surface, spacing_m, least_shoal_m)

    @cached_property
    def safe_grid(self) -> SafeGrid:
        return SafeGrid(self.bands, self.cell_m, self.scale)

    def projection_in(self, unit: LengthUnit) -> Projection:
        """Returns the export's projection, for a format whose heights must be in this unit."""
        return Projection.of_export(self.survey, self.choices, _somewhere_in(self.survey), unit)

    def _sample(self) -> Heights:
        keys = self.bands.keys
        some = np.random.default_rng(0).permutation(len(keys))[:_SAMPLED_TILES]
        values = np.array([self.bands.ground(keys[each]) for each in some])
        return np.asarray(self.as_shown(values[np.isfinite(values)]))


def _with_depths_below(survey: Survey, level_m: float) -> Survey:
    if survey.datum_name is None:
        raise ExportError(
            "Depths below (--depth-level) needs heights in a surveyed datum. Give a Water level "
            "(--water-level) or a Tide (--tide)."
        )
    parts = survey.vertical_reference.split("; ")
    others = [each for each in parts if not each.startswith("depths below")]
    reference = "; ".join([*others, f"depths below the level {level_m:.3f} m"])
    return replace(survey, water_level_m=level_m, vertical_reference=reference)


def checked_contents(survey: Survey, choices: ExportSettings, shore: Sequence[Area]) -> Contents:
    """Raises if a value that is unknown, or a poor datum shift, would make the files wrong."""
    survey.check_known()
    checked = checked_choices(survey, choices, _somewhere_in(survey), shore)
    contents = Contents(survey, checked, shore)
    if checked != choices:
        contents.remarks.append(
            f"The export is in {contents.projection.crs.name}, as the input is, because no "
            "accurate shift to WGS 84 is installed."
        )
    return contents


def _somewhere_in(survey: Survey) -> tuple[float, float]:
    if survey.shells is not None:
        meshes = (mesh for mesh in survey.shells.values() if len(mesh.vertices))
        x, y, _ = next(meshes).vertices[0].tolist()
        return x, y
    keys = sorted(survey.surface.tiles)
    x, y = ((at + 0.5) * TILE * survey.surface.cell_m for at in keys[len(keys) // 2])
    return x, y
