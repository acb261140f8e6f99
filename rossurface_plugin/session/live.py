"""A live survey from Start to Stop: its links, its recording, and its rebuilds."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from ..disk import cause_of
from ..engine import Engine
from ..engine.transitions import GroundFound, Resume
from ..engine.warm_up import warm_up, warm_up_ground
from ..errors import ExportError, InputError
from ..events import Event, Notice
from ..formatting import bytes_text, time_text
from ..recording.folder import Recording
from ..recording.journal import EntryKind, as_recorded
from ..recording.recorder import Health, Recorder
from ..render import relief
from ..settings import Settings
from ..sources import LiveSource
from ..sources.input_names import named
from .project import SurveyProject

_SLOW_S, _SOON_S, _CHECK_S = 2.0, 1800.0, 1.0
_SHORT_PART_S = 0.5
_UNRECORDED = "This survey was not recorded."
_AT_RISK = "The survey continues, but a crash would lose that part."


def recordings_folder(settings: Settings, usual: Path) -> Path:
    return Path(settings.recordings or os.environ.get("ROSSURFACE_RECORDINGS") or usual)


class LiveSession:
    """Iterating yields the events for the engine. Change its settings only through this class."""

    def __init__(
        self,
        engine: Engine,
        survey_project: SurveyProject,
        stopped: Callable[[], bool],
        folder: Path,
    ) -> None:
        """A new recording is made in `folder`."""
        self.is_rebuilding = self._is_recording = False
        self._engine, self._survey_project, self._stopped = engine, survey_project, stopped
        self._folder, self._failure, self._is_new = folder, "", survey_project.current is None
        engine.feed(GroundFound(None))
        self._recorder = self._make_recorder() if engine.settings.record else None
        self._input_name = (
            survey_project.input_name(self._recorder.recording) if self._recorder else ""
        )
        prepare = partial(_warm_up, engine.settings, stopped)
        self._source = LiveSource(engine.settings, stopped, self._recorder, prepare=prepare)
        self._corrected: dict[str, str] = {}
        self._settings = engine.settings
        self.missions = self._source.missions

    @property
    def line(self) -> str:
        """The text of the status line about the recording."""
        if self._recorder is None:
            return "off"
        health = self._recorder.health
        parts = [self._recorder.recording.folder.name, bytes_text(health.size_bytes)]
        if (left_s := health.time_left_s) is not None:
            left = time_text(left_s) if left_s < 100 * 3600 else "over 100 h"
            parts.append(f"{left} left on the disk")
        return " · ".join(parts)

    def __iter__(self) -> Iterator[Event]:
        survey_project, recorder = self._survey_project, self._recorder
        if recorder is None:
            if not survey_project.is_played:
                self.is_rebuilding = True
                yield from survey_project.play(self._settings, self._stopped)
                yield from (Resume(self._settings), GroundFound(None))
                self.is_rebuilding = False
            survey_project.why_unrecorded = _UNRECORDED
        try:
            with recorder or nullcontext():
                self._is_recording = recorder is not None
                yield from self._events()
        finally:
            self._is_recording = False
            if recorder and self._is_new and not recorder.has_data:
                survey_project.drop_current()
        yield Notice(self._source.event_queue.now(), self._warning(), "recording")

    def apply(self, settings: Settings) -> None:
        self._catch_up(EntryKind.CHANGE, settings)
        self._engine.apply(settings)
        self._configure(settings)

    def clear(self, settings: Settings) -> None:
        self._catch_up(EntryKind.CLEAR, settings)
        self._engine.clear(settings)
        self._corrected = {}
        self._survey_project.clear(is_journalled=self._is_recording)
        self._survey_project.why_unrecorded = _UNRECORDED if self._recorder is None else ""
        self._configure(settings)

    def correct(self, settings: Settings, texts: dict[str, str]) -> None:
        """Corrects the settings in `texts` from the start. The rebuild begins after this event."""
        Engine(settings)  # raises if the settings cannot be used
        self._catch_up(EntryKind.CHANGE, settings)
        self._configure(settings)
        self._corrected |= texts
        self._survey_project.is_played = False

    def cut(self) -> Callable[[], int | None]:
        """Ends the current part. The returned function waits for the disk and gives its number."""
        return (
            self._source.event_queue.cut(only_records=False) if self._is_recording else lambda: None
        )

    def _make_recorder(self) -> Recorder | None:
        survey_project = self._survey_project
        try:
            if survey_project.current is None:
                survey_project.begin(Recording.create(self._folder))
        except OSError as error:
            self._failure = f"Nothing is recorded in {self._folder} ({cause_of(error)})."
        return Recorder(survey_project.current) if survey_project.current else None

    def _catch_up(self, kind: EntryKind, settings: Settings) -> None:
        for event in self._named(self._source.mark(kind, as_recorded(settings))):
            self._engine.feed(event)

    def _named(self, events: Iterable[Event]) -> Iterable[Event]:
        """Names the messages as a replay will, so that edits hold in it."""
        if self._recorder is None:
            return events
        return named(self._input_name, events)

    def _configure(self, settings: Settings) -> None:
        self._settings = settings
        self._source.apply(settings)

    def _events(self) -> Iterator[Event]:
        self._source.event_queue.note(EntryKind.BEGIN, as_recorded(self._settings))
        check_s = 0.0
        for event in self._named(self._source):
            yield event
            if self._recorder and not self._survey_project.is_played and not self._stopped():
                yield from self._rebuild()
            if event.arrival_s >= check_s:
                check_s = event.arrival_s + _CHECK_S
                yield Notice(event.arrival_s, self._warning(), "recording")

    def _rebuild(self) -> Iterator[Event]:
        link_events, self.is_rebuilding, remark = self._engine.link_events, True, ""
        self._source.event_queue.cut(only_records=True)()  # waits until the journal is on the disk
        corrected, self._corrected = self._corrected, {}
        try:
            self._survey_project.correct(corrected)
        except ExportError as error:
            remark = str(error)
        try:
            yield from self._played()
        except InputError as error:  # a fault of another session must not end this one
            if not self._survey_project.has_several:
                raise
            remark = f"Only this survey is in the surface. {error}"
            self._survey_project.keep_only_current()
            yield from self._played()
        yield from link_events
        self.is_rebuilding = False
        yield Notice(0.0, remark, "rebuild")

    def _played(self) -> Iterator[Event]:
        """Plays the project. Data that arrives meanwhile is only recorded, and is played next."""
        return self._survey_project.play(
            self._settings, self._stopped, last_parts=self._last_parts()
        )

    def _last_parts(self) -> Iterator[int]:
        """Cuts ever shorter parts, because data waits in a queue while the last one is played."""
        event_queue, took_s = self._source.event_queue, math.inf
        while took_s > _SHORT_PART_S:
            began_s, before_s = event_queue.now(), took_s
            yield event_queue.cut(only_records=True)()
            if (took_s := event_queue.now() - began_s) >= before_s:  # it will never catch up
                break
        yield event_queue.cut(only_records=False)()

    def _warning(self) -> str:
        if self._recorder is None:
            return self._failure and f"{self._failure} A crash would lose the surface."
        health = self._recorder.health
        if health.has_gaps:
            self._survey_project.why_unrecorded = "The recording has gaps."
        return _warning(health)


def _warm_up(settings: Settings, stopped: Callable[[], bool]) -> None:
    """Loads or compiles the kernels, while the links already record."""
    warm_up(stopped, settings.surfaces, settings.estimator)
    if settings.filters_ground and not stopped():
        warm_up_ground()
    if not stopped():
        relief.warm_up()


def _warning(health: Health) -> str:
    if health.problem:
        return f"Recording has stopped ({health.problem}), and is tried again. {_AT_RISK}"
    if health.behind_s > _SLOW_S:
        return f"The disk is slow: the recording is {health.behind_s:.0f} s behind. {_AT_RISK}"
    if health.time_left_s is not None and health.time_left_s < _SOON_S:
        return f"The disk will be full in {time_text(health.time_left_s)}. Make room on it."
    return "The recording has gaps, so export this surface as it is." if health.has_gaps else ""
