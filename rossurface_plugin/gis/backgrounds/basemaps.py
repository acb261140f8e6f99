"""OpenStreetMap and OpenSeaMap tiles."""

from dataclasses import dataclass

from qgis.core import (
    QgsDataSourceUri,
    QgsLayerTree,
    QgsMapLayer,
    QgsProject,
    QgsRasterLayer,
    QgsSettings,
)

_ROLE = "rossurface/basemap"


@dataclass(frozen=True)
class _Tiles:
    title: str
    url: str
    deepest_zoom: int
    credit: str


_TILES = {
    "osm": _Tiles(
        "OpenStreetMap",
        "https://tile.openstreetmap.org/{z}/{x}/{y}.png",
        19,
        "© OpenStreetMap contributors",
    ),
    "openseamap": _Tiles(
        "OpenSeaMap",
        "https://tiles.openseamap.org/seamark/{z}/{x}/{y}.png",
        18,
        "© OpenSeaMap contributors",
    ),
}


def add(*names: str) -> None:
    """Adds the missing basemaps at the bottom of the project, each above the one before."""
    project = QgsProject.instance()
    root = project.layerTreeRoot()
    parent, index = root, -1
    for name in names:
        own = (node for node in root.findLayers() if node.customProperty(_ROLE) == name)
        if (node := next(own, None)) is None:
            node = parent.insertLayer(index, project.addMapLayer(_layer(name), False))
            node.setCustomProperty(_ROLE, name)
            node.setExpanded(False)
        node.setItemVisibilityCheckedParentRecursive(True)
        parent = node.parent()
        index = parent.children().index(node)


def index_above_basemaps() -> int:
    """Returns the lowest position in the layer tree that no basemap or raster would hide."""
    nodes = QgsProject.instance().layerTreeRoot().children()
    while nodes and QgsLayerTree.isLayer(nodes[-1]) and _is_raster(nodes[-1].layer()):
        nodes.pop()
    return len(nodes)


def _is_raster(layer: QgsMapLayer | None) -> bool:
    return layer is not None and layer.providerType() in ("wms", "gdal")


def _layer(name: str) -> QgsRasterLayer:
    tiles, source = _TILES[name], QgsDataSourceUri()
    url = QgsSettings().value(f"rossurface/tiles/{name}", tiles.url)  # such as an offline copy
    for key, value in (("type", "xyz"), ("url", url), ("zmin", 0), ("zmax", tiles.deepest_zoom)):
        source.setParam(key, str(value))
    layer = QgsRasterLayer(bytes(source.encodedUri()).decode(), tiles.title, "wms")
    metadata = layer.metadata()
    metadata.setRights([tiles.credit])
    layer.setMetadata(metadata)
    return layer
