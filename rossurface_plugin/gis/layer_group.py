"""The plugin's group of layers in the project. The user may remove any layer at any time."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from qgis.core import QgsMapLayer, QgsMapLayerLegendUtils, QgsProject

from . import NAME
from .old_layers import OldLayers
from .saved_layers import SavedLayerFilter

_ROLE, _RANK, _LIVE = "rossurface/group", "rossurface/rank", "rossurface/live"
_NAVIGATION = "rossurface/navigation"
_MOST_DRAWING_S = 2.0


def is_live_layer(layer: Any) -> bool:
    return bool(layer.customProperty(_LIVE))


class LayerGroup:
    def __init__(self, iface: Any) -> None:
        self._ids: set[str] = set()
        self._in_3d: list[str] = []
        self._is_hidden = self._hides_navigation = False
        self._iface, self._project = iface, QgsProject.instance()
        self._filter = SavedLayerFilter(lambda: self._ids, _ROLE)
        self._old_layers = OldLayers(self._remove_leftovers)

    @property
    def is_loading(self) -> bool:
        """Whether QGIS is reading a project, which removes all layers."""
        return bool(self._iface.mapCanvas().isFrozen())

    def may_change(self, changed_s: float) -> bool:
        """Each change restarts the drawing of the map, so a slow map gets time to finish."""
        is_overdue = time.monotonic() >= changed_s + _MOST_DRAWING_S
        return not self.is_loading and (is_overdue or not self._iface.mapCanvas().isDrawing())

    def layer(self, layer_id: str) -> Any:
        return self._project.mapLayer(layer_id)

    def set_hidden(self, is_hidden: bool) -> None:
        """Unticks the group, or ticks it again. A group that the user unticked stays so."""
        if is_hidden != self._is_hidden and (group := self._group()) is not None:
            with QgsProject.blockDirtying(self._project):
                group.setItemVisibilityChecked(not is_hidden)
        self._is_hidden = is_hidden

    def hide_navigation(self, is_hidden: bool) -> None:
        """Unticks the route, the mission, the track and the vehicle, or ticks them again."""
        if is_hidden != self._hides_navigation and (group := self._group()) is not None:
            with QgsProject.blockDirtying(self._project):
                for node in group.children():
                    if node.customProperty(_NAVIGATION):
                        node.setItemVisibilityChecked(not is_hidden)
        self._hides_navigation = is_hidden

    def add_to_map(
        self,
        layer: Any,
        rank: int,
        legend_rows: Sequence[int] | None = None,
        is_expanded: bool = True,
        is_navigation: bool = False,
    ) -> str:
        """Layers of higher rank lie on top."""
        with QgsProject.blockDirtying(self._project):  # these layers are never saved with it
            self._register(layer)
            if (group := self._group()) is None:
                group = self._project.layerTreeRoot().insertGroup(0, NAME)
                group.setCustomProperty(_ROLE, NAME)
            index = sum(node.customProperty(_RANK, -1) > rank for node in group.children())
            node = group.insertLayer(index, layer)
            node.setCustomProperty(_RANK, rank)
            node.setExpanded(is_expanded)
            if is_navigation:
                node.setCustomProperty(_NAVIGATION, 1)
                node.setItemVisibilityChecked(not self._hides_navigation)
            if legend_rows is not None:
                QgsMapLayerLegendUtils.setLegendNodeOrder(node, legend_rows)
                self._iface.layerTreeView().layerTreeModel().refreshLayerLegend(node)
        return str(layer.id())

    def add_to_3d(self, layer: Any, renderer: Callable[[], Any]) -> str:
        """Adds a layer that appears after the next `list_in_3d`, and returns its id.

        It stays out of the layer tree, where each change would redraw the map.
        """
        layer.setFlags(layer.flags() | QgsMapLayer.LayerFlag.Private)
        with QgsProject.blockDirtying(self._project):
            self._register(layer)
            layer.setRenderer3D(renderer())  # a mesh renderer needs its layer in the project
        self._in_3d.append(layer.id())
        return str(layer.id())

    def list_in_3d(self, settings: Any) -> None:
        """Gives a 3D view our 3D layers in place of our map layers, which would look blurred."""
        listed = settings.layers()
        own = [layer for each in self._in_3d if (layer := self.layer(each)) is not None]
        wanted = [layer for layer in listed if layer.id() not in self._ids] + own
        if wanted != listed:
            settings.setLayers(wanted)

    def remove(self, layer_ids: list[str]) -> None:
        was_on_the_map = set(layer_ids) - set(self._in_3d)
        self._in_3d = [each for each in self._in_3d if each not in layer_ids]
        present = [each for each in layer_ids if self.layer(each) is not None]
        # QGIS crashes if a 3D view still lists a layer when it is deleted.
        for view in self._iface.mapCanvases3D() if present else ():
            self.list_in_3d(view.mapSettings())
        with QgsProject.blockDirtying(self._project):
            self._project.removeMapLayers(present)
        self._ids -= set(layer_ids)
        if was_on_the_map.intersection(present):  # the map would still show them
            self._iface.mapCanvas().refresh()

    def clear(self) -> None:
        self.remove(list(self._ids))
        group = self._group()
        if group is not None and not group.children():  # the user may have added layers to it
            with QgsProject.blockDirtying(self._project):
                group.parent().removeChildNode(group)

    def close(self) -> None:
        self.clear()
        self._filter.close()
        self._old_layers.close()

    def _remove_leftovers(self) -> None:
        """The first release saved some of its temporary layers with a project."""
        layers = self._project.mapLayers().items()
        if left := [key for key, layer in layers if is_live_layer(layer) and key not in self._ids]:
            self._ids.update(left)
            self.remove(left)

    def _register(self, layer: Any) -> None:
        if not self._ids:
            self._filter.listen_last()
        layer.setCustomProperty("skipMemoryLayersCheck", 1)
        layer.setCustomProperty(_LIVE, 1)
        self._ids.add(layer.id())
        self._project.addMapLayer(layer, False)

    def _group(self) -> Any:
        groups = self._project.layerTreeRoot().findGroups(True)
        return next((each for each in groups if each.customProperty(_ROLE) == NAME), None)
