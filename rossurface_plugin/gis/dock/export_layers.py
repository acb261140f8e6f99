"""Adds exported files to the project, and protects the files that the survey reads."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsProviderRegistry, QgsRasterLayer, QgsVectorLayer

from ...export.geopackage import CONTOURS
from ..backgrounds.basemaps import index_above_basemaps
from ..tasks.controller import Controller
from ..translation import tr, without_flags

_EXPORTED = "rossurface/exported"


def why_not_write(
    path: Path, controller: Controller, area_layer: Any, more: Sequence[Path] = ()
) -> str:
    files = *controller.survey_project.files, controller.settings.reference, *more
    read = [Path(each).resolve() for each in files if each]
    if path.resolve() in [*read, None if area_layer is None else file_of(area_layer)]:
        return tr("{path} is an input of this survey. Choose another name.").format(path=path)
    return ""


def name_for(controller: Controller, kind: str) -> str:
    """Returns a name for a file of this survey, with no suffix."""
    project = controller.survey_project
    source = project.job_path or next(iter(project.paths), Path("survey"))
    return f"{source.stem[:80]}-{kind}"


def file_of(layer: Any) -> Path | None:
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    return Path(parts["path"]).resolve() if parts.get("path") else None


def remove_layers(paths: Sequence[Path]) -> None:
    """Removes our layers of these files. They would be outdated, and Windows would lock them."""
    project, files = QgsProject.instance(), {path.resolve() for path in paths}
    ours = [each for each in project.mapLayers().values() if each.customProperty(_EXPORTED)]
    project.removeMapLayers([layer.id() for layer in ours if file_of(layer) in files])


def add_layers(paths: Sequence[Path], abstract: str) -> None:
    """Adds contours on top, and a raster below the survey, which shows what was measured."""
    for path in paths:
        if path.suffix.lower() == ".gpkg":
            lines = QgsVectorLayer(f"{path}|layername={CONTOURS}", path.stem, "ogr")
            QgsProject.instance().layerTreeRoot().insertLayer(0, _registered(lines, abstract))
        elif path.suffix.lower() in (".tif", ".tiff"):
            raster = _registered(QgsRasterLayer(str(path), path.stem, "gdal"), abstract)
            QgsProject.instance().layerTreeRoot().insertLayer(index_above_basemaps(), raster)


def _registered(layer: Any, abstract: str) -> Any:
    metadata = layer.metadata()
    metadata.setAbstract(without_flags(abstract))  # the layer's tooltip
    layer.setMetadata(metadata)
    layer.setCustomProperty(_EXPORTED, 1)
    return QgsProject.instance().addMapLayer(layer, False)
