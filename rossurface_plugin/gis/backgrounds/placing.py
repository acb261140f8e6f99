"""Where a background goes in the layer tree."""

from collections.abc import Callable
from typing import Any

from qgis.core import QgsLayerTree, QgsProject


def place_above_basemaps(insert: Callable[[Any, int], Any]) -> Any:
    """Inserts a node below all layers except the basemaps and rasters that would hide it."""
    root = QgsProject.instance().layerTreeRoot()
    nodes = root.children()
    index = len(nodes)
    while index and QgsLayerTree.isLayer(node := nodes[index - 1]) and _is_raster(node.layer()):
        index -= 1
    return insert(root, index)


def _is_raster(layer: Any) -> bool:
    return layer is not None and layer.providerType() in ("wms", "gdal")
