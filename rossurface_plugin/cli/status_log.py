"""The status of a live survey, as lines in a terminal."""

from __future__ import annotations

import math
import time
from typing import TYPE_CHECKING

from .output import say

if TYPE_CHECKING:
    from ..engine import Engine, Status

_REPEAT_S = 5.0


class StatusLog:
    """A line for each change of state and each new warning, and the status lines now and then."""

    def __init__(self, engine: Engine) -> None:
        from ..surface.relief import Relief

        self._engine, settings = engine, engine.settings
        self._relief = Relief(settings.cell_m, settings.fill_cells, settings.min_samples)
        self._last: Status | None = None
        self._shown_s = -math.inf
        self._warned: set[str] = set()

    def show(self) -> None:
        status = self._engine.status()
        is_due = time.monotonic() - self._shown_s >= _REPEAT_S
        if self._last is None or status.state != self._last.state or is_due:
            has_stopped = self._last and not self._last.advice and status.advice
            self._last, self._shown_s = status, time.monotonic()
            alarm = "STOPPED ACCUMULATING. " if has_stopped else ""
            _line(f"{alarm}{status.state.value}: {status.advice or status.headline}", bool(alarm))
            if status.messages:
                self._show_lines(status)
        self.show_warnings()

    def show_warnings(self) -> None:
        doubts = self._engine.status().doubts
        for kind, warning in doubts.items():
            if kind not in self._warned:
                _line(f"Warning: {warning}")
        self._warned = set(doubts)

    def _show_lines(self, status: Status) -> None:
        surface = self._engine.surface
        self._relief.update({key: surface.measured(key) for key in surface.take_changes()})
        for subject, text in status.lines(self._relief.summary()):
            say(f"{'':9}{subject:8}{text}", err=True)


def _line(text: str, is_alarm: bool = False) -> None:
    say(f"{time.strftime('%H:%M:%S')} {text}", err=True, alarm=is_alarm)
