"""Measures volumes, a reservoir's capacity or sections, and writes them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..engine import BATCH_POINTS, Engine
from ..errors import ExportError
from ..export import check_target
from ..job.job_file import is_job
from ..progress import Progress, ignore_progress, never_cancelled, part
from ..settings.sheet import SheetSettings
from ..volumes.grids import open_grid, survey_grid
from ..volumes.ground import ComparedGround, open_ground
from ..volumes.products import Product
from ..volumes.settings import JOB_SECTION, VolumeSettings
from .inputs import Inputs, play
from .job_choices import overridden
from .outcome import Outcome


@dataclass(frozen=True)
class VolumeRequest:
    surface: Path  # a raster of heights, or a job
    values: Mapping[str, Any]  # VolumeSettings by name, which override a job's own
    outs: Sequence[Path] = field(default_factory=list)
    title: str = ""
    overwrite: bool = False
    also_read: Sequence[Path] = ()  # such as the files of layers


def measure(
    product: Product, request: VolumeRequest, progress: Progress = ignore_progress
) -> Outcome:
    with _ground(request, product, part(progress, 0, 0.3)) as (ground, block):
        block = replace(block, title=request.title or block.title)
        found = product.measure(ground, part(progress, 0.3, 0.9))
        progress(1)  # the last chance to stop with nothing written
        for path in request.outs:
            product.write(ground, found, path, block)
    lines = [f"{ground.surface.name} has heights in {found.particulars.datum}."]
    lines += [line for table in product.tables(found) for line in ("", *table.lines())]
    lines += product.summary(found)
    if request.outs:
        lines.append(f"Wrote {', '.join(map(str, request.outs))}")
    return Outcome(lines, list(found.warnings), product.figures(found))


@contextmanager
def _ground(
    request: VolumeRequest, product: Product, progress: Progress
) -> Iterator[tuple[ComparedGround, SheetSettings]]:
    """A job also brings its title block."""
    if not is_job(request.surface):
        settings = VolumeSettings(**request.values)
        _check_targets(request, product, settings.files)
        with (
            open_grid(request.surface, settings.raster_unit) as raster,
            open_ground(raster, settings) as ground,
        ):
            yield ground, SheetSettings()
        return
    inputs = Inputs([request.surface], {})
    survey_project, own = inputs.open()
    stored = VolumeSettings.from_section(survey_project.section(JOB_SECTION))
    settings = stored.overridden(request.values)
    _check_targets(request, product, [*settings.files, *inputs.files(own)])
    play(survey_project, engine := Engine(own, BATCH_POINTS), progress, never_cancelled)
    exports = survey_project.section("export")
    quays, datum = exports.get("open_shore"), exports.get("vertical_crs")
    grid = survey_grid(engine.survey(), request.surface.name, settings, quays and str(quays), datum)
    with open_ground(grid, settings) as ground:
        yield ground, overridden(SheetSettings, survey_project.section("sheet"), {})


def _check_targets(request: VolumeRequest, product: Product, read: Sequence[Path]) -> None:
    for path in request.outs:
        product.check_format(path)
        check_target(path, request.overwrite, [request.surface, *request.also_read, *read])
    if len({path.resolve() for path in request.outs}) < len(request.outs):
        raise ExportError("A file is named twice. Give each output its own name.")
