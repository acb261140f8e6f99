"""`rossurface live`"""

from __future__ import annotations

import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import ExportError, InputError
from ..settings import SPECS
from ..survey.settings import CoverageSettings
from .declared import areas_from, declared_from, declared_options, only_option
from .keys import key_presses
from .options import out_option, setting_options, settings_from, setup_option
from .output import check_targets, say, stop_signals, summarise
from .status_log import StatusLog

if TYPE_CHECKING:
    from ..engine import Engine

_LOOK_S = 0.25


@click.command()
@setup_option
@setting_options(SPECS)
@click.option(
    "--area",
    type=click.Path(path_type=Path),
    help="Areas, as `plan` takes them, to show the coverage of.",
)
@only_option
@declared_options(CoverageSettings)
@out_option
def live(out: tuple[Path, ...], area: Path | None, only: tuple[str, ...], **flags: Any) -> None:
    """Survey until Ctrl-C, then write the surface.

    The key s saves the sweep scope beside it as a PNG, and S the last sweep as a table.
    """
    counting = declared_from(CoverageSettings, flags)
    settings = settings_from(flags)
    with stop_signals() as stop:
        check_targets(out, settings)

        from ..engine import Engine, warm_up
        from ..sources import LiveSource

        engine, look_s = Engine(settings), 0.0
        log = StatusLog(engine, areas_from(area, only) if area else [], counting)
        warm_up(stop.is_set, settings.surfaces)
        try:
            with key_presses() as typed:
                for event in LiveSource(settings, stop.is_set):
                    engine.feed(event)
                    if event.arrival_s >= look_s and not stop.is_set():
                        look_s = event.arrival_s + _LOOK_S
                        with suppress(OSError):  # a closed terminal must not end the survey
                            log.show()
                            for key in {"s", "S"} & set(typed()):
                                _save_sweep(engine, key, event.arrival_s, out[0].parent)
            engine.finish()
        except BaseException:
            if engine.has_surface:
                _write(engine, out)
            raise
        if not engine.has_surface:
            log.show_warnings()  # such as that the sensor could not be halted
        written = _write(engine, out)
        for line in log.final_coverage():
            say(line)
        summarise(engine, written)


def _save_sweep(engine: Engine, key: str, now_s: float, folder: Path) -> None:
    from ..engine.scope import Scope
    from ..export.scope_picture import write_picture
    from ..export.sweeps import save_numbered, write_table

    if not (sweeps := engine.sweeps.view.sweeps):
        say("There is no sweep to save yet.", err=True)
        return
    scope = Scope.of(sweeps, now_s - sweeps[-1].arrival_s, engine.status().battery_v)
    try:
        if key == "s":
            path = save_numbered(folder, ".png", partial(write_picture, scope))
        else:
            path = save_numbered(folder, ".csv", partial(write_table, sweeps[-1]))
        say(f"Saved {path}", err=True)
    except ExportError as error:
        say(str(error), err=True)


def _write(engine: Engine, outs: tuple[Path, ...]) -> list[Path]:
    from ..export import write_survey

    survey = engine.survey()
    try:
        return [path for out in outs for path in write_survey(survey, out)]
    except (ExportError, InputError) as error:  # the surface exists nowhere else
        name = outs[0].with_suffix(".ply").name if survey.shells else outs[0].name
        spare = Path(tempfile.mkdtemp(prefix="rossurface-")) / name
        write_survey(survey.without_reference(), spare)
        raise ExportError(f"{str(error).rstrip('.')}; it was saved as {spare} instead.") from None
