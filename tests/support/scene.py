"""An exported surface, set against the simulator's bed."""

import numpy as np
import rasterio
from pyproj import Transformer

from rossurface_plugin.simulator import open_scene


def errors_against(path, name):
    """Returns each measured cell's height above the scene's true bed."""
    scene = open_scene(name)
    with rasterio.open(path) as raster:
        bands = dict(zip(raster.descriptions, raster.read(masked=True), strict=True))
        rows, columns = np.nonzero(bands["count"].filled(0))
        x, y = rasterio.transform.xy(raster.transform, rows, columns)
        local = Transformer.from_crs(raster.crs.to_wkt(), scene.site.crs, always_xy=True)
    bed = scene.heights(*local.transform(np.array(x), np.array(y)))
    error = bands["elevation"][rows, columns] - scene.site.zero.altitude_m - bed
    assert np.abs(bands["depth"][rows, columns] + bed + error).max() < 0.001
    return error


def check_against_the_scene(path, least_cells, name="seabed"):
    error = errors_against(path, name)
    assert len(error) >= least_cells
    assert abs(error.mean()) < 0.01
    assert np.sqrt(np.mean(error**2)) < 0.04


def write_raster(
    path, heights, crs="EPSG:32632", corner=(629_000, 5_040_000), pixel=5, unit="", **more
):
    """`more` are further bands, by their descriptions."""
    bands = {"elevation": heights} | more
    grid = {"crs": crs, "transform": rasterio.transform.from_origin(*corner, pixel, pixel)}
    size = (*np.shape(heights)[::-1], len(bands))
    with rasterio.open(path, "w", "GTiff", *size, dtype="float32", nodata=-9999, **grid) as raster:
        raster.write(np.nan_to_num(np.array(list(bands.values()), "float32"), nan=-9999))
        raster.descriptions, raster.units = list(bands), [unit] * len(bands)
    return path
