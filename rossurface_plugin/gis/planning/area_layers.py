"""Areas out of a polygon layer, and layers for the areas that are drawn or opened."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFillSymbol,
    QgsGeometry,
    QgsProject,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ...errors import ExportError, InputError
from ...survey.area_files import NAME_FIELDS, area_from_wkb, area_name, with_distinct_names
from ...survey.areas import DEGREES, MOST_AREAS, Area, keeping_out, to_survey
from ...survey.shapes import Shape, merged
from ..folders import own_folder

_ROLE, _FENCE, _KEEP_OUT = "survey_role", "fence", "keep out"


@dataclass(frozen=True)
class Outline:
    """A feature, in a form that another thread may read."""

    name: str
    wkb: bytes
    crs: str
    role: str


def outlines_of(layer: Any, only_selected: bool) -> list[Outline]:
    """With the edits that are not saved yet."""
    if not layer.crs().isValid():
        raise InputError(f"{layer.name()} has no CRS: assign one.")
    crs = layer.crs().toWkt(Qgis.CrsWktVariant.Preferred)
    columns = {name.lower(): name for name in layer.fields().names()}
    name_column = next((columns[each] for each in NAME_FIELDS if each in columns), None)
    features = layer.getSelectedFeatures() if only_selected else layer.getFeatures()
    if only_selected and _ROLE in columns:  # an exclusion fence holds, selected or not
        fences = layer.getFeatures(f"{_ROLE} = '{_KEEP_OUT}'")
        features = {each.id(): each for each in (*features, *fences)}.values()
    outlines = []
    for number, feature in enumerate(islice(features, MOST_AREAS + 1), 1):
        if number > MOST_AREAS:
            raise InputError(f"{layer.name()} has over {MOST_AREAS:,} polygons: select fewer.")
        role = feature[columns[_ROLE]] if _ROLE in columns else ""
        if role not in (_FENCE, _KEEP_OUT) or (role == _FENCE and only_selected):
            role = ""
        if feature.hasGeometry():
            shape = QgsGeometry(feature.geometry().constGet().segmentize())
            shape.get().dropMValue()
            name = area_name(feature[name_column] if name_column else None, number)
            outlines.append(Outline(name, bytes(shape.asWkb()), crs, role))
    return outlines


def areas_of(outlines: Sequence[Outline]) -> list[Area]:
    areas: list[Area] = []
    fences: list[Area] = []
    for outline in outlines:
        if area := area_from_wkb(outline.name, outline.wkb, outline.crs):
            kind = fences if outline.role == _KEEP_OUT else areas
            kind.append(replace(area, is_fence=outline.role == _FENCE))
    return to_survey(with_distinct_names(keeping_out(areas, fences)))


def is_ours(layer: Any) -> bool:
    return layer is not None and _ROLE in layer.fields().names()


def add_layer(title: str, crs: Any = None, areas: Sequence[Area] = ()) -> Any:
    """A GeoPackage in the profile, since a scratch layer would be gone on the day of the survey."""
    draft = QgsVectorLayer(f"MultiPolygon?field=name:string&field={_ROLE}:string", "", "memory")
    draft.setCrs(crs if crs and crs.isValid() else QgsCoordinateReferenceSystem(DEGREES))
    rows = [(area.shape, area.name, _FENCE * area.is_fence) for area in areas]
    if not (keep_out := merged(area.keep_out for area in areas)).is_empty:
        rows.append((keep_out, "Exclusion fences", _KEEP_OUT))
    draft.dataProvider().addFeatures([feature_of(*row) for row in rows])
    project, path = QgsProject.instance(), _free_path(title)
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.layerName = "GPKG", "areas"
    error, cause, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(
        draft, str(path), project.transformContext(), options
    )
    if error != QgsVectorFileWriter.WriterError.NoError:
        raise ExportError(f"Cannot write {path}: {cause}")
    layer = QgsVectorLayer(str(path), title, "ogr")
    style = {"style": "no", "outline_color": "#222222", "outline_width": "0.25"}
    layer.renderer().setSymbol(QgsFillSymbol.createSimple(style))
    form = layer.editFormConfig()
    form.setSuppress(Qgis.AttributeFormSuppression.On)
    layer.setEditFormConfig(form)
    project.layerTreeRoot().insertLayer(0, project.addMapLayer(layer, False))
    return layer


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
        raise ExportError(f"Cannot make {folder}: {error.strerror}.") from None
    paths = (folder / f"{stem} {number}.gpkg" for number in count(1))
    return next(path for path in paths if not path.exists())
