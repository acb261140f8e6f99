"""`rossurface live`"""

from __future__ import annotations

import math
import re
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import ExportError
from ..settings import SPECS
from .options import out_option, setting_options, settings_from, setup_option
from .output import check_target, say, stop_signals, summarise

if TYPE_CHECKING:
    from ..engine import Engine, Status

_LOOK_S, _REPEAT_S = 0.25, 5.0


@click.command()
@setup_option
@setting_options(SPECS)
@out_option
def live(out: Path, **flags: Any) -> None:
    """Survey until Ctrl-C, then write the surface."""
    settings = settings_from(flags)
    with stop_signals() as stop:
        check_target(out)

        from ..engine import Engine, warm_up
        from ..sources import LiveSource

        engine, log, look_s = Engine(settings), _StatusLog(), 0.0
        warm_up(stop.is_set)
        try:
            for event in LiveSource(settings, stop.is_set):
                engine.feed(event)
                if event.arrival_s >= look_s:
                    look_s = event.arrival_s + _LOOK_S
                    with suppress(OSError):  # a closed terminal must not end the survey
                        log.show(engine.status())
            engine.finish()
        except BaseException:
            if engine.surface.measured_cells:
                _write(engine, out)
            raise
        summarise(engine, _write(engine, out))


def _write(engine: Engine, out: Path) -> list[Path]:
    from ..export import write_geotiff

    survey = engine.survey()
    try:
        return write_geotiff(survey, out)
    except ExportError as error:  # the surface exists nowhere else
        spare = Path(tempfile.mkdtemp(prefix="rossurface-")) / out.name
        write_geotiff(survey, spare)
        raise ExportError(f"{str(error).rstrip('.')}; it was saved as {spare} instead.") from None


class _StatusLog:
    """A line for each change of state and each new warning, and the counts now and then."""

    def __init__(self) -> None:
        self._finding: object = None
        self._shown_s = -math.inf
        self._warned: set[str] = set()

    def show(self, status: Status) -> None:
        finding = status.state, status.advice
        due = not status.advice and time.monotonic() - self._shown_s >= _REPEAT_S
        if finding != self._finding or due:
            self._finding, self._shown_s = finding, time.monotonic()
            self._line(f"{status.state.value}: {status.advice or status.headline}")
        for warning in status.warnings:
            if (kind := re.sub(r"[\d.,]", "", warning)) not in self._warned:  # its figures move
                self._warned.add(kind)
                self._line(f"Warning: {warning}")

    def _line(self, text: str) -> None:
        say(f"{time.strftime('%H:%M:%S')} {text}", err=True)
