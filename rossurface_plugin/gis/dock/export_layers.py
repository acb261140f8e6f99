"""Exported files and the project: a lake map's layers, and the files that are in use."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsProviderRegistry, QgsRasterLayer, QgsVectorLayer

from ...export.contours import LAYER
from ..backgrounds.placing import place_above_basemaps
from ..tasks.controller import Controller
from ..translation import tr

_EXPORTED = "rossurface/exported"


def why_not_write(path: Path, controller: Controller, area_layer: Any) -> str:
    """An export must not replace what the survey is made from."""
    files = *controller.survey_project.files, controller.settings.reference
    read = [Path(each).resolve() for each in files if each]
    if path.resolve() in [*read, None if area_layer is None else file_of(area_layer)]:
        return tr("The survey reads {path}: choose another name.").format(path=path)
    return ""


def file_of(layer: Any) -> Path | None:
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    return Path(parts["path"]).resolve() if parts.get("path") else None


def remove_layers(paths: Sequence[Path]) -> None:
    """Those that we added of these files. They would go stale, and on Windows hold the files."""
    project, files = QgsProject.instance(), {path.resolve() for path in paths}
    ours = [each for each in project.mapLayers().values() if each.customProperty(_EXPORTED)]
    project.removeMapLayers([layer.id() for layer in ours if file_of(layer) in files])


def add_layers(paths: Sequence[Path], abstract: str) -> None:
    """Contours go on top. A raster goes under the survey, whose lanes show what was measured."""
    for path in paths:
        if path.suffix.lower() == ".gpkg":
            lines = QgsVectorLayer(f"{path}|layername={LAYER}", path.stem, "ogr")
            QgsProject.instance().layerTreeRoot().insertLayer(0, _registered(lines, abstract))
        elif path.suffix.lower() in (".tif", ".tiff"):
            _add_raster(_registered(QgsRasterLayer(str(path), path.stem, "gdal"), abstract))


def _add_raster(layer: Any) -> None:
    place_above_basemaps(lambda root, index: root.insertLayer(index, layer))


def _registered(layer: Any, abstract: str) -> Any:
    metadata = layer.metadata()
    metadata.setAbstract(abstract)  # the layer's tooltip
    layer.setMetadata(metadata)
    layer.setCustomProperty(_EXPORTED, 1)
    return QgsProject.instance().addMapLayer(layer, False)
