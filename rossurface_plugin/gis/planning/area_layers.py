"""Reads areas from a polygon layer, and creates layers for drawn or opened areas."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, count
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureRequest,
    QgsFillSymbol,
    QgsGeometry,
    QgsProject,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ...errors import ExportError, InputError
from ...survey.area_files import NAME_FIELDS, area_from_wkb, area_name, with_distinct_names
from ...survey.areas import MOST_AREAS, Area, for_a_map, to_survey
from ...survey.neighbours import (
    FENCE,
    ISLAND,
    KEEP_OUT,
    ROLE_FIELD,
    WATER,
    among_neighbours,
    in_role,
    role_of,
)
from ...survey.shapes import Shape, merged
from .. import own_folder
from ..translation import tr

_FEW = 200  # in a layer with more polygons, only those near the selection are read


@dataclass(frozen=True)
class Outline:
    """A feature, in a form that another thread may read."""

    name: str
    wkb: bytes
    crs: str
    role: str
    is_chosen: bool
    is_drawn: bool = False  # on the map, where QGIS's own datum shift has placed it


def outlines_of(layer: Any, only_selected: bool) -> list[Outline]:
    """Reads the layer's polygons, including edits that are not saved yet."""
    if not layer.crs().isValid():
        raise InputError(
            tr("{layer} has no CRS. Assign one in the layer's properties.").format(
                layer=layer.name()
            )
        )
    crs = layer.crs().toWkt(Qgis.CrsWktVariant.Preferred)
    columns = {name.lower(): name for name in layer.fields().names()}
    name_column = next((columns[each] for each in NAME_FIELDS if each in columns), None)
    role_column = columns.get(ROLE_FIELD, columns.get(ROLE_FIELD[:10]))  # as in a Shapefile
    selected = set(layer.selectedFeatureIds())
    request = QgsFeatureRequest()
    outlines: list[Outline] = []
    if only_selected and layer.featureCount() > _FEW and not role_column:
        request.setFilterRect(layer.boundingBoxOfSelected())
    for feature in layer.getFeatures(request) if selected or not only_selected else ():
        if not feature.hasGeometry():
            continue
        role = role_of(feature[role_column]) if role_column else ""
        shape = QgsGeometry(feature.geometry().constGet().segmentize())
        shape.get().dropMValue()
        # One that is not selected may still be an island, or the water that leads to the area.
        is_chosen = not only_selected or feature.id() in selected
        name = area_name(feature[name_column] if name_column else None, len(outlines) + 1)
        outlines.append(Outline(name, bytes(shape.asWkb()), crs, role, is_chosen, is_ours(layer)))
        if len(outlines) > MOST_AREAS:
            problem = tr("{layer} has more than {most:,} polygons. Select fewer.")
            raise InputError(problem.format(layer=layer.name(), most=MOST_AREAS))
    return outlines


def areas_of(outlines: Sequence[Outline]) -> list[Area]:
    areas: list[Area] = []
    exclusions, chosen = [], []
    for outline in outlines:
        try:
            area = area_from_wkb(outline.name, outline.wkb, outline.crs)
        except InputError:
            if outline.is_chosen or outline.role:
                raise
            continue  # an unselected polygon that is empty or far too large
        if area and not outline.is_drawn:
            area = replace(area, crs=outline.crs)
        if area and outline.role == KEEP_OUT:
            exclusions.append(area)
        elif area:
            areas.append(in_role(area, outline.role))
            chosen.append(outline.is_chosen)
    return to_survey(with_distinct_names([*compress(among_neighbours(areas, exclusions), chosen)]))


def repairs_of(areas: Sequence[Area]) -> list[str]:
    return list(dict.fromkeys(area.repair for area in areas if area.repair))


def is_ours(layer: Any) -> bool:
    return layer is not None and ROLE_FIELD in layer.fields().names()


def add_layer(title: str, crs: Any = None, areas: Sequence[Area] = ()) -> Any:
    """Saves a GeoPackage in the profile, because a scratch layer is lost when QGIS quits."""
    draft = QgsVectorLayer(
        f"MultiPolygon?field=name:string&field={ROLE_FIELD}:string", "", "memory"
    )
    ponds = merged(area.shape for area in areas)
    rows = [(area.shape, area.name, _role(area)) for area in areas]
    if not (keep_out := merged([merged(area.keep_out for area in areas) - ponds])).is_empty:
        rows.append((keep_out, tr("Keep out"), KEEP_OUT))
    own_crs, shapes = for_a_map([row[0] for row in rows])
    draft.setCrs(crs if crs and crs.isValid() else QgsCoordinateReferenceSystem(own_crs))
    features = [feature_of(shape, *row[1:]) for shape, row in zip(shapes, rows, strict=True)]
    draft.dataProvider().addFeatures(features)
    project, path = QgsProject.instance(), _free_path(title)
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.layerName = "GPKG", "areas"
    error, cause, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(
        draft, str(path), project.transformContext(), options
    )
    if error != QgsVectorFileWriter.WriterError.NoError:
        raise ExportError(tr("Cannot write {path}: {cause}").format(path=path, cause=cause))
    layer = QgsVectorLayer(str(path), title, "ogr")
    style = {"style": "no", "outline_color": "#222222", "outline_width": "0.25"}
    layer.renderer().setSymbol(QgsFillSymbol.createSimple(style))
    form = layer.editFormConfig()
    form.setSuppress(Qgis.AttributeFormSuppression.On)
    layer.setEditFormConfig(form)
    project.layerTreeRoot().insertLayer(0, project.addMapLayer(layer, False))
    return layer


def _role(area: Area) -> str:
    return FENCE if area.is_fence else ISLAND if area.is_island else WATER


def feature_of(shape: Shape, *values: object) -> Any:
    feature, geometry = QgsFeature(), QgsGeometry()
    geometry.fromWkb(shape.wkb)
    geometry.convertToMultiType()
    feature.setGeometry(geometry)
    feature.setAttributes(list(values))
    return feature


def _free_path(title: str) -> Path:
    folder, stem = own_folder() / "areas", re.sub(r"[^\w -]", "_", title)[:60]
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        problem = tr("Cannot make {folder}: {cause}.").format(folder=folder, cause=error.strerror)
        raise ExportError(problem) from None
    paths = (folder / f"{stem} {number}.gpkg" for number in count(1))
    return next(path for path in paths if not path.exists())
