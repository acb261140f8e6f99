"""Writes shapes and their attributes to a vector output."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeatureSink,
    QgsField,
    QgsFields,
    QgsProcessingException,
)
from qgis.PyQt.QtCore import QMetaType

from ...export.files import check_not_read, refuse_to_replace
from ...export.ownership import origin_of
from ..planning.area_layers import feature_of
from .values import ParameterValues

_TYPES = {str: QMetaType.Type.QString, float: QMetaType.Type.Double, int: QMetaType.Type.Int}


@dataclass(frozen=True)
class OutputTable:
    name: str  # of the output
    crs: str
    columns: Mapping[str, type]
    rows: Sequence[tuple[Any, ...]]  # a shape, and a value for each column
    is_of_lines: bool = False


def check_sink(table: OutputTable, given: ParameterValues) -> None:
    """QGIS writes these files without our mark, so they are recognised by their columns."""
    if path := given.existing_files[table.name]:
        check_not_read(path, given.read)
        if not (given.overwrite or _holds_only(path, table)):
            refuse_to_replace(path, origin_of(path))


def _holds_only(path: Path, table: OutputTable) -> bool:
    import pyogrio  # slow to import

    try:
        if len(pyogrio.list_layers(path)) != 1:
            return False
        return list(pyogrio.read_info(path)["fields"]) == list(table.columns)
    except (pyogrio.errors.DataLayerError, pyogrio.errors.DataSourceError):
        return False


def fill_sink(tool: Any, table: OutputTable, parameters: dict[str, Any], context: Any) -> str:
    """Returns the layer's id or path, or "" if that output is not wanted."""
    fields = QgsFields()
    for name, kind in table.columns.items():
        fields.append(QgsField(name, _TYPES[kind]))
    shapes = Qgis.WkbType.MultiLineString if table.is_of_lines else Qgis.WkbType.MultiPolygon
    crs = QgsCoordinateReferenceSystem(table.crs)
    sink, where = tool.parameterAsSink(parameters, table.name, context, fields, shapes, crs)
    for row in table.rows if sink else ():
        if not sink.addFeature(feature_of(*row), QgsFeatureSink.Flag.FastInsert):
            raise QgsProcessingException(tool.writeFeatureError(sink, parameters, table.name))
    return str(where) if sink else ""
