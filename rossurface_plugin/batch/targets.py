"""The output files of a batch job: checking them beforehand, and writing them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..engine import Engine, Survey
from ..errors import ExportError
from ..export import check_choices, check_target, export_survey
from ..export.files import check_replaceable
from ..export.formats import check_crs_suits
from ..export.geopackage import check_no_layer_is_lost
from ..export.lake import NO_LEVEL
from ..export.placed_points import writing_points
from ..export.vertical_crs import NO_DATUM
from ..export.writers import SOUNDINGS, writer_for
from ..quality.shoals import dropped_shoal_lines
from ..session import SurveyProject
from ..settings import Settings
from ..settings.export import ExportSettings
from ..settings.given_names import names_given_in
from ..sources.reference import check_reference
from ..survey.areas import Area
from .inputs import named_files
from .job_choices import as_section, export_choices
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
        """`points` get every sounding. `read` are the inputs, which must not be replaced."""
        self.outs, self._choices, self._points = outs, choices, points
        self._read_shore, self._read, self.overwrite = read_shore, read, overwrite
        self._shore: Sequence[Area] = ()
        self._warnings: list[str] = []
        self._lines: list[str] = []
        self._inputs: Sequence[Path] = ()

    def join_job(self, project: SurveyProject) -> None:
        """Takes the job's choices where none were given, and leaves the result in the job."""
        stored, self._inputs = project.section("export"), project.paths
        self._choices = export_choices(self._choices, stored, is_lake=bool(self._read_shore))
        quays = {name: stored[name] for name in stored if name == "open_shore"}
        project.set_section("export", quays | as_section(self._choices))

    def check(self, settings: Settings, read: Sequence[Path] = ()) -> None:
        """Checks every output before the survey starts, so that none fails at its end."""
        for path in self.outs:
            check_crs_suits(path, settings, self._choices)
        check_reference(settings.reference)
        check_choices(settings, self._choices, is_lake=bool(self._read_shore))
        for path in self._points:
            writer_for(path, SOUNDINGS)
        written = [*self.outs, *self._points]
        read = [*read, *filter(None, self._read), *named_files(settings), *self._choices.files]
        for number, path in enumerate(written):
            if path.resolve() in [each.resolve() for each in written[:number]]:
                raise ExportError(f"{path} is named twice. Give each export its own name.")
            check_no_layer_is_lost(path)
            check_target(path, self.overwrite, read)
        if self._read_shore:
            self._shore = self._read_shore()

    def check_live(self, settings: Settings) -> None:
        """Also checks that a lake map has a water level, which only a table brings by itself."""
        self.check(settings)
        if self._shore and settings.vertical == "vehicle" and not settings.has_datum:
            raise ExportError(NO_LEVEL)
        is_on_ellipsoid = settings.vertical == "rtk" and not settings.geoid
        is_tied = (settings.has_datum or settings.pose) and not is_on_ellipsoid
        if self._choices.vertical_crs and not is_tied:
            raise ExportError(NO_DATUM)

    @contextmanager
    def writing_points(self, engine: Engine) -> Iterator[None]:
        """The engine's whole run must happen inside this block."""
        with writing_points(engine, self._points, self._choices) as points:
            yield
        if self._points:
            names = ", ".join(map(str, self._points))
            self._lines.append(f"Wrote {names}: {points.count:,} points")

    def write(self, survey: Survey) -> list[Path]:
        for path in self.outs:  # a file may have appeared during the survey
            check_replaceable(path, self.overwrite)
        exported = export_survey(survey, self.outs, self._choices, self._shore)
        self._warnings += exported.warnings
        self._lines += grid.lines() if (grid := self._choices.fitted_grid) else []
        self._lines += [
            *exported.remarks,
            *exported.lake,
            *dropped_shoal_lines(survey, self._choices.unit),
        ]
        return exported.paths

    def outcome(self, engine: Engine, written: Sequence[Path]) -> Outcome:
        status = engine.status()
        wrote = f"Wrote {', '.join(map(str, written))}: {status.headline_in(self._choices.unit)}"
        names = [*(each.name for each in self._inputs), *names_given_in(engine.settings)]
        totals = (self._choices.unit.restate(line, names) for line in status.totals())
        lines = [*self._lines, status.sensor, *totals, wrote]
        if status.chosen:
            lines.insert(-1, f"Chosen: {status.chosen}")
        figures = {"soundings": status.points_used, "files": [*map(str, [*written, *self._points])]}
        figures["remarks"] = list(status.remarks)
        return Outcome(lines, [*self._warnings, *status.last_warnings], figures)
