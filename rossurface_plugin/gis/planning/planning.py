"""Keeps the route and the coverage in step with the areas, the settings and the survey."""

import time
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from qgis.core import QgsProject
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...navigation.projection import distance_m
from ...progress import Progress, ignore_progress, stoppable
from ...settings import PROFILES
from ...settings.groups.grid import USUAL_FILL_CELLS
from ...sources.links.mission_client import MissionProgress, VehicleLocation
from ...surface.tile_cache import LazyMapping
from ...survey.areas import Area
from ...survey.coverage.gaps import HOLIDAY_CELLS, PieceKey, whole_gaps
from ...survey.missions.mission import Mission
from ...survey.planning.heights import HeightFile, HeightSource, HeightTiles
from ...survey.planning.infill import plan_infill
from ...survey.planning.plan import Plan
from ...survey.planning.planner import plan_survey
from ...survey.settings import CoverageSettings, PlanSettings
from ...survey.shapes import Shape
from ..display.display import Display
from ..tasks.controller import Controller
from ..worker import LatestWorker
from .chosen_areas import ChosenAreas
from .coverage_watch import CoverageWatch
from .plan_layers import PlanLayers

_TICK_MS = 60
_UNDER_WAY_M_S = 0.2
_DENSE_FILL_M = PROFILES["sea-bed"].least_fill_m  # sparser soundings have widened their fill
_HOME_MOVED_M = 5.0  # until the vehicle is armed, its home wanders with the GPS


@dataclass(frozen=True)
class PlanRequest:
    """A plan's inputs, kept so that it can be planned again from the vehicle's position."""

    areas: tuple[Area, ...]
    settings: PlanSettings
    gaps: tuple[Shape, ...] | None = None  # the pieces of the gaps, for an infill
    crs: str = ""  # of the gaps
    surface: HeightSource | None = None  # the surface that has the gaps

    def plan(self, where: VehicleLocation, progress: Progress = ignore_progress) -> Plan | None:
        settings, position = self.settings, None
        # For a connected aircraft, altitudes count from its home and not from the typed point.
        if where.home and (not settings.launch or (settings.flies and where.position)):
            settings = replace(settings, launch=(where.home.latitude, where.home.longitude))
        if where.position:
            position = where.position.latitude, where.position.longitude
        if not self.areas:
            return None
        if self.gaps is None:
            return plan_survey(self.areas, settings, position, progress)
        gaps = whole_gaps(self.gaps)
        return plan_infill(self.areas, gaps, self.crs, settings, position, progress, self.surface)

    def with_direction_of(self, plan: Plan) -> "PlanRequest":
        """Fixes the direction of the lines, which a new start point might otherwise change."""
        return replace(self, settings=replace(self.settings, direction_deg=plan.bearing_deg))


class Planning(QObject):
    changed = pyqtSignal()

    def __init__(self, controller: Controller, display: Display) -> None:
        super().__init__()
        self.request = PlanRequest((), PlanSettings())
        self.plan: Plan | None = None
        self.problem = ""  # why there is no plan
        self.vehicle_mission: Mission | None = None  # the mission last read from the vehicle
        self.mission_progress: MissionProgress | None = None
        self.chosen, self.watch = ChosenAreas(self), CoverageWatch()
        self.layers = PlanLayers(display.group)
        self._controller, self.display = controller, display
        self._counting, self._file = CoverageSettings(), ""
        self._where = VehicleLocation()
        self._new_gaps: set[PieceKey] = set()
        self.drawn_s = 0.0  # when the layers were last brought up to date
        self._planner = LatestWorker("plan", self)
        self._planner.done.connect(self.show_plan)
        self.chosen.changed.connect(self._handle_areas)
        self.chosen.unchanged.connect(self.changed)
        display.painted.connect(self.watch.note)
        controller.cleared.connect(self.plan_lines)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        self._timer.start(_TICK_MS)

    @property
    def is_planning(self) -> bool:
        return self._planner.is_busy or self.chosen.is_busy

    @property
    def is_infill(self) -> bool:
        return self.request.gaps is not None

    def apply(self, settings: PlanSettings, counting: CoverageSettings, file: str) -> None:
        """A `file` is an exported surface to count in place of the current one."""
        self._counting, self._file = counting, file
        if settings != self.request.settings:
            self._ask(replace(self.request, settings=settings))

    def plan_lines(self) -> None:
        if self.is_infill:
            self._ask(replace(self.request, gaps=None, surface=None))

    def plan_infill(self) -> None:
        gaps = tuple(self.watch.gaps.values())
        crs = self.watch.count.crs
        self._ask(replace(self.request, gaps=gaps, crs=crs, surface=self._surface()))

    def show_plan(self, plan: Plan | None, problem: str = "") -> None:
        self.plan, self.problem = plan, problem
        self.changed.emit()

    def close(self) -> None:
        self._timer.stop()
        for part in (self._planner, self.chosen, self.watch):
            part.close()

    def _surface(self) -> HeightSource | None:
        if self._file:
            return HeightFile(Path(self._file))
        if (layers := self.display.layers) is None:
            return None
        tiles, update = layers.tiles, layers.update
        heights = LazyMapping(list(tiles), lambda key: tiles[key].drawn.heights)
        return HeightTiles(heights, update.crs_wkt, layers.cell_m, update.status.water_level_m)

    def _handle_areas(self) -> None:
        self._ask(PlanRequest(self.chosen.areas, self.request.settings))

    def _ask(self, request: PlanRequest) -> None:
        """Survey lines are planned from home, and an infill from the vehicle's position."""
        client = self._controller.missions
        self.request, self._where = request, client.location if client else VehicleLocation()
        where = self._where if self.is_infill else VehicleLocation(home=self._where.home)
        self._planner.ask(
            partial(request.plan, where, stoppable(ignore_progress, self._planner.is_outdated))
        )
        self.changed.emit()

    def _tick(self) -> None:
        controller, watch = self._controller, self.watch
        if (changed := watch.take()) is not None:
            self._new_gaps |= changed
            self.changed.emit()
        progress = client.progress if (client := controller.missions) else None
        if progress != self.mission_progress:
            self.mission_progress = progress
            self.changed.emit()
        counting, layers = self._counting_in_force(), self.display.layers
        watch.refresh(self.chosen.areas, counting, self._file, layers, self._is_under_way())
        if self.request.areas and self._has_home_moved():
            self._ask(self.request)
        if self.display.group.may_change(self.drawn_s):
            self._draw()

    def _counting_in_force(self) -> CoverageSettings:
        """A dense swath has the report's gaps, so that no gap comes to light only ashore."""
        if self._counting.gap_m or self._file or (layers := self.display.layers) is None:
            return self._counting
        facts, fill_cells = layers.update.status.sensor_facts, layers.update.status.fill_cells
        is_sparse = fill_cells > max(USUAL_FILL_CELLS, _DENSE_FILL_M / layers.cell_m)
        if facts.is_single_beam or facts.is_sector or is_sparse:
            return self._counting
        return _with_gap(self._counting, HOLIDAY_CELLS * layers.cell_m)

    def _is_under_way(self) -> bool:
        """A vehicle that lies still gains a few cells, which say nothing of the time left."""
        controller = self._controller
        if not (controller.is_running and controller.is_live) or controller.is_rebuilding:
            return False
        underway = controller.status.underway if controller.status else None
        return underway is None or underway.speed_m_s > _UNDER_WAY_M_S

    def _has_home_moved(self) -> bool:
        client, known = self._controller.missions, self._where.home
        home = client.location.home if client else None
        return home is not None and (known is None or distance_m(home, known) > _HOME_MOVED_M)

    def _draw(self) -> None:
        layers, watch, self.drawn_s = self.layers, self.watch, time.monotonic()
        with QgsProject.blockDirtying(QgsProject.instance()):
            layers.show_plan(self.plan)
            layers.show_mission(self.vehicle_mission)
            layers.show_coverage(self.chosen.areas, watch.count.areas)
            layers.show_gaps(watch.gaps, self._new_gaps, watch.count.crs)
        self._new_gaps = set()


@lru_cache(maxsize=1)
def _with_gap(counting: CoverageSettings, gap_m: float) -> CoverageSettings:
    return replace(counting, gap_m=gap_m)
