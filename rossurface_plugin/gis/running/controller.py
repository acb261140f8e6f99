"""Starting, changing, rebuilding, stopping and clearing a survey."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...engine import State, Status, Survey
from ...engine.automatic import settings_in_force
from ...engine.sweeps import SensorView
from ...errors import InputError, RosSurfaceError
from ...events import Event
from ...logbook import Logbook
from ...logbook.pacer import Pacer
from ...recording.edits import Rejection
from ...settings import Settings, SettingsInForce
from ...sources import list_topics
from ...sources.mission_line import MissionLine
from .. import NAME
from ..tasks import Job
from ..translation import tr
from .exports import Exports
from .updates import Command, Exchange, Update
from .workshop import Workshop

_POLL_MS = 20
_NO_VIEW = SensorView()
_JOB_TITLES = {"survey": tr("{name} survey"), "topics": tr("{name} topics")}


class Controller(QObject):
    """While a survey runs, its task alone changes the workshop. Otherwise the GUI thread may."""

    changed = pyqtSignal()  # whether it runs, exports, or has a surface
    updated = pyqtSignal(object)  # an Update
    cleared = pyqtSignal()
    restarted = pyqtSignal()  # the surface is being made anew
    files_read = pyqtSignal()
    topics_listed = pyqtSignal(dict)
    failed = pyqtSignal(str)
    refused = pyqtSignal()  # some settings, so that `settings` is not as it was asked for
    broke_off = pyqtSignal(str)  # a live survey, unasked

    def __init__(self) -> None:
        super().__init__()
        self.settings, self.logbook, self.pacer = Settings(), Logbook(), Pacer()
        self.status: Status | None = None
        self.has_surface = self.is_rebuilding = False
        self.is_live = False  # of the current or the last run
        self.time_s = 0.0  # of the last event
        self.rejections: tuple[Rejection, ...] = ()
        self.uncorrected: set[str] = set()  # settings that have changed under the surface
        self._shop: Workshop | None = None
        self._has_accumulated = False  # in this run
        self._is_opening = False
        self._surface_number = self._points_seen = 0
        self._exchange = Exchange()
        self._held: list[Command] = []  # until the playing that they cut short has ended
        self._jobs: dict[str, Job] = {}
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._poll)
        self.exports = Exports(self)

    @property
    def is_running(self) -> bool:
        return "survey" in self._jobs

    @property
    def is_unsaved(self) -> bool:
        return self._points_seen > self.exports.points_saved

    @property
    def has_stalled(self) -> bool:
        """Whether a survey that was accumulating has stopped doing so, unasked."""
        is_well = not self.status or self.status.state in (State.ACCUMULATING, State.CONNECTING)
        return self._has_accumulated and not (is_well or self.is_rebuilding)

    @property
    def topic(self) -> str:
        """The one that is read, also where the settings leave it open."""
        return self.status.topic if self.status else ""

    @property
    def can_rebuild(self) -> bool:
        return self.logbook.is_whole

    @property
    def recording_line(self) -> str:
        return run.line if self._shop and (run := self._shop.run) else ""

    def settings_in_force(self, typed: Settings) -> SettingsInForce:
        """Returns these settings, with what the engine would choose for the automatic ones."""
        return self._shop.engine.resolve(typed) if self._shop else settings_in_force(typed)

    @property
    def sensor_view(self) -> SensorView:
        return self._shop.engine.sweeps.view if self._shop else _NO_VIEW

    @property
    def missions(self) -> MissionLine | None:
        """That of the survey's MAVLink link, while it holds the port."""
        run = self._shop.run if self._shop else None
        return run.missions if run and self.settings.hears_mavlink else None

    def start(self, resumed: Logbook | None = None) -> None:
        """Survey live, adding to the surface if there is one, or else to that of `resumed`."""
        if self.is_running:
            return
        if resumed or not (self._shop and (self.has_surface or self.rejections)):
            if not self._set_up(resumed or Logbook()):
                return
        elif self.logbook.names and not self.logbook.current and self.settings.memory:
            self.settings = replace(self.settings, memory=0)  # or today would wipe out that day
            self.refused.emit()
        if shop := self._shop:
            self._run(shop, shop.live, is_live=True)

    def open(self, logbook: Logbook) -> None:
        """In place of the surface."""
        if not self.is_running and self._set_up(logbook):
            self._is_opening = True
            self.play()

    def play(self) -> None:
        """Make the surface anew."""
        if (shop := self._shop) and not self.is_running:
            self.pacer.is_paused = False
            self._run(shop, partial(shop.played, self.pacer), is_live=False)

    def stop(self) -> None:
        if self.is_running:
            self._jobs["survey"].cancel()

    def apply(self, settings: Settings) -> None:
        """At once, also while a survey runs. The surface stays."""
        if self.status and (self.status.messages or self.has_surface):
            self.uncorrected |= self.logbook.correctable(settings.differences(self.settings))
        self.settings = settings
        self.command(lambda shop: shop.apply(settings))

    def set_look(self, look: str) -> None:
        """So that the tiles come again with its band, if it has one."""
        if look != self._exchange.look:
            self._exchange.look = look
            self.command(lambda _: None)

    def correct(self, settings: Settings, names: set[str]) -> None:
        """Rebuild the surface, as these settings were wrong all along."""
        self.settings, self.uncorrected = settings, self.uncorrected - names
        self._edit(lambda shop: shop.correct(settings, names))

    def set_rejections(self, rejections: Sequence[Rejection]) -> None:
        self.rejections = wanted = tuple(rejections)
        self._edit(lambda shop: shop.set_rejections(wanted))

    def clear(self, settings: Settings | None = None) -> None:
        """Discard the surface. A live survey goes on with a new one, perhaps set otherwise."""
        self.settings = wanted = settings or self.settings
        self._surface_number = number = self._surface_number + 1

        def command(shop: Workshop) -> None:
            self._exchange.surface_number = number
            shop.clear(wanted)

        if self.is_running and self.is_live:
            self._exchange.send(command)
        else:
            self.stop()
            self._shop, self.status, self.logbook, self._held = None, None, Logbook(), []
        self.rejections, self.uncorrected, self.has_surface = (), set(), False
        self._points_seen = 0
        self.cleared.emit()
        self.changed.emit()

    def command(self, command: Command) -> None:
        """It is run on the thread that owns the workshop."""
        if self._shop:
            self._exchange.send(command)
            if not self.is_running:
                self._catch_up(self._shop)

    def list_topics(self) -> None:
        settings = self.settings
        if "topics" not in self._jobs:
            remedies: list[str] = []

            def listed(types: dict[str, str]) -> None:
                self.topics_listed.emit(types)
                for remedy in remedies:
                    self.failed.emit(remedy)

            self._begin(
                "topics", lambda job: list_topics(settings, job.isCanceled, remedies.append), listed
            )

    def shut_down(self) -> Survey | None:
        """End all work. Returns the survey if it holds soundings that were never exported."""
        self._timer.stop()
        if survey_job := self._jobs.pop("survey", None):
            survey_job.abandon()
        if shop := self._shop:
            shop.run = None
            self._exchange.run_commands(shop)  # an export may be waiting for its snapshot
        self.exports.close()
        while self._jobs:
            self._jobs.popitem()[1].abandon()
        # One that is still being played is a part of what the disk holds anyway.
        if shop and shop.engine.has_surface and shop.logbook.is_played:
            is_unsaved = shop.engine.status().points_used > self.exports.points_saved
            with suppress(InputError):  # a surface above the water is not worth saving
                return shop.engine.survey() if is_unsaved else None
        return None

    def _set_up(self, logbook: Logbook) -> bool:
        self.clear()
        try:
            self._shop = Workshop(self.settings, logbook)
        except RosSurfaceError as error:
            self.failed.emit(str(error))
            return False
        self.logbook, self.rejections = logbook, tuple(logbook.rejections)
        self._exchange.surface_number = self._surface_number
        return True

    def _edit(self, command: Command) -> None:
        if self.is_running and not self.is_live:
            self._held.append(command)
            self.stop()
        else:
            self.command(command)
        self.changed.emit()

    def _catch_up(self, shop: Workshop) -> None:
        self._exchange.run_commands(shop)
        self._show(self._exchange.make_update(shop))
        if shop.wants_to_play and shop is self._shop:
            self.play()

    def _run(self, shop: Workshop, events: Callable[[Job], Iterable[Event]], is_live: bool) -> None:
        try:
            if is_live:
                shop.engine.resume(self.settings)
        except RosSurfaceError as error:
            self.failed.emit(str(error))
            return
        self.is_live, self.status, self._has_accumulated = is_live, None, False

        def work(job: Job) -> None:
            self._exchange.drive(shop, events(job), is_live)
            if not (is_live or job.isCanceled()):
                shop.engine.check_surface()

        shop.wants_to_play = False
        self._timer.start(_POLL_MS)
        self._begin("survey", work, ended=partial(self._take_back, shop))

    def _begin(
        self,
        name: str,
        work: Callable[[Job], Any],
        succeeded: Callable[[Any], None] | None = None,
        ended: Callable[[str], None] | None = None,
    ) -> None:
        def done(result: Any, problem: str) -> None:
            del self._jobs[name]
            if ended:
                ended(problem)
            if problem:
                self.failed.emit(problem)
            elif succeeded and result:
                succeeded(result)
            self.changed.emit()

        self._jobs[name] = Job(_JOB_TITLES[name].format(name=NAME), work, done).start()
        self.changed.emit()

    def _take_back(self, shop: Workshop, problem: str) -> None:
        self._timer.stop()
        self._poll()
        has_broken_off = problem and self.is_live and self._has_accumulated
        shop.run, self.is_rebuilding = None, False
        while self._held:
            self._exchange.send(self._held.pop(0))
        self._catch_up(shop)
        if has_broken_off:
            self.broke_off.emit(problem)
        if self._is_opening:
            self._is_opening = False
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
        if update.is_afresh:
            self.restarted.emit()
        self.is_rebuilding, self.time_s = update.is_rebuilding, update.time_s
        self.status, self._points_seen = update.status, update.status.points_used
        self._has_accumulated |= update.status.state is State.ACCUMULATING
        had_surface, self.has_surface = self.has_surface, update.status.has_surface
        self.updated.emit(update)
        if self.has_surface != had_surface:
            self.changed.emit()
