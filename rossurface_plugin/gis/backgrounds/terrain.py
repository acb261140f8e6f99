"""A DEM as the project's terrain."""

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsBilinearRasterResampler,
    QgsProject,
    QgsRasterDemTerrainProvider,
    QgsRasterLayer,
    QgsReferencedRectangle,
)
from qgis.PyQt.QtGui import QColor

from ...errors import InputError
from ...sources.reference import check_reference
from ..painting.colours import raster_renderer, shader
from ..translation import tr

_TINTS = ("#a9c2a5", "#cfd3a4", "#d3bd94", "#b99f8a", "#efe9e2")


def add(path: Path) -> Any:
    """Returns the DEM's extent."""
    check_reference(str(path))
    layer = QgsRasterLayer(str(path), path.stem, "gdal")
    if not layer.isValid():
        raise InputError(tr("QGIS cannot read {path} as a raster.").format(path=path))
    _tint(layer)
    layer.resampleFilter().setZoomedInResampler(QgsBilinearRasterResampler())
    project, provider = QgsProject.instance(), QgsRasterDemTerrainProvider()
    project.layerTreeRoot().addLayer(project.addMapLayer(layer, False)).setExpanded(False)
    provider.setLayer(layer)
    project.elevationProperties().setTerrainProvider(provider)
    return QgsReferencedRectangle(layer.extent(), layer.crs())


def _tint(layer: Any) -> None:
    """Colours by height, because hill shading would show the steps of SRTM's whole metres."""
    low, high = layer.dataProvider().cumulativeCut(1, 0.01, 0.99, layer.extent(), 250_000)
    if not low < high:
        low, high = 0, 1
    ramp = shader([QColor(name) for name in _TINTS], low, high)
    layer.setRenderer(raster_renderer(layer, 1, ramp))


def dem_layer() -> Any:
    provider = QgsProject.instance().elevationProperties().terrainProvider()
    return provider.layer() if isinstance(provider, QgsRasterDemTerrainProvider) else None


def dem_path() -> str | None:
    layer = dem_layer()
    return str(layer.source()) if layer is not None and layer.providerType() == "gdal" else None
