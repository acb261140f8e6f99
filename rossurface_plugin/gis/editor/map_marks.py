"""Shows on the map what the plot shows: the slice, a stretch of track, and one sounding."""

from collections.abc import Iterable
from typing import Any

from qgis.core import Qgis, QgsGeometry, QgsPointXY, QgsReferencedRectangle
from qgis.gui import QgsRubberBand
from qgis.PyQt.QtGui import QColor

from ...editor.corridor import Corridor, Place
from ...kernel import Floats
from ..extents import in_crs, point_in_crs
from .corridor_tool import OUTLINE, outline_of
from .editing import SoundingEditing

_MOST_TRACK_POINTS = 2000  # in each part
_MOST_HEIGHTS = 2
_IN_SIGHT_SHARE = 0.9  # of the map's width


class MapMarks:
    """They are no layers, so they never reach a saved project."""

    def __init__(self, canvas: Any, editing: SoundingEditing) -> None:
        self._canvas, self._editing = canvas, editing
        kinds = Qgis.GeometryType
        self.track = self._band(kinds.Line, 3)
        self.slice = self._band(kinds.Polygon, 2)
        self.sounding = self._band(kinds.Point, 3)
        self.sounding.setIcon(QgsRubberBand.IconType.ICON_CIRCLE)
        self.sounding.setIconSize(13)
        self.sounding.setStrokeColor(QColor("black"))
        self.sounding.setFillColor(QColor(OUTLINE))
        self._shapes: dict[Any, Any] = {}
        canvas.destinationCrsChanged.connect(self._redraw)

    def show_slice(self, corridor: Corridor | None) -> None:
        self._show(self.slice, outline_of(corridor) if corridor else None)

    def show_track(self, parts: Iterable[Floats]) -> None:
        thinned = (each[:: len(each) // _MOST_TRACK_POINTS + 1].tolist() for each in parts)
        lines = [[QgsPointXY(*place) for place in each] for each in thinned if len(each) > 1]
        self._show(self.track, QgsGeometry.fromMultiPolylineXY(lines) if lines else None)

    def show_sounding(self, place: Place | None) -> None:
        self._show(self.sounding, QgsGeometry.fromPointXY(QgsPointXY(*place)) if place else None)

    def bring_into_sight(self, x: float, y: float) -> None:
        canvas = self._canvas
        point = point_in_crs(x, y, self._editing.crs, canvas.mapSettings().destinationCrs())
        if point is not None and not canvas.extent().scaled(_IN_SIGHT_SHARE).contains(point):
            canvas.setCenter(point)
            canvas.refresh()

    def zoom_in_to(self, corridor: Corridor) -> None:
        """Zooms in, unless the slice can already be told from its surroundings."""
        canvas, around = self._canvas, outline_of(corridor).boundingBox()
        around = QgsReferencedRectangle(around.buffered(corridor.length_m / 2), self._editing.crs)
        box = in_crs(around, canvas.mapSettings().destinationCrs())
        if box is not None and canvas.extent().height() > _MOST_HEIGHTS * box.height():
            canvas.setExtent(box)
            canvas.refresh()

    def clear(self) -> None:
        for band in (self.track, self.slice, self.sounding):
            self._show(band, None)

    def close(self) -> None:
        self._canvas.destinationCrsChanged.disconnect(self._redraw)
        for band in (self.track, self.slice, self.sounding):
            self._canvas.scene().removeItem(band)

    def _band(self, kind: Any, width: int) -> Any:
        band = QgsRubberBand(self._canvas, kind)
        band.setStrokeColor(QColor(OUTLINE))
        band.setFillColor(QColor(255, 255, 255, 50))
        band.setWidth(width)
        return band

    def _show(self, band: Any, shape: Any) -> None:
        self._shapes[band] = shape
        if shape is not None:
            band.setToGeometry(shape, self._editing.crs)
        band.setVisible(shape is not None)

    def _redraw(self) -> None:
        for band, shape in self._shapes.items():
            self._show(band, shape)
