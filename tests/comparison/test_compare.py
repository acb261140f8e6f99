import json

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.image import imread
from pyproj import Transformer

from rossurface_plugin.cli import main
from rossurface_plugin.comparison import Raster, against_surface
from rossurface_plugin.comparison.map_image import surface_image
from rossurface_plugin.simulator import open_scene
from support.scene import write_raster

ROWS, COLUMNS = np.mgrid[:40, :50]
SLOPE = 0.1 * COLUMNS - 0.05 * ROWS


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def compare(flags):
    return CliRunner().invoke(main, f"compare {flags}")


def test_measured_and_filled_cells_are_told_apart_and_objects_are_sized():
    scene = open_scene("garda")
    to_utm = Transformer.from_crs(scene.site.crs, "EPSG:32632", always_xy=True)
    west, north = np.round(to_utm.transform(323, 465))  # around the container
    x, y = west + (COLUMNS + 0.5) / 2, north - (ROWS + 0.5) / 2
    true = 65 + scene.heights(*to_utm.transform(x.ravel(), y.ravel(), direction="INVERSE"))
    true, count = true.reshape(x.shape), (ROWS < 30) * 1.0
    errors = np.where(count, np.where(COLUMNS % 2, 0.03, -0.01), -0.2)
    write_raster(
        "a.tif", true + errors, corner=(west, north), pixel=0.5, count=count, highest=true + 0.1
    )

    figures = json.loads(compare("a.tif --scene garda --json").stdout)
    sizes = {"cells": 1500, "bias_m": 0.01, "rms_m": 0.0005**0.5, "median_m": 0.02}
    sizes |= dict.fromkeys(("p80_m", "p95_m", "p99_m", "worst_m"), 0.03)
    assert figures["measured"] == pytest.approx(sizes, abs=1e-4)
    assert (figures["filled"]["cells"], figures["filled"]["bias_m"]) == pytest.approx(
        (500, -0.2), abs=1e-4
    )
    container = {"number": 3, "name": "Container", "true_m": 2.4, "mean_m": 2.43, "highest_m": 2.5}
    assert figures["objects"] == [pytest.approx(container, abs=1e-3)]
    lines = [line.split() for line in compare("a.tif --scene garda").output.splitlines()]
    assert lines[2][:4] == ["measured", "1,500", "+1.0", "2.2"]
    assert lines[-1] == ["3", "Container", "2.40", "2.43", "2.50"]


def test_a_pipeline_is_as_high_as_it_stands_over_the_hollow_that_it_spans():
    scene = open_scene("garda-complex")
    to_utm = Transformer.from_crs(scene.site.crs, "EPSG:32632", always_xy=True)
    west, north = np.round(to_utm.transform(505, 455))  # among the sand waves
    x, y = west + (COLUMNS + 0.5) / 2, north - (ROWS + 0.5) / 2
    true = 65 + scene.heights(*to_utm.transform(x.ravel(), y.ravel(), direction="INVERSE"))
    write_raster("a.tif", true.reshape(x.shape), corner=(west, north), pixel=0.5)
    (pipe,) = json.loads(compare("a.tif --scene garda-complex --json").stdout)["objects"]
    assert pipe["true_m"] > 0.9
    assert pipe["true_m"] == pytest.approx(pipe["mean_m"], abs=0.05)


def test_an_earlier_surface_on_the_same_grid_is_met_cell_for_cell():
    rough = np.random.default_rng(0).normal(size=SLOPE.shape)
    holed = np.where((ROWS + COLUMNS) % 2, rough, np.nan)
    earlier = Raster(write_raster("a.tif", holed, pixel=0.3, count=ROWS >= 10))
    result = against_surface(Raster(write_raster("b.tif", rough + 0.25, pixel=0.3)), earlier)
    assert (result.measured.cells, result.filled.cells) == (750, 250)
    assert (result.measured.bias, result.measured.worst) == pytest.approx((0.25, 0.25), abs=1e-5)


def test_an_earlier_surface_in_another_crs_is_interpolated():
    earlier = Raster(write_raster("a.tif", SLOPE))
    onward = Transformer.from_crs("EPSG:32632", "EPSG:32633", always_xy=True)
    west, north = onward.transform(629_060, 5_039_940)
    x, y = onward.transform(west + COLUMNS + 0.5, north - ROWS - 0.5, direction="INVERSE")
    heights = 0.1 * ((x - 629_000) / 5 - 0.5) - 0.05 * ((5_040_000 - y) / 5 - 0.5) - 1
    later = Raster(write_raster("b.tif", heights, "EPSG:32633", (west, north), pixel=1))
    errors = against_surface(later, earlier).measured
    assert (errors.cells, errors.bias, errors.worst) == pytest.approx((2000, -1, 1), abs=1e-4)


def test_a_map_has_true_north_up():
    sheet = surface_image(Raster(write_raster("a.tif", -5.0 * ROWS)), "")
    northward, eastward = np.nanmedian(np.gradient(sheet.heights, sheet.pixel_m), axis=(1, 2))
    # Grid north is 1.18° east of true north there.
    assert np.degrees(np.arctan2(eastward, northward)) == pytest.approx(1.18, abs=0.02)


def test_the_map_of_a_difference_is_red_where_the_ground_rose():
    write_raster("a.tif", SLOPE)
    write_raster("$b^$.tif", SLOPE + np.where(ROWS < 20, 0.5, -0.5))
    assert compare("$b^$.tif --reference a.tif --difference --map d.png").exit_code == 0
    picture = imread("d.png")
    height, width, _ = picture.shape
    north, south = picture[height // 4, width // 3], picture[2 * height // 3, width // 3]
    assert north[0] > 2 * north[2] and south[2] > 2 * south[0]


def test_a_scene_is_drawn_with_its_objects_numbered(tmp_path):
    assert (
        compare("--scene garda --extent 240,240,460,470 --resolution 2 --map a.svg").exit_code == 0
    )
    drawn = (tmp_path / "a.svg").read_text()
    for text in ("1 Motorboat wreck", "3 Container", "Depth, m", "50 m", "<!-- N -->"):
        assert text in drawn
    assert "Oil drums" not in drawn


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("a.tif", "Give a surface with"),
        ("--scene garda", "Give a surface with"),
        ("a.tif --scene garda --difference", "Give --map too"),
        ("a.tif --scene atlantis", "no scene or file"),
        ("a.tif --scene cave", "no one height"),
        ("missing.tif --scene garda", "Cannot read missing.tif"),
        ("far.tif --scene garda", "do not overlap"),
        ("far.tif --reference a.tif", "do not overlap"),
        ("a.tif --map a.tif", "end in .png"),
        ("a.tif --map nowhere/a.png", "does not exist"),
        ("a.tif --map a.png --extent 900,900,999,999", "nothing to draw"),
        ("--scene garda --map a.png --resolution 0.01", "(--resolution)"),
    ],
)
def test_a_mistake_gets_one_sentence(flags, cause):
    write_raster("a.tif", SLOPE)
    write_raster("far.tif", SLOPE, "EPSG:32719")
    result = compare(flags)
    (line,) = result.output.splitlines()
    assert result.exit_code == 1 and cause in line
