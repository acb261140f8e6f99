"""Adds a map sheet to a project, and writes its PDF. A sheet that was edited is never replaced."""

from itertools import count
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsCoordinateReferenceSystem, QgsLayoutExporter

from ...errors import ExportError
from ...export.files import replacing
from ...export.sheet.files import FORMAT_VERSION, Sheet, folders_for
from ...survey.areas import DEGREES
from ..dock.export_layers import file_of
from ..project_shifts import use_installed_shift
from ..translation import tr
from .layers import SheetLayers
from .layout import sheet_layout

# It is a property of the Qt object, and is not saved. So a sheet from a saved project is kept.
_PDF_PROPERTY = "rossurface_pdf"


def make_room(project: Any, pdf: Path) -> Path:
    """Removes an untouched earlier sheet of this PDF. Returns the folder for the new layers."""
    manager = project.layoutManager()
    for layout in manager.printLayouts():
        if layout.property(_PDF_PROPERTY) == str(pdf) and not layout.undoStack().stack().count():
            _remove(project, layout)
    in_use = {file.parent for file in map(file_of, project.mapLayers().values()) if file}
    return next(folder for folder in folders_for(pdf) if folder.resolve() not in in_use)


def add_sheet(project: Any, sheet: Sheet, pdf: Path) -> Any:
    """Returns the layout. Its layers are in a group that is switched off, to keep the map clear."""
    crs = QgsCoordinateReferenceSystem.fromWkt(sheet.crs)
    use_installed_shift(project, crs, QgsCoordinateReferenceSystem(DEGREES))  # for the north arrow
    manager, layers = project.layoutManager(), SheetLayers.of(sheet)
    names = (pdf.stem if number == 1 else f"{pdf.stem} {number}" for number in count(1))
    name = next(each for each in names if manager.layoutByName(each) is None)
    group = project.layerTreeRoot().addGroup(tr("Map sheet: {name}").format(name=name))
    group.setItemVisibilityChecked(False)
    group.setExpanded(False)
    for layer in layers.from_the_top:
        layer.setCustomProperty("rossurface/sheet", 1)
        group.addLayer(project.addMapLayer(layer, False)).setExpanded(False)
    layout = sheet_layout(project, sheet, layers)
    layout.setName(name)
    manager.addLayout(layout)
    layout.setProperty(_PDF_PROPERTY, str(pdf))
    try:
        _write_pdf(layout, pdf)
    finally:
        layout.undoStack().stack().clear()
    return layout


def _remove(project: Any, layout: Any) -> None:
    """Layers that another layout shows stay."""
    manager, root = project.layoutManager(), project.layerTreeRoot()
    ids = {layer.id() for layer in layout.referenceMap().layers()}
    manager.removeLayout(layout)
    maps = filter(None, (other.referenceMap() for other in manager.printLayouts()))
    ids -= {layer.id() for item in maps for layer in item.layers()}
    for group in root.findGroups():
        if (own := set(group.findLayerIds())) and own <= ids:
            root.removeChildNode(group)
            project.removeMapLayers(list(own))


def _write_pdf(layout: Any, path: Path) -> None:
    how, exporter = QgsLayoutExporter.PdfExportSettings(), QgsLayoutExporter(layout)
    how.forceVectorOutput = True
    how.textRenderFormat = Qgis.TextRenderFormat.PreferText
    with replacing(path) as draft:
        if exporter.exportToPdf(str(draft), how) != QgsLayoutExporter.ExportResult.Success:
            raise ExportError(tr("QGIS could not write {path}.").format(path=path))
        with draft.open("ab") as file:  # QGIS offers no other place for our mark
            file.write(f"\n%ROSSURFACE_SHEET_FORMAT {FORMAT_VERSION}\n".encode())
