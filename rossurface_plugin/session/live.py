"""A live survey from Start to Stop: its links, its recording, and its rebuilds."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path

from ..disk import cause_of
from ..engine import Engine
from ..engine.transitions import Resume
from ..errors import ExportError, InputError
from ..events import Event, Notice
from ..formatting import bytes_text, time_text
from ..recording.folder import Recording
from ..recording.journal import EntryKind, as_recorded
from ..recording.recorder import Health, Recorder
from ..settings import Settings
from ..sources import LiveSource
from .project import SurveyProject

_SLOW_S, _SOON_S, _LOOK_S = 2.0, 1800.0, 1.0
_SHORT_STRETCH_S = 0.5
_UNRECORDED = "This survey was not recorded."
_GOES_ON = "The surface goes on, but a crash would lose that part."


def recordings_folder(settings: Settings, usual: Path) -> Path:
    return Path(settings.recordings or os.environ.get("ROSSURFACE_RECORDINGS") or usual)


class LiveSession:
    """Feed each event to the engine before asking for the next, and change it only through this."""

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
        self._recorder = self._make_recorder() if engine.settings.record else None
        self._source = LiveSource(engine.settings, stopped, self._recorder)
        self._corrected: dict[str, str] = {}
        self._settings = engine.settings
        self.missions = self._source.missions

    @property
    def line(self) -> str:
        """For the status."""
        if self._recorder is None:
            return "off"
        health = self._recorder.health
        facts = [self._recorder.recording.folder.name, bytes_text(health.size_bytes)]
        if (left_s := health.time_left_s) is not None:
            left = time_text(left_s) if left_s < 100 * 3600 else "over 100 h"
            facts.append(f"{left} left on the disk")
        return " · ".join(facts)

    def __iter__(self) -> Iterator[Event]:
        survey_project, recorder = self._survey_project, self._recorder
        if recorder is None:
            if not survey_project.is_played:
                self.is_rebuilding = True
                yield from survey_project.play(self._settings, self._stopped)
                yield Resume(self._settings)
                self.is_rebuilding = False
            survey_project.lacks = _UNRECORDED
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
        self._survey_project.lacks = _UNRECORDED if self._recorder is None else ""
        self._configure(settings)

    def correct(self, settings: Settings, texts: dict[str, str]) -> None:
        """`texts` are those that were wrong all along. The rebuild starts after this event."""
        Engine(settings)  # which may refuse them
        self._catch_up(EntryKind.CHANGE, settings)
        self._configure(settings)
        self._corrected |= texts
        self._survey_project.is_played = False

    def cut(self) -> Callable[[], int | None]:
        """Returns what waits until all so far is whole on the disk, and gives the last part."""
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
        for event in self._source.mark(kind, as_recorded(settings)):
            self._engine.feed(event)

    def _configure(self, settings: Settings) -> None:
        self._settings = settings
        self._source.apply(settings)

    def _events(self) -> Iterator[Event]:
        self._source.event_queue.note(EntryKind.BEGIN, as_recorded(self._settings))
        look_s = 0.0
        for event in self._source:
            yield event
            if self._recorder and not self._survey_project.is_played and not self._stopped():
                yield from self._rebuild()
            if event.arrival_s >= look_s:
                look_s = event.arrival_s + _LOOK_S
                yield Notice(event.arrival_s, self._warning(), "recording")

    def _rebuild(self) -> Iterator[Event]:
        link_events, self.is_rebuilding, remark = self._engine.link_events, True, ""
        self._source.event_queue.cut(only_records=True)()  # so that the journal is whole
        corrected, self._corrected = self._corrected, {}
        try:
            self._survey_project.correct(corrected)
        except ExportError as error:
            remark = str(error)
        try:
            yield from self._played()
        except InputError as error:  # what is wrong with another day must not end this one
            if not self._survey_project.has_several:
                raise
            remark = f"Only this survey is in the surface. {error}"
            self._survey_project.keep_only_current()
            yield from self._played()
        yield from link_events
        self.is_rebuilding = False
        yield Notice(0.0, remark, "rebuild")

    def _played(self) -> Iterator[Event]:
        """What arrives meanwhile is only recorded, and is then played too."""
        return self._survey_project.play(
            self._settings, self._stopped, last_parts=self._last_parts()
        )

    def _last_parts(self) -> Iterator[int]:
        """What arrives during the last stretch must wait, and is thinned if that is long."""
        event_queue, took_s = self._source.event_queue, math.inf
        while took_s > _SHORT_STRETCH_S:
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
            self._survey_project.lacks = "The recording has gaps."
        return _warning(health)


def _warning(health: Health) -> str:
    if health.problem:
        return f"Recording has stopped ({health.problem}), and is tried again. {_GOES_ON}"
    if health.behind_s > _SLOW_S:
        return f"The disk is slow: the recording is {health.behind_s:.0f} s behind. {_GOES_ON}"
    if health.time_left_s is not None and health.time_left_s < _SOON_S:
        return f"The disk will be full in {time_text(health.time_left_s)}: make room on it."
    return "The recording has gaps, so export this surface as it is." if health.has_gaps else ""
