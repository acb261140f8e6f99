"""Lakes whose depth is a formula, sounded along straight lanes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
from pyproj import CRS

from rossurface_plugin.engine import Survey
from rossurface_plugin.kernel import Floats
from rossurface_plugin.settings import Settings
from rossurface_plugin.surface import Surface
from rossurface_plugin.survey.areas import Area, make_area

MIDDLE = np.array([500_000.0, 5_000_000.0])
LEVEL = 65.0
SCALE = 0.9996  # of UTM on its central meridian
R, D, ISLAND = 100.0, 10.0, 30.0
DISC = shapely.Point(0, 0).buffer(R, 64)

# The water, the depth at a distance from the middle, and the volume.
BASINS = {
    "cone": (DISC, lambda r: D * (1 - r / R), np.pi * R**2 * D / 3),
    "paraboloid": (DISC, lambda r: D * (1 - (r / R) ** 2), np.pi * R**2 * D / 2),
    "steep banks": (DISC, lambda r: D * (1 - (r / R) ** 8), np.pi * R**2 * D * 0.8),
    "island": (
        DISC - shapely.Point(0, 0).buffer(ISLAND, 64),
        lambda r: 4 * D * (r - ISLAND) * (R - r) / (R - ISLAND) ** 2,
        2 / 3 * D * np.pi * (R**2 - ISLAND**2),
    ),
}


def survey_of(
    points: Any,
    cell_m: float = 1.0,
    level: float | None = LEVEL,
    middle: Any = MIDDLE,
    epsg: int = 32632,
    **values: Any,
) -> Survey:
    """The points are east and north of the middle, and a height."""
    surface = Surface(cell_m)
    surface.add(np.asarray(points, float) + np.append(middle, 0))
    settings = Settings(cell_m=cell_m, **values)
    return Survey(surface, CRS.from_epsg(epsg), "metres above a mark", level, settings)


def shore_of(water: shapely.Polygon) -> list[Area]:
    return [make_area("Lake", shapely.transform(water, lambda xy: xy + MIDDLE), "EPSG:32632")]


def lanes(
    water: shapely.Polygon,
    depth_at: Callable[[Floats, Floats], Floats],
    spacing: float,
    offset: float = 0.3,
    noise: float = 0.03,
    bearing: float = 0.3,
) -> Floats:
    """Soundings on parallel lines, 3 m from the shore. `offset` is in spacings from the middle."""
    along, across = np.meshgrid(np.arange(-300, 300, 0.25), (np.arange(-30, 30) + offset) * spacing)
    x = along * np.cos(bearing) - across * np.sin(bearing)
    y = along * np.sin(bearing) + across * np.cos(bearing)
    afloat = shapely.contains_xy(water.buffer(-3), x, y)
    x, y = x[afloat], y[afloat]
    errors = np.random.default_rng(1).normal(0, noise, len(x))
    return np.column_stack([x, y, LEVEL - depth_at(x, y) + errors])


def sounded(
    name: str, spacing: float, cell_m: float = 1.0, **how: float
) -> tuple[Survey, list[Area]]:
    water, profile, _ = BASINS[name]
    points = lanes(water, lambda x, y: profile(np.hypot(x, y)), spacing, **how)
    return survey_of(points, cell_m), shore_of(water)
