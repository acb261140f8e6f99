"""Starting, changing, stopping, exporting and clearing a survey."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ..engine import Engine, State, Status, Survey, warm_up
from ..engine.sweeps import SensorView
from ..errors import RosSurfaceError, SettingError
from ..events import Event
from ..export import write_survey
from ..settings import Settings
from ..sources import FileSource, LiveSource, list_topics
from ..sources.mission_line import MissionLine
from . import NAME
from .tasks import Job
from .updates import Exchange, Update

_POLL_MS = 50
_NO_VIEW = SensorView()


class Controller(QObject):
    """While a survey runs, its task alone touches the engine. Otherwise the GUI thread may."""

    changed = pyqtSignal()  # whether it runs, exports, or has a surface
    updated = pyqtSignal(object)  # an Update
    cleared = pyqtSignal()
    files_read = pyqtSignal()
    topics_listed = pyqtSignal(dict)
    failed = pyqtSignal(str)
    refused = pyqtSignal()  # some settings, so that `settings` is as it was before
    broke_off = pyqtSignal(str)  # a live survey, unasked
    exported = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self.settings = Settings()
        self.status: Status | None = None
        self.has_surface = False
        self.is_live = False  # of the current or the last run
        self._engine: Engine | None = None
        self._source: LiveSource | None = None  # the engine's thread's, but for its missions
        self._has_accumulated = False  # in this run
        self._surface_number = 0
        self._points_seen = self._points_exported = 0
        self._exchange = Exchange()
        self._jobs: dict[str, Job] = {}
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._poll)

    @property
    def is_running(self) -> bool:
        return "survey" in self._jobs

    @property
    def is_exporting(self) -> bool:
        return "export" in self._jobs

    @property
    def is_unsaved(self) -> bool:
        return self._points_seen > self._points_exported

    @property
    def has_stalled(self) -> bool:
        """Whether a survey that was accumulating has stopped doing so, unasked."""
        is_well = not self.status or self.status.state in (State.ACCUMULATING, State.CONNECTING)
        return self._has_accumulated and not is_well

    @property
    def topic(self) -> str:
        """The one that is read, also where the settings leave it open."""
        return self.status.topic if self.status else ""

    @property
    def sensor_view(self) -> SensorView:
        return self._engine.sweeps.view if self._engine else _NO_VIEW

    @property
    def missions(self) -> MissionLine | None:
        """That of the survey's MAVLink link, while it holds the port."""
        source = self._source
        return source.missions if source and not self.settings.pose else None

    def start(self) -> None:
        """Survey live, adding to the surface if there is one."""
        settings = self.settings

        def events(job: Job) -> Iterable[Event]:
            self._source = LiveSource(settings, job.isCanceled)
            warm_up(job.isCanceled, settings.surfaces)
            return self._source

        self._run(events, is_live=True)

    def open_files(self, paths: list[Path]) -> None:
        """Add the files' soundings to the surface, as `start` does."""
        settings = self.settings

        def events(job: Job) -> Iterator[Event]:
            source = FileSource(paths, settings, job.isCanceled)
            for event in source:
                if job.isCanceled():
                    return
                job.setProgress(int(100 * source.progress))
                yield event

        self._run(events, is_live=False)

    def stop(self) -> None:
        if self.is_running:
            self._jobs["survey"].cancel()

    def apply(self, settings: Settings) -> None:
        """At once, also while a survey runs. The surface stays."""

        def command(engine: Engine) -> None:
            engine.apply(settings)
            if self._source:
                self._source.apply(settings)

        self.settings = settings
        if self._engine:
            self._command(self._engine, command)

    def clear(self, settings: Settings | None = None) -> None:
        """Discard the surface. A running survey goes on with a new one, perhaps set otherwise."""
        self.settings = wanted = settings or self.settings
        self._surface_number = number = self._surface_number + 1

        def command(engine: Engine) -> None:
            self._exchange.surface_number = number
            try:
                engine.clear(wanted)
            except SettingError:
                engine.clear(engine.settings)
                raise
            if self._source:
                self._source.apply(wanted)

        if self.is_running:
            self._exchange.send(command)
            if not self.is_live:
                self.stop()
        else:
            self._engine, self.status, self._exchange.surface_number = None, None, number
        self.has_surface = False
        self._points_seen = self._points_exported = 0
        self.cleared.emit()
        self.changed.emit()

    def export(self, path: Path) -> None:
        engine, number = self._engine, self._surface_number
        if engine is None or not self.has_surface or self.is_exporting:
            return
        snapshot: Future[tuple[Survey, int]] = Future()

        def take_snapshot(engine: Engine) -> None:
            try:
                snapshot.set_result((engine.survey(), engine.status().points_used))
            except Exception as error:  # the export fails, and the survey goes on
                snapshot.set_exception(error)

        def write(_: Job) -> tuple[list[Path], int]:
            survey, points = snapshot.result()
            return write_survey(survey, path), points

        def done(result: tuple[list[Path], int]) -> None:
            if self._surface_number == number:
                self._points_exported = result[1]
            self.exported.emit(", ".join(map(str, result[0])))

        self._command(engine, take_snapshot)
        self._begin("export", write, done)

    def list_topics(self) -> None:
        settings = self.settings
        if "topics" not in self._jobs:
            self._begin(
                "topics", lambda job: list_topics(settings, job.isCanceled), self.topics_listed.emit
            )

    def shut_down(self) -> Survey | None:
        """End all work. Returns the survey if it holds soundings that were never exported."""
        self._timer.stop()
        if survey_job := self._jobs.pop("survey", None):
            survey_job.abandon()
        engine = self._engine
        if engine:
            self._exchange.run_commands(engine)  # an export may be waiting for its snapshot
        while self._jobs:
            self._jobs.popitem()[1].abandon()
        if engine and engine.has_surface and engine.status().points_used > self._points_exported:
            return engine.survey()
        return None

    def _command(self, engine: Engine, command: Callable[[Engine], None]) -> None:
        self._exchange.send(command)
        if not self.is_running:
            self._catch_up(engine)

    def _catch_up(self, engine: Engine) -> None:
        self._exchange.run_commands(engine)
        self._show(self._exchange.make_update(engine))

    def _run(self, events: Callable[[Job], Iterable[Event]], is_live: bool) -> None:
        if self.is_running:
            return
        try:
            if self._engine and self.has_surface:
                self._engine.resume(self.settings)
            else:
                self.clear()
                self._engine = Engine(self.settings)
        except RosSurfaceError as error:
            self.failed.emit(str(error))
            return
        engine, self.is_live = self._engine, is_live
        self.status, self._has_accumulated = None, False

        def work(job: Job) -> None:
            self._exchange.drive(engine, events(job))
            if not (is_live or job.isCanceled()):
                engine.check_surface()

        self._timer.start(_POLL_MS)
        self._begin("survey", work)

    def _begin(
        self, name: str, work: Callable[[Job], Any], succeeded: Callable[[Any], None] | None = None
    ) -> None:
        def done(result: Any, problem: str) -> None:
            del self._jobs[name]
            if name == "survey":
                self._take_back_engine()
            if problem:
                self.failed.emit(problem)
                if name == "survey" and self.is_live and self._has_accumulated:
                    self.broke_off.emit(problem)
            elif succeeded and result:
                succeeded(result)
            self.changed.emit()

        self._jobs[name] = Job(f"{NAME} {name}", work, done).start()
        self.changed.emit()

    def _take_back_engine(self) -> None:
        self._timer.stop()
        self._poll()
        self._source = None
        if self._engine:
            self._catch_up(self._engine)
        if not self.is_live:
            self.files_read.emit()

    def _poll(self) -> None:
        if update := self._exchange.take_update():
            self._show(update)

    def _show(self, update: Update) -> None:
        if update.surface_number != self._surface_number:
            return
        if update.refusal:
            self.settings = update.settings
            self.refused.emit()
            self.failed.emit(update.refusal)
        self.status, self._points_seen = update.status, update.status.points_used
        self._has_accumulated |= update.status.state is State.ACCUMULATING
        had_surface, self.has_surface = self.has_surface, update.status.has_surface
        self.updated.emit(update)
        if self.has_surface != had_surface:
            self.changed.emit()
