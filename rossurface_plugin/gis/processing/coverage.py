"""The tools `rossurface:coverage` and `rossurface:gaps`."""

from collections.abc import Sequence
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingOutputNumber,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterRasterLayer,
)

from ...batch.areas import cover
from ...progress import part
from ...survey.areas import DEGREES, Area
from ...survey.coverage.shares import Covered, overall
from ...survey.settings import COVERAGE_SPECS, CoverageSettings
from ..planning.area_layers import areas_of, repairs_of
from ..translation import tr
from . import parameters
from .tables import OutputTable
from .tool import ProgressRelay, Tool, ToolResult, Work
from .values import ParameterValues

Results = tuple[dict[str, Any], OutputTable]


class _Counting(Tool):
    setting = ""  # the name of the coverage setting that the tool uses

    def results(self, areas: Sequence[Area], covered: Covered) -> Results:
        raise NotImplementedError

    def add_parameters(self, output: str) -> None:
        surface = QgsProcessingParameterRasterLayer("SURFACE", tr("Surface"))
        spec, default = COVERAGE_SPECS[self.setting], getattr(CoverageSettings, self.setting)
        self.add(
            parameters.described(surface, tr("A GeoTIFF that ROS Surface wrote.")),
            parameters.polygons("AREA", tr("Areas"), tr("The areas that were planned.")),
            parameters.parameter_for(spec, default),
            QgsProcessingParameterFeatureSink(
                "OUTPUT", output, Qgis.ProcessingSourceType.VectorPolygon
            ),
        )

    def work(self, given: ParameterValues) -> Work:
        surface, outlines = given.raster("SURFACE"), given.outlines("AREA")
        texts = given.texts({self.setting: COVERAGE_SPECS[self.setting]})
        assert surface

        def work(watch: ProgressRelay) -> ToolResult:
            areas = areas_of(outlines)
            covered, outcome = cover(
                surface, areas, CoverageSettings(**texts), part(watch.progress, 0, 0.95)
            )
            numbers, table = self.results(areas, covered)
            outcome.warnings.extend(repairs_of(areas))
            return ToolResult(outcome, numbers, [table])

        return work


class CoverageTool(_Counting):
    setting = "soundings"

    def words(self) -> tuple[str, ...]:
        return (
            tr("Measure the coverage"),
            tr("Measures how much of each area a surface covers."),
            tr(
                "Each share is from 0 to 1. Measured cells have a sounding, drawn cells also "
                "include filled holes, and dense cells have enough soundings. An area is complete "
                "if over 90 % is drawn and it has no gap."
            ),
        )

    def initAlgorithm(self, _: Any = None) -> None:
        self.add_parameters(tr("Coverage"))
        self.add_outputs(
            QgsProcessingOutputNumber,
            MEASURED=tr("Share measured"),
            DRAWN=tr("Share drawn"),
            DENSE=tr("Share with enough soundings"),
        )

    def results(self, areas: Sequence[Area], covered: Covered) -> Results:
        shares, whole = ("measured", "drawn", "dense"), overall(covered.areas)
        columns: dict[str, type] = {"name": str, **dict.fromkeys(("area_m2", *shares), float)}
        columns |= {"has_gap": int, "complete": int}
        rows = [
            (area.shape, *(kind(count.figures[name]) for name, kind in columns.items()))
            for area, count in zip(areas, covered.areas, strict=True)
        ]
        numbers = {name.upper(): getattr(whole, name) for name in shares}
        return numbers, OutputTable("OUTPUT", DEGREES, columns, rows)


class GapsTool(_Counting):
    setting = "gap_m"

    def words(self) -> tuple[str, ...]:
        return (
            tr("Find the gaps"),
            tr("Outlines the parts of the areas that have no soundings, the largest first."),
            tr("To plan their infill, give the surface to “Plan the survey lines”."),
        )

    def initAlgorithm(self, _: Any = None) -> None:
        self.add_parameters(tr("Gaps"))
        self.add_outputs(
            QgsProcessingOutputNumber, COUNT=tr("Gaps"), SIZE=tr("Area of the gaps (m²)")
        )

    def results(self, areas: Sequence[Area], covered: Covered) -> Results:
        rows = [(gap, number, round(gap.area, 2)) for number, gap in enumerate(covered.gaps, 1)]
        numbers = {"COUNT": len(rows), "SIZE": float(sum(gap.area for gap in covered.gaps))}
        return numbers, OutputTable("OUTPUT", covered.crs, {"number": int, "area_m2": float}, rows)
