"""Any elevation raster as a scene."""

import math
from pathlib import Path

import numpy as np
from pyproj import Transformer
from scipy import ndimage

from ...errors import InputError
from ...events import GeodeticPosition
from ...kernel import Floats
from ..raster import Raster
from ..site import SceneFrame
from .ground import Ground
from .scene import Land, Scene

_SURVEY_M = 200.0


def raster_scene(path: Path, home: GeodeticPosition | None, water_level_m: float | None) -> Scene:
    """Home defaults to the middle of the data. If it is below the water, a boat is used."""
    raster = Raster(path)
    home = home or raster.place(*_innermost_pixel(raster))
    to_raster = Transformer.from_crs(SceneFrame(home).crs, raster.crs, always_xy=True)
    ground_m = float(raster.sample(*to_raster.transform(np.zeros(1), np.zeros(1)))[0])
    if math.isnan(ground_m):
        raise InputError(
            f"{path} has no height at {home.latitude:.6f}, {home.longitude:.6f}. Set Home (--home) "
            "to a place on it."
        )
    level_m = next(m for m in (water_level_m, raster.water_level_m, 0.0) if m is not None)
    zero_m = max(level_m, ground_m)

    height, width = raster.heights.shape
    x, y = raster.transform * np.array([[0, width, width, 0], [0, 0, height, height]])
    east, north = to_raster.transform(x, y, direction="INVERSE")
    ground = Ground(
        lambda east, north: raster.sample(*to_raster.transform(east, north)) - zero_m,
        step_m=0.5 if raster.pixel_m >= 1 else 0.25,
    )
    bounds = min(east), min(north), max(east), max(north)
    survey = 0.0, 0.0, min(_SURVEY_M, bounds[2]), min(_SURVEY_M, bounds[3])
    site = SceneFrame(GeodeticPosition(home.latitude, home.longitude, zero_m))
    vehicle = "boat" if ground_m < level_m else "copter"
    return Scene(path.name, site, Land(ground), bounds, survey, vehicle)


def _innermost_pixel(raster: Raster) -> Floats:
    stride = 1 + max(raster.heights.shape) // 500
    inside = ndimage.distance_transform_edt(
        np.pad(~np.isnan(raster.heights[::stride, ::stride]), 1)
    )
    deepest = np.argwhere(inside == inside.max())
    return (deepest[len(deepest) // 2] - 1.0) * stride
