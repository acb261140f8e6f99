"""All that a surface is made from, as plain data."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from ..recording.edits import Correction, Rejection
from ..recording.folder import Recording
from ..session import SurveyProject
from ..session.replay import last_settings
from ..session.sections import Section
from ..settings import SPECS, Scope, Settings, names_in
from ..settings.attachments import Attachment
from ..settings.kinds import File
from ..settings.listed_sensors import with_links_of, without_links
from ..settings.profiles import overridden
from .checksums import checksum_of, checksum_of_bytes

Texts = Mapping[str, str | Path]  # settings by name, with a Path for each file
_LIVE, _RESULT, _SITE = names_in(Scope.LIVE), names_in(Scope.RESULT), names_in(Scope.SITE)


class SavedCorrection(NamedTuple):
    entries: int
    settings: Texts


class SavedRejection(NamedTuple):
    rejection: Rejection
    spared: Sequence[Path] = ()  # the inputs that it does not apply to


@dataclass(frozen=True)
class SavedJob:
    """Every path is absolute."""

    inputs: Sequence[Path] = ()
    settings: Texts = field(default_factory=dict)  # they override a recording's own
    file_settings: Texts | None = None  # of the files, where those are joined with recordings
    corrections: Mapping[Path, Sequence[SavedCorrection]] = field(default_factory=dict)
    rejections: Sequence[SavedRejection] = ()
    with_cleared: bool = False
    sections: Mapping[str, Section] = field(default_factory=dict)
    checksums: Mapping[Path, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls, project: SurveyProject, settings: Settings, known: Mapping[Path, str] | None = None
    ) -> "SavedJob":
        """`known` are the checksums of inputs from when they were opened."""
        checksums: dict[Path, str] = {}
        for path in map(absolute, project.paths):
            checksums[path] = (known or {}).get(path) or checksum_of(path)
        inputs, corrections = tuple(checksums), {}
        for recording in project.recordings:
            corrections[absolute(recording.folder)] = tuple(
                SavedCorrection(each.entries, _texts(each.settings, checksums))
                for each in recording.edits.corrections
            )
        common, of_files = _settings_of(project, settings)
        return cls(
            inputs,
            _texts(common, checksums),
            None if of_files is None else _texts(of_files, checksums),
            corrections,
            tuple(SavedRejection(each, _spared(project, each)) for each in project.rejections),
            project.with_cleared,
            project.sections,
            {path: each for path, each in checksums.items() if each},
        )

    @property
    def needed_files(self) -> list[Path]:
        """The files without which there is no surface."""
        named = (*self.settings.values(), *(self.file_settings or {}).values())
        files = (each for each in named if isinstance(each, Path))
        return list(dict.fromkeys([*self.inputs, *files, *self.checksums]))

    @property
    def files(self) -> list[Path]:
        """Also has the files that only a section names."""
        found: dict[Path, Path] = {}
        self.with_paths(lambda path: found.setdefault(path, path))
        return list(found)

    def with_paths(self, change: Callable[[Path], Path]) -> "SavedJob":
        return SavedJob(*(changed(getattr(self, each.name), change) for each in fields(self)))

    def open(
        self, own: Settings, given: Mapping[str, Any] | None = None, added: Iterable[Path] = ()
    ) -> tuple[SurveyProject, Settings]:
        """Only the links and folders of `own` are used. `given` overrides the job's settings."""
        project, given = SurveyProject(self.inputs, with_cleared=self.with_cleared), given or {}
        common, of_files = _as_given(self.settings), self.file_settings
        if project.files and not project.recordings:
            common, of_files = {}, self.settings
        project.overrides, project.sections = overridden(common, given), self.sections
        self._restore_edits(project)
        project.add(added)
        texts = common if of_files is None else _as_given(of_files)
        links = {name: getattr(own, name) for name in _LIVE}
        linked, own = own.sensors, Settings(**links | overridden(texts, given))
        own = replace(own, sensors=with_links_of(own.sensors, linked))
        if project.files and project.recordings and of_files is not None:
            project.file_settings = own.as_text()
        return project, project.settings(own)

    def _restore_edits(self, project: SurveyProject) -> None:
        """The job's corrections and rejections take the place of those beside a recording."""
        imported: list[Rejection] = []
        for recording in project.recordings:
            own = [each for each, spared in self.rejections if recording.folder not in spared]
            if (corrections := self.corrections.get(recording.folder)) is None:
                imported += recording.edits.rejections
                edits = replace(recording.edits, rejections=(*recording.edits.rejections, *own))
            else:
                restored = (Correction(entries, _as_given(each)) for entries, each in corrections)
                edits = replace(recording.edits, corrections=(*restored,), rejections=(*own,))
            recording.detach(edits)
        files = set(project.files)
        project.rejections = list(dict.fromkeys([*imported, *(r for r, _ in self.rejections)]))
        project.imported_rejections = {
            *imported,
            *(r for r, by in self.rejections if files & {*by}),
        }


def absolute(path: Path | str) -> Path:
    """Follows links in the folders, as a job's file does. Edits know a file by its own name."""
    path = Path(path).absolute()
    return path.resolve() if path.name == ".." else path.parent.resolve() / path.name


def changed(value: Any, change: Callable[[Path], Any]) -> Any:
    """Returns a copy of plain data in which each path is changed."""
    match value:
        case Path():
            return change(value)
        case Mapping():
            return {changed(key, change): changed(each, change) for key, each in value.items()}
        case SavedCorrection() | SavedRejection():
            return type(value)(*(changed(each, change) for each in value))
        case list() | tuple():
            return type(value)(changed(each, change) for each in value)
    return value


def _settings_of(
    project: SurveyProject, settings: Settings
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """Returns the settings that the surface was built with, and apart from them the files' own."""
    now = settings.as_text()
    if not project.paths:
        return _not_default({name: now[name] for name in _SITE}), None
    results = {name: now[name] for name in _RESULT}
    of_files = project.settings_of_files(settings) | project.overrides | results
    if not project.recordings:
        return _not_default(of_files), None
    recorded = _recorded(project.recordings[-1], settings)
    common = {name: each for name, each in project.overrides.items() if name not in _RESULT}
    common |= {name: text for name, text in results.items() if text != recorded.get(name)}
    return common, _not_default(of_files) if project.files else None


def _recorded(recording: Recording, settings: Settings) -> dict[str, str]:
    """A live survey's journal is empty for its first moments."""
    if not any(each.sets_all for each in recording.entries()):
        return settings.as_text()
    return last_settings(recording, {}, Settings()).as_text()


def _not_default(values: Mapping[str, Any]) -> dict[str, Any]:
    read = {name: SPECS[name].read(each) for name, each in values.items() if name not in _LIVE}
    return {name: each for name, each in read.items() if each != getattr(Settings, name)}


def _texts(values: Mapping[str, Any], checksums: dict[Path, str]) -> Texts:
    """Also notes the checksum of each file whose content a setting holds."""
    texts: dict[str, str | Path] = {}
    for name in (name for name in SPECS if name in values and name not in _LIVE):
        value = SPECS[name].read(values[name])
        if isinstance(SPECS[name].kind, File) and isinstance(value, str):
            texts[name] = path = absolute(value)
            if isinstance(value, Attachment) and value.digest:
                checksums[path] = checksum_of_bytes(value.data)
        else:
            texts[name] = SPECS[name].show(without_links(value) if name == "sensors" else value)
    return texts


def _as_given(texts: Texts) -> dict[str, Any]:
    """Reads each file once, so that every rebuild has the same content."""
    return {
        name: SPECS[name].read(each) if isinstance(each, Path) else each
        for name, each in texts.items()
    }


def _spared(project: SurveyProject, rejection: Rejection) -> tuple[Path, ...]:
    files = [] if rejection in project.rejections_of(None) else project.files
    others = (each for each in project.recordings if rejection not in project.rejections_of(each))
    return tuple(map(absolute, (*files, *(each.folder for each in others))))
