"""The job's edits with undo and redo, and what the editor reads from the engine."""

from collections.abc import Callable
from functools import partial
from typing import Any

from qgis.core import QgsCoordinateReferenceSystem
from qgis.PyQt.QtCore import QObject, Qt, QTimer, pyqtSignal
from qgis.utils import OverrideCursor

from ...editor.doubtful_places import doubtful_places
from ...editor.mismatch import mismatches
from ...editor.side_view import SideView
from ...editor.stored_rows import store_of
from ...editor.survey_lines import SurveyLines
from ...edits import Edit, EditHistory
from ...engine import Engine
from ...engine.transitions import EditsChanged
from ...errors import InputError
from ..display.unpinned_crs import drawn_wkt
from ..tasks.controller import Controller
from ..tasks.engine_channel import Update
from ..tasks.job import attempt
from ..tasks.session import SurveySession
from ..translation import tr
from ..worker import LatestWorker

_SECTION = "edits"
_MISMATCH_DELAY_MS = 1000  # after an edit, so that the map is drawn first
_QUICK_SWITCH_SOUNDINGS = 1_000_000  # in a larger survey, a line is switched in the background
_NO_SURFACE = tr("There are no soundings yet. Open files, or start a survey.")
_BUILDING = tr("The surface is being built…")
_PROVISIONAL = tr("This live surface is rebuilt from its recording before it is edited.")
_THINNED = tr(
    "This live surface lacks some messages, which a lasso would miss. Stop the survey, and the "
    "editor rebuilds it."
)

Reading = Callable[[Engine, SurveyLines], SideView]


class SoundingEditing(QObject):
    """While it is not open, it reads nothing from the engine."""

    changed = pyqtSignal()  # the history
    lines_read = pyqtSignal()
    unavailable = pyqtSignal(str)  # why nothing can be edited now
    view_read = pyqtSignal(object, str)  # a SideView, or None and the problem
    mismatches_found = pyqtSignal(object, str)
    places_found = pyqtSignal(object, str)
    _answered = pyqtSignal(object, object, str)  # from the engine's thread

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller, self.history = controller, EditHistory()
        self.lines: SurveyLines | None = None
        self.cell_m, self.is_open = 1.0, False
        self._undone: list[Edit] = []
        self._crs_wkt = ""
        self._asked: dict[str, object] = {}  # the newest request of each kind
        self._loaded: object = None  # the state of the survey for which the lines were read
        self._has_rebuilt = False
        self._mismatch_worker = LatestWorker("mismatch", self)
        self._places_worker = LatestWorker("places", self)
        self._mismatch_worker.done.connect(self.mismatches_found)
        self._places_worker.done.connect(self.places_found)
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        # The controller signals in the middle of its work, so the editor waits until that is done.
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._follow)
        self._mismatch_timer = QTimer(self)
        self._mismatch_timer.setSingleShot(True)
        self._mismatch_timer.timeout.connect(self._measure_mismatches)
        controller.changed.connect(self._timer.start)
        controller.restarted.connect(self.reload)
        controller.job_replaced.connect(self._read_history)
        controller.updated.connect(self._note_crs)

    @property
    def crs(self) -> Any:
        return QgsCoordinateReferenceSystem.fromWkt(self._crs_wkt)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    @property
    def why_no_lasso(self) -> str:
        """A rebuild would bring back the soundings that a lasso could not see."""
        status = self.controller.status
        return _THINNED if status and status.is_thinned and self.controller.can_rebuild else ""

    @property
    def is_busy(self) -> bool:
        workers = self._mismatch_worker, self._places_worker
        return bool(self._asked) or self._timer.isActive() or any(w.is_busy for w in workers)

    def set_open(self, is_open: bool) -> None:
        self.is_open, self._has_rebuilt = is_open, False
        self.reload()

    def reload(self) -> None:
        self._loaded = None
        self._timer.start()

    def close(self) -> None:
        self.is_open = False
        self._asked.clear()
        self._timer.stop()
        self._mismatch_timer.stop()
        self._mismatch_worker.close()
        self._places_worker.close()

    def apply(self, edit: Edit) -> None:
        self._undone = []
        self._use(self.history.then(edit))

    def undo(self) -> None:
        if self.history and self.lines is not None:
            self._undone.append(self.history.edits[-1])
            self._use(EditHistory(self.history.edits[:-1]))

    def redo(self) -> None:
        if self._undone and self.lines is not None:
            self._use(self.history.then(self._undone.pop()))

    def read_view(self, reading: Reading) -> None:
        if (lines := self.lines) is not None:
            self._ask("view", lambda engine: reading(engine, lines), self.view_read.emit)

    def find_places(self) -> None:
        def search(surface: Any, problem: str) -> None:
            if surface and (lines := self.lines) is not None:
                object_m, worker = self.controller.settings.object_m, self._places_worker
                worker.ask(partial(doubtful_places, surface, lines, object_m, worker.is_outdated))
            else:
                self.places_found.emit(None, problem)

        self._ask("places", lambda engine: engine.surface.copy(), search)

    def _use(self, history: EditHistory) -> None:
        # The ground filter must look again if a whole line comes or goes.
        is_switch = any(each.spans for each in history.differences(self.history))
        is_anew = is_switch and self.controller.settings.filters_ground
        in_place = None if is_anew and self.controller.can_rebuild else EditsChanged(history)
        self.history, self.controller.points_exported = history, 0
        status = self.controller.status
        is_slow = is_switch and bool(status and status.points_used > _QUICK_SWITCH_SOUNDINGS)
        with OverrideCursor(Qt.CursorShape.WaitCursor):
            self.controller.set_section(_SECTION, history.as_section(), in_place, is_slow)
        self.changed.emit()
        self._mismatch_timer.start(_MISMATCH_DELAY_MS)

    def _read_history(self) -> None:
        """A section that cannot be read is reported when the job is played."""
        history, _ = attempt(partial(EditHistory.from_section, self.controller.section(_SECTION)))
        self.history, self._undone = history or EditHistory(), []
        self._has_rebuilt = False
        self._withdraw(_NO_SURFACE)
        self.changed.emit()
        self.reload()

    def _note_crs(self, update: Update) -> None:
        self._crs_wkt = drawn_wkt(update)

    def _follow(self) -> None:
        controller = self.controller
        has_soundings = controller.has_surface or bool(self.history and controller.status)
        state = controller.is_running, has_soundings
        if not self.is_open or state == self._loaded:
            return
        self._loaded = state
        if controller.is_running and not controller.is_live:
            self._withdraw(_BUILDING)
        elif has_soundings:
            self._ask("lines", partial(self._lines_of, controller.is_running), self._show_lines)
        else:
            self._withdraw(_NO_SURFACE)

    def _lines_of(self, is_live: bool, engine: Engine) -> tuple[SurveyLines, float]:
        """This may run on the engine's thread."""
        self.controller.files.keep_soundings(engine, are_wanted=True)
        store = store_of(engine)
        if engine.status().is_provisional and self.controller.can_rebuild and not is_live:
            raise InputError(_PROVISIONAL)
        return SurveyLines(store.tracks), engine.surface.cell_m

    def _show_lines(self, found: tuple[SurveyLines, float] | None, problem: str) -> None:
        controller = self.controller
        if found:
            (self.lines, self.cell_m), self._has_rebuilt = found, False
            self.lines_read.emit()
            self._measure_mismatches()
        elif controller.can_rebuild and not (self._has_rebuilt or controller.settings.is_volume):
            self._has_rebuilt = True
            self._withdraw(_BUILDING)
            controller.rebuild()
        else:
            self._withdraw(problem)

    def _withdraw(self, reason: str) -> None:
        self.lines = None
        self._asked.clear()
        self.unavailable.emit(reason)

    def _measure_mismatches(self) -> None:
        def measure(store: Any, problem: str) -> None:
            if problem:
                self.reload()
            elif (lines := self.lines) is not None:
                work = partial(mismatches, store, self.history, lines, self.cell_m)
                self._mismatch_worker.ask(work)

        if self.lines is not None:
            self._ask("mismatch", lambda engine: store_of(engine).snapshot(), measure)

    def _ask(
        self, kind: str, work: Callable[[Engine], object], done: Callable[[Any, str], None]
    ) -> None:
        """Runs the work where the engine is, unless a newer request of its kind has come."""
        request = self._asked[kind] = kind, done

        def command(session: SurveySession) -> None:
            if self._asked.get(kind) is request:
                self._answered.emit(request, *attempt(partial(work, session.engine)))

        self.controller.command(command)

    def _deliver(self, request: Any, result: object, problem: str) -> None:
        kind, done = request
        if self._asked.get(kind) is request:
            del self._asked[kind]
            done(result, problem)
