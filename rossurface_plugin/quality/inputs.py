"""What a survey is judged on: its cells, and what is known of how they came about."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pyproj import CRS

from ..engine import BATCH_POINTS, Engine, Status, Survey
from ..errors import CancelledError, InputError
from ..georeference import Soundings
from ..progress import Progress, ignore_progress
from ..session import SurveyProject
from ..settings import SPECS, Settings
from .cells import Cells
from .crossings import Crossings, PassLog

QUALITY_SETTINGS = tuple(name for name, spec in SPECS.items() if spec.group == "Quality")
ONLY_FLOORS = "Quality is judged on a floor, and this is a cave: set Surface type to Floor only."


@dataclass(frozen=True)
class QualityInputs:
    cells: Cells
    crs: CRS
    vertical_reference: str
    water_level_m: float | None
    settings: Settings
    sources: Sequence[str] = ()
    crossings: Crossings | None = None
    no_crossings: str = "The survey was not recorded, so its lines cannot be told apart."
    sensor: str = ""
    is_of_tables: bool = False  # alone, so that no mount or timing played a part
    totals: Sequence[str] = ()  # what became of every point
    warnings: Sequence[str] = ()

    @classmethod
    def of(cls, survey: Survey) -> "QualityInputs":
        if survey.shells is not None:
            raise InputError(ONLY_FLOORS)
        datum = survey.vertical_reference, survey.water_level_m
        return cls(survey.surface, survey.crs, *datum, survey.settings)

    def with_status(self, status: Status) -> "QualityInputs":
        """With the engine's account of the run."""
        totals = [line for line in status.totals() if not line.startswith("Heights")]
        told = replace(self, sensor=status.sensor, totals=totals, warnings=status.last_warnings)
        return replace(told, is_of_tables=not status.messages)


class QualityCollector:
    """An engine of its own to play a survey on, and a note of each pass over each cell."""

    def __init__(self, settings: Settings) -> None:
        if settings.is_volume:
            raise InputError(ONLY_FLOORS)
        self.engine, self._log = Engine(settings, BATCH_POINTS), PassLog()
        self._of_quality = {name: getattr(settings, name) for name in QUALITY_SETTINGS}
        self.engine.consumers.append(self._observe)

    def inputs(self, sources: Sequence[str]) -> QualityInputs:
        engine = self.engine
        engine.check_surface()
        survey = engine.blank_survey()
        settings = replace(survey.settings, **self._of_quality)
        inputs = QualityInputs.of(replace(survey, surface=engine.surface, settings=settings))
        return replace(
            inputs.with_status(engine.status()),
            sources=sources,
            crossings=self._log.crossings(),
            no_crossings="The soundings have no times, so their lines cannot be told apart.",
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
    cancelled: Callable[[], bool] = bool,
    last_part: int | None = None,
) -> QualityInputs:
    """Of a survey that may be going on, so a tide that ends early is only warned of."""
    collector = QualityCollector(settings)
    survey_project.play_into(collector.engine, cancelled, progress, [last_part])
    if cancelled():
        raise CancelledError
    return collector.inputs(survey_project.names)
