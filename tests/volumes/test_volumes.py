import csv
import json
import math

import numpy as np
import pytest
import shapely
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import rossurface
from rossurface_plugin.cli import main
from rossurface_plugin.errors import DatumError, RosSurfaceError
from rossurface_plugin.export.drawing import CadDrawing
from rossurface_plugin.volumes.cover import cell_shares
from rossurface_plugin.volumes.live import GradeTally
from rossurface_plugin.volumes.settings import VolumeSettings
from support.earthworks import DATUM, cone, trench, write_ground, write_shapes
from support.lakes import GARDA, Spot, random_lake

CONE_M3 = math.pi * 20**2 * 8 / 3
SQUARE = shapely.box(-30, -30, 30, 30)
AXIS = shapely.LineString([(-50, 0), (50, 0)])
CHANNEL = {"level": -7, "width": 20, "side_slope": 3}
FOOT = 0.3048


@pytest.fixture
def ground(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name, *given, **how: write_ground(tmp_path / name, *given, **how)


@pytest.fixture
def shapes(tmp_path):
    return lambda *given, name="s.geojson", **how: write_shapes(tmp_path / name, *given, **how)


def measured(surface, **flags):
    return rossurface.volume(surface, **flags).figures["total"]


@pytest.mark.parametrize(
    ("crs", "cell"), [("EPSG:32632", 0.5), ("EPSG:3857", 0.7), ("EPSG:4326", 6e-6)]
)
def test_a_cone_and_a_wedge_match_their_formulas_in_any_projection(ground, shapes, crs, cell):
    found = measured(ground("a.tif", cone, cell, crs), level=0, area=shapes(SQUARE))
    assert found["above_m3"] == pytest.approx(CONE_M3, rel=0.001)
    assert found["area_m2"] == pytest.approx(3600, rel=0.0002)
    assert found["above_m2"] == pytest.approx(math.pi * 400, rel=0.005)
    wedge = ground("b.tif", lambda x, y: x / 10, cell, crs)
    found = measured(wedge, level=1, area=shapes(SQUARE))
    assert (found["above_m3"], found["below_m3"]) == pytest.approx((1200, 4800), rel=0.001)
    assert (found["net_m3"], found["no_data_m2"]) == pytest.approx((-3600, 0), rel=0.001)


def test_an_area_across_the_antimeridian(ground, shapes):
    spot = Spot(-16.8, 179.9999)
    surface = ground("a.tif", cone, 1, "EPSG:32760", spot=spot)
    flat = ground("b.tif", lambda x, y: 0, 2, "EPSG:32701", spot=spot)
    found = measured(surface, against=flat, area=shapes(SQUARE, spot=spot))
    assert (found["above_m3"], found["no_data_m2"]) == pytest.approx((CONE_M3, 0), rel=0.002)


@settings(max_examples=15)
@given(st.integers(0, 999))
def test_the_shares_of_the_cells_add_up_to_the_polygon(seed):
    shape = random_lake(np.random.default_rng(seed), 20.0, islands=1)
    shares = [cell_shares(shape, (x, y), 32) for x in (-1, 0) for y in (-1, 0)]
    assert np.sum(shares) == pytest.approx(shape.area, abs=0.02)


@pytest.mark.parametrize(
    ("crs", "cell", "unit"),
    [("EPSG:4326", 3e-6, ("m", 1)), ("EPSG:3003", 2.0, ("ft", FOOT))],
)
def test_an_earlier_survey_may_have_another_crs_cell_and_unit(ground, shapes, crs, cell, unit):
    def slope(x, y):
        return x / 7 - y / 9

    before = ground("before.tif", slope, cell, crs, 40, unit=unit)
    after = ground("after.tif", lambda x, y: slope(x, y) - cone(x, y))
    found = measured(after, against=before, area=shapes(SQUARE), crs_tolerance=4)
    assert found["below_m3"] == pytest.approx(CONE_M3, rel=0.002)
    assert found["above_m3"] < 1


@pytest.mark.parametrize("cell", [0.5, 3.0])
def test_a_channel_matches_its_formula(ground, shapes, cell):
    flat = ground("a.tif", lambda x, y: -4, cell)
    found = measured(flat, design=shapes(AXIS), overdredge=0.5, **CHANNEL)
    assert found["above_m3"] == pytest.approx(100 * 3 * (20 + 9), rel=0.005)
    assert found["allowance_m3"] == pytest.approx(100 * (3.5 * 30.5 - 87), rel=0.005)
    assert (found["no_data_m2"], found["below_m3"]) == (0, 0)


def test_a_channel_may_bend_and_fall(ground, shapes):
    flat = ground("a.tif", lambda x, y: -4, 1)
    bend = shapely.LineString([(40 * np.cos(a), 40 * np.sin(a)) for a in np.linspace(0, 2, 60)])
    assert measured(flat, design=shapes(bend), **CHANNEL)["above_m3"] == pytest.approx(
        80 * 87, rel=0.002
    )
    corner = shapely.LineString([(-40, 0), (0, 0), (0, 40)])
    # Each level of the cut gains a quarter circle outside the bend, and loses a square inside.
    in_corner = (math.pi / 4 - 1) * (19**3 - 10**3) / 9
    assert measured(flat, design=shapes(corner), **CHANNEL)["above_m3"] == pytest.approx(
        80 * 87 + in_corner, rel=0.002
    )
    falling = shapes((AXIS, {"level": -4, "END_LEVEL": "-7", "width": 20, "slope": 0}))
    assert measured(flat, design=falling)["above_m3"] == pytest.approx(100 * 20 * 1.5, rel=0.002)


def test_a_side_slope_that_runs_off_the_survey_has_no_data(ground, shapes):
    narrow = ground("a.tif", lambda x, y: np.where(y < 14, -4, np.nan))
    result = rossurface.volume(narrow, design=shapes(AXIS), **CHANNEL)
    assert 100 * 5 <= result.figures["total"]["no_data_m2"] <= 100 * 6.5
    assert "has no data over" in result.warnings[0]


def test_what_was_dredged_is_split_by_where_it_lay(ground, shapes):
    """The dredger left the western 20 m, and dug the rest 0.8 m too deep."""
    before = ground("before.tif", lambda x, y: -4, 1)
    after = ground("after.tif", lambda x, y: np.where(x < -30, -4, trench(x, y, -7.8)), 0.4)
    area = shapes(shapely.box(-50, -40, 50, 40), name="area.geojson")
    found = measured(
        after, against=before, design=shapes(AXIS), area=area, overdredge=0.5, **CHANNEL
    )
    cuts = [80 * depth * (20 + 3 * depth) for depth in (3, 3.5, 3.8)]
    removed = [
        found["removed"][f"{each}_m3"] for each in ("above_design", "in_allowance", "outside")
    ]
    assert removed == pytest.approx(np.diff([0, *cuts]), rel=0.005)
    assert found["above_m3"] == pytest.approx(20 * 87, rel=0.01)
    assert found["change"]["below_m3"] == pytest.approx(sum(removed))


def test_each_polygon_has_its_level_and_the_deeper_one_holds(ground, shapes):
    flat = ground("a.tif", lambda x, y: -4, 1, WATER_LEVEL_M="0.5")
    design = shapes(
        (SQUARE, {"name": "Basin"}), (shapely.box(0, 0, 10, 10), {"name": "Berth", "depth": 8.5})
    )
    basin, berth = rossurface.volume(flat, design=design, level=-5).figures["areas"]
    assert (basin["name"], basin["above_m3"]) == ("Basin", pytest.approx(3500, rel=0.001))
    assert (berth["name"], berth["above_m3"]) == ("Berth", pytest.approx(400, rel=0.001))
    half = shapes(shapely.box(5, -40, 40, 40), name="half.geojson")
    found = measured(flat, design=design, level=-5, area=half)
    assert found["above_m3"] == pytest.approx(25 * 60 + 50 * 3, rel=0.001)


def test_a_closed_line_from_cad_is_an_area_in_the_surveys_crs(ground, tmp_path):
    drawing = CadDrawing(None)
    drawing.polyline("AREA", SQUARE.exterior.coords)
    drawing.save(tmp_path / "a.dxf", {"A": "1"})
    found = measured(ground("a.tif", cone, crs=GARDA.crs), area="a.dxf", level=0)
    assert found["above_m3"] == pytest.approx(CONE_M3, rel=0.001)


@pytest.mark.parametrize("kind", ["toe", "plane"])
def test_a_stockpile_on_a_slope_needs_no_datum(ground, shapes, kind):
    pile = ground("a.tif", lambda x, y: 90 + x / 8 + cone(x, y), uncertainty=5.0)
    found = measured(pile, area=shapes(shapely.Point(0, 0).buffer(20, 32)), stockpile=kind)
    assert found["above_m3"] == pytest.approx(CONE_M3, rel=0.002)
    assert found["above_uncertainty_m3"] < 0.005 * CONE_M3


def test_a_stockpile_on_uneven_ground_or_against_a_wall(ground, shapes):
    area = shapes(shapely.box(-21, -21, 21, 21))
    pile = ground("a.tif", lambda x, y: (x * x - y * y) / 900 + x * y / 600 + cone(x, y))
    toe, plane = (measured(pile, area=area, stockpile=each) for each in ("toe", "plane"))
    assert toe["below_m3"] < plane["below_m3"] / 3
    for each in (toe, plane):
        assert 0 < abs(each["above_m3"] - CONE_M3) < each["above_uncertainty_m3"]
    leaning = ground("b.tif", lambda x, y: np.where(y > 0.4, 10, cone(x, y)), 0.25)
    found = measured(leaning, area=shapes(shapely.box(-21, -21, 21, 0)), stockpile="lowest")
    assert found["above_m3"] == pytest.approx(CONE_M3 / 2, rel=0.005)


def test_ground_with_no_data_is_never_zero(ground, shapes):
    holed = ground("a.tif", lambda x, y: np.where(np.hypot(x, y) < 10, np.nan, 2), reach_m=40)
    far = (shapely.box(100, 0, 110, 10), {"name": "Far"})
    result = rossurface.volume(holed, level=0, area=shapes(SQUARE, far))
    near, far = result.figures["areas"]
    assert near["no_data_m2"] == pytest.approx(math.pi * 100, rel=0.01)
    assert near["above_m3"] == pytest.approx(2 * (3600 - near["no_data_m2"]), rel=0.001)
    assert (far["above_m3"], far["no_data_m2"]) == (None, pytest.approx(100, rel=0.001))
    assert f"adds {2 * near['no_data_m2']:.0f} m³ above" in result.warnings[0]
    assert "Far has no data over 100 m² (100.0 %)" in result.warnings[1]
    result = rossurface.volume(ground("b.tif", lambda x, y: 3, 1, reach_m=20), against=holed)
    assert result.figures["total"]["no_base_m2"] == pytest.approx(math.pi * 100, rel=0.05)
    assert "mostly in a.tif" in result.warnings[0]


def test_a_shared_error_does_not_average_out_and_a_cells_own_error_does(ground, shapes):
    area = shapes(SQUARE)
    shared = ground("a.tif", lambda x, y: 2, 1, uncertainty=0.1)
    assert measured(shared, level=0, area=area)["above_uncertainty_m3"] == pytest.approx(360, 0.01)
    noisy = ground("b.tif", lambda x, y: 1, 1, uncertainty=math.hypot(0.01, 0.196), spread=0.1)
    expected = math.hypot(36, 0.196 * 60)
    assert measured(noisy, level=0, area=area)["net_uncertainty_m3"] == pytest.approx(
        expected, 0.02
    )
    both = measured(shared, against=noisy, area=area, against_uncertainty=0.1)
    assert both["net_uncertainty_m3"] == pytest.approx(360 * math.sqrt(2), rel=0.01)
    # A bed just under the design may well be over it.
    close = measured(shared, level=2.04, area=area)
    assert (close["above_m3"], close["above_uncertainty_m3"]) == pytest.approx((0, 216), rel=0.01)
    unstated = rossurface.volume(ground("c.tif", lambda x, y: 2, 2, uncertainty=None), level=0)
    assert "assumes 0.20 m" in unstated.warnings[0]


def test_change_within_the_uncertainty_is_told_apart(ground, shapes):
    before = ground("a.tif", lambda x, y: 0, 1)
    after = ground("b.tif", lambda x, y: np.where(np.abs(x) + np.abs(y) < 20, -1, 0.12))
    found = measured(after, against=before, area=shapes(SQUARE))
    assert found["detection_limit_m"] == pytest.approx(0.1414, abs=0.001)
    assert found["undetected_m2"] == pytest.approx(2800, rel=0.01)
    assert found["undetected_above_m3"] == pytest.approx(found["above_m3"])
    assert (found["undetected_below_m3"], found["below_m3"]) == pytest.approx((0, 800), rel=0.02)


HELD = "metres above the autopilot's sea level (no surveyed datum), water held at {} m"


@pytest.mark.parametrize(
    ("now", "then", "answer"),
    [
        (DATUM, "feet in the datum of the tide gauge, may.csv (LAT); depths below that datum", ""),
        (DATUM, "metres in the datum of the tide gauge, tide.csv (MSL)", DatumError),
        (DATUM, "metres above the WGS 84 ellipsoid, by RTK", DatumError),
        (DATUM, "metres above the autopilot's sea level (no surveyed datum)", DatumError),
        (DATUM, "metres in the site's datum: +2.000 m added to heights in " + DATUM, DatumError),
        (DATUM, "metres above the water surface", DatumError),
        (DATUM, "metres in the datum of the typed water level, 1.000 m", "taken to be the same"),
        (DATUM, "", "b.tif states no datum"),
        ("metres above the water surface", "metres above the water surface", DatumError),
        (HELD.format(65.0), HELD.format(66.5), DatumError),
        (HELD.format(65.0), HELD.format(65.0), "stood at the same level"),
    ],
)
def test_datums_that_differ_are_refused_until_a_shift_is_given(ground, now, then, answer):
    def written(name, height, text):
        level = {"WATER_LEVEL_M": text.split()[-2]} if "held" in text else {}
        return ground(name, lambda x, y: height, 8, VERTICAL_REFERENCE=text, **level)

    after, before = written("a.tif", 3, now), written("b.tif", 1, then)
    if answer is DatumError:
        with pytest.raises(DatumError, match="--against-shift"):
            rossurface.volume(after, against=before)
    else:
        warnings = rossurface.volume(after, against=before).warnings
        assert answer in "".join(warnings) and bool(warnings) == bool(answer)
    shifted = rossurface.volume(after, against=before, against_shift=1.5)
    total = shifted.figures["total"]
    assert (total["net_m3"] / total["area_m2"], shifted.warnings) == (pytest.approx(0.5), [])


def test_vertical_crss_are_compared_and_a_geoids_worth_of_change_is_asked_about(ground):
    def level(name, height, crs):
        return ground(name, lambda x, y: height, 8, crs, VERTICAL_REFERENCE="")

    egm = level("a.tif", 0, "EPSG:32632+5773")
    assert not rossurface.volume(egm, against=level("b.tif", 9, "EPSG:32632+5773")).warnings
    with pytest.raises(DatumError, match=r"EGM96.*EGM2008"):
        rossurface.volume(egm, against=level("b.tif", 0, "EPSG:32632+3855"))
    with pytest.raises(DatumError, match=r"47\.0 m below b\.tif"):
        rossurface.volume(egm, against=level("b.tif", 47, "EPSG:32632"))


def test_the_command_in_feet(ground, shapes):
    ground("a.tif", lambda x, y: 3 * FOOT, 1, unit=("ft", FOOT))
    shapes((SQUARE, {"name": "=Berth $1$"}))
    command = "volume a.tif --area s.geojson --level 1 --out v.csv --out v.pdf"
    yards = 3600 * 2 * FOOT / 0.9144**3
    printed = CliRunner().invoke(main, command).stdout
    assert "Above (yd³)" in printed and f"{yards:,.0f} ± " in printed and "1.00 ft" in printed
    with open("v.csv", encoding="utf-8-sig") as file:  # noqa: PTH123
        (row,) = csv.DictReader(file)
    assert (row["name"], float(row["above_yd3"])) == ("'=Berth $1$", pytest.approx(yards, 0.001))
    again = CliRunner().invoke(main, f"{command} --json --units m")  # replaces its own files
    assert json.loads(again.stdout)["areas"][0]["below_m3"] == pytest.approx(3600 * 0.0856, 0.001)


def test_other_units_do_not_change_what_a_job_has_stored():
    stored = VolumeSettings(level=-3.048, design="channel.gpkg", side_slope=3)
    in_feet = stored.overridden({"units": "ft", "overdredge": "1"})
    assert (in_feet.level, in_feet.overdredge, in_feet.side_slope) == (-10, 1, 3)
    assert (in_feet.design_units, in_feet.in_units("m").design_units) == ("m", "m")
    assert stored.overridden({"depth": 2}).level is None


def test_the_live_count_follows_each_change_of_a_tile(shapes):
    settings = VolumeSettings(design=shapes(AXIS), **CHANNEL)
    tally, keys = GradeTally(settings, GARDA.crs, 2.0, None), [(-1, -1), (-1, 0), (0, -1), (0, 0)]
    west = tally.update({key: np.full((32, 32), -4, "f4") for key in keys[:2]}, 0.1)
    assert (west.above.m3, west.surveyed) == pytest.approx((50 * 87, 0.5), rel=0.005)
    assert sum(each.area for each in west.changes.values()) == pytest.approx(west.above_m2)
    dug = tally.update({key: np.full((32, 32), -7.05, "f4") for key in keys}, 0.1)
    assert (dug.above.m3, dug.above_m2, dug.surveyed) == pytest.approx((0, 0, 1), abs=1e-6)
    assert dug.above.uncertainty_m3 == pytest.approx(0.05 * 2000, rel=0.01)
    assert all(each.is_empty for each in dug.changes.values())


@pytest.mark.parametrize(
    ("flags", "fields", "cause"),
    [
        ({}, None, "nothing to measure against"),
        ({"level": 1, "depth": 2}, None, "either"),
        ({"depth": 2}, None, "no water level"),
        ({"level": "1,5"}, None, "decimal point"),
        ({"level": 1, "against_shift": 2}, None, "no Earlier survey"),
        ({"level": 1, "out": "v.dxf"}, None, r"\.pdf or \.csv"),
        ({"against": "none.tif"}, None, "none.tif"),
        ({}, {}, "no field level or depth"),
        ({}, {"level": -7, "width": 5}, "no field slope"),
        ({}, {"level": -7, "width": 5, "slope": "1:3"}, "slope of Channel 1 must be a number"),
        ({}, {"level": -7, "depth": 7}, "both level and depth"),
    ],
)
def test_what_cannot_be_measured_says_why(ground, shapes, flags, fields, cause):
    design = {} if fields is None else {"design": shapes((AXIS, fields))}
    with pytest.raises(RosSurfaceError, match=cause):
        rossurface.volume(ground("a.tif", cone, 8), **flags, **design)
