"""Plays files and then recordings, as the events that build one surface from nothing."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from ..engine.ground_scout import find_ground
from ..engine.transitions import EndOfInput, GroundFound, NewSurface, RejectionsChanged
from ..events import MOTIONS, Event, Notice
from ..progress import Cancelled, Progress, part
from ..recording.edits import Rejection
from ..recording.folder import Recording
from ..settings import Scope, Settings, names_in
from ..sources import FileSource
from .joining import check_joinable, check_no_tide_is_lost, on_the_datum_of
from .replay import Replay
from .sections import Section, taken_names, transitions_of

_FIRST_PASS = 0.4  # its share of the progress
_UNFINISHED = "This surface is unfinished, because it was stopped while it was being built."


class PlayedInputs(Protocol):
    """What is played of a SurveyProject. It is read as late as it can be, because it may change."""

    files: list[Path]
    recordings: list[Recording]
    file_settings: dict[str, Any]
    sections: Mapping[str, Section]
    overrides: dict[str, str]
    with_cleared: bool

    @property
    def names(self) -> Sequence[str]: ...

    @property
    def has_several(self) -> bool: ...

    @property
    def all_overrides(self) -> dict[str, str]: ...

    def input_name(self, recording: Recording) -> str: ...

    def rejections_of(self, recording: Recording | None) -> list[Rejection]: ...


class Playlist:
    def __init__(
        self,
        inputs: PlayedInputs,
        settings: Settings,
        cancelled: Cancelled,
        last_parts: Iterable[int | None] | None,
    ) -> None:
        self._inputs, self._settings, self._cancelled = inputs, settings, cancelled
        self._last_parts = last_parts or [None]
        self._progress: Callable[[], float] = lambda: 0.0

    def progress(self) -> float:
        """Returns the share of the current pass that is done."""
        return min(self._progress(), 1.0)

    def events(self, progress: Progress) -> Iterator[Event]:
        if self._settings.filters_ground and isinstance(self._last_parts, Iterator):
            yield GroundFound(None)  # a live survey cannot wait for two passes
        elif self._settings.filters_ground:
            first = self._one_pass(part(progress, 0, _FIRST_PASS))
            yield GroundFound(find_ground(first, self._settings))
            progress = part(progress, _FIRST_PASS, 1)
        yield from self._one_pass(progress)

    def _one_pass(self, progress: Progress) -> Iterator[Event]:
        percent, cancelled = 0, self._cancelled
        for event in self._sessions():
            if cancelled():
                yield Notice(event.arrival_s, _UNFINISHED, "unfinished")
                return
            yield event
            if not isinstance(event, MOTIONS) and (now := int(100 * self.progress())) != percent:
                percent = now
                progress(percent / 100)

    def _sessions(self) -> Iterator[Event]:
        inputs, settings = self._inputs, self._settings
        sessions = bool(inputs.files) + len(inputs.recordings)
        self._progress, now = lambda: 0.0, settings.as_text()
        results = {name: now[name] for name in names_in(Scope.RESULT)}
        overrides: dict[str, Any] = inputs.all_overrides | results
        for recording in inputs.recordings if inputs.has_several else ():
            check_joinable(recording, inputs.overrides, settings)
        check_no_tide_is_lost(inputs.recordings, inputs.overrides, settings)
        if inputs.files:
            settings = Settings(**inputs.file_settings | overrides)
        if inputs.files and inputs.recordings:
            settings = on_the_datum_of(self._settings, settings)
        yield NewSurface(settings)
        # A correction was found with the latest settings, which are a recording's if there is one.
        latest = self._settings if inputs.recordings else settings
        yield from transitions_of(inputs.sections, inputs.names, latest)
        yield RejectionsChanged(inputs.rejections_of(None))
        if inputs.files:
            taken = taken_names(inputs.sections)
            source = FileSource(inputs.files, settings, self._cancelled, taken)
            self._progress = lambda: source.progress / sessions
            yield from source
            self._progress = lambda: 1 / sessions  # so that long tables leave the memory
        for done, recording in enumerate(inputs.recordings, bool(inputs.files)):
            yield EndOfInput()
            yield RejectionsChanged(inputs.rejections_of(recording))
            how = inputs.has_several, inputs.with_cleared, inputs.input_name(recording)
            replay = Replay(recording, settings, overrides, *how)
            self._progress = partial(_share, replay, done, sessions)
            for last_part in self._last_parts if recording is inputs.recordings[-1] else [None]:
                yield from replay.play(last_part)
            settings = replay.settings


def _share(replay: Replay, done: int, sessions: int) -> float:
    return (done + replay.progress) / sessions
