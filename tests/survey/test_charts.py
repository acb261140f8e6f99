"""A NOAA chart as the planner's keep-outs, and against a survey. GDAL alone gives the truth."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pyogrio
import pytest
import shapely
from pyproj import Transformer

from support.terrain import CHART, figures, refusal, run

pytestmark = pytest.mark.skipif(not CHART.exists(), reason="There is no field data.")
TO_UTM = Transformer.from_crs("EPSG:4326", "EPSG:32619", always_xy=True).transform
TO_DEGREES = Transformer.from_crs("EPSG:32619", "EPSG:4326", always_xy=True).transform


def in_utm(shape):
    return shapely.transform(shape, TO_UTM, interleaved=False)


def charted(layer, field="RCID"):
    about, _, shapes, columns = pyogrio.raw.read(CHART, layer=layer)
    return in_utm(shapely.from_wkb(shapes)), columns[list(about["fields"]).index(field)]


def write_area(path, box):
    shape = shapely.transform(box, TO_DEGREES, interleaved=False)
    path.write_text(json.dumps(shapely.geometry.mapping(shape)))
    return path


def route_of(path):
    rows = np.loadtxt(path, skiprows=1)[1:]
    return in_utm(shapely.LineString(rows[rows[:, 3] == 16][:, [9, 8]]))


@pytest.fixture(scope="module")
def island_box():
    """Georges Island, with its flats, its rocks and the buoys around it."""
    x, y = TO_UTM(-70.928, 42.3195)
    return shapely.box(x - 700, y - 700, x + 700, y + 650)


def test_a_route_keeps_off_the_land_the_shoals_and_the_hazards(island_box, tmp_path):
    area, out = write_area(tmp_path / "area.geojson", island_box), tmp_path / "m.waypoints"
    plan = "plan", area, "--spacing", 110, "--direction", 90, "--out", out
    areas, least_m = charted("DEPARE", "DRVAL1")
    rocks, depths_m = charted("UWTROC", "VALSOU")
    points = shapely.union_all([*rocks[~(depths_m >= 1)], *charted("BOYLAT")[0]])
    dry = shapely.union_all([*charted("LNDARE")[0], *areas[least_m < 1]])
    figures(*plan)
    assert route_of(out).intersects(dry) and route_of(out).distance(points) < 15
    figures(*plan, "--chart", CHART)
    assert route_of(out).distance(dry) > 1.9 and route_of(out).distance(points) > 16.5
    assert route_of(out).length > 7000
    figures(*plan, "--chart", CHART, "--chart-tide", 1.5)
    assert route_of(out).intersects(shapely.union_all(areas[least_m == 0]))
    assert not route_of(out).intersects(shapely.union_all(areas[least_m < 0]))


def test_no_mission_is_written_across_charted_land(island_box, tmp_path):
    x, y = island_box.centroid.coords[0]
    out = tmp_path / "m.waypoints"
    plan = "--spacing", 20, "--chart", CHART, "--out", out
    across = write_area(tmp_path / "a.geojson", shapely.box(x - 700, y, x + 700, y + 60))
    assert "cuts off" in refusal("plan", across, *plan)
    south = write_area(tmp_path / "b.geojson", shapely.box(x - 100, y - 700, x + 100, y - 600))
    on_the_island = "--launch", "42.3195,-70.928"
    assert "land or shoals in the way" in refusal("plan", south, *plan, *on_the_island)
    far = write_area(tmp_path / "c.geojson", shapely.box(x, y + 9000, x + 99, y + 9099))
    assert "does not cover" in refusal("plan", far, *plan)
    assert "is for a boat" in refusal("plan", south, *plan, "--vehicle", "aircraft")
    assert "not an S-57" in refusal("plan", south, "--chart", south)
    assert not out.exists()


def test_a_new_shoal_is_listed_only_in_the_charts_own_datum(tmp_path):
    areas, least_m = charted("DEPARE", "DRVAL1")
    spots = shapely.union_all([each for code in ("SOUNDG", "UWTROC") for each in charted(code)[0]])
    clear = shapely.union_all(areas[least_m == 9.1]).buffer(-60) - spots.buffer(80, quad_segs=2)
    x, y = np.round(clear.point_on_surface().coords[0])
    east, north = (each.ravel() for each in np.mgrid[-19.5:20, -19.5:20])
    depths_m = (
        10 - 4 * np.exp(-((east - 5.5) ** 2 + (north - 0.5) ** 2) / 60) + 1.5
    )  # at 1.5 m of tide
    longitudes, latitudes = TO_DEGREES(x + east, y + north)
    rows = np.column_stack([1.78e9 + np.arange(len(east)), latitudes, longitudes, depths_m])
    table, out = tmp_path / "boat.csv", tmp_path / "shoaler.csv"
    np.savetxt(table, rows, "%.8f", ",", header="time,lat,lon,depth (m)", comments="")
    compare = "shoaler", table, "--cell", 1, "--spikes", "off", "--chart", CHART
    assert "count from MLLW" in refusal(*compare)
    assert figures(*compare, "--chart-datum", 3)["places"] == []
    shutil.copy(Path(__file__).parents[1] / "data/shoaler-format-1.csv", out)  # it may be replaced
    assert run(*compare, "--chart-datum", -1.5, "--out", out).exit_code == 0
    (row,) = csv.DictReader(out.read_text().splitlines())
    assert [float(row[name]) for name in ("depth_m", "charted_m", "x", "y")] == pytest.approx(
        [6, 9.1, x + 5.5, y + 0.5], abs=0.01
    )
    gauge = "time,level (m)\n2026-05-28T20:00Z,1.5\n2026-05-28T22:00Z,1.5\n"
    (tide := tmp_path / "gauge.csv").write_text(f"Datum: MLLW\n{gauge}")
    assert figures(*compare, "--tide", tide)["places"][0]["depth_m"] == 6
    tide.write_text(f"Datum: NAVD88\n{gauge}")
    assert "count from MLLW" in refusal(*compare, "--tide", tide)
