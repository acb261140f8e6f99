"""A hillside with known heights, its check points, and the chart from the field data."""

import json
import os
from pathlib import Path

import numpy as np
import rasterio
from click.testing import CliRunner
from pyproj import Transformer
from rasterio.transform import from_origin

from rossurface_plugin.cli import main

_BESIDE = Path(__file__).parents[3] / "shared" / "field-data"
FIELD_DATA = Path(os.environ.get("ROSSURFACE_FIELD_DATA", _BESIDE))
CHART = FIELD_DATA / "charts/US5MA12M.000"
EAST, NORTH, SIDE = 600_000, 5_040_000, 40
TO_DEGREES = Transformer.from_crs("EPSG:32632", "EPSG:4326", always_xy=True).transform
GRID = "--crs", "EPSG:32632", "--cell", "1"


def ground(east, north):
    return 200 + 0.05 * east - 0.02 * north


def write_hillside(path, too_high_m=0.0, second_strip_m=None):
    """Each strip has four points in each square metre."""
    east, north = (each.ravel() for each in np.mgrid[0.25:SIDE:0.5, 0.25:SIDE:0.5])
    longitudes, latitudes = TO_DEGREES(EAST + east, NORTH + north)
    strips = [0.0] if second_strip_m is None else [0.0, second_strip_m]
    rows = [
        np.column_stack(
            [1.78e9 + 600 * n + east, latitudes, longitudes, ground(east, north) + too_high_m + up]
        )
        for n, up in enumerate(strips)
    ]
    header = "time,lat,lon,elevation (m)"
    np.savetxt(path, np.vstack(rows), "%.9f", ",", header=header, comments="")
    return path


def write_dem(path, heights=ground, west=EAST, north=NORTH + SIDE, cells=SIDE, cell_m=1, **tags):
    across, down = np.meshgrid(*[(np.arange(cells) + 0.5) * cell_m] * 2)
    grid = {"crs": "EPSG:32632", "transform": from_origin(west, north, cell_m, cell_m)}
    with rasterio.open(path, "w", "GTiff", cells, cells, 1, dtype="float32", **grid) as raster:
        raster.write(heights(west + across - EAST, north - down - NORTH), 1)
        raster.update_tags(**tags)
    return path


def check_places(count):
    return np.random.default_rng(1).uniform(2, SIDE - 2, (count, 2)).round(2)


def write_points(path, errors_m, *more_rows, covers=()):
    """Each point lies below the true ground by its error, which is then its residual."""
    lines = ["name,easting,northing,elevation,cover"]
    for n, (east, north) in enumerate(check_places(len(errors_m))):
        height_m, cover = ground(east, north) - errors_m[n], covers[n] if covers else "open"
        lines.append(f"P{n + 1},{EAST + east:.2f},{NORTH + north:.2f},{height_m:.4f},{cover}")
    path.write_text("\n".join([*lines, *more_rows]) + "\n")
    return path


def run(*words):
    return CliRunner().invoke(main, [*map(str, words)], catch_exceptions=False)


def figures(*words):
    result = run(*words, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def refusal(*words):
    result = run(*words)
    assert result.exit_code == 1, result.output
    return result.output
