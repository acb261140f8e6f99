"""The settings of the plan and of its coverage."""

from dataclasses import dataclass, replace
from typing import Any

from qgis.core import QgsApplication, QgsProject
from qgis.gui import QgsMapToolEmitPoint
from qgis.PyQt.QtWidgets import QLineEdit

from ...settings.kinds import File
from ...settings.spec import setting, specs_of
from ...survey.settings import CoverageSettings, PlanSettings
from ..extents import in_degrees
from ..translation import marked, tr
from . import project_entries
from .form import Form

# These would be unsafe at another site.
_SITE_SETTINGS = (
    "launch",
    "depths",
    "level_m",
    "raster_unit",
    "crs_tolerance_m",
    "no_height",
    "chart",
    "chart_tide_m",
    "surface",
    "improve",
)


@dataclass(frozen=True, kw_only=True)
class _PlanPageSettings(CoverageSettings, PlanSettings):
    # fmt: off
    surface: str | None = setting(
        None, "", marked("Surface"), "Coverage", File("lake.tif", patterns="*.tif *.tiff"),
        marked("An exported surface to use for the coverage and the infill."),
        unset=marked("the current surface"))
    # fmt: on


def _site_defaults() -> dict[str, Any]:
    texts = _PlanPageSettings().as_text()
    return {name: texts[name] for name in _SITE_SETTINGS}


class PlanForm(Form):
    def __init__(self, canvas: Any, parent: Any) -> None:
        super().__init__(_PlanPageSettings, "plan_v1", parent)
        self._canvas, self._picker = canvas, QgsMapToolEmitPoint(canvas)
        self._picker.canvasClicked.connect(self._set_launch_point)
        icon = QgsApplication.getThemeIcon("/cursors/mCapturePoint.svg")
        self.pick = self.widget("launch").addAction(icon, QLineEdit.ActionPosition.TrailingPosition)
        self.pick.setToolTip(tr("Click the launch point on the map."))
        self.pick.triggered.connect(lambda: canvas.setMapTool(self._picker))
        for signal in self._project_signals():
            signal.connect(self.recall)

    def settings(self) -> tuple[PlanSettings, CoverageSettings, str]:
        """Stores and returns the settings and the surface file. Raises SettingError."""
        values = self.values()
        texts = values.as_text()
        defaults = _site_defaults()
        self.remember(replace(values, **defaults))
        # A default is stored as nothing, or an untouched project would count as changed.
        project_entries.write(
            {name: "" if texts[name] == text else texts[name] for name, text in defaults.items()}
        )
        plan, counting = (
            {name: texts[name] for name in specs_of(group)}
            for group in (PlanSettings, CoverageSettings)
        )
        return PlanSettings(**plan), CoverageSettings(**counting), texts["surface"]

    def recall(self, *_: object) -> None:
        stored = project_entries.read(_SITE_SETTINGS)
        self.fill({name: stored[name] or text for name, text in _site_defaults().items()})

    def close(self) -> None:
        for signal in self._project_signals():
            signal.disconnect(self.recall)
        self._canvas.unsetMapTool(self._picker)
        self._picker.deleteLater()

    def _project_signals(self) -> tuple[Any, ...]:
        return QgsProject.instance().readProject, QgsProject.instance().cleared

    def _set_launch_point(self, point: Any, _: object) -> None:
        self._canvas.unsetMapTool(self._picker)
        if (place := in_degrees(point, self._canvas)) is not None:
            self.fill({"launch": f"{place.y():.7f},{place.x():.7f}"})
