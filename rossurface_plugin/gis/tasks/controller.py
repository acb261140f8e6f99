"""Starts, changes, rebuilds, stops and clears a survey."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...engine import State, Status, Survey
from ...engine.automatic import settings_in_force
from ...engine.sweeps import SensorView
from ...engine.transitions import Transition
from ...errors import InputError, RosSurfaceError
from ...job import SavedJob
from ...recording.edits import Rejection
from ...session import SurveyProject
from ...session.sections import TRANSITIONS, Section
from ...settings import Settings, SettingsInForce
from ...sources.links.mission_client import MissionClient
from .engine_channel import Command, Update
from .engine_files import EngineFiles
from .engine_runner import EngineRunner, Events
from .session import SurveySession

_NO_VIEW = SensorView()


class Controller(QObject):
    """The state of the current job and its survey, as the dock sees and changes it."""

    changed = pyqtSignal()  # a task began or ended, or a surface came or went
    updated = pyqtSignal(object)  # an Update
    cleared = pyqtSignal()
    restarted = pyqtSignal()  # the surface is being rebuilt
    job_ending = pyqtSignal()  # the job and its surface are still as they were
    job_replaced = pyqtSignal()  # any section may now be another
    section_changed = pyqtSignal(str)  # its name
    files_read = pyqtSignal()
    failed = pyqtSignal(str)
    refused = pyqtSignal()  # the engine refused settings, so `settings` was reset
    aborted = pyqtSignal(str)  # a live survey ended with this error

    def __init__(self) -> None:
        super().__init__()
        self.settings, self.survey_project = Settings(), SurveyProject()
        self.status: Status | None = None
        self.has_surface = self.is_rebuilding = False
        self.is_live = False  # of the current or the last run
        self.time_s = 0.0  # of the last event
        self.rejections: tuple[Rejection, ...] = ()
        self.uncorrected: set[str] = set()  # settings that changed after soundings were added
        self.points_exported = 0  # the surface's point count at its last export
        self._session: SurveySession | None = None
        self._has_accumulated = False  # in this run
        self._is_opening = False
        self._surface_number = self._points_seen = 0
        self.files, self._runner = EngineFiles(), EngineRunner(self, self._show)
        self._channel = self._runner.channel
        self.playback = self._channel.playback

    @property
    def is_running(self) -> bool:
        return self._runner.is_running

    @property
    def is_building(self) -> bool:
        """Whether the inputs are being replayed at full speed."""
        is_played = self.is_running and not self.is_live
        return self.is_rebuilding or (is_played and not self.playback.is_paced)

    @property
    def is_editing(self) -> bool:
        """Whether a stopped survey is taking a slow edit."""
        return self._runner.is_editing

    @property
    def has_job(self) -> bool:
        """Whether inputs were opened, or a live survey has begun."""
        return self.has_surface or self.is_running or bool(self.survey_project.paths)

    @property
    def is_unsaved(self) -> bool:
        return self._points_seen > self.points_exported

    @property
    def has_stalled(self) -> bool:
        """Whether a survey was accumulating and no longer gets usable data."""
        is_normal = not self.status or self.status.state in (State.ACCUMULATING, State.CONNECTING)
        return self._has_accumulated and not (is_normal or self.is_rebuilding)

    @property
    def topic(self) -> str:
        """The topic that is being read, also if it was chosen automatically."""
        return self.status.topic if self.status else ""

    @property
    def can_rebuild(self) -> bool:
        return self.survey_project.is_whole

    @property
    def recording_line(self) -> str:
        return run.line if self._session and (run := self._session.run) else ""

    def settings_in_force(self, typed: Settings) -> SettingsInForce:
        return self._session.engine.resolve(typed) if self._session else settings_in_force(typed)

    @property
    def sensor_view(self) -> SensorView:
        return self._session.engine.sweeps.view if self._session else _NO_VIEW

    @property
    def missions(self) -> MissionClient | None:
        """The mission client of the survey's MAVLink link, while that link is open."""
        run = self._session.run if self._session else None
        return run.missions if run and self.settings.uses_mavlink else None

    def start(self, resumed: SurveyProject | None = None) -> None:
        """Starts a live survey that adds to the current surface, or to that of `resumed`."""
        if self.is_running:
            return
        has_work = self.has_surface or self.rejections or self.section("edits")
        if resumed or not (self._session and has_work):
            if not self._set_up(resumed or SurveyProject()):
                return
        elif self.survey_project.names and not self.survey_project.current and self.settings.memory:
            self.settings = replace(self.settings, memory=0)  # it would erase the earlier session
            self.refused.emit()
        if session := self._session:
            self._run(session, session.live, is_live=True)

    def open(self, project: SurveyProject, from_cache: bool = False, zooms: bool = True) -> None:
        if not self.is_running and self._set_up(project) and (session := self._session):
            self._is_opening, self.playback.is_paused = zooms, False
            reopened = partial(session.reopened, self.files.folder)
            events = reopened if from_cache else session.played
            self._run(session, partial(events, self.playback), is_live=False)

    def play(self) -> None:
        if (session := self._session) and not self.is_running:
            self.playback.is_paused = False
            self._run(session, partial(session.played, self.playback), is_live=False)

    def stop(self) -> None:
        self._runner.stop()

    def apply(self, settings: Settings) -> None:
        """Applies the settings at once, also during a survey, and keeps the surface."""
        if self.status and (self.status.messages or self.has_surface):
            self.uncorrected |= self.survey_project.correctable(settings.differences(self.settings))
        self.settings = settings
        self.command(lambda session: session.apply(settings))

    def set_display_mode(self, mode: str) -> None:
        """Asks for a new update, whose tiles carry the band that this mode shows."""
        if mode != self._channel.display_mode:
            self._channel.display_mode = mode
            self.command(lambda _: None)

    def correct(self, settings: Settings, names: set[str]) -> None:
        """Rebuilds the surface as if the named settings had always had these values."""
        self.settings, self.uncorrected = settings, self.uncorrected - names
        self._edit(lambda session: session.correct(settings, names))

    def set_rejections(self, rejections: Sequence[Rejection]) -> None:
        self.rejections = wanted = tuple(rejections)
        self._edit(lambda session: session.set_rejections(wanted))

    def section(self, name: str) -> Section:
        return self.survey_project.section(name)

    def set_section(
        self, name: str, data: Section, in_place: Transition | None = None, is_slow: bool = False
    ) -> None:
        """Stores a part of the job. A part that changes the surface causes a rebuild.

        With `in_place`, the engine gets that event instead, and changes the surface itself.
        If that `is_slow`, the GUI does not wait for it.
        """
        before = self.section(name)
        self.survey_project.set_section(name, data)
        is_changed = self.section(name) != before
        if in_place:
            self.command(lambda session: session.edit(in_place), is_slow)
        elif is_changed and name in TRANSITIONS:
            self.rebuild()
        if is_changed:
            self.section_changed.emit(name)

    def forget_sections(self, names: Iterable[str] | None = None) -> None:
        """Drops these sections of an earlier job, or all of them, before the next job begins."""
        for name in list(self.survey_project.sections if names is None else names):
            self.survey_project.set_section(name, {})
        self.job_replaced.emit()

    def rebuild(self) -> None:
        """Builds the surface again from its inputs, if they are all on the disk."""
        if self.can_rebuild:
            self._edit(lambda session: session.rebuild())

    def clear(self, settings: Settings | None = None) -> None:
        """Discards the surface. A live survey continues with a new one."""
        if self.has_job:
            self.job_ending.emit()
        self.settings = wanted = settings or self.settings
        self._surface_number = number = self._surface_number + 1

        def command(session: SurveySession) -> None:
            self._channel.surface_number = number
            session.clear(wanted)

        if self.has_job:
            self.survey_project.end_job()
        if self.is_running and self.is_live:
            self._channel.send(command)
        else:
            self._runner.discard()
            self._session = self.status = None
            self.survey_project = self._with_sections(SurveyProject())
        self.rejections, self.uncorrected, self.has_surface = (), set(), False
        self._points_seen = self.points_exported = 0
        self.cleared.emit()
        self.job_replaced.emit()
        self.changed.emit()

    def command(self, command: Command, is_slow: bool = False) -> None:
        """Runs the command on the thread that owns the session."""
        if not (session := self._session):
            return
        self._channel.send(command)
        if self.is_running or self.is_editing:
            return
        if is_slow:
            self._runner.edit(session, partial(self._end_edit, session))
            self.changed.emit()
        else:
            self._catch_up(session)

    def cache_surface(self, job: SavedJob) -> None:
        """Keeps a finished surface, so that this job reopens at once."""
        is_finished = self.has_surface and not (self.is_running or self.uncorrected)
        if self._session and is_finished and not self.is_editing:
            with suppress(OSError):
                self._session.cache(job, self.files.folder)

    def shut_down(self) -> Survey | None:
        """Ends all tasks. Returns the survey if it has soundings that were not exported."""
        self._runner.shut_down(session := self._session)
        self.files.close()
        # An unfinished replay need not be saved, because its input is on the disk.
        if session and session.engine.has_surface and session.survey_project.is_played:
            is_unsaved = session.engine.status().points_used > self.points_exported
            with suppress(InputError):  # a surface above the water is not worth saving
                return session.engine.survey() if is_unsaved else None
        return None

    def _set_up(self, project: SurveyProject) -> bool:
        self.clear()
        try:
            self._session = SurveySession(self.settings, project)
        except RosSurfaceError as error:
            self.failed.emit(str(error))
            return False
        self.files.keep_soundings(self._session.engine)
        self.survey_project = self._with_sections(project)
        self.rejections = tuple(project.rejections)
        self._channel.surface_number = self._surface_number
        self.job_replaced.emit()
        return True

    def _with_sections(self, project: SurveyProject) -> SurveyProject:
        """A job may be saved, and a design chosen, before the survey begins."""
        project.job_path = project.job_path or self.survey_project.job_path
        project.sections = {**self.survey_project.sections, **project.sections}
        return project

    def _edit(self, command: Command) -> None:
        if self.is_running and not self.is_live:
            self._runner.stop(then=command)
        else:
            self.command(command)
        self.changed.emit()

    def _catch_up(self, session: SurveySession) -> None:
        self._runner.catch_up(session)
        if session.wants_to_play and session is self._session:
            self.play()

    def _end_edit(self, session: SurveySession, problem: str) -> None:
        self._catch_up(session)
        if problem:
            self.failed.emit(problem)
        self.changed.emit()

    def _run(self, session: SurveySession, events: Events, is_live: bool) -> None:
        self._runner.wait_for_edit()
        try:
            if is_live:
                session.engine.resume(self.settings)
        except RosSurfaceError as error:
            self.failed.emit(str(error))
            return
        self.is_live, self.status, self._has_accumulated = is_live, None, False

        self._runner.run(session, events, is_live, partial(self._end_run, session))
        self.changed.emit()

    def _end_run(self, session: SurveySession, problem: str) -> None:
        was_aborted = problem and self.is_live and self._has_accumulated
        self.is_rebuilding = False
        self._catch_up(session)
        if was_aborted:
            self.aborted.emit(problem)
        if self._is_opening:
            self._is_opening = False
            self.files_read.emit()
        if problem:
            self.failed.emit(problem)
        self.changed.emit()

    def _show(self, update: Update) -> None:
        if update.surface_number != self._surface_number:
            return
        if update.refusal:
            self.settings = update.settings
            self.refused.emit()
            self.failed.emit(update.refusal)
        if update.is_new_surface:
            self.points_exported = 0
            self.restarted.emit()
        self.is_rebuilding, self.time_s = update.is_rebuilding, update.time_s
        self.status, self._points_seen = update.status, update.status.points_used
        self._has_accumulated |= update.status.state is State.ACCUMULATING
        had_surface, self.has_surface = self.has_surface, update.status.has_surface
        self.updated.emit(update)
        if self.has_surface != had_surface:
            self.changed.emit()
