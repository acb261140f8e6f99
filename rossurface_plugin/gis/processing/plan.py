"""The tool `rossurface:plan`."""

from typing import Any

import shapely
from qgis.core import (
    Qgis,
    QgsProcessingOutputNumber,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterRasterLayer,
)

from ...batch.areas import cover, plan_missions
from ...export import check_target
from ...progress import part
from ...settings.spec import specs_of
from ...survey.areas import DEGREES
from ...survey.settings import COVERAGE_SPECS, POSITION, CoverageSettings, PlanSettings
from ..planning.area_layers import areas_of, repairs_of
from ..translation import tr
from . import parameters
from .tables import OutputTable
from .tool import ProgressRelay, Tool, ToolResult, Work
from .values import ParameterValues

_USUAL = (
    "vehicle",
    "spacing_m",
    "direction_deg",
    "swath_angle_deg",
    "distance_m",
    "overlap_percent",
    "launch",
    "depths",
)
_GAP = {"gap_m": COVERAGE_SPECS["gap_m"]}
_MISSIONS = "Mission Planner (*.waypoints);;QGroundControl (*.plan);;GPX (*.gpx)"


class PlanTool(Tool):
    def words(self) -> tuple[str, ...]:
        return (
            tr("Plan the survey lines"),
            tr("Plans survey lines over areas, or the infill of a surface's gaps."),
            tr(
                "A boat's route stays inside the polygons, and avoids islands and known shoals. An "
                "aircraft follows the DEM. If no route is safe, nothing is written. Nothing is "
                "sent to a vehicle."
            ),
        )

    def initAlgorithm(self, _: Any = None) -> None:
        surface = QgsProcessingParameterRasterLayer(
            "INFILL", tr("Surface to fill in"), optional=True
        )
        self.add(
            parameters.polygons(
                "AREA", tr("Areas"), tr("A hole is an island, and so is a polygon within another.")
            ),
            *parameters.declared(PlanSettings, _USUAL),
            parameters.parameter_for(POSITION, is_advanced=True),
            parameters.described(surface, tr("If given, only the infill of its gaps is planned.")),
            parameters.parameter_for(_GAP["gap_m"], is_advanced=True),
            parameters.target("OUTPUT", tr("Mission"), _MISSIONS),
            QgsProcessingParameterFeatureSink(
                "ROUTE", tr("Route"), Qgis.ProcessingSourceType.VectorLine, optional=True
            ),
        )
        self.add_outputs(
            QgsProcessingOutputNumber,
            LANES=tr("Survey lines"),
            LENGTH=tr("Length (m)"),
            DURATION=tr("Duration (s)"),
            UNSAFE_LEGS=tr("Unsafe legs"),
        )

    def work(self, given: ParameterValues) -> Work:
        outlines, texts = given.outlines("AREA"), given.texts(specs_of(PlanSettings))
        start, surface, gap = given.text("FROM"), given.raster("INFILL"), given.texts(_GAP)
        outs = [path] if (path := given.target("OUTPUT")) else []

        def work(watch: ProgressRelay) -> ToolResult:
            settings, areas = PlanSettings(**texts), areas_of(outlines)
            for each in outs:
                check_target(each, given.overwrite, given.read)
            covered, planning = None, part(watch.progress, 0.3 if surface else 0, 0.95)
            if surface:
                counting = part(watch.progress, 0, 0.3)
                covered, _ = cover(surface, areas, CoverageSettings(**gap), counting)
            plan, outcome = plan_missions(
                areas, settings, outs, POSITION.read(start), covered, planning
            )
            outcome.warnings.extend(repairs_of(areas))
            runs = [run for run in plan.runs if len(run.points) > 1]
            rows = [
                (shapely.LineString(run.points), number, run.purpose.value)
                for number, run in enumerate(runs, 1)
            ]
            results = {
                "OUTPUT": str(path or ""),
                "LANES": outcome.figures["lanes"],
                "LENGTH": float(plan.length_m),
                "DURATION": float(plan.duration_s),
                "UNSAFE_LEGS": len(plan.unsafe_legs),
            }
            route = OutputTable(
                "ROUTE", DEGREES, {"number": int, "purpose": str}, rows, is_of_lines=True
            )
            return ToolResult(outcome, results, [route])

        return work
