"""What a survey is written to: the checks beforehand, and the writing."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..engine import Engine, Survey
from ..errors import ExportError
from ..export import (
    check_choices,
    check_format,
    check_points_format,
    check_target,
    export_survey,
    writing_points,
)
from ..export.contours import check_no_layer_is_lost
from ..export.files import check_replaceable
from ..export.lake import NO_LEVEL
from ..quality.shoals import dropped_shoal_lines
from ..settings import Settings
from ..settings.export import ExportSettings
from ..sources.reference import check_reference
from ..survey.areas import Area
from .inputs import named_files
from .outcome import Outcome


class Targets:
    def __init__(
        self,
        outs: Sequence[Path],
        choices: ExportSettings,
        points: Sequence[Path] = (),
        read_shore: Callable[[], Sequence[Area]] | None = None,
        read: Sequence[Path | None] = (),
        overwrite: bool = False,
    ) -> None:
        """`points` get every placed sounding. `read` are the files that must not be replaced."""
        self.outs, self._choices, self._points = outs, choices, points
        self._read_shore, self._read, self._overwrite = read_shore, read, overwrite
        self._shore: Sequence[Area] = ()
        self._warnings: list[str] = []
        self._lines: list[str] = []

    def check(self, settings: Settings, read: Sequence[Path] = ()) -> None:
        """Fail now, and not after a day's survey."""
        for path in self.outs:
            check_format(path, settings.is_volume)
        check_reference(settings.reference)
        check_choices(settings, self._choices, is_lake=bool(self._read_shore))
        for path in self._points:
            check_points_format(path)
        written = [*self.outs, *self._points]
        for number, path in enumerate(written):
            if path.resolve() in [each.resolve() for each in written[:number]]:
                raise ExportError(f"{path} is to be written twice: give each export its own name.")
            check_no_layer_is_lost(path)
            check_target(path, self._overwrite, [*read, *self._read, *named_files(settings)])
        if self._read_shore:
            self._shore = self._read_shore()

    def check_live(self, settings: Settings) -> None:
        """A table of depths brings its own water level, and a vehicle does not."""
        self.check(settings)
        if self._shore and settings.vertical == "vehicle" and not settings.has_datum:
            raise ExportError(NO_LEVEL)

    @contextmanager
    def writing_points(self, engine: Engine) -> Iterator[None]:
        """Around the engine's whole run."""
        with writing_points(engine, self._points, self._choices.out_crs) as points:
            yield
        if self._points:
            names = ", ".join(map(str, self._points))
            self._lines.append(f"Wrote {names}: {points.count:,} points")

    def write(self, survey: Survey) -> list[Path]:
        for path in self.outs:  # a file may have appeared during the survey
            check_replaceable(path, self._overwrite)
        exported = export_survey(survey, self.outs, self._choices, self._shore)
        self._warnings += exported.warnings
        self._lines += [*exported.lake, *dropped_shoal_lines(survey)]
        return exported.paths

    def outcome(self, engine: Engine, written: Sequence[Path]) -> Outcome:
        status = engine.status()
        wrote = f"Wrote {', '.join(map(str, written))}: {status.headline}"
        lines = [*self._lines, status.sensor, *status.totals(), wrote]
        if status.chosen:
            lines.insert(-1, f"Chosen: {status.chosen}")
        figures = {"soundings": status.points_used, "files": [*map(str, [*written, *self._points])]}
        return Outcome(lines, [*self._warnings, *status.last_warnings], figures)
