"""Transforms extents and points. Each function returns None outside the target CRS's area."""

import math
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsProject,
)


def in_crs(area: Any, crs: Any) -> Any:
    transform = QgsCoordinateTransform(area.crs(), crs, QgsProject.instance())
    try:
        return transform.transformBoundingBox(area)
    except QgsCsException:
        return None


def point_in_crs(x: float, y: float, own_crs: Any, crs: Any) -> Any:
    try:
        point = QgsCoordinateTransform(own_crs, crs, QgsProject.instance()).transform(x, y)
    except QgsCsException:
        return None
    return point if math.isfinite(point.x() + point.y()) else None


def in_degrees(point: Any, canvas: Any) -> Any:
    crs, degrees = canvas.mapSettings().destinationCrs(), QgsCoordinateReferenceSystem("EPSG:4326")
    return point_in_crs(point.x(), point.y(), crs, degrees) if crs.isValid() else None
