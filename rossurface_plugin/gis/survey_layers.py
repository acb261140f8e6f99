"""The layers of one surface, and all that is needed to make them again if they are removed."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from qgis.core import QgsCoordinateReferenceSystem, QgsRectangle, QgsReferencedRectangle

from ..settings import View
from ..surface import TILE, TileKey
from ..surface.cave import CHUNK
from ..surface.looks import Painted
from ..surface.tiles import TileBox
from .backgrounds import terrain
from .cave_builder import CaveBuilder
from .easel import CaveEasel, Easel, Picture, Recipe
from .layer_group import LayerGroup
from .map_layers import MapLayers
from .mesh_layers import FloorBuilder, MeshLayers, MeshStyle
from .stand_in import drawn_wkt
from .updates import Update
from .vehicle_layers import VehicleLayers
from .worker import Worker

_LEAST_VIEW_M, _LEAST_CAVE_VIEW_M = 120.0, 30.0
_VEHICLE_M, _CAVE_VEHICLE_M = 7.0, 0.6
_LINE_PIXELS = 5


class SurveyLayers:
    def __init__(self, group: LayerGroup, update: Update) -> None:
        self.update, self.cell_m = update, update.status.cell_m
        self.is_cave, crs_wkt = update.status.is_volume, drawn_wkt(update)
        self.crs = QgsCoordinateReferenceSystem.fromWkt(crs_wkt)
        self.tiles: dict[TileKey, Painted] = {}
        self.picture: Picture | None = None
        self.map = MapLayers(group, crs_wkt, self.cell_m)
        builder, easel = (CaveBuilder, CaveEasel) if self.is_cave else (FloorBuilder, Easel)
        self.meshes = MeshLayers(group, builder(self.crs, self.cell_m))
        self.vehicle = VehicleLayers(
            group, self.crs, _CAVE_VEHICLE_M if self.is_cave else _VEHICLE_M
        )
        self._easel = easel(update.crs_wkt, self.cell_m)  # the worker's alone
        self._worker: Worker[Picture] = Worker("paint")
        self._pending: dict[Any, Any] = {}  # tiles, or a cave's chunks
        self._asked: object = None
        self._corners: list[TileKey] = []

    @property
    def is_settled(self) -> bool:
        return self._worker.is_idle and not self._pending

    def note(self, update: Update) -> None:
        self.update = update
        self._pending.update(update.shells if self.is_cave else update.tiles)
        under_chunks = ((x * CHUNK // TILE, y * CHUNK // TILE) for x, y, _ in update.shells)
        if keys := [*update.tiles, *under_chunks]:
            self._corners = TileBox.around([*self._corners, *keys]).corners()
        if update.status.vehicle:
            self.vehicle.move(update.status.vehicle)

    def refresh_map(self, view: View) -> Mapping[TileKey, Painted]:
        """Returns the tiles that changed."""
        if picture := self._worker.take():
            self.picture = picture
            self.tiles.update(picture.changed)
            self.map.paste(self.tiles, picture)
            self.meshes.note(picture.shells if self.is_cave else picture.changed)
        if self.picture:
            self.map.show(self.picture, view)
        self.vehicle.refresh_map()
        if self._worker.is_free:
            self._paint(view)
        return picture.changed if picture else {}

    def refresh_3d(self, view: View, pixel_m: float, is_busy: bool) -> None:
        """`pixel_m` is the ground that a pixel covers, where the camera looks."""
        self.vehicle.refresh_3d(is_busy)
        if not (view.shown and self.picture):
            self.meshes.hide()
            return
        lines_every_m = None
        if self.picture.recipe.look == "gray":  # lines any closer would merge into a solid grey
            doublings = math.ceil(math.log2(max(_LINE_PIXELS * pixel_m / self.cell_m, 1)))
            lines_every_m = self.cell_m * min(2**doublings, TILE)
        legend, opacity = self.picture.legend, view.opacity / 100
        limits = view.exaggeration, view.triangles
        style = MeshStyle(lines_every_m, legend, opacity, *limits, self.picture.colouring)
        pose, middle = self.vehicle.pose, self.area().center()
        focus = (pose.x, pose.y, pose.height_m) if pose else (middle.x(), middle.y(), 0.0)
        self.meshes.refresh(style, focus, is_busy)

    def area(self) -> Any:
        """The measured ground, with room around a survey that has only just begun."""
        box = QgsRectangle(*TileBox.around(self._corners).bounds(self.cell_m))
        least_m = _LEAST_CAVE_VIEW_M if self.is_cave else _LEAST_VIEW_M
        box.combineExtentWith(QgsRectangle.fromCenterAndSize(box.center(), least_m, least_m))
        return QgsReferencedRectangle(box, self.crs)

    def close(self) -> None:
        self._worker.close()
        self._easel.close()
        self.meshes.close()
        self.map.close()

    def _paint(self, view: View) -> None:
        settings, pose = self.update.settings, self.vehicle.pose
        recipe = Recipe(
            settings.fill_cells,
            settings.min_samples,
            view.look,
            self.update.status.water_level_m,
            settings.reference,
            terrain.dem_path(),
        )
        vehicle = (pose.x, pose.y, pose.height_m) if pose and view.look == "dist" else None
        if self._pending or self._asked != (recipe, vehicle):
            changed, self._pending, self._asked = self._pending, {}, (recipe, vehicle)
            cancelled = self._worker.is_closing
            self._worker.begin(partial(self._easel.paint, changed, recipe, vehicle, cancelled))
