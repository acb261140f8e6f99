"""From a survey's files to its findings, its report and its objects."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..export import check_not_read, check_target
from ..progress import Progress, ignore_progress
from ..quality import QualityInputs, assess
from ..quality.exported import SUFFIXES, geotiff_inputs
from ..quality.inputs import QualityCollector
from ..quality.object_files import check_objects_format, write_objects
from ..quality.summary import figures_of, summary_lines
from ..settings import Settings
from ..survey.areas import Area
from .inputs import Inputs, play
from .outcome import Cancelled, Outcome, stop_if


def assess_survey(
    inputs: Inputs,
    areas: Sequence[Area] = (),
    gap_m: float | None = None,
    objects: Path | None = None,
    report: Path | None = None,
    title: str = "",
    progress: Progress = ignore_progress,
    cancelled: Cancelled = bool,
    overwrite: bool = False,
) -> Outcome:
    """Of files and recordings, or of one GeoTIFF. It writes the `objects` and the `report`."""
    if report:
        from ..quality.report import page  # matplotlib is slow to import

        page.check_report_format(report)
    if objects:
        check_objects_format(objects)
    targets = [path for path in (report, objects) if path]
    read = inputs.files(Settings(**inputs.values))
    for path in targets:
        check_target(path, overwrite, read)
    with _evidence(inputs, targets, progress, cancelled) as evidence:
        findings = assess(evidence, areas, gap_m, cancelled)
        if report:
            page.write_page(findings, report, title, cancelled)
    if objects:
        write_objects(findings, objects)
    wrote = [f"Wrote {', '.join(map(str, targets))}"] * bool(targets)
    return Outcome(
        [*summary_lines(findings), *wrote], list(evidence.warnings), figures_of(findings)
    )


@contextmanager
def _evidence(
    inputs: Inputs, targets: Sequence[Path], progress: Progress, cancelled: Cancelled
) -> Iterator[QualityInputs]:
    if any(path.suffix.lower() in SUFFIXES for path in inputs.paths):
        _check_alone(inputs)
        with geotiff_inputs(inputs.paths[0], inputs.values) as evidence:
            yield evidence
        return
    survey_project, settings = inputs.open()
    for path in targets:
        check_not_read(path, inputs.files(settings))
    collector = QualityCollector(settings)
    play(survey_project, collector.engine, progress, cancelled)
    stop_if(cancelled)
    evidence = collector.inputs(survey_project.names)
    yield replace(
        evidence, warnings=[*evidence.warnings, *inputs.active_warnings(collector.engine.status())]
    )


def _check_alone(inputs: Inputs) -> None:
    if len(inputs.paths) > 1:
        raise InputError("A GeoTIFF is judged alone: give just one, or else what it was made of.")
    if inputs.rejections or inputs.with_cleared:
        raise InputError(
            "A GeoTIFF's soundings cannot be chosen: give the files or the recording that it was "
            "made of."
        )
