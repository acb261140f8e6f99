"""All that is measured of a survey's quality."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import shapely

from ..errors import InputError
from ..formatting import counted
from ..progress import Progress, ignore_progress, stepping, stoppable
from ..settings.orders import ORDERS
from ..surface.tiles import TileBox
from ..survey.areas import Area
from ..survey.coverage.shares import Coverage, Covered
from ..survey.coverage.tally import Tally
from ..survey.settings import CoverageSettings
from ..survey.shapes import merged
from .compliance import ComplianceResult
from .conformance import Conformance, conformance_of
from .inputs import QualityInputs
from .objects import FoundObjects, find_objects


@dataclass(frozen=True)
class Findings:
    inputs: QualityInputs
    conformance: Conformance
    search: FoundObjects
    covered: Covered | None  # None with no planned area

    @property
    def lines(self) -> list[str]:
        verdict, search = ComplianceResult.on(self), self.search
        objects = f"{counted(len(search.confirmed), 'object')} found"
        if search.unconfirmed:
            objects += f", and {len(search.unconfirmed):,} unconfirmed"
            if (level_m := self.inputs.water_level_m) is not None:
                objects += f" with a least depth of {level_m - search.unconfirmed[0].top_m:.2f} m"
        if strays := sum(each.stray_m is not None for each in search.objects):
            objects += f". Echoes above {strays} of the objects were left out: look at them"
        if search.objects and verdict.lines_disagree:
            objects += ". Some may be only steps between lines that disagree"
        checks = (f"  {check.line}" for check in verdict.checks)
        datum = f"Heights: {self.inputs.vertical_reference}"
        return [verdict.headline, *checks, self.conformance.line, f"{objects}.", datum]


def assess(
    inputs: QualityInputs,
    areas: Sequence[Area] = (),
    gap_m: float | None = None,
    cancelled: Callable[[], bool] = bool,
) -> Findings:
    """A gap is by default NOAA's holiday, of three cells by three: no filling hides one."""
    cells, settings = inputs.cells, inputs.settings
    if not cells.tiles:
        raise InputError("The surface has no measured cell.")
    covered = (
        _covered(inputs, areas, gap_m, stoppable(ignore_progress, cancelled)) if areas else None
    )
    ground = covered.ground if covered else None
    conformance = conformance_of(cells, ORDERS[settings.order], inputs.water_level_m, ground)
    return Findings(inputs, conformance, find_objects(cells, settings.object_m, cancelled), covered)


def _covered(
    inputs: QualityInputs, areas: Sequence[Area], gap_m: float | None, progress: Progress
) -> Covered:
    if inputs.crs.is_engineering:
        raise InputError("The surface is not georeferenced, so it lies in no area: set a pin.")
    cells, tally = inputs.cells, Tally(inputs.crs.to_wkt(), inputs.cells.cell_m)
    shapely.prepare(ground := merged(area.shape_in(tally.crs) for area in areas))
    for key in stepping(cells.tiles, progress):
        if ground.intersects(shapely.box(*TileBox(*key, 1, 1).bounds(cells.cell_m))):
            tally.paste({key: cells.read(["count"], key)[0]})
    return Coverage(areas, tally, CoverageSettings(gap_m=gap_m), progress).covered()
