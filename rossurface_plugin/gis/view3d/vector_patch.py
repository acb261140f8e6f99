"""A patch as polygons and lines. A mesh layer is never see-through, and turns its faces upward."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import shapely
from qgis.core import QgsFeature, QgsGeometry, QgsVectorLayer
from qgis.PyQt.QtGui import QColor

from ...kernel import Bytes, Floats
from . import symbols
from .mesh_layers import Unstyled

_TRIANGLE = np.dtype(
    [("order", "u1"), ("kind", "<u4"), ("rings", "<u4"), ("count", "<u4"), ("xyz", "<f8", (4, 3))]
)
_POLYGON_Z, _MULTI_POLYGON_Z = 1003, 1006  # the codes of well-known binary
_LINES, _BODY = "#5b646d", "#3b444d"


def rock(corners: Floats, colours: Bytes, crs: Any) -> list[Unstyled]:
    """`corners` has three rows for each triangle."""
    return [(_faces_layer(corners, colours, crs), symbols.rock)]


def gray(
    lines: Floats | Sequence[Floats], corners: Floats, opacity: float, crs: Any
) -> list[Unstyled]:
    """Returns lines over a transparent surface."""
    layers: list[Unstyled] = []
    if len(lines):
        layers.append((_lines_layer(lines, crs), partial(symbols.lines, _LINES, 1)))
    if opacity:
        body = _faces_layer(corners, np.zeros((len(corners), 3), np.uint8), crs)
        layers.append((body, partial(symbols.transparent, _BODY, opacity)))
    return layers


def _faces_layer(corners: Floats, colours: Bytes, crs: Any) -> Any:
    shapes = np.zeros(len(corners), _TRIANGLE)
    shapes["order"], shapes["kind"] = 1, _POLYGON_Z
    shapes["rings"], shapes["count"], shapes["xyz"] = 1, 4, corners[:, [0, 1, 2, 0]]
    codes = colours.astype(int) @ (2**16, 2**8, 1)
    order = np.argsort(codes)
    distinct, starts = np.unique(codes[order], return_index=True)
    features = [
        _feature(_multi_polygon(part), QColor(code).name())
        for code, part in zip(distinct.tolist(), np.split(shapes[order], starts[1:]), strict=True)
    ]
    return _layer("MultiPolygonZ", features, crs)


def _lines_layer(lines: Floats | Sequence[Floats], crs: Any) -> Any:
    owners = np.repeat(np.arange(len(lines)), [*map(len, lines)])
    shape = shapely.multilinestrings(shapely.linestrings(np.concatenate(lines), indices=owners))
    return _layer("MultiLineStringZ", [_feature(shapely.to_wkb(shape, flavor="iso"), "")], crs)


def _multi_polygon(triangles: Any) -> bytes:
    return b"\1" + np.array([_MULTI_POLYGON_Z, len(triangles)], "<u4").tobytes() + bytes(triangles)


def _feature(wkb: bytes, colour: str) -> Any:
    feature, geometry = QgsFeature(), QgsGeometry()
    geometry.fromWkb(wkb)
    feature.setGeometry(geometry)
    feature.setAttributes([colour])
    return feature


def _layer(kind: str, features: list[Any], crs: Any) -> Any:
    options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    options.skipCrsValidation = True
    layer = QgsVectorLayer(f"{kind}?field=colour:string", "Patch", "memory", options)
    layer.setCrs(crs)
    layer.dataProvider().addFeatures(features)
    layer.updateExtents()
    return layer
