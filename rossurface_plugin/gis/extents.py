"""Transforms extents and points. Each function returns None outside the target CRS's area."""

import math
from typing import Any

from qgis.core import QgsCoordinateTransform, QgsCsException, QgsProject


def in_crs(area: Any, crs: Any) -> Any:
    transform = QgsCoordinateTransform(area.crs(), crs, QgsProject.instance())
    try:
        return transform.transformBoundingBox(area)
    except QgsCsException:
        return None


def point_in_crs(x: float, y: float, own_crs: Any, crs: Any) -> Any:
    try:
        place = QgsCoordinateTransform(own_crs, crs, QgsProject.instance()).transform(x, y)
    except QgsCsException:
        return None
    return place if math.isfinite(place.x() + place.y()) else None
