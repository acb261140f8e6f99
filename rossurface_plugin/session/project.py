"""The files and recordings that a surface is built from, with their corrections and rejections."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..engine import Engine
from ..engine.transitions import CheckCorrections, EndOfInput
from ..errors import ExportError, InputError, SettingError
from ..events import Event
from ..progress import Cancelled, Progress, ignore_progress, never_cancelled
from ..recording.edits import Correction, Rejection
from ..recording.folder import Recording, recording_at
from ..recording.journal import EntryKind
from ..settings import SPECS, Scope, Settings, names_in
from ..settings.listed_sensors import with_links_of
from ..settings.spec import CORRECTABLE
from ..sources.input_names import input_names
from ..sources.readers.las import exported_grid
from .joining import inherited_by_files
from .playlist import Playlist
from .replay import last_settings
from .sections import Section, of_the_surface, plain, taken_names, with_input_names

_UNLIMITED_WINDOW = {"memory": "unlimited"}


class SurveyProject:
    """Files are played first, all together, and then each recording, the oldest first."""

    def __init__(
        self,
        paths: Iterable[Path | str] = (),
        overrides: Mapping[str, str] | None = None,
        with_cleared: bool = False,
    ) -> None:
        """`overrides` replace the recordings' own settings. `with_cleared` ignores each Clear."""
        self.files: list[Path] = []
        self.recordings: list[Recording] = []
        self.current: Recording | None = None  # the recording that live surveys add to
        self.rejections: list[Rejection] = []
        self.sections: Mapping[str, Section] = {}  # replaced whole, so any thread may read it
        self.job_path: Path | None = None  # where the dock saves the job
        self.checksums: Mapping[Path, str] = {}  # of the inputs, as they were when first opened
        self.is_played = True  # whether the surface is up to date with the project
        self.why_unrecorded = ""  # why the surface holds data that is not on the disk
        self.overrides, self.with_cleared = dict(overrides or {}), with_cleared
        self.file_settings: dict[str, Any] = {}  # as they were when the files were first played
        self.imported_rejections: set[Rejection] = set()  # those that came with a recording
        self._progress: Callable[[], float] = lambda: 0.0
        self.add(paths)

    @property
    def progress(self) -> float:
        return self._progress()

    @property
    def is_whole(self) -> bool:
        """Whether all that is in the surface is also on the disk."""
        return bool(self.names) and not self.why_unrecorded

    @property
    def has_several(self) -> bool:
        return bool(self.files) + len(self.recordings) > 1

    @property
    def paths(self) -> list[Path]:
        return [*self.files, *(each.folder for each in self.recordings)]

    @property
    def names(self) -> list[str]:
        return [path.name for path in self.paths]

    @property
    def all_overrides(self) -> dict[str, str]:
        return (_UNLIMITED_WINDOW if self.has_several else {}) | self.overrides

    def input_name(self, recording: Recording) -> str:
        """Returns the name by which edits know the recording."""
        return input_names(self.paths, taken_names(self.sections))[recording.folder]

    def section(self, name: str) -> Section:
        """Returns a named part of the job, or an empty one."""
        return self.sections.get(name, {})

    def set_section(self, name: str, data: Section) -> None:
        """Takes plain data, in which a file is a Path. Empty data removes the section."""
        sections = {**self.sections, name: plain(data)}
        sections = {name: each for name, each in sections.items() if each}
        self.sections = with_input_names(sections, self.paths)

    def end_job(self) -> None:
        """Leaves the job's file as it is, and drops the sections that end with the surface."""
        self.job_path, self.checksums = None, {}
        self.sections = {
            name: each for name, each in self.sections.items() if name not in of_the_surface()
        }

    def add(self, paths: Iterable[Path | str]) -> None:
        files, recordings = list(self.files), list(self.recordings)
        self.sections = with_input_names(self.sections, self.paths)
        for path in map(Path, paths):
            if (folder := recording_at(path)) is None:
                files.append(path)
            elif not any(each.folder.samefile(folder) for each in recordings):
                recordings.append(Recording(folder))
        recordings.sort(key=lambda each: (each is self.current, _start_s(each)))
        self.is_played &= (files, recordings) == (self.files, self.recordings)
        self.files, self.recordings = files, recordings
        earlier = [each for recording in recordings for each in recording.edits.rejections]
        self.imported_rejections |= set(earlier) - set(self.rejections)
        self.rejections = list(dict.fromkeys([*self.rejections, *earlier]))

    def remove(self, path: Path) -> None:
        """Takes a file or a recording out. Its edits apply again if it comes back."""
        self.sections = with_input_names(self.sections, self.paths)
        self.files = [each for each in self.files if each != path]
        self.recordings = [each for each in self.recordings if each.folder != path]
        self.current = self.current if self.current in self.recordings else None
        self.is_played = False

    def copy(self, overrides: Mapping[str, str] | None = None) -> "SurveyProject":
        """Returns a copy to play on another engine, while a survey continues with this one."""
        other = copy.copy(self)
        other.files, other.recordings = list(self.files), list(self.recordings)
        other.file_settings = dict(self.file_settings)
        other.overrides = self.overrides | dict(overrides or {})
        return other

    def begin(self, recording: Recording) -> None:
        """Adds a live survey's recording. Joining needs a rebuild, unless that would lose data."""
        self.recordings.append(recording)
        self.current = recording
        self.is_played &= not self.has_several or bool(self.why_unrecorded)
        self._save_companions()

    def resume(self, folder: Path) -> None:
        """Adds a recording. If a crash ended it, the next live survey continues in it."""
        if (found := recording_at(folder)) is None:
            raise InputError(f"{folder} is not a recording: it has no journal.jsonl.")
        self.add([found])
        if (recording := self.recordings[-1]).was_interrupted():
            recording.seal()
            self.current = recording
            self.add(each for each in recording.edits.companions if recording_at(Path(each)))

    def correctable(self, names: Iterable[str]) -> set[str]:
        """Returns those of these settings that a rebuild can apply to earlier soundings."""
        correctable = names_in(CORRECTABLE).intersection(names)
        return correctable - {"topic"} if self.recordings else correctable  # they hold one topic

    def clear(self, is_journalled: bool) -> None:
        """Empties the project. The current recording stays only if its journal has this Clear."""
        self.current, self.with_cleared = self.current if is_journalled else None, False
        self.overrides = {}
        self.keep_only_current()
        self.rejections, self.file_settings, self.is_played = [], {}, True
        self.why_unrecorded = ""
        self.end_job()

    def keep_only_current(self) -> None:
        self.files, self.recordings = [], [self.current] if self.current else []
        self._save_companions()

    def drop_current(self) -> None:
        """Deletes the current recording from the disk, for when nothing ever arrived."""
        if self.current:
            self.recordings.pop().discard()
            self.current = None

    def settings(self, own: Settings) -> Settings:
        """Returns the last recording's final settings with the addresses of `own`, or `own`."""
        linked = own.sensors
        if self.recordings:
            links = {name: getattr(own, name) for name in ("ros_url", "mavlink", "ping")}
            own = replace(last_settings(self.recordings[-1], self.overrides, own), **links)
        else:
            grid = exported_grid(self.files)
            own = replace(own, **{name: grid[name] for name in grid if not getattr(own, name)})
        texts: dict[str, Any] = self.all_overrides
        settings = replace(own, **texts)
        return replace(settings, sensors=with_links_of(settings.sensors, linked))

    def resumed_settings(self, own: Settings, changes: Mapping[str, Any]) -> Settings:
        """Returns the settings for a live survey that adds to this surface."""
        before = self.settings(own)
        window: dict[str, Any] = {} if self.current else _UNLIMITED_WINDOW
        settings = replace(before, **{**window, **changes})
        held = [SPECS[n] for n in settings.differences(before) if SPECS[n].shapes_surface]
        if held and self.current:
            raise SettingError(
                f"{held[0].label} (--{held[0].flag}) cannot change when a survey is resumed. "
                "Resume without it, and correct the recording afterwards."
            )
        return settings

    def has_cleared_soundings(self) -> bool:
        entries = (entry for each in self.recordings for entry in each.entries())
        return any(entry.kind is EntryKind.CLEAR for entry in entries)

    def keep_cleared_soundings(self) -> None:
        self.with_cleared = True

    def correct(self, texts: Mapping[str, str]) -> None:
        """Corrects the settings of the last session. Raises ExportError if that cannot be saved.

        Earlier sessions keep their own mount and water level, and get only the grid's settings.
        """
        self.is_played = False
        self.overrides |= {name: texts[name] for name in texts.keys() & self.overrides}
        if self.has_several:
            common = texts.keys() & names_in(Scope.SURFACE) - names_in(Scope.PER_SESSION)
            self.overrides |= {name: texts[name] for name in common}
        if texts and self.recordings:
            last = self.recordings[-1]
            new = Correction(len(last.entries()), dict(texts))
            last.save(replace(last.edits, corrections=(*last.edits.corrections, new)))
        elif self.file_settings:
            self.file_settings.update(texts)

    def set_rejections(self, rejections: Iterable[Rejection]) -> None:
        """A new rejection applies to every session so far. Raises ExportError if saving fails."""
        wanted, failure = list(rejections), None
        new = [each for each in wanted if each not in self.rejections]
        self.rejections, self.is_played = wanted, False
        for recording in self.recordings:
            own = (*(each for each in recording.edits.rejections if each in wanted), *new)
            try:
                if own != recording.edits.rejections:
                    recording.save(replace(recording.edits, rejections=own))
            except ExportError as error:
                failure = error
        if failure:
            raise failure

    def play(
        self,
        settings: Settings,
        cancelled: Cancelled = never_cancelled,
        progress: Progress = ignore_progress,
        last_parts: Iterable[int | None] | None = None,
    ) -> Iterator[Event]:
        """Yields the events that build the surface from nothing. Reports each new per cent.

        With `last_parts`, the last recording may still be growing. It is played up to each of
        these parts in turn, and a tide that ends early is a warning instead of an error.
        """
        playlist = Playlist(self, settings, cancelled, last_parts)
        self.is_played, self._progress = False, playlist.progress
        self._note_file_settings(settings)
        yield from playlist.events(progress)
        self.is_played = not cancelled()
        if last_parts is None:
            yield EndOfInput()
            if self.is_played:
                yield self.last_check()

    def note_restored(self, settings: Settings) -> None:
        """Takes the place of `play`, when the surface came from a cache."""
        self.is_played, self._progress = True, lambda: 1.0
        self._note_file_settings(settings)

    def last_check(self) -> CheckCorrections:
        """A recording's own settings were warned of live, and must not keep it from opening."""
        return CheckCorrections(self.overrides if self.recordings else SPECS)

    def play_into(
        self,
        engine: Engine,
        cancelled: Cancelled = never_cancelled,
        progress: Progress = ignore_progress,
        last_parts: Iterable[int | None] | None = None,
    ) -> None:
        """Feeds `play` to an engine, with that engine's settings."""
        events = self.play(engine.settings, cancelled, progress, last_parts)
        with ThreadPoolExecutor(1, "gridding") as thread, engine.gridding_on(thread):
            for event in engine.looking_ahead(events):
                engine.feed(event)
            engine.finish()

    def settings_of_files(self, settings: Settings) -> dict[str, Any]:
        """`settings` are the survey's, which are a recording's if there is one."""
        if not self.file_settings and self.recordings:
            settings = inherited_by_files(self.files, settings)
        return self.file_settings or settings.as_text()

    def _note_file_settings(self, settings: Settings) -> None:
        if self.files:
            self.file_settings = self.settings_of_files(settings)

    def rejections_of(self, recording: Recording | None) -> list[Rejection]:
        """Returns the rejections that apply to a recording, or with None to the files."""
        if recording is None:
            return [each for each in self.rejections if each not in self.imported_rejections]
        stored = {each for other in self.recordings for each in other.edits.rejections}
        own = recording.edits.rejections
        return [each for each in self.rejections if each in own or each not in stored]

    def _save_companions(self) -> None:
        """Saves the joined recordings' paths, so that they are joined again after a crash."""
        others = tuple(str(each.folder.resolve()) for each in self.recordings[:-1])
        if (current := self.current) and others != current.edits.companions:
            with suppress(ExportError):  # a failing disk has its own warning
                current.save(replace(current.edits, companions=others))


def _start_s(recording: Recording) -> float:
    return next((each.time_s for each in recording.entries()), 0.0)
