"""Ground whose volumes are formulas, written as rasters in other projections than its own."""

import json

import numpy as np
import rasterio
import shapely

from .lakes import GARDA, transformer

DATUM = "metres in the datum of the tide gauge, tide.csv (LAT)"


def write_ground(
    path,
    height_at,
    cell=0.5,
    crs="EPSG:32632",
    reach_m=64,
    uncertainty=0.1,
    spread=None,
    unit=("m", 1.0),
    spot=GARDA,
    **tags,
):
    """`height_at` takes true metres east and north of the spot. `cell` is in the CRS's units."""
    to_raster = transformer(spot.crs, crs)
    x, y = to_raster.transform(*np.meshgrid([-reach_m, reach_m], [-reach_m, reach_m]))
    west, north = np.floor(x.min() / cell) * cell, np.ceil(y.max() / cell) * cell
    width, height = int(np.ptp(x) / cell) + 2, int(np.ptp(y) / cell) + 2
    rows, columns = np.mgrid[:height, :width] + 0.5
    places = to_raster.transform(west + columns * cell, north - rows * cell, direction="inverse")
    heights = height_at(*places) + np.zeros((height, width))
    given = {"elevation": heights, "uncertainty": uncertainty, "spread": spread}
    bands = {name: value + 0 * heights for name, value in given.items() if value is not None}
    grid = {"crs": crs, "transform": rasterio.Affine(cell, 0, west, 0, -cell, north)}
    size = {"width": width, "height": height, "count": len(bands), "dtype": "float32"}
    with rasterio.open(path, "w", nodata=-99999, **grid, **size) as raster:
        raster.write(np.nan_to_num(np.array([*bands.values()]) / unit[1], nan=-99999))
        raster.descriptions, raster.units = list(bands), [unit[0]] * len(bands)
        raster.update_tags(**{"VERTICAL_REFERENCE": DATUM} | tags)
    return path


def write_shapes(path, *shapes, spot=GARDA):
    """Each shape is in metres, and may be a pair of a shape and its fields."""
    pairs = [each if isinstance(each, tuple) else (each, {}) for each in shapes]
    features = [
        {
            "type": "Feature",
            "properties": fields,
            "geometry": shapely.geometry.mapping(spot.in_degrees(shape)),
        }
        for shape, fields in pairs
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


def cone(x, y, radius=20.0, height=8.0):
    return height * np.maximum(1 - np.hypot(x, y) / radius, 0)


def trench(x, y, level=-7.0, width=20.0, slope=3.0, bed=-4.0):
    """A channel along the x axis, in a level bed."""
    return np.minimum(level + np.maximum(np.abs(y) - width / 2, 0) / slope, bed)


# The ground of docs/samples/dredging-*.csv, in metres from a point of UTM zone 32N.
SAMPLE_MIDDLE = np.array([629_000, 5_040_000])


def before_dredging(x, y):
    return -2.4 + y / 80 + 0.2 * np.sin(x / 11) * np.cos(y / 9)


def after_dredging(x, y):
    """The channel is 16 m wide at -4 m. It was dug 0.2 m deeper, except for one shoal."""
    shoal = 1.1 * np.exp(-((x - 18) ** 2 + (y + 3) ** 2) / 70)
    dug = -4.2 + shoal + np.maximum(np.maximum(np.abs(y) - 8, np.abs(x) - 52), 0) / 3
    return np.minimum(before_dredging(x, y), dug)
