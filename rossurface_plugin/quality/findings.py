"""Measures a survey's quality: its conformance, its coverage and its objects."""

from collections.abc import Sequence
from dataclasses import dataclass

import shapely

from ..errors import InputError
from ..progress import Cancelled, Progress, ignore_progress, never_cancelled, stepping, stoppable
from ..settings.given_names import names_given_in
from ..settings.orders import ORDERS
from ..surface.tiles import TileBox
from ..survey.areas import Area
from ..survey.coverage.shares import Coverage, Covered
from ..survey.coverage.tally import Tally
from ..survey.settings import CoverageSettings
from ..survey.shapes import merged
from .conformance import Conformance, conformance_of
from .inputs import QualityInputs
from .land import (
    PointDensity,
    StripMismatch,
    land_gap_m,
    point_density,
    return_counts,
    strip_mismatch,
)
from .objects import FoundObjects, find_objects


@dataclass(frozen=True)
class Findings:
    inputs: QualityInputs
    conformance: Conformance
    search: FoundObjects
    covered: Covered | None  # None with no planned area
    density: PointDensity | None = None  # these two are measured only on land
    mismatch: StripMismatch | None = None

    @property
    def lists_objects(self) -> bool:
        """Bare ground has had its objects taken off, so to find none there is no result."""
        return bool(self.search.objects) or not self.inputs.is_bare_ground

    def restate(self, sentence: str) -> str:
        """Gives one of the engine's sentences in the report's unit."""
        inputs = self.inputs
        return inputs.unit.restate(sentence, [*inputs.sources, *names_given_in(inputs.settings)])


def assess(
    inputs: QualityInputs,
    areas: Sequence[Area] = (),
    gap_m: float | None = None,
    cancelled: Cancelled = never_cancelled,
) -> Findings:
    """By default a gap is NOAA's holiday of 3 × 3 cells, whether or not it is filled.

    On land it is also wide enough that the required density would put points in it.
    """
    cells, settings = inputs.cells, inputs.settings
    if not cells.tiles:
        raise InputError("The surface has no measured cell.")
    covered = (
        _covered(inputs, areas, gap_m, stoppable(ignore_progress, cancelled)) if areas else None
    )
    ground = covered.ground if covered else None
    conformance = conformance_of(cells, ORDERS[settings.order], inputs.water_level_m, ground)
    search = find_objects(cells, settings.object_m, cancelled)
    if inputs.is_graded:
        return Findings(inputs, conformance, search, covered)
    of_land = point_density(cells), strip_mismatch(cells, inputs.crossings)
    return Findings(inputs, conformance.ungraded(), search, covered, *of_land)


def _covered(
    inputs: QualityInputs, areas: Sequence[Area], gap_m: float | None, progress: Progress
) -> Covered:
    if inputs.crs.is_engineering:
        raise InputError("The surface is not georeferenced, so areas cannot be used. Set a pin.")
    cells, tally = inputs.cells, Tally(inputs.crs.to_wkt(), inputs.cells.cell_m)
    shapely.prepare(ground := merged(area.shape_in(tally.crs) for area in areas))
    cover = None if inputs.is_graded else cells.cover
    for key in stepping({*cells.tiles, *(cover.tiles if cover else ())}, progress):
        if ground.intersects(shapely.box(*TileBox(*key, 1, 1).bounds(cells.cell_m))):
            tally.paste({key: return_counts(cells, cover, key)})
    if not (gap_m or inputs.is_graded):
        gap_m = land_gap_m(inputs.required.least_density, cells.cell_m)
    return Coverage(areas, tally, CoverageSettings(gap_m=gap_m), progress).covered()
