"""Marks a surface that is not georeferenced, and lets the user pin it on the map."""

from typing import Any

from qgis.core import Qgis, QgsApplication, QgsGeometry
from qgis.gui import QgsMapTool, QgsRubberBand
from qgis.PyQt.QtCore import QObject, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QFrame, QHBoxLayout, QLabel, QLineEdit, QPushButton

from ..navigation.projection import WGS84
from .display.display import Display
from .dock.form import Form
from .extents import in_degrees
from .translation import tr

_DRAG_PIXELS = 12
_UNPINNED = tr("<b>Not georeferenced.</b> The surface is drawn at 0°, 0°.")
_HOW = tr("Click the local origin, or drag from it towards the vehicle's north.")
_STYLE = "QFrame { background: #ffe9c2; color: #5c2e00; border-radius: 4px }"


class Pinning(QObject):
    def __init__(self, iface: Any, form: Form, display: Display) -> None:
        super().__init__()
        self._canvas, self._form, self._display = iface.mapCanvas(), form, display
        self._tool_before: Any = None
        self.tool = _PinTool(self._canvas)
        self.tool.picked.connect(self._pin)
        self.tool.cancelled.connect(self._end)
        self.notice, self.label, self.button = QFrame(self._canvas), QLabel(), QPushButton()
        self.notice.setStyleSheet(_STYLE)
        self.notice.setCursor(Qt.CursorShape.ArrowCursor)
        self.notice.move(8, 8)
        row = QHBoxLayout(self.notice)
        row.setContentsMargins(8, 4, 4, 4)
        row.addWidget(self.label)
        row.addWidget(self.button)
        self.button.clicked.connect(self._toggle)
        icon = QgsApplication.getThemeIcon("/mActionPinLabels.svg")
        action = form.widget("pin").addAction(icon, QLineEdit.ActionPosition.TrailingPosition)
        action.setToolTip(tr("Pin the survey on the map."))
        action.triggered.connect(self._toggle)
        self._canvas.mapToolSet.connect(self._refresh)
        display.layers_changed.connect(self._refresh)
        self._refresh()

    def close(self) -> None:
        self._end()
        self._canvas.mapToolSet.disconnect(self._refresh)
        self.tool.deleteLater()
        self.notice.deleteLater()

    @property
    def _is_unpinned(self) -> bool:
        layers = self._display.layers
        return layers is not None and not layers.update.status.is_georeferenced

    @property
    def _is_picking(self) -> bool:
        return self._canvas.mapTool() is self.tool

    def _refresh(self) -> None:
        self.label.setText(_HOW if self._is_picking else _UNPINNED)
        self.button.setText(tr("Cancel") if self._is_picking else tr("Pin it on the map…"))
        self.notice.setVisible(self._is_picking or self._is_unpinned)
        self.notice.layout().activate()
        self.notice.adjustSize()

    def _toggle(self) -> None:
        if self._is_picking:
            self._end()
            if self._is_unpinned:
                self._display.zoom_to_surface()
            return
        self._tool_before = self._canvas.mapTool()
        self._canvas.setMapTool(self.tool)
        if self._is_unpinned and self._display.earlier_view:
            self._display.zoom(self._display.earlier_view)

    def _end(self) -> None:
        if self._is_picking:
            self._canvas.unsetMapTool(self.tool)
            if self._tool_before is not None:
                self._canvas.setMapTool(self._tool_before)
        self._refresh()

    def _pin(self, latitude: float, longitude: float, heading_deg: float) -> None:
        self._end()
        self._form.fill({"pin": f"{latitude:.7f},{longitude:.7f},{heading_deg:.1f}"})


class _PinTool(QgsMapTool):
    picked = pyqtSignal(float, float, float)  # latitude, longitude and heading
    cancelled = pyqtSignal()

    def __init__(self, canvas: Any) -> None:
        super().__init__(canvas)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._start: Any = None  # the pixel and its map point
        self._line: Any = None

    def canvasPressEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._line is None:
            self._start = event.pixelPoint(), event.mapPoint()
            self._line = QgsRubberBand(self.canvas(), Qgis.GeometryType.Line)
            self._line.setColor(QColor("#e8290c"))
            self._line.setWidth(3)

    def canvasMoveEvent(self, event: Any) -> None:
        if self._line is not None:
            self._line.setToGeometry(QgsGeometry.fromPolylineXY([self._start[1], event.mapPoint()]))

    def canvasReleaseEvent(self, event: Any) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self._line is None:
            self.cancelled.emit()
            return
        self._drop_line()
        zero, north = (in_degrees(at, self.canvas()) for at in (self._start[1], event.mapPoint()))
        if zero is not None and north is not None:
            is_drag = (event.pixelPoint() - self._start[0]).manhattanLength() > _DRAG_PIXELS
            bearing_deg = WGS84.inv(zero.x(), zero.y(), north.x(), north.y())[0] % 360
            self.picked.emit(zero.y(), zero.x(), bearing_deg if is_drag else 0.0)

    def keyPressEvent(self, event: Any) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.cancelled.emit()

    def deactivate(self) -> None:
        self._drop_line()
        super().deactivate()

    def _drop_line(self) -> None:
        if self._line is not None:
            self.canvas().scene().removeItem(self._line)
        self._line = None
