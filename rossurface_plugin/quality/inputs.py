"""The inputs of the quality checks: a survey's cells, and how they were made."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace

from pyproj import CRS

from ..engine import BATCH_POINTS, Engine, Status, Survey
from ..engine.unknown_values import check_known
from ..errors import CancelledError, InputError
from ..events import VerticalReference
from ..georeference import Soundings
from ..georeference.adjustment import Adjustment
from ..georeference.height_correction import CHECK_POINTS_DATUM
from ..progress import Cancelled, Progress, ignore_progress, never_cancelled
from ..session import SurveyProject
from ..settings import SPECS, Settings
from ..settings.checking import CheckSettings
from ..settings.export import ExportSettings
from ..units import METRE, LengthUnit
from ..volumes.grids import GroundGrid, SurveyGrid
from .cells import Cells
from .check_points import CheckResult, check_surface
from .check_points.bias import LEAST_POINTS
from .check_points.residuals import OPEN
from .crossings import Crossings, PassLog

QUALITY_SETTINGS = tuple(name for name, spec in SPECS.items() if spec.group == "Quality")
_OWN_DATUM = VerticalReference.TABLE.value
ONLY_FLOORS = "A cave's quality cannot be checked. Set Surface type (--surfaces) to Floor only."


@dataclass(frozen=True)
class QualityInputs:
    cells: Cells
    crs: CRS
    vertical_reference: str
    water_level_m: float | None
    settings: Settings
    sources: Sequence[str] = ()
    crossings: Crossings | None = None
    no_crossings: str = "The survey was not recorded, so its lines cannot be separated."
    sensor: str = ""
    is_of_tables: bool = False  # tables only, so no mount or timing was used
    totals: Sequence[str] = ()  # what became of every point
    warnings: Sequence[str] = ()
    adjustment: Adjustment | None = None
    unit: LengthUnit = METRE  # in which the report gives lengths
    required: CheckSettings = field(default_factory=CheckSettings)
    checked: CheckResult | None = None
    export_crs: str | None = None  # in which the report lists positions, if it is projected
    is_bare_ground: bool = False
    fills_under_cover: bool = False

    @classmethod
    def of(cls, survey: Survey) -> "QualityInputs":
        if survey.shells is not None:
            raise InputError(ONLY_FLOORS)
        datum = survey.vertical_reference, survey.water_level_m
        return replace(
            cls(survey.surface, survey.crs, *datum, survey.settings),
            is_bare_ground=survey.ground_origin is not None,
            fills_under_cover=survey.fills_under_cover,
        )

    @property
    def is_graded(self) -> bool:
        """IHO's orders are for water. Dry ground is graded by one only if it is chosen."""
        is_of_heights = self.is_of_tables or _OWN_DATUM in self.vertical_reference
        is_of_land = is_of_heights or self.settings.profile == "aerial-lidar"
        is_dry = is_of_land and self.water_level_m is None
        return not is_dry or self.settings.order != Settings.order

    @property
    def is_tied(self) -> bool:
        """Whether the heights are in a surveyed datum, or on land agree with check points."""
        if self.checked and not (self.is_graded or self.checked.are_depths):
            found = self.checked.statistics.get(OPEN)
            limit_m = self.required.accuracy_class_m
            if found and found.count >= LEAST_POINTS and found.rmse_m <= limit_m:
                return True
        return self.settings.has_datum or CHECK_POINTS_DATUM in self.vertical_reference

    def checked_by(
        self,
        open_grid: Callable[[], AbstractContextManager[GroundGrid]],
        required: CheckSettings,
        choices: ExportSettings,
    ) -> "QualityInputs":
        """Adds the requirements, the export's unit, and the check points' residuals if any."""
        checked = None
        if required.check_points:
            with open_grid() as grid:
                checked = check_surface(grid, required, choices)
        return replace(
            self,
            required=required,
            checked=checked,
            unit=choices.unit,
            export_crs=choices.target_crs,
        )

    def with_status(self, status: Status) -> "QualityInputs":
        """Adds the sensor, the totals and the warnings of the engine's run."""
        totals = [line for line in status.totals() if not line.startswith("Heights")]
        return replace(
            self,
            sensor=status.sensor,
            is_of_tables=not status.messages,
            totals=totals,
            warnings=status.last_warnings,
        )


def inputs_of_survey(
    survey: Survey, required: CheckSettings, choices: ExportSettings
) -> QualityInputs:
    inputs = QualityInputs.of(survey)
    return inputs.checked_by(lambda: nullcontext(SurveyGrid(survey, "")), required, choices)


class QualityCollector:
    """Holds an engine to play a survey into, and logs each pass over each cell."""

    def __init__(self, settings: Settings) -> None:
        if settings.is_volume:
            raise InputError(ONLY_FLOORS)
        self.engine, self._log = Engine(settings, BATCH_POINTS), PassLog()
        self._quality_settings = {name: getattr(settings, name) for name in QUALITY_SETTINGS}
        self.engine.consumers.append(self._observe)

    def inputs(
        self,
        sources: Sequence[str],
        required: CheckSettings | None = None,
        choices: ExportSettings | None = None,
    ) -> QualityInputs:
        engine = self.engine
        engine.check_surface()
        survey = engine.blank_survey()
        settings = replace(survey.settings, **self._quality_settings)
        survey = replace(survey, surface=engine.surface, settings=settings)
        inputs = inputs_of_survey(survey, required or CheckSettings(), choices or ExportSettings())
        noun = "soundings" if inputs.is_graded else "points"
        return replace(
            inputs.with_status(engine.status()),
            sources=sources,
            adjustment=engine.adjustment,
            crossings=self._log.crossings(),
            no_crossings=f"The {noun} have no times, so their lines cannot be separated.",
        )

    def _observe(self, soundings: Soundings) -> None:
        if soundings.is_restored:  # they come late, and would bend the track
            return
        kept, cell_m = soundings.kept, self.engine.surface.cell_m
        parts = [(ping.sensor, rows) for ping, rows in soundings.by_ping()] or [(None, slice(None))]
        for sensor, rows in parts:
            points, times_s = soundings.xyz[rows][kept[rows]], soundings.times_s[rows][kept[rows]]
            self._log.add(points, times_s, cell_m, sensor and sensor[:2])


def inputs_by_replay(
    survey_project: SurveyProject,
    settings: Settings,
    progress: Progress = ignore_progress,
    cancelled: Cancelled = never_cancelled,
    last_part: int | None = None,
    required: CheckSettings | None = None,
    choices: ExportSettings | None = None,
) -> QualityInputs:
    """The survey may still be running, so a tide file that ends early gives only a warning."""
    collector = QualityCollector(settings)
    survey_project.play_into(collector.engine, cancelled, progress, [last_part])
    if cancelled():
        raise CancelledError
    check_known(collector.engine.unknown)
    return collector.inputs(survey_project.names, required, choices)
