"""An engine and its survey project. While a survey runs, only its task may use them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ...engine import Engine
from ...engine.transitions import SettingsChanged, Transition
from ...errors import SettingError
from ...events import Event
from ...job import SavedJob
from ...job.cache import CachedSurface, Stamps, SurfaceCache, key_of, stamps_of
from ...recording.edits import Rejection
from ...session import LiveSession, SurveyProject
from ...session.live import recordings_folder
from ...session.playback_speed import PlaybackSpeed
from ...session.sections import transitions_of
from ...settings import Settings
from .. import own_folder
from .job import Job
from .trail import Trail


def folder_of_recordings(settings: Settings) -> Path:
    return recordings_folder(settings, Path.home() / "ROS Surface")


def _cache() -> SurfaceCache:
    return SurfaceCache(own_folder() / "cache")


class SurveySession:
    def __init__(self, settings: Settings, project: SurveyProject) -> None:
        self.engine, self.survey_project = Engine(settings), project
        self.run: LiveSession | None = None
        self.trail = Trail()
        self._stamps: Stamps = {}  # of the inputs, when they were last played
        self.wants_to_play = False  # an edit was made while nothing was running

    @property
    def is_rebuilding(self) -> bool:
        return bool((run := self.run) and run.is_rebuilding)

    def live(self, job: Job) -> Iterable[Event]:
        settings = self.engine.settings
        self.run = LiveSession(
            self.engine, self.survey_project, job.isCanceled, folder_of_recordings(settings)
        )
        return self.run

    def played(self, playback: PlaybackSpeed, job: Job) -> Iterator[Event]:
        settings, cancelled = self.engine.settings, job.isCanceled
        self._stamps = stamps_of(self.survey_project.paths)
        events = self.survey_project.play(settings, cancelled, job.report_progress)
        yield from playback.paced(events, cancelled)

    def reopened(
        self, work_folder: Path | None, playback: PlaybackSpeed, job: Job
    ) -> Iterator[Event]:
        """Takes the engine from the cache if nothing has changed. Otherwise it plays the inputs."""
        project, settings = self.survey_project, self.engine.settings
        self._stamps = stamps_of(project.paths)
        key = key_of(SavedJob.of(project, settings, project.checksums), self._stamps)
        if (cached := _cache().get(key, work_folder)) is None:
            yield from self.played(playback, job)
            return
        self.engine = engine = cached.engine
        (engine.volume or engine.surface).touch_all()
        self.trail.begin(engine, cached.track, cached.time_s)
        project.note_restored(settings)
        yield SettingsChanged(settings)  # the links may be others now
        yield project.last_check()

    def cache(self, job: SavedJob, work_folder: Path | None) -> None:
        """Keeps the engine, if a rebuild would give the same. Raises OSError."""
        project, engine = self.survey_project, self.engine
        if project.is_played and project.is_whole and not engine.status().is_provisional:
            growing = stamps_of([project.current.folder] if project.current else [])
            key = key_of(job, {**stamps_of(project.paths), **self._stamps, **growing})
            surface = CachedSurface(engine, self.trail.whole, self.trail.time_s)
            _cache().put(key, surface, work_folder)

    def apply(self, settings: Settings) -> None:
        (self.run or self.engine).apply(settings)

    def clear(self, settings: Settings) -> None:
        """Clears the surface, even if the engine refuses the new settings."""
        owner = self.run or self.engine
        if self.run is None:
            self.survey_project.clear(is_journalled=False)
        try:
            owner.clear(settings)
        except SettingError:
            owner.clear(self.engine.settings)
            raise
        finally:
            for event in transitions_of({}, [], self.engine.settings):
                self.engine.feed(event)

    def edit(self, change: Transition) -> None:
        """Changes the surface in place, and rebuilds it if that is not enough."""
        self.engine.feed(change)
        if self.engine.needs_rebuild and self.survey_project.is_whole:
            self.rebuild()

    def rebuild(self) -> None:
        self.wants_to_play, self.survey_project.is_played = self.run is None, False

    def correct(self, settings: Settings, names: set[str]) -> None:
        texts = {name: text for name, text in settings.as_text().items() if name in names}
        if self.run:
            self.run.correct(settings, texts)
        else:
            self.engine.restart(settings)
            self.wants_to_play = True
            self.survey_project.correct(texts)

    def set_rejections(self, rejections: Iterable[Rejection]) -> None:
        self.wants_to_play = self.run is None
        self.survey_project.set_rejections(rejections)
