"""A DEM as the project's terrain."""

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsBilinearRasterResampler,
    QgsHillshadeRenderer,
    QgsProject,
    QgsRasterDemTerrainProvider,
    QgsRasterLayer,
    QgsReferencedRectangle,
    QgsUnitTypes,
)

from ...errors import InputError
from ...sources.reference import check_reference


def add(path: Path) -> Any:
    """Returns the ground that the DEM covers."""
    check_reference(str(path))
    layer = QgsRasterLayer(str(path), path.stem, "gdal")
    if not layer.isValid():
        raise InputError(f"QGIS cannot read {path} as a raster.")
    shading, units = QgsHillshadeRenderer(layer.dataProvider(), 1, 315, 45), layer.crs().mapUnits()
    shading.setZFactor(QgsUnitTypes.fromUnitToUnitFactor(type(units).Meters, units))
    layer.setRenderer(shading)
    layer.resampleFilter().setZoomedInResampler(QgsBilinearRasterResampler())
    project, provider = QgsProject.instance(), QgsRasterDemTerrainProvider()
    project.layerTreeRoot().addLayer(project.addMapLayer(layer, False)).setExpanded(False)
    provider.setLayer(layer)
    project.elevationProperties().setTerrainProvider(provider)
    return QgsReferencedRectangle(layer.extent(), layer.crs())


def dem_layer() -> Any:
    """The project's terrain, however it was set. None where that is no raster."""
    provider = QgsProject.instance().elevationProperties().terrainProvider()
    return provider.layer() if isinstance(provider, QgsRasterDemTerrainProvider) else None


def dem_path() -> str | None:
    layer = dem_layer()
    return str(layer.source()) if layer is not None and layer.providerType() == "gdal" else None
