"""The status of a live survey, as lines in a terminal."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..survey.settings import CoverageSettings
from .output import say

if TYPE_CHECKING:
    from ..engine import Engine, Status
    from ..survey.areas import Area
    from ..survey.coverage.shares import Coverage

_REPEAT_S = 5.0


class StatusLog:
    """Prints each change of state and each new warning, and repeats the status regularly."""

    def __init__(
        self,
        engine: Engine,
        areas: Sequence[Area] = (),
        coverage_settings: CoverageSettings | None = None,
    ) -> None:
        from ..render.relief import Relief
        from ..survey.coverage.gaps import gap_cells

        self._engine, settings = engine, engine.in_force
        self._relief = Relief(settings.cell_m, settings.fill_cells, settings.min_samples)
        self._areas, self._coverage_settings = areas, coverage_settings or CoverageSettings()
        gap_cells(
            self._coverage_settings, settings.cell_m, settings.fill_cells
        )  # rejects a bad gap size
        self._coverage: Coverage | None = None
        self._last: Status | None = None
        self._shown_s = -math.inf
        self._warned: set[str] = set()

    def show(self, recording: str) -> None:
        status = self._engine.status()
        is_due = time.monotonic() - self._shown_s >= _REPEAT_S
        if self._last is None or status.state != self._last.state or is_due:
            has_stopped = self._last and not self._last.advice and status.advice
            self._last, self._shown_s = status, time.monotonic()
            alarm = "STOPPED ACCUMULATING. " if has_stopped else ""
            _print_timed(
                f"{alarm}{status.state.value}: {status.advice or status.headline}", bool(alarm)
            )
            if status.messages:
                self._show_lines(status, recording)
        self.show_warnings()

    def show_warnings(self) -> None:
        status = self._engine.status()
        active_warnings = status.active_warnings
        for kind, warning in active_warnings.items():
            if kind not in self._warned:
                is_alarm = warning == status.alarm
                _print_timed(f"{'ALARM' if is_alarm else 'Warning'}: {warning}", is_alarm)
        self._warned = set(active_warnings)

    def _show_lines(self, status: Status, recording: str) -> None:
        areas = self._update_coverage(time.monotonic())
        for subject, text in status.lines(self._relief.summary(), areas, recording):
            say(f"{'':9}{subject:8}{text}", err=True)

    def final_coverage(self) -> list[str]:
        return self._update_coverage(None) if self._areas else []

    def _update_coverage(self, now_s: float | None) -> list[str]:
        """Returns a line for each area, and one for the gaps."""
        from ..engine.diagnostics.status import COVERAGE_IS_OFF
        from ..render.relief import Relief
        from ..surface.tile_cache import LazyMapping
        from ..survey.coverage.shares import Coverage
        from ..survey.coverage.tally import Tally

        surface, crs, old = self._engine.surface, self._engine.crs, self._relief
        resolution = surface.cell_m, self._engine.status().fill_cells
        if resolution != (old.cell_m, old.fill_cells):
            self._relief, self._coverage = Relief(*resolution, old.min_samples), None
            surface.touch_all()
        drawn = self._relief.update(LazyMapping(sorted(surface.take_changes()), surface.measured))
        if self._areas and not self._engine.status().can_cover:
            return [COVERAGE_IS_OFF]
        if self._coverage is None:
            if not (self._areas and drawn and crs):
                return []
            tally = Tally(crs.to_wkt(), surface.cell_m, self._relief.fill_cells)
            self._coverage = Coverage(self._areas, tally, self._coverage_settings)
        self._coverage.update(LazyMapping(drawn, lambda key: drawn[key].counts))
        return [*(each.line for each in self._coverage.report(now_s)), self._coverage.gaps_line]


def _print_timed(text: str, is_alarm: bool = False) -> None:
    say(f"{time.strftime('%H:%M:%S')} {text}", err=True, alarm=is_alarm)
