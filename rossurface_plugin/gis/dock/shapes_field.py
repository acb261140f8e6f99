"""A field for lines or polygons, which come from a file, from a layer, or are drawn on the map."""

import json
from functools import partial
from typing import Any

import shapely
from qgis.core import Qgis, QgsApplication, QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QLineEdit, QMenu

from ...settings import Spec
from ...survey.features import is_inline
from ..layer_group import is_live_layer
from ..line_tool import LineTool
from ..polygon_tool import PolygonTool
from ..tasks.job import attempt
from ..translation import tr, translated
from ..volumes.layer_shapes import source_of
from .dialogs import choose_files
from .fields import Field

LINE, POLYGON = Qgis.GeometryType.Line, Qgis.GeometryType.Polygon
_DRAW = {LINE: tr("Draw a line"), POLYGON: tr("Draw a polygon")}


class ShapesField(Field):
    hinted = pyqtSignal(str)
    failed = pyqtSignal(str)

    def __init__(
        self, spec: Spec, canvas: Any, kinds: tuple[Any, ...], adds_lines: bool = False
    ) -> None:
        super().__init__()
        self._adds_lines = adds_lines
        self._spec, self._inline, self._shown = spec, "", ""
        self.widget, self.menu = QLineEdit(), QMenu()
        self.widget.setPlaceholderText(translated(spec.unset))
        self.widget.editingFinished.connect(self.edited)
        icon = QgsApplication.getThemeIcon("/mActionAddOgrLayer.svg")
        choose = self.widget.addAction(icon, QLineEdit.ActionPosition.TrailingPosition)
        choose.setToolTip(tr("Open a file, draw on the map, or choose a layer."))
        choose.triggered.connect(self._pop_up)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.tools = {kind: (LineTool if kind == LINE else PolygonTool)(canvas) for kind in kinds}
        for tool in self.tools.values():
            tool.drawn.connect(self._add_drawn)

    def text(self) -> str:
        typed = str(self.widget.text())
        return self._inline if self._inline and typed == self._shown else typed

    def set_text(self, text: str) -> None:
        self._inline = text if is_inline(text) else ""
        self._shown = tr("Shapes in the job: {n}").format(n=text.count('"geometry"'))
        self.widget.setText(self._shown if self._inline else text)

    def draw(self, kind: Any) -> None:
        self.tools[kind].begin()
        self.hinted.emit(tr("Click each corner on the map. Right-click to finish."))

    def close(self) -> None:
        for tool in self.tools.values():
            tool.close()

    def _pop_up(self) -> None:
        self.menu.popup(self.widget.mapToGlobal(self.widget.rect().bottomLeft()))

    def _fill_menu(self) -> None:
        menu = self.menu
        menu.clear()
        menu.addAction(tr("Open a file…"), self._browse)
        for kind in self.tools:
            menu.addAction(_DRAW[kind], partial(self.draw, kind))
        menu.addAction(tr("None"), partial(self._choose, ""))
        menu.addSeparator()
        for layer in QgsProject.instance().mapLayers().values():
            is_suited = isinstance(layer, QgsVectorLayer) and layer.geometryType() in self.tools
            if is_suited and not is_live_layer(layer):
                menu.addAction(
                    layer.name().replace("&", "&&"), partial(self._use_layer, layer.id())
                )

    def _browse(self) -> None:
        label, patterns = translated(self._spec.label), getattr(self._spec.kind, "patterns", "*")
        for path in choose_files(self.widget, label, f"{label} ({patterns})"):
            self._choose(str(path))

    def _use_layer(self, layer_id: str) -> None:
        source, problem = attempt(lambda: source_of(QgsProject.instance().mapLayer(layer_id)))
        self.failed.emit(problem)
        if source:
            self._choose(source)

    def _add_drawn(self, wkt: str) -> None:
        """A polygon is added to those that were drawn before. A line usually replaces them."""
        shape, now = shapely.from_wkt(wkt), self.text()
        is_added = (shape.area or self._adds_lines) and is_inline(now)
        features = json.loads(now).get("features", []) if is_added else []
        geometry = shapely.geometry.mapping(shape)
        features.append({"type": "Feature", "properties": {}, "geometry": geometry})
        self._choose(json.dumps({"type": "FeatureCollection", "features": features}))

    def _choose(self, text: str) -> None:
        self.set_text(text)
        self.edited.emit()
