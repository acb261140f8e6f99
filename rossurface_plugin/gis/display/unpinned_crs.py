"""Draws a surface that is not georeferenced at 0°, 0°, in the open sea.

In the surface's own CRS, QGIS would warn repeatedly that it has no transform.
"""

from functools import cache
from typing import Any

from pyproj import CRS
from qgis.core import QgsCoordinateReferenceSystem, QgsProject

from ..extents import point_in_crs
from ..project_shifts import use_installed_shift
from ..tasks.engine_channel import Update

_MOST_STRETCH = 0.1


def drawn_wkt(update: Update) -> str:
    return update.crs_wkt if update.status.is_georeferenced else _stand_in_wkt()


@cache
def _stand_in_wkt() -> str:
    """Mercator is true to scale at its origin, and can also show any place to pin it to."""
    named = CRS(proj="merc", datum="WGS84").to_json_dict() | {"name": "Not georeferenced"}
    return str(CRS.from_json_dict(named).to_wkt())


class ProjectCrs:
    """Gives the project a CRS that can show the surface, and restores its own CRS later."""

    def __init__(self) -> None:
        self._lent = self._own = self._given = QgsCoordinateReferenceSystem()

    def adapt_to(self, update: Update, crs: Any) -> None:
        project = QgsProject.instance()
        is_free = not project.crs().isValid() or not project.count()
        if not update.status.is_georeferenced:
            if is_free or not _is_true_at_zero(crs, project.crs()):
                self._own = self._own if self._lent.isValid() else project.crs()
                self._lent = crs
                with QgsProject.blockDirtying(project):
                    project.setCrs(crs)
        elif is_free or project.crs() == self._given != crs:  # that was the last site's
            self._given = crs
            for layer in project.mapLayers().values():
                if any(key.startswith("rossurface/") for key in layer.customPropertyKeys()):
                    use_installed_shift(project, layer.crs(), crs)
            project.setCrs(crs)

    def restore(self) -> None:
        project, lent = QgsProject.instance(), self._lent
        self._lent = QgsCoordinateReferenceSystem()
        if lent.isValid() and project.crs() == lent:
            with QgsProject.blockDirtying(project):
                project.setCrs(self._own)


def _is_true_at_zero(stand_in: Any, crs: Any) -> bool:
    if crs == stand_in or crs.isGeographic():
        return True
    zero, east = (point_in_crs(x, 0, stand_in, crs) for x in (0, 1))
    return zero is not None and east is not None and abs(zero.distance(east) - 1) < _MOST_STRETCH
