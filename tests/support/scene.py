"""An exported surface, set against the simulator's bed."""

import numpy as np
import rasterio
from pyproj import Transformer

from rossurface_plugin.simulator import open_scene


def check_against_the_scene(path, least_cells):
    scene = open_scene("seabed")
    with rasterio.open(path) as raster:
        bands = dict(zip(raster.descriptions, raster.read(masked=True), strict=True))
        rows, columns = np.nonzero(bands["count"].filled(0))
        x, y = rasterio.transform.xy(raster.transform, rows, columns)
        local = Transformer.from_crs(raster.crs.to_wkt(), scene.site.crs, always_xy=True)
    bed = scene.heights(*local.transform(np.array(x), np.array(y)))
    error = bands["elevation"][rows, columns] - scene.site.zero.altitude_m - bed
    assert len(error) >= least_cells
    assert abs(error.mean()) < 0.01
    assert np.sqrt(np.mean(error**2)) < 0.04
    assert np.abs(bands["depth"][rows, columns] + bed + error).max() < 0.001
