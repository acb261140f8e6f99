"""Our layers' place in the project. The user may remove any of them, at any time."""

from collections.abc import Callable, Sequence
from typing import Any

from qgis.core import QgsMapLayer, QgsMapLayerLegendUtils, QgsProject

from . import NAME

_ROLE = "rossurface/group"
_RANK = "rossurface/rank"
_IN_3D = "In 3D"


class LayerGroup:
    def __init__(self, iface: Any) -> None:
        self.map_ids: set[str] = set()
        self._ids: set[str] = set()
        self._iface, self._project = iface, QgsProject.instance()
        self._project.writeProject.connect(self._leave_out_of_saved_tree)
        self._project.writeMapLayer.connect(self._leave_out_of_saved_layers)

    @property
    def is_loading(self) -> bool:
        """Whether a project is being read, which takes the layers of the last one away."""
        return bool(self._iface.mapCanvas().isFrozen())

    def layer(self, layer_id: str) -> Any:
        """None if it is gone."""
        return self._project.mapLayer(layer_id)

    def add_to_map(self, layer: Any, rank: int, legend_rows: Sequence[int] | None = None) -> str:
        """It goes over the layers of lower rank."""
        self.map_ids.add(layer.id())
        nodes = group.children() if (group := self._find(NAME)) is not None else []
        index = sum(node.customProperty(_RANK, -1) > rank for node in nodes)
        node = self._add(layer, [NAME], index)
        node.setCustomProperty(_RANK, rank)
        if legend_rows is not None:
            QgsMapLayerLegendUtils.setLegendNodeOrder(node, legend_rows)
            self._iface.layerTreeView().layerTreeModel().refreshLayerLegend(node)
        return str(layer.id())

    def add_to_3d(self, layer: Any, renderer: Callable[[], Any]) -> str:
        """It gets no row in the layer tree, and shows on the map at no scale that anyone uses."""
        layer.setFlags(layer.flags() | QgsMapLayer.LayerFlag.Private)
        layer.setScaleBasedVisibility(True)
        layer.setMinimumScale(1e-3)
        self._add(layer, [NAME, _IN_3D], -1)
        with QgsProject.blockDirtying(self._project):
            layer.setRenderer3D(renderer())  # a mesh's needs the layer to be in the project
        return str(layer.id())

    def remove(self, layer_ids: list[str]) -> None:
        present = [each for each in layer_ids if self.layer(each) is not None]
        # QGIS crashes if a 3D view still lists a layer when it is deleted.
        for view in self._iface.mapCanvases3D() if present else ():
            settings = view.mapSettings()
            settings.setLayers([each for each in settings.layers() if each.id() not in present])
        with QgsProject.blockDirtying(self._project):
            self._project.removeMapLayers(present)
        self._ids -= set(layer_ids)
        self.map_ids -= set(layer_ids)

    def clear(self) -> None:
        self.remove(list(self._ids))
        for name in (_IN_3D, NAME):
            group = self._find(name)
            if group is not None and not group.children():  # else the user has put theirs in it
                with QgsProject.blockDirtying(self._project):
                    group.parent().removeChildNode(group)

    def close(self) -> None:
        self.clear()
        self._project.writeProject.disconnect(self._leave_out_of_saved_tree)
        self._project.writeMapLayer.disconnect(self._leave_out_of_saved_layers)

    def _add(self, layer: Any, path: list[str], index: int) -> Any:
        layer.setCustomProperty("skipMemoryLayersCheck", 1)
        self._ids.add(layer.id())
        with QgsProject.blockDirtying(self._project):  # these layers are never saved with it
            self._project.addMapLayer(layer, False)
            parent = self._project.layerTreeRoot()
            for name in path:
                if (group := self._find(name)) is None:
                    group = parent.insertGroup(0 if name == NAME else -1, name)
                    group.setCustomProperty(_ROLE, name)
                parent = group
            return parent.insertLayer(index, layer)

    def _find(self, name: str) -> Any:
        groups = self._project.layerTreeRoot().findGroups(True)
        return next((each for each in groups if each.customProperty(_ROLE) == name), None)

    # The layers live in memory. Saved with the project, they would come back as broken ones.
    def _leave_out_of_saved_tree(self, document: Any) -> None:
        nodes = document.elementsByTagName("layer-tree-layer")
        for element in [nodes.at(index).toElement() for index in range(nodes.count())]:
            if element.attribute("id") in self._ids:
                element.parentNode().removeChild(element)

    def _leave_out_of_saved_layers(self, layer: Any, element: Any, _: Any) -> None:
        if layer.id() in self._ids:
            element.setTagName("unsaved-layer")  # it has no parent yet to be removed from
