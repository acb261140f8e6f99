"""Checks a survey's quality, and writes its report and its objects."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..export import check_not_read, check_target
from ..progress import Cancelled, Progress, ignore_progress, never_cancelled, stoppable
from ..quality import QualityInputs, assess
from ..quality.exported import SUFFIXES, USE_THE_SOURCE, geotiff_inputs
from ..quality.inputs import QualityCollector
from ..quality.object_files import check_objects_format, write_objects
from ..quality.summary import figures_of, summary_lines
from ..settings import Settings
from ..settings.checking import JOB_SECTION, CheckSettings
from ..settings.export import ExportSettings
from ..survey.areas import Area
from ..volumes.grids import open_grid
from ..volumes.settings import JOB_SECTION as VOLUMES_SECTION
from ..volumes.settings import VolumeSettings
from ..volumes.shapes import areas_as_geojson
from .inputs import Inputs, play
from .job_choices import export_choices, overridden
from .outcome import Outcome, stop_if


def assess_survey(
    inputs: Inputs,
    areas: Sequence[Area] = (),
    gap_m: float | None = None,
    objects: Path | None = None,
    report: Path | None = None,
    title: str = "",
    progress: Progress = ignore_progress,
    cancelled: Cancelled = never_cancelled,
    overwrite: bool = False,
    units: str | None = None,
    checking: Mapping[str, Any] | None = None,
    volumes: Mapping[str, Any] | None = None,
) -> Outcome:
    """Takes files and recordings, or one GeoTIFF. Writes `objects` and `report` if given.

    `checking` are CheckSettings and `volumes` are VolumeSettings, by name. They override a job's.
    """
    if report:
        from ..quality.report import page  # matplotlib is slow to import
        from ..quality.report.volumes import volume_chapters

        page.check_report_format(report)
    if objects:
        check_objects_format(objects)
    targets = [path for path in (report, objects) if path]
    required = overridden(CheckSettings, job_section(inputs, JOB_SECTION), checking or {})
    read = [*inputs.files(Settings(**inputs.values)), *required.files]
    read += VolumeSettings(**volumes or {}).files
    of_volumes: list[str] = []
    for path in targets:
        check_target(path, overwrite, read)
    with quality_inputs_of(inputs, targets, units, progress, cancelled, required) as quality_inputs:
        findings = assess(quality_inputs, areas, gap_m, cancelled)
        if report:
            wanted = _volume_settings(inputs, volumes or {}, areas, quality_inputs.unit.key)
            wanted = replace(
                wanted, crs_tolerance_m=required.crs_tolerance_m or wanted.crs_tolerance_m
            )
            raster = next((each for each in inputs.paths if each.suffix.lower() in SUFFIXES), None)
            quays = job_section(inputs, "export").get("open_shore")
            stop = stoppable(ignore_progress, cancelled)
            chapters = volume_chapters(quality_inputs, wanted, quays and str(quays), stop, raster)
            page.write_page(findings, report, title, cancelled, chapters)
            of_volumes += dict.fromkeys(text for each in chapters for text in each.warnings)
    if objects:
        write_objects(findings, objects)
    wrote = [f"Wrote {', '.join(map(str, targets))}"] if targets else []
    lines, warnings = (
        [*summary_lines(findings), *wrote],
        [
            *quality_inputs.warnings,
            *of_volumes,
            *(checked.warnings if (checked := quality_inputs.checked) else ()),
        ],
    )
    return Outcome(lines, warnings, figures_of(findings)).with_adjustment(quality_inputs.adjustment)


def job_section(inputs: Inputs, name: str) -> Mapping[str, Any]:
    return inputs.open()[0].section(name) if inputs.job_path else {}


@contextmanager
def quality_inputs_of(
    inputs: Inputs,
    targets: Sequence[Path],
    units: str | None,
    progress: Progress,
    cancelled: Cancelled,
    required: CheckSettings | None = None,
) -> Iterator[QualityInputs]:
    required = required or CheckSettings()
    if any(path.suffix.lower() in SUFFIXES for path in inputs.paths):
        _check_lone_geotiff(inputs)
        with geotiff_inputs(inputs.paths[0], inputs.values) as quality_inputs:
            choices = ExportSettings(units=units or quality_inputs.unit.key)
            yield quality_inputs.checked_by(partial(open_grid, inputs.paths[0]), required, choices)
        return
    survey_project, settings = inputs.open()
    for path in targets:
        check_not_read(path, inputs.files(settings))
    choices = export_choices(ExportSettings(units=units), survey_project.section("export"), False)
    collector = QualityCollector(settings)
    play(survey_project, collector.engine, progress, cancelled)
    stop_if(cancelled)
    quality_inputs = collector.inputs(survey_project.names, required, choices)
    yield replace(
        quality_inputs,
        warnings=[*quality_inputs.warnings, *inputs.warnings(collector.engine.status())],
    )


def _volume_settings(
    inputs: Inputs, given: Mapping[str, Any], areas: Sequence[Area], units: str
) -> VolumeSettings:
    """The planned areas also serve the volumes that were asked for, unless the job has its own."""
    settings = VolumeSettings.from_section(job_section(inputs, VOLUMES_SECTION))
    if given.keys() - {"line", "interval"} and areas and not settings.area:
        settings = replace(settings, area=areas_as_geojson(areas))
    return settings.overridden({**given, "units": units})


def _check_lone_geotiff(inputs: Inputs) -> None:
    if len(inputs.paths) > 1:
        raise InputError("A GeoTIFF must be the only input. Give just one, or its source files.")
    if inputs.rejections or inputs.with_cleared:
        raise InputError(f"Soundings cannot be rejected or restored in a GeoTIFF. {USE_THE_SOURCE}")
