"""The tool `rossurface:compare`."""

from typing import Any

from qgis.core import (
    QgsProcessingOutputNumber,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterRasterLayer,
)

from ...batch.comparison import MapOptions, compare_surface
from ...errors import SettingError
from ...simulator import SCENARIO_SPECS, Scenario
from ...simulator.scenes import open_scene
from ..translation import tr
from . import parameters
from .tool import ProgressRelay, Tool, ToolResult, Work
from .values import ParameterValues

_SCENE = {name: SCENARIO_SPECS[name] for name in ("scene", "home", "water_level_m")}
_PICTURES = "PNG (*.png);;JPEG (*.jpg);;PDF (*.pdf);;SVG (*.svg)"


class CompareTool(Tool):
    def words(self) -> tuple[str, ...]:
        return (
            tr("Compare two surfaces"),
            tr("Compares a surface with an earlier one, a DEM, or a scene of the simulator."),
            tr(
                "The results are the surface minus the reference, in the cells that both measured. "
                "The log also gives them for the filled cells."
            ),
        )

    def initAlgorithm(self, _: Any = None) -> None:
        self.add(
            QgsProcessingParameterRasterLayer("SURFACE", tr("Surface")),
            QgsProcessingParameterRasterLayer("REFERENCE", tr("Reference"), optional=True),
            *(parameters.parameter_for(spec, is_advanced=True) for spec in _SCENE.values()),
            QgsProcessingParameterBoolean("DIFFERENCE", tr("The map shows the difference"), True),
            parameters.target("MAP", tr("Map"), _PICTURES, False),
        )
        self.add_outputs(
            QgsProcessingOutputNumber,
            CELLS=tr("Cells compared"),
            BIAS=tr("Bias (m)"),
            RMS=tr("RMS (m)"),
            P95=tr("95 % are within (m)"),
        )

    def work(self, given: ParameterValues) -> Work:
        surface, reference = given.raster("SURFACE"), given.raster("REFERENCE")
        texts = given.texts(_SCENE)
        if not (reference or "scene" in texts):
            raise SettingError(tr("Choose a reference or a scene."))
        path, is_difference = given.target("MAP"), given.switch("DIFFERENCE")
        options = MapOptions(path, is_difference, overwrite=given.overwrite) if path else None

        def work(watch: ProgressRelay) -> ToolResult:
            chosen, scene = Scenario(**texts), None
            if "scene" in texts:
                scene = open_scene(chosen.scene, chosen.home_place, chosen.water_level_m)
            outcome = compare_surface(surface, reference, scene, options, watch.progress)
            errors = outcome.figures["measured"] or {"cells": 0}
            numbers = {name.upper(): errors.get(f"{name}_m") for name in ("bias", "rms", "p95")}
            return ToolResult(outcome, numbers | {"CELLS": errors["cells"], "MAP": str(path or "")})

        return work
