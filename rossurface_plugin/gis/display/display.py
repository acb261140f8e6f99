"""Shows the current survey on the map and in 3D, and zooms to it."""

import time
from typing import Any

from qgis.core import QgsCoordinateReferenceSystem, QgsProject, QgsReferencedRectangle
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...engine import VehiclePose
from ...events import GeodeticPosition
from ...navigation.projection import utm_zone
from ...settings import View
from ..extents import in_crs, point_in_crs
from ..layer_group import LayerGroup
from ..painting.tile_renderer import RenderResult
from ..tasks.engine_channel import Update
from ..translation import tr
from ..view3d.views import Views3d
from .cursor import CursorReading
from .survey_layers import SurveyLayers
from .unpinned_crs import ProjectCrs

_TICK_MS = 25
_SLOW_MAP_S = 0.5
_FOLLOW_SHARE = 0.7  # the map moves when the vehicle leaves this share of it
_RIDE_M = 5.0
_MOST_WIDTHS = 30  # a survey is too small to see on a map this many times wider


class Display(QObject):
    legend_changed = pyqtSignal(object, str)  # a Legend, or None and why
    painted = pyqtSignal(object)  # the keys of the tiles that changed
    drawn_changed = pyqtSignal(str)  # the status line
    layers_changed = pyqtSignal()  # the layers were replaced or removed

    def __init__(self, iface: Any) -> None:
        super().__init__()
        self.layers: SurveyLayers | None = None
        self.view = View()
        self.group = LayerGroup(iface)
        self.views = Views3d(iface, self.group)
        self.cursor = CursorReading(iface)
        self.earlier_view: Any = None  # the map's extent before an unpinned surface
        self._iface, self._project_crs = iface, ProjectCrs()
        self._is_new = False  # whether the 3D views have yet to see these layers
        self._wants_zoom = ""  # or "always", or "unless in sight"
        self._has_aimed = False  # whether the map went to the vehicle before any surface
        self._kept: Any = None  # the map's extent, kept during a rebuild
        self._zoomed_to: Any = None  # the map's centre and scale after our last zoom to the surface
        self._followed: VehiclePose | None = None
        self._ridden: VehiclePose | None = None
        self._ticked_s = 0.0
        self._emitted: tuple[object, ...] = ()
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)

    def show(self, update: Update) -> None:
        old = self.layers
        if old and old.update.crs_wkt != update.crs_wkt:  # by a pin, or before any sounding
            self.clear()
        if self.layers is None and update.crs_wkt:
            self.layers = self.cursor.layers = SurveyLayers(self.group, update)
            if old and old.update.status.has_surface:
                self.layers.vehicle.copy_track(old.vehicle)
            self._configure(self.layers)
            self._timer.start(_TICK_MS)
        if self.layers:
            self.layers.note(update)
            self.layers.paint(self.view)

    def set_view(self, view: View) -> None:
        was_inside = self.view.inside
        self.view, self._followed, self._ridden = view, None, None
        if was_inside and not view.inside and self._iface.mapCanvases3D():
            self.views.stop_riding()
            self.open_3d_view()

    def zoom_to_surface(self) -> None:
        self._wants_zoom, self._kept = "always", None

    def show_whole_surface(self) -> None:
        """Zooms out to the surface, unless the user has moved the map since our last zoom."""
        if self._zoomed_to == self._view_of_map():
            self.zoom_to_surface()

    def show_background(self, area: Any, is_first: bool) -> None:
        if is_first and area.crs().isGeographic():  # QGIS would show it stretched
            self._iface.layerTreeCanvasBridge().setCanvasLayers()
            zone = utm_zone(GeodeticPosition(area.center().y(), area.center().x(), 0))
            QgsProject.instance().setCrs(QgsCoordinateReferenceSystem(zone.to_string()))
        if self.layers is None:
            self.zoom(area, unless_in_sight=not is_first)
        elif not self.layers.update.status.is_georeferenced:
            self.earlier_view = area

    def open_3d_view(self) -> None:
        layers = self.layers
        if layers and layers.rendered and layers.rendered.heights:
            self.views.open(layers.area(), layers.rendered, self.view)
            self._ridden = None

    def visit(self, area: Any, height_m: float) -> None:
        """Moves the map and the open 3D views to this ground."""
        self.zoom(area)
        self.views.aim(area, self.view.exaggeration * height_m)

    def restart(self) -> None:
        """Prepares for a rebuild, and keeps the map's extent."""
        if self.layers and self.layers.rendered and not self._wants_zoom:
            canvas = self._iface.mapCanvas()
            self._kept = QgsReferencedRectangle(
                canvas.extent(), canvas.mapSettings().destinationCrs()
            )
        self._drop_layers()

    def clear(self) -> None:
        self._kept = None
        self._drop_layers()

    def close(self) -> None:
        self.clear()
        self.cursor.close()
        self.views.close()
        self.group.close()

    def _drop_layers(self) -> None:
        self._timer.stop()
        if self.layers:
            self.layers.close()
        self.layers = self.cursor.layers = None
        self.group.clear()
        self._project_crs.restore()
        self._emit_status()
        self.layers_changed.emit()

    def _configure(self, layers: SurveyLayers) -> None:
        canvas, self._is_new = self._iface.mapCanvas(), True
        has_map = QgsProject.instance().count()
        is_georeferenced = layers.update.status.is_georeferenced
        # Zoom to the surface only once. After that, the user moves the map.
        self._wants_zoom = "unless in sight" if has_map and is_georeferenced else "always"
        if self._kept is not None:  # QGIS itself goes to the first layer of an empty map
            self._is_new, self._wants_zoom = False, "always"
        self.earlier_view, self._has_aimed = None, False
        if has_map and not is_georeferenced:
            crs = canvas.mapSettings().destinationCrs()
            self.earlier_view = QgsReferencedRectangle(canvas.extent(), crs)
        self._project_crs.adapt_to(layers.update, layers.crs)
        self.layers_changed.emit()

    def _tick(self) -> None:
        layers, project = self.layers, QgsProject.instance()
        if layers is None or self.group.is_loading:
            return
        layers.triangle_budget.tick(time.monotonic(), layers.meshes.triangles)
        with QgsProject.blockDirtying(project):
            is_recent = time.monotonic() < self._ticked_s + _SLOW_MAP_S
            rests = is_recent and layers.triangle_budget.is_spent
            if not rests and self.group.may_change(self._ticked_s):  # 3D need not wait for the map
                self._refresh_map(layers)
            if layers.rendered and layers.rendered.heights:
                self._refresh_3d(layers, layers.rendered)
        self._emit_status()

    def _refresh_map(self, layers: SurveyLayers) -> None:
        self._ticked_s, project = time.monotonic(), QgsProject.instance()
        if not project.crs().isValid() or not project.count():
            self._project_crs.adapt_to(layers.update, layers.crs)
        if changed := layers.refresh_map(self.view):
            self.painted.emit(changed)
        if self._wants_zoom and project.count():
            self._aim(layers)
        if self.view.follow and (pose := layers.vehicle.pose) and pose != self._followed:
            self._followed = pose
            self._follow(pose, layers)
        elif not self.view.follow and layers.vehicle.pose and not self._wants_zoom:
            self._keep_aircraft_in_sight(layers.vehicle.pose, layers)

    def _keep_aircraft_in_sight(self, pose: VehiclePose, layers: SurveyLayers) -> None:
        """An aircraft leaves the first view in seconds. A map that the user has moved stays."""
        if layers.update.status.is_under_water or self._zoomed_to != self._view_of_map():
            return
        canvas = self._iface.mapCanvas()
        place = point_in_crs(pose.x, pose.y, layers.crs, canvas.mapSettings().destinationCrs())
        if place is not None and not canvas.extent().contains(place):
            canvas.zoomByFactor(2)
            self._zoomed_to = self._view_of_map()

    def _aim(self, layers: SurveyLayers) -> None:
        """Zooms to the surface. On an empty map, QGIS would zoom in far on the vehicle."""
        has_surface = bool(layers.rendered and layers.rendered.heights)
        if not has_surface and (self._has_aimed or self._wants_zoom != "always"):
            return
        area = layers.area() if has_surface else layers.area_around_vehicle()
        if (area := area if self._kept is None else self._kept) is not None:
            self.zoom(area, self._wants_zoom != "always")
            self._has_aimed = True
            if self._kept is None and self._wants_zoom == "always":
                self._zoomed_to = self._view_of_map()
        if has_surface:
            self._wants_zoom, self._kept = "", None

    def _view_of_map(self) -> Any:
        canvas = self._iface.mapCanvas()
        return canvas.center(), round(canvas.scale())

    def _refresh_3d(self, layers: SurveyLayers, rendered: RenderResult) -> None:
        views, view = self.views, self.view
        is_new, self._is_new = self._is_new, False
        if not self._iface.mapCanvases3D():
            layers.meshes.hide()
            return
        if is_new:
            views.renew(layers.area(), rendered, view)
        views.refresh(layers.area(), rendered, view)
        pose, eye = layers.vehicle.pose, layers.vehicle.behind(_RIDE_M) if view.inside else None
        if pose and eye and (pose != self._ridden or is_new):
            self._ridden = pose
            views.ride(pose, eye, layers.crs, view)
        layers.refresh_3d(view, views.pixel_m(), views.is_busy())
        views.list_layers()

    def _follow(self, pose: VehiclePose, layers: SurveyLayers) -> None:
        canvas = self._iface.mapCanvas()
        place = point_in_crs(pose.x, pose.y, layers.crs, canvas.mapSettings().destinationCrs())
        if place is not None and not canvas.extent().scaled(_FOLLOW_SHARE).contains(place):
            canvas.setCenter(place)
            canvas.refresh()
        if layers.rendered and not self.view.inside:
            self.views.follow(pose, layers.crs, layers.rendered, self.view)

    def zoom(self, area: Any, unless_in_sight: bool = False) -> None:
        # QGIS has its own zoom to an empty map's first layer queued, which would undo this one.
        self._iface.layerTreeCanvasBridge().setCanvasLayers()
        canvas = self._iface.mapCanvas()
        if (box := in_crs(area, canvas.mapSettings().destinationCrs())) is None:
            return
        shown = canvas.extent()
        in_sight = shown.contains(box.center()) and shown.width() < _MOST_WIDTHS * box.width()
        if not (unless_in_sight and in_sight):
            canvas.setExtent(box)
            canvas.refresh()

    def _emit_status(self) -> None:
        layers = self.layers
        rendered = layers.rendered if layers and self.view.shown else None
        legend, missing_reason, drawn = None, "", ""
        if rendered:
            legend, drawn = rendered.legend, rendered.summary
            missing_reason = rendered.missing_reason
        if layers and not self.view.shown:
            missing_reason = drawn = tr("The surface is hidden.")
        elif layers and rendered is None and layers.update.status.has_surface:
            missing_reason = tr("Drawing… The first time takes longer.")
        elif layers and (patches := len(layers.meshes.layer_ids)):
            mesh = tr("{triangles:,} triangles in {patches} patches")
            mesh = mesh.format(triangles=layers.meshes.triangles, patches=patches)
            if layers.meshes.is_reduced:
                slow = tr("coarser far away so that this computer keeps up")
                is_slow = layers.triangle_budget.triangles < self.view.triangles
                mesh += f", {slow if is_slow else tr('coarser far away')}"
            drawn = f"{mesh} · {drawn}"
        if (legend, missing_reason, drawn) != self._emitted:
            self._emitted = legend, missing_reason, drawn
            self.legend_changed.emit(legend, missing_reason)
            self.drawn_changed.emit(drawn)
