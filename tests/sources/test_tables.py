"""Tables, in the many ways that they are written."""

import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rossurface_plugin.errors import InputError
from support.tables import NOON, ROWS, TO_UTM, places, plain, table


def german(*row):
    return plain(*row).replace(",", ";").replace(".", ",")


def sexagesimal(latitude, longitude, depth):
    south, east = (-latitude - 33.5) * 3600, (longitude - 151) * 60
    return f"33°30'{south:.2f}\"S\t151° {east:.4f}' E\t{depth} m"


ASSUME = {"unknowns": "assume"}
FORMS = {
    "plain": (table(["lat,lon,depth"], plain), {}, "in m, as no unit"),
    "title rows": (table(["Lake, 2024", "", "Latitude,Longitude,Depth"], plain), {}, "1 row above"),
    "spaces after commas": (
        table(["Unix time, lat, lon, depth, n"], lambda *r: f"7,{plain(*r)},1".replace(",", ", ")),
        {},
        "from 'depth'",
    ),
    "no header": (table([], plain), ASSUME, "latitude from column 1"),
    "speed and heading first": (table([], lambda *r: f"1.5,120.5,{plain(*r)}"), ASSUME, "column 5"),
    "longitude first": (
        table([], lambda a, o, d: f" {o}  {a} {d}"),
        ASSUME,
        "latitude from column 2",
    ),
    "commented header": (table(["# lon lat Depth (m)"], lambda a, o, d: f"{o} {a} {d}"), {}, "m"),
    "decimal commas": (table(["Breite;Länge;Tiefe"], german).encode("cp1252"), {}, "commas"),
    "UTF-16": (table(["lat;lon;depth"], german).encode("utf-16"), {}, "commas"),
    "quoted commas": (
        "\ufeff" + table(["lat,lon,depth"], lambda *r: '"' + german(*r).replace(";", '","') + '"'),
        {},
        "commas",
    ),
    "e7 and cm": (
        table(["Lat,Lng,depth_cm"], lambda a, o, d: f"{a * 1e7:.0f},{o * 1e7:.0f},{d * 100}"),
        {},
        "× 1e7; depths in cm",
    ),
    "a row of units": (
        table(["lat,lon,depth", "deg,deg,ft"], lambda a, o, d: plain(a, o, d / 0.3048)),
        {},
        "in ft",
    ),
    "typed unit": (
        table(["lat,lon,depth"], lambda a, o, d: plain(a, o, d * 1000)),
        {"depth_unit": "mm"},
        "in mm",
    ),
    "negative": (table(["lat,lon,depth"], lambda a, o, d: plain(a, o, -d)), {}, "negative"),
    "minutes and seconds": (table(["lat\tlon\tdepth"], sexagesimal), {}, "in m[.]"),
    "projected heights": (
        table([], lambda a, o, d: "{:.4f} {:.4f} {}".format(*TO_UTM(a, o), -d)),
        {"table_crs": "EPSG:32756"},
        "elevation from column 3.*UTM zone 56S",
    ),
    "hemispheres in columns": (
        table(["lat,NS,lon,EW,depth"], lambda a, o, d: f"{-a},S,{o},E,{d}"),
        {},
        "latitudes south",
    ),
    "hemispheres in titles": (
        table(["Lat (°S),Lon E/W,depth"], lambda a, o, d: plain(-a, o, d)),
        {},
        "latitudes south",
    ),
    "a column of units": (
        table(["lat,lon,depth,unit"], lambda a, o, d: plain(a, o, d / 0.3048) + ",ft"),
        {},
        "in ft",
    ),
    "a comment on units": (
        table(["# Depth units: dm", "lat,lon,depth"], lambda a, o, d: plain(a, o, d * 10)),
        {},
        "in dm",
    ),
    "mostly no echo, as -1": (
        table(["lat,lon,depth", *["-33.5,151.2,-1"] * 9], plain),
        {},
        "9 rows with a depth of zero or less",
    ),
    "negative, and mostly no echo": (
        table(["lat,lon,depth", *["-33.5,151.2,0"] * 9], lambda a, o, d: plain(a, o, -d)),
        {},
        "negative",
    ),
    "typed columns": (
        table(["a,b,c,d"], lambda a, o, d: f"{d},7,{o},{a}"),
        {"columns": "depth,-,lon,lat"},
        "depth from 'a'",
    ),
    "lookalikes": (
        table(["lat,lon,depth_error,Depth 1,Depth 2"], lambda a, o, d: f"{a},{o},1,9,{d}"),
        {"columns": "depth=depth 2"},
        "Depth 2",
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_soundings_and_says_what_it_took(read, form):
    content, values, said = FORMS[form]
    found = read(content, **values)
    assert places(found) == pytest.approx(np.array(ROWS), abs=1e-7)
    assert re.search(said, " ".join([found.remark, *found.all_warnings]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("45.5,10.6,3\n45.6,10.7,4\n", "either of.*--columns.*lat,lon,depth or lon,lat,depth"),
        ("x y z\n500000 5040000 -3\n", "--table-crs"),
        ("lat,lon,depth,depth\n45.5,10.6,3,4\n", "several columns.*depth=3"),
        ("lat,lon,depth\n45.5,10.6,312\n45.6,10.6,315\n", "no unit.*--depth-unit"),
        ("lat,lon,depth\n45.5,10.6,3 m\n45.6,10.6,9 ft\n", "ft and m"),
        ("lat,lon,depth\n45.5,10.6,0\n45.5,10.6,0\n45.6,10.6,315\n", "no unit.*about 315"),
        ("# crs: EPSG:2264\nx,y,z\n2000000,700000,310.5\n", "in feet.*--depth-unit"),
        ("# crs: EPSG:25832\n7,5890000.1,446000.4,-3.5\n", "swapped.*x=3,y=2,elevation=4"),
        ("# crs: EPSG:32632\nx,y,z\n8.2,53.1,-3.5\n", "look like degrees"),
        ("lat,lon,Tide height,Sounding\n45.5,10.6,1.2,3\n", "elevation=3 or depth=4"),
        ("lat,lon,depth\n151.5,-33.6,3\n", "swapped"),
        ("lat,lon,depth\n4570.5,1036.2,3\n", "no place in degrees"),
        ("lat,lon,temperature\n45.5,10.6,3\n", "no depth.*'temperature'"),
        ("lat,lon,depth\n45,5,10,6,3,2\n", "decimal commas"),
        ("lat,lon,depth\n0,0,3\n45.5,10.6,0\n", "1 at 0,0, 1 with a depth of zero"),
    ],
)
def test_what_cannot_be_told_is_refused_with_its_remedy(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_each_row_that_is_skipped_is_counted(read):
    bad = ["0,0,3,1", ",,,1", "-33.5,151.2,n/a,1", "-33.5,151.2,-9999,1", "95,151,3,1", "-33.5,15"]
    found = read(table(["lat,lon,depth,n"], lambda *row: plain(*row) + ",1") + "\n".join(bad))
    assert places(found) == pytest.approx(np.array(ROWS))
    assert found.skipped.total() == len(bad)


@pytest.mark.parametrize(
    ("titles", "written", "expected"),
    [
        ("time", f"{NOON * 1000:.0f}", NOON),
        ("Time", "2024-05-13T14:00:00+02:00", NOON),
        ("date,time", "05/13/2024,12:00:00", NOON),
        ("date,time", "13.5.2024,12:00:00", NOON),
        ("date,time", "05/06/2024,12:00:00", np.nan),
        ("date,time", "5/13/2024,12:00:00 PM", NOON),
        ("date,time", "5/13/2024,12:00:00 AM", NOON - 43_200),
        ("time", "5/13/2024 1:30 PM", NOON + 5400),
        ("date,time", "13-May-24,12:00:00", NOON),
        ("time", '"13 MAY 2024 12:00:00,25 UTC"', NOON + 0.25),
        ("time", "2024-05-13 05:00:00-0700", NOON),
        ("time", "2024-05-13 14:00:00 CEST", np.nan),
        ("date,time", "13/05/24,12:00:00", np.nan),
        ("timestamp(ms)", "45528.372", np.nan),
    ],
)
def test_a_time_is_used_only_if_it_is_certain(read, titles, written, expected):
    found = read(f"{titles},lat,lon,depth\n{written},45.5,10.6,3\n")
    assert found.soundings.times_s == pytest.approx([expected], abs=0, rel=0, nan_ok=True)


@pytest.mark.parametrize(
    ("other", "expected"), [("45/45/2024", [NOON, np.nan]), ("05/14/2024", [np.nan, np.nan])]
)
def test_a_garbled_date_costs_its_row_and_one_in_another_order_costs_all(read, other, expected):
    rows = "".join(f"{day},12:00,45.5,10.6,3\n" for day in ("13/05/2024", other))
    found = read(f"date,time,lat,lon,depth\n{rows}")
    assert found.soundings.times_s == pytest.approx(expected, abs=0, rel=0, nan_ok=True)


@pytest.mark.parametrize("clocks", [("23:50", "0:10", "1:10"), ("11:50 PM", "12:10 AM", "1:10 AM")])
def test_bare_times_run_on_past_midnight(read, clocks):
    rows = "".join(f"{clock},45.5,10.6,3\n" for clock in clocks)
    found = read(f"time,lat,lon,depth\n{rows}", tide_date="2024-05-13")
    assert (found.soundings.times_s - NOON).tolist() == [42_600, 43_800, 47_400]


@given(
    st.sampled_from(sorted(FORMS)), st.integers(0, 300), st.integers(0, 9), st.binary(max_size=9)
)
def test_a_damaged_table_is_read_or_refused(read, form, at, cut, junk):
    content, values, _ = FORMS[form]
    data = content.encode() if isinstance(content, str) else content
    with suppress(InputError):
        assert np.isfinite(places(read(data[:at] + junk + data[at + cut :], **values))).all()


@pytest.mark.parametrize(("title", "metres"), [("(in)", 0.0254), ("(')", 0.3048), ("in m", 1)])
def test_short_units_in_a_title(read, title, metres):
    found = read(table([f"lat,lon,Depth {title}"], plain)).soundings
    assert found.down_m == pytest.approx([depth * metres for *_, depth in ROWS])


def test_a_zone_in_the_title_of_the_time(read):
    content = table(["lat,lon,depth,Time (UTC+2)"], lambda *r: f"{plain(*r)},2024-05-13 14:00:00")
    assert set(read(content).soundings.times_s) == {NOON}


def test_joined_files_must_have_one_header(read):
    assert len(read(table(["lat,lon,depth"], plain) * 2)) == 2 * len(ROWS)
    with pytest.raises(InputError, match="another header"):
        read(table(["lat,lon,depth"], plain) + table(["lat,lon,depth_ft"], plain))


@pytest.mark.parametrize(("title", "depth"), [("depth (m)", "2,125"), ("depth (mm)", "2.125")])
def test_where_no_cell_tells_the_decimal_mark_the_unit_does(read, title, depth):
    found = read(f"lat;lon;{title}\n-335000001;1512500001;{depth}\n#N/A;1512500001;{depth}\n")
    assert found.soundings.down_m == pytest.approx([2.125])
    assert found.skipped["row with no position"] == 1


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("lat,lon,depth (m)\n45.5,10.6,3.5\n", None),
        ("lat,lon,depth\n45.5,10.6,3.5\n", "no unit is given"),
        ("lat,lon,depth (m)\n45.5,10.6,-3.5\n", "sign was reversed"),
        ("45.51234,100.61234,-3.5 m\n", "no header"),
        ("lat,lon,depth (m)\n45.5,10.6,3.5\n45.5,10.6,0\n", "Skipped"),
    ],
)
def test_only_skipped_rows_and_guesses_that_change_heights_are_warnings(read, content, warning):
    warnings = read(content).all_warnings
    assert [warning in each for each in warnings] == ([True] if warning else [])


CAROLINA, BREMEN = "35.3037,-80.7309", "53.1618,8.6393"


@pytest.mark.parametrize(
    ("content", "values", "flag"),
    [
        (f"lat,lon,depth\n{CAROLINA},9.5\n", {}, "feet are usual.*--depth-unit"),
        ("lat,lon,z\n61.2,-149.9,9.5\n", {}, "feet are usual.*--depth-unit"),
        ("x,y,depth\n524000,3907000,9.5\n", {"table_crs": "EPSG:26917"}, "--depth-unit"),
        (f"lat,lon,depth,Speed (mph)\n{BREMEN},9.5,3\n", {}, "not metric.*--depth-unit"),
        ("-33.51234,151.21234,9.5\n", {}, "elevations or depths.*--columns"),
        ("-33.51234,151.21234,-9.5\n", {"water_level_m": 408}, "elevations or depths"),
    ],
)
def test_a_likely_other_unit_or_meaning_is_asked_for(read, content, values, flag):
    with pytest.raises(InputError, match=flag):
        read(content, **values)
    assert abs(read(content, **values, unknowns="assume").soundings.down_m) == [9.5]


@pytest.mark.parametrize(
    "content",
    [
        f"lat,lon,depth (m)\n{CAROLINA},9.5\n",
        f"DPTH.Lat,DPTH.Lng,DPTH.Depth\n{CAROLINA},9.5\n",
        f"latitude,longitude,depth,temperature,time\n{CAROLINA},9.5,16.2,1649542477720\n",
    ],
)
def test_a_stated_unit_or_a_metric_device_needs_no_question_where_feet_are_usual(read, content):
    found = read(content)
    assert (found.soundings.down_m, found.all_warnings) == ([9.5], [])
