"""Counts coverage and gaps from the changed tiles, off the GUI thread."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

from ...engine.diagnostics.status import COVERAGE_IS_OFF
from ...errors import InputError
from ...kernel import Heights
from ...progress import ignore_progress, stoppable
from ...render.painter import Painted
from ...surface import TileKey
from ...surface.tile_cache import LazyMapping
from ...survey.areas import Area
from ...survey.coverage.gaps import PieceKey
from ...survey.coverage.shares import AreaCoverage, Coverage
from ...survey.coverage.surface_files import read_tally
from ...survey.coverage.tally import Tally
from ...survey.settings import CoverageSettings
from ...survey.shapes import Shape
from ..display.survey_layers import SurveyLayers
from ..tasks.job import attempt
from ..worker import Worker

_PACE_S = 2.0  # how often the time left is updated while no tile changes


@dataclass(frozen=True)
class CoverageCount:
    areas: tuple[AreaCoverage, ...] = ()
    gaps_line: str = ""
    crs: str = ""  # of the gaps
    gaps: Mapping[PieceKey, Shape] = field(default_factory=dict)  # those that changed


@dataclass(frozen=True)
class _CountRequest:
    areas: tuple[Area, ...]
    settings: CoverageSettings
    file: str | None
    surface: SurveyLayers | None
    fill_cells: int


class CoverageWatch:
    def __init__(self) -> None:
        self.count, self.problem = CoverageCount(), ""
        self.gaps: dict[PieceKey, Shape] = {}
        self._worker: Worker[tuple[CoverageCount | None, str]] = Worker("coverage")
        self._coverage: Coverage | None = None  # only the worker uses it
        self._request: _CountRequest | None = None
        self._pending: set[TileKey] = set()
        self._is_new_request, self._counted_s = False, 0.0

    @property
    def is_settled(self) -> bool:
        return self._worker.is_idle and not self._pending

    def note(self, changed: Iterable[TileKey]) -> None:
        if self.count.areas or not self._worker.is_idle:
            self._pending.update(changed)

    def take(self) -> set[PieceKey] | None:
        """Returns the pieces of gaps that changed, or None if there is no new count."""
        if (answer := self._worker.take_result()) is None:
            return None
        self.count, self.problem = answer[0] or CoverageCount(), answer[1]
        changed = set(self.count.gaps)
        if self._is_new_request or self.problem:
            changed, self.gaps = changed | set(self.gaps), {}
        for key, piece in self.count.gaps.items():
            self.gaps[key] = piece
            if piece.is_empty:
                del self.gaps[key]
        return changed

    def refresh(
        self,
        areas: tuple[Area, ...],
        settings: CoverageSettings,
        file: str | None,
        surface: SurveyLayers | None,
        is_live: bool,
    ) -> None:
        """Starts a new count if one is due. A `file` is counted in place of the surface."""
        if not self._worker.is_free:
            return
        surface = None if file or not areas else surface
        fill_cells = surface.update.status.fill_cells if surface else 0
        request = _CountRequest(areas, settings, file, surface, fill_cells)
        pending = _counts(surface.tiles, self._pending) if surface else {}
        self._pending = set()
        now_s = time.monotonic() if is_live and surface else None
        is_timed = any(each.time_left_s for each in self.count.areas)
        self._is_new_request = request != self._request
        if self._is_new_request and surface and not surface.update.status.can_cover:
            self._request, work = request, partial(self._refuse)
        elif self._is_new_request:
            self._request, tally = request, None
            if surface:
                tally = Tally(surface.update.crs_wkt, surface.cell_m, fill_cells)
                pending = _counts(surface.tiles, surface.tiles)
            work = partial(self._start, request, tally, pending, now_s)
        elif self.count.areas and (
            pending or (is_timed and time.monotonic() > self._counted_s + _PACE_S)
        ):
            work = partial(self._update, pending, now_s)
        else:
            return
        self._counted_s = time.monotonic()
        self._worker.begin(partial(attempt, work))

    def close(self) -> None:
        self._worker.close()

    def _refuse(self) -> CoverageCount:
        self._coverage = None
        raise InputError(COVERAGE_IS_OFF)

    def _start(
        self,
        request: _CountRequest,
        tally: Tally | None,
        counts: Mapping[TileKey, Heights],
        now_s: float | None,
    ) -> CoverageCount:
        progress = stoppable(ignore_progress, self._worker.is_closing)
        if request.file and request.areas:
            tally = read_tally(request.file, request.areas, progress)
        self._coverage = None
        if tally:
            tally.paste(counts)
            self._coverage = Coverage(request.areas, tally, request.settings, progress)
        return self._update({}, now_s)

    def _update(self, counts: Mapping[TileKey, Heights], now_s: float | None) -> CoverageCount:
        if (coverage := self._coverage) is None:
            return CoverageCount()
        coverage.update(counts)
        areas, changes = tuple(coverage.report(now_s)), coverage.gaps.take_changes()
        return CoverageCount(areas, coverage.gaps_line, coverage.tally.crs, changes)


def _counts(tiles: Mapping[TileKey, Painted], keys: Iterable[TileKey]) -> Mapping[TileKey, Heights]:
    return LazyMapping(list(keys), lambda key: tiles[key].drawn.counts)
