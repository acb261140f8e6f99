import json
import math
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyproj
import pytest
import rasterio
import shapely
from click.testing import CliRunner
from pymavlink import mavwp

from rossurface_plugin.cli import main
from rossurface_plugin.survey.area_files import read_areas
from rossurface_plugin.survey.missions.files import read_mission
from support.lakes import BAY, GARDA

DATA = Path(__file__).parents[1] / "data"
HOLE = shapely.box(40, 150, 60, 180)


def run(arguments, status=0):
    result = CliRunner().invoke(main, arguments.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@cache
def surface_cells():
    """Measured but for a hole, and a filled strip; in UTM, and on no multiple of its cell."""
    to_local = pyproj.Transformer.from_crs(32632, GARDA.crs, always_xy=True)
    west, south = to_local.transform(-20, -20, direction="inverse")
    rows, columns = np.mgrid[:421, :517] + 0.5
    east, north = to_local.transform(west + 0.7 * columns, south + 0.7 * (421 - rows))
    counts = np.select([shapely.contains_xy(HOLE, east, north), abs(east - 250) < 0.5], [-9, 0], 7)
    return counts, rasterio.Affine(0.7, 0, west, 0, -0.7, south + 0.7 * 421)


def write_surface(name, bands=("count", "elevation")):
    counts, transform = surface_cells()
    size = {"width": 517, "height": 421, "count": 2, "dtype": "float32", "nodata": -9}
    with rasterio.open(name, "w", crs=32632, transform=transform, **size) as raster:
        raster.write(np.array([counts, np.where(counts < 0, -9, 55)]))
        raster.descriptions = bands


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    GARDA.write_geojson(tmp_path / "bay.geojson", Bay=BAY)
    return tmp_path


def test_one_plan_reads_the_same_from_each_of_its_files(folder):
    launch = "{},{}".format(*GARDA.position(20, 20))
    outs = "--out a.waypoints --out a.plan --out a.gpx"
    figures = json.loads(
        run(f"plan bay.geojson --spacing 30 --launch {launch} {outs} --json").stdout
    )
    loader = mavwp.MAVWPLoader()
    loader.load("a.waypoints")
    home, first, speed, *rest = loader.wpoints
    points = [first, *rest]
    assert (home.x, home.y) == pytest.approx(GARDA.position(20, 20), abs=1e-7)
    assert (speed.command, speed.param2) == (178, 1.5)
    places = [(each.x, each.y) for each in points]
    route = ElementTree.parse("a.gpx").findall("{*}rte/{*}rtept")
    assert [(float(each.get("lat")), float(each.get("lon"))) for each in route] == places
    items = json.loads((folder / "a.plan").read_text())["mission"]["items"]
    assert [tuple(each["params"][4:6]) for each in items if each["command"] == 16] == places
    assert read_mission("a.plan").items == read_mission("a.waypoints").items
    track = GARDA.track(read_mission("a.plan"), (20, 20))
    assert figures["duration_s"] == pytest.approx(track.length / 1.5, rel=1e-4)


def test_coverage_and_the_infill_of_its_gap():
    write_surface("bay.tif")
    figures = json.loads(run("coverage bay.tif bay.geojson --json --out gaps.geojson").stdout)
    (bay,) = figures["areas"]
    assert bay["area_m2"] == pytest.approx(BAY.area, rel=1e-5)
    assert bay["drawn"] == pytest.approx(1 - 600 / BAY.area, abs=2e-4)
    assert bay["measured"] == bay["dense"] == pytest.approx(1 - 840 / BAY.area, abs=3e-4)
    (gap,) = read_areas("gaps.geojson")
    assert gap.shape_in(GARDA.crs).hausdorff_distance(HOLE) < 1
    assert json.loads(Path("gaps.geojson").read_text())["rossurface"] == {"gaps_format": 1}
    (stored,) = read_areas(DATA / "gaps-format-1.geojson")
    assert stored.shape_in(GARDA.crs).hausdorff_distance(HOLE) < 1
    assert "1 gap of 2.1 m or wider" in run("coverage bay.tif bay.geojson").stdout

    start = "{},{}".format(*GARDA.position(280, 200))
    run(f"plan bay.geojson --infill bay.tif --from {start} --return off --out infill.plan")
    track = GARDA.track(read_mission("infill.plan"), (280, 200))
    assert BAY.contains(track)
    assert track.buffer(10 * math.sqrt(3), cap_style="flat").contains(HOLE)


def test_an_infill_goes_round_a_shoal_that_the_survey_found():
    write_surface("bay.tif")
    with rasterio.open("bay.tif", "r+") as raster:
        heights, (x, y) = raster.read(2), GARDA.position(50, 90)
        row, column = raster.index(*pyproj.Transformer.from_crs(4326, 32632).transform(x, y))
        heights[row - 20 : row + 20, column - 20 : column + 20] = 64.5
        raster.write(heights, 2)
        raster.update_tags(WATER_LEVEL_M=65)
    start = "{},{}".format(*GARDA.position(50, 20))
    for least_m, is_clear in ((1, True), (0.3, False)):
        flags = f"--from {start} --least-depth {least_m} --out {least_m}.plan"
        run(f"plan bay.geojson --infill bay.tif {flags}")
        track = GARDA.track(read_mission(f"{least_m}.plan"))
        assert (track.distance(shapely.Point(50, 90)) > 15) == is_clear


def test_a_repair_is_told_of(folder):
    knot = shapely.Polygon([(0, 0), (100, 100), (100, 0), (0, 100)])
    GARDA.write_geojson(folder / "knot.geojson", **{"Knot\x1b[2J": knot})
    assert "Warning: Knot?[2J was invalid" in run("plan knot.geojson --vehicle aircraft").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("plan bay.geojson --range 10 --distance 14 --out a.plan", "does not reach"),
        ("plan bay.geojson --out a.txt", ".waypoints, .plan, .gpx"),
        ("plan bay.geojson --from 45", "--from"),
        ("plan none.geojson", "no such file"),
        ("coverage bay.geojson bay.geojson", "as a raster"),
        ("coverage dem.tif bay.geojson", "filled cells look like measured"),
        ("coverage bay.tif far.geojson", "wholly outside"),
        ("coverage bay.tif bay.geojson --out bay.geojson", "one of the files to read"),
        ("live --area none.kml --out a.tif", "no such file"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(folder, arguments, cause):
    write_surface("bay.tif")
    write_surface("dem.tif", ("height", "error"))
    GARDA.write_geojson(folder / "far.geojson", Far=shapely.box(900, 0, 999, 99))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert cause in run(arguments, status=1).stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
