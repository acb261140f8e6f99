"""`rossurface live`"""

from __future__ import annotations

import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import CancelledError, ExportError, InputError, UnknownValueError
from ..settings import SPECS
from ..settings.setups import given_values
from ..survey.settings import CoverageSettings, PlanSettings
from .areas import area_option, areas_from, only_option
from .helm import TerminalHelm, helm_options
from .keys import key_presses
from .options import (
    FILE,
    Sectioned,
    declared_from,
    declared_options,
    save_job_option,
    setting_options,
    settings_from,
    setup_option,
)
from .output import print_outcome, say, stop_signals
from .status_log import StatusLog
from .targets import target_options, targets_from

if TYPE_CHECKING:
    from ..batch.targets import Targets
    from ..engine import Engine, Survey
    from ..session import SurveyProject
    from ..settings import Settings

_POLL_S, _PROGRESS_S = 0.25, 5.0


@click.command(cls=Sectioned)
@target_options
@save_job_option
@setup_option
@setting_options(SPECS)
@area_option
@only_option
@click.option(
    "--resume",
    metavar="RECORDING",
    type=FILE,
    help="Continues this recording, with its surface and settings. It uses the links given now.",
)
@helm_options
@declared_options(CoverageSettings)
def live(
    area: Path | None,
    only: tuple[str, ...],
    resume: Path | None,
    save_job: Path | None,
    **flags: Any,
) -> None:
    """Survey until Ctrl-C, then write the surface.

    Press s to save the sweep scope as a PNG, or S to save the last sweep as a table. Both are
    saved beside the surface.
    """
    wants_helm, lines = flags.pop("helm"), flags.pop("lines")
    planning = PlanSettings(
        spacing_m=flags.pop("line_spacing"), direction_deg=flags.pop("line_direction")
    )
    wants_helm = wants_helm or lines or planning != PlanSettings()
    planning = replace(planning, crs_tolerance_m=flags["crs_tolerance_m"])
    coverage, targets = declared_from(CoverageSettings, flags), targets_from(flags, [area])
    settings, beside = settings_from(flags), targets.outs[0].parent
    targets.check(settings)

    from ..batch import inputs
    from ..engine import Engine
    from ..session import LiveSession, SurveyProject
    from ..session.live import recordings_folder
    from ._compiling import tell_of_compiling

    tell_of_compiling("Messages are recorded meanwhile." if settings.record else "")
    folder, survey_project = recordings_folder(settings, beside.absolute()), SurveyProject()
    if resume := resume or _offer_to_resume(folder):
        survey_project.resume(resume)
        settings = survey_project.resumed_settings(settings, given_values(flags))
    targets.check_live(settings)
    if save_job:
        _check_job(save_job, survey_project, settings, targets.overwrite)
    with stop_signals() as stop:
        engine, next_poll_s = Engine(settings), 0.0
        areas = areas_from(area, only) if area else []
        log = StatusLog(engine, areas, coverage)
        helm = TerminalHelm(engine, areas, lines, planning, beside) if wants_helm else None
        run = LiveSession(engine, survey_project, stop.is_set, folder)
        try:
            with key_presses() as typed:
                for event in run:
                    engine.feed(event)
                    if event.arrival_s >= next_poll_s and not (stop.is_set() or run.is_rebuilding):
                        next_poll_s = event.arrival_s + _POLL_S
                        with suppress(OSError):  # a closed terminal must not end the survey
                            log.show(run.line)
                            keys = helm.step(typed(), event.arrival_s) if helm else typed()
                            for key in {"s", "S"} & set(keys):
                                _save_sweep(engine, key, event.arrival_s, beside)
            engine.finish()
        except BaseException:
            if engine.has_surface:
                _write(engine, targets, survey_project)
            raise
        if not engine.has_surface:
            log.show_warnings()  # for example, that the sensor could not be stopped
            if survey_project.current:
                say(f"Recorded in {survey_project.current.folder}")
        elif survey_project.is_whole and (
            engine.status().is_provisional or settings.adjust == "on"
        ):
            log.show_warnings()
            if whole := _rebuilt(engine, survey_project):
                engine, log = whole, StatusLog(whole, areas, coverage)
        elif settings.adjust == "on":
            say("Warning: The navigation was not adjusted. That needs a whole recording.", err=True)
        written = _write(engine, targets, survey_project)
        for line in log.final_coverage():
            say(line)
        if survey_project.current:
            say(f"Recorded in {survey_project.current.folder}")
        if save_job and survey_project.is_whole:
            say(inputs.save_job(survey_project, engine.settings, save_job))
        elif save_job:
            say(f"Warning: No job was saved. {survey_project.why_unrecorded}", err=True)
        print_outcome(targets.outcome(engine, written).with_adjustment(engine.adjustment))
        engine.check_tide()


def _check_job(path: Path, project: SurveyProject, settings: Settings, overwrite: bool) -> None:
    from ..job import SavedJob, check_job_target

    if not settings.record:
        raise ExportError("A job needs a recording. Leave out --save-job or --record off.")
    check_job_target(path, SavedJob.of(project, settings), overwrite)


def _offer_to_resume(folder: Path) -> Path | None:
    from ..recording.folder import last_interrupted

    if (recording := last_interrupted(folder)) is None:
        return None
    say(f"The survey in {recording.folder} was interrupted.", err=True)
    if not sys.stdin.isatty():
        recording.seal()
        say("A new survey is starting. To continue the old one, give it as --resume.", err=True)
    elif click.confirm("Resume it?", default=True, err=True):
        return recording.folder
    else:
        recording.close()
    return None


def _rebuilt(live: Engine, survey_project: SurveyProject) -> Engine | None:
    """Builds the surface with every message, and with any adjustment and ground filter."""
    from ..calibration import keep_adjusted
    from ..session.rebuild import unthinned

    printed_s, status = time.monotonic(), live.status()

    def note(text: str) -> None:
        with suppress(OSError):
            say(text, err=True)

    def show_progress(share: float) -> None:
        nonlocal printed_s
        if time.monotonic() > printed_s + _PROGRESS_S:
            printed_s = time.monotonic()
            note(f"Rebuilding: {100 * share:.0f} %")

    with stop_signals() as stop:
        note("Rebuilding from the recording. Ctrl-C writes the live surface instead.")
        try:
            keep_adjusted(survey_project, live.settings, show_progress, stop.is_set)
            return unthinned(survey_project, live.settings, status, stop.is_set, show_progress)
        except (CancelledError, InputError) as error:
            note(f"Warning: {error} To try again, give the recording to `rossurface process`.")
            return None


def _save_sweep(engine: Engine, key: str, now_s: float, folder: Path) -> None:
    from ..export.sweeps import save_numbered, write_picture, write_table
    from ..render.scope import ScopePicture

    if not (sweeps := engine.sweeps.view.sweeps):
        say("There is no sweep to save yet.", err=True)
        return
    scope = ScopePicture.of(sweeps, now_s - sweeps[-1].arrival_s, engine.status().battery_v)
    try:
        if key == "s":
            path = save_numbered(folder, ".png", partial(write_picture, scope))
        else:
            path = save_numbered(folder, ".csv", partial(write_table, sweeps[-1]))
        say(f"Saved {path}", err=True)
    except ExportError as error:
        say(str(error), err=True)


def _write(engine: Engine, targets: Targets, survey_project: SurveyProject) -> list[Path]:
    survey = replace(engine.survey(), is_unrecorded=not survey_project.is_whole)
    try:
        return targets.write(survey)
    except UnknownValueError as error:  # only a survey that is wholly recorded is refused
        paths = " ".join(f'"{path}"' for path in survey_project.paths)
        flag = SPECS[error.setting].flag
        raise InputError(
            f"{error} The whole survey is recorded. To write its surface, run: rossurface process "
            f'{paths} --out "{targets.outs[0]}" --{flag} VALUE'
        ) from None
    except (ExportError, InputError) as error:  # the surface exists nowhere else
        spare = _write_spare(survey.as_spare(), targets.outs[0])
        raise ExportError(
            f"{str(error).rstrip('.')}. The surface was saved as {spare} instead."
        ) from None


def _write_spare(survey: Survey, wanted: Path) -> Path:
    """Tries the wanted file's folder first, as a restart may empty the temporary folder."""
    from ..export import write_survey

    name = (
        wanted.stem[:80] + time.strftime("-%Y%m%d-%H%M%S") + (".ply" if survey.shells else ".tif")
    )
    with suppress(ExportError):
        return write_survey(survey, wanted.absolute().with_name(name))[0]
    return write_survey(survey, Path(tempfile.gettempdir(), name))[0]
