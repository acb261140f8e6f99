"""The inputs of a plan, kept so that it can be planned again from the vehicle's position."""

from dataclasses import dataclass, replace

from ...progress import Progress, ignore_progress
from ...sources.links.mission_client import VehicleLocation
from ...survey.areas import Area
from ...survey.coverage.gaps import whole_gaps
from ...survey.planning.heights import HeightSource
from ...survey.planning.infill import plan_infill
from ...survey.planning.plan import Plan
from ...survey.planning.planner import plan_survey
from ...survey.settings import PlanSettings
from ...survey.shapes import Shape


@dataclass(frozen=True)
class PlanRequest:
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
