"""The layers of one surface. They are created again if the user removes them."""

import math
import time
from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from qgis.core import QgsCoordinateReferenceSystem, QgsRectangle, QgsReferencedRectangle

from ...events import Triple
from ...render.painter import Painted
from ...settings import View
from ...surface import TILE, TileKey
from ...surface.cave import CHUNK, ChunkKey, TriangleMesh
from ...surface.tile_cache import TileCache
from ...surface.tiles import TileBox
from ..backgrounds import terrain
from ..layer_group import LayerGroup
from ..painting.live_raster import LiveRaster
from ..painting.map_layers import MapLayers
from ..painting.raster_files import RasterFiles
from ..painting.tile_renderer import CaveRenderer, RenderOptions, RenderResult, TileRenderer
from ..shown_unit import shown_unit
from ..tasks.engine_channel import Update
from ..view3d.cave_builder import CaveBuilder
from ..view3d.floor_builder import FloorBuilder
from ..view3d.mesh_layers import MeshLayers, MeshStyle
from ..view3d.triangle_budget import TriangleBudget
from ..worker import Worker
from .unpinned_crs import drawn_wkt
from .vehicle_layers import VehicleLayers

_LEAST_VIEW_M, _LEAST_CAVE_VIEW_M = 120.0, 30.0
_VEHICLE_M, _CAVE_VEHICLE_M = 7.0, 0.6
_LINE_PIXELS = 5
_PAINT_PERIOD_S, _VEHICLE_WAIT_S = 0.1, 0.3


class SurveyLayers:
    def __init__(self, group: LayerGroup, update: Update) -> None:
        self.update, self.cell_m = update, update.status.cell_m
        self.is_cave, crs_wkt = update.status.is_volume, drawn_wkt(update)
        self.crs = QgsCoordinateReferenceSystem.fromWkt(crs_wkt)
        self.rendered: RenderResult | None = None
        self.map = MapLayers(group, files := RasterFiles())
        builder, renderer = (
            (CaveBuilder, CaveRenderer) if self.is_cave else (FloorBuilder, TileRenderer)
        )
        self.meshes = MeshLayers(group, builder(self.crs, self.cell_m))
        self.triangle_budget = TriangleBudget()
        self.vehicle = VehicleLayers(
            group, self.crs, _CAVE_VEHICLE_M if self.is_cave else _VEHICLE_M
        )
        self._renderer = renderer(update.crs_wkt, self.cell_m)  # only the worker uses it
        self._raster = LiveRaster(crs_wkt, self.cell_m, files)  # only the worker uses it
        self._worker: Worker[RenderResult] = Worker("paint", _PAINT_PERIOD_S)
        self._pending: TileCache[Any, Any] = TileCache(is_read_once=True)  # or a cave's chunks
        self._chunk_meshes: dict[ChunkKey, TriangleMesh] = {}
        self._begun_s = 0.0
        self._asked: object = None
        self._corners: list[TileKey] = []

    @property
    def tiles(self) -> Mapping[TileKey, Painted]:
        """The painted tiles, which any thread may read."""
        return self.rendered.tiles if self.rendered else {}

    @property
    def is_settled(self) -> bool:
        return self._worker.is_idle and not self._pending

    def note(self, update: Update) -> None:
        self.update = update
        changed: Mapping[Any, Any] = update.shells if self.is_cave else update.tiles
        if isinstance(changed, TileCache) and not self._pending:  # it may be the whole surface
            self._pending = changed
        else:
            self._pending.update(changed)
        under_chunks = ((x * CHUNK // TILE, y * CHUNK // TILE) for x, y, _ in update.shells)
        if keys := [*update.tiles, *under_chunks]:
            self.triangle_budget.note_growth(time.monotonic())
            self._corners = TileBox.around([*self._corners, *keys]).corners()
        for pose in filter(None, (*update.passed, update.status.vehicle)):
            self.vehicle.move(pose)

    def paint(self, view: View) -> None:
        if not self._worker.is_free:
            return
        settings, pose = self.update.settings, self.vehicle.pose
        options = RenderOptions(
            self.update.status.fill_cells,
            settings.min_samples,
            view.look,
            self.update.status.water_level_m,
            settings.reference,
            terrain.dem_path(),
            shown_unit(),
        )
        vehicle = (pose.x, pose.y, pose.height_m) if pose and view.look == "dist" else None
        if self._pending or self._asked != (options, vehicle):
            changed, self._asked = self._pending, (options, vehicle)
            self._pending = TileCache(is_read_once=True)
            self._worker.begin(partial(self._paint, changed, options, vehicle))
            self._begun_s = time.monotonic()

    def refresh_map(self, view: View) -> Collection[TileKey]:
        """Returns the tiles that changed."""
        if rendered := self._worker.take_result():
            self.rendered = rendered
            if rendered.changed:
                self.map.renew(self._raster.path)
            if self.is_cave:
                self._chunk_meshes.update(rendered.chunk_meshes)
                self.meshes.note(rendered.chunk_meshes, self._chunk_meshes)
            else:
                self.meshes.note(rendered.changed, rendered.tiles)
        if self.rendered:
            self.map.show(self.rendered, view)
        # Wait for the surface, so that the map is drawn once for both.
        if self._worker.is_idle or time.monotonic() > self._begun_s + _VEHICLE_WAIT_S:
            self.vehicle.refresh_map()
        self.paint(view)
        return rendered.changed if rendered else ()

    def refresh_3d(self, view: View, pixel_m: float, is_busy: bool) -> None:
        """`pixel_m` is the ground that a pixel covers, where the camera looks."""
        self.vehicle.refresh_3d(is_busy or self.triangle_budget.is_spent)
        if not (view.shown and self.rendered):
            self.meshes.hide()
            return
        lines_every_m = None
        if (
            self.rendered.options.display_mode == "gray"
        ):  # lines any closer would merge into a solid grey
            doublings = math.ceil(math.log2(max(_LINE_PIXELS * pixel_m / self.cell_m, 1)))
            lines_every_m = self.cell_m * min(2**doublings, TILE)
        legend, opacity = self.rendered.legend, view.opacity / 100
        limits = view.exaggeration, int(min(view.triangles, self.triangle_budget.triangles))
        style = MeshStyle(lines_every_m, legend, opacity, *limits, self.rendered.colouring)
        pose, middle = self.vehicle.pose, self.area().center()
        focus = (pose.x, pose.y, pose.height_m) if pose else (middle.x(), middle.y(), 0.0)
        self.meshes.refresh(style, focus, is_busy)

    def area(self) -> Any:
        return self._with_room(QgsRectangle(*TileBox.around(self._corners).bounds(self.cell_m)))

    def area_around_vehicle(self) -> Any:
        pose = self.vehicle.pose
        return self._with_room(QgsRectangle(pose.x, pose.y, pose.x, pose.y)) if pose else None

    def _with_room(self, box: Any) -> Any:
        least_m = _LEAST_CAVE_VIEW_M if self.is_cave else _LEAST_VIEW_M
        box.combineExtentWith(QgsRectangle.fromCenterAndSize(box.center(), least_m, least_m))
        return QgsReferencedRectangle(box, self.crs)

    def close(self) -> None:
        self._worker.close(self._renderer.close)  # rasterio keeps an environment for each thread
        self.meshes.close()
        self.map.close()

    def _paint(
        self, changed: Mapping[Any, Any], options: RenderOptions, vehicle: Triple | None
    ) -> RenderResult:
        cancelled = self._worker.is_closing
        rendered = self._renderer.paint(changed, options, vehicle, cancelled)
        self._raster.update(rendered.tiles, rendered.changed, options.water_level_m, cancelled)
        return rendered
