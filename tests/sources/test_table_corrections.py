"""The draft, lever arm, lag and sound speed on tables and NMEA logs."""

import operator
from functools import reduce

import numpy as np
import pytest
from pyproj import Proj

import rossurface
from rossurface_plugin.errors import InputError, SettingError
from rossurface_plugin.events import TableRows
from rossurface_plugin.settings import Settings
from rossurface_plugin.sources import FileSource
from support.tables import NOON

LOCAL = Proj(proj="aeqd", lat_0=-41.3, lon_0=174.8, datum="WGS84")
TIMES = np.arange(0, 60, 0.25)
RADIUS_M, SPEED_M_S = 40.0, 2.0


def position(times):
    """Clockwise round a circle, so that every course occurs."""
    angles = times * SPEED_M_S / RADIUS_M
    return RADIUS_M * np.column_stack([np.sin(angles), np.cos(angles)])


def course_deg(times):
    return (np.degrees(times * SPEED_M_S / RADIUS_M) + 90) % 360


def arm(headings_deg, forward=3.0, right=-1.0):
    sin, cos = np.sin(np.radians(headings_deg)), np.cos(np.radians(headings_deg))
    return np.column_stack([forward * sin + right * cos, forward * cos - right * sin])


def table(path, fix_times=TIMES, value="depth", **columns):
    longitudes, latitudes = LOCAL(*position(fix_times).T, inverse=True)
    columns = {"lat": latitudes, "lon": longitudes, value: np.full(len(TIMES), 10.0), **columns}
    rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
    path.write_text("\n".join([",".join(columns), *rows]))
    return path


def nmea(path, depth="SDDPT,10.0,0.3", crab_deg=None):
    def minutes(degrees, digits):
        return f"{int(abs(degrees)):0{digits}}{abs(degrees) % 1 * 60:09.6f}"

    sentences = []
    for time, (east, north) in zip(TIMES, position(TIMES), strict=True):
        longitude, latitude = LOCAL(east, north, inverse=True)
        place = f"{minutes(latitude, 2)},S,{minutes(longitude, 3)},E"
        sentences.append(f"GPGGA,1200{time:05.2f},{place},1,9,1,5,M,,M,,")
        if crab_deg is not None:
            sentences.append(f"HEHDT,{(course_deg(time) + crab_deg) % 360:.2f},T")
        sentences.append(depth)
    path.write_text("".join(f"${s}*{reduce(operator.xor, s.encode()):02X}\n" for s in sentences))
    return path


def read(path, **values):
    """Returns metres east and north, and the depths under the water."""
    (rows,) = (e for e in FileSource([path], Settings(**values)) if isinstance(e, TableRows))
    return np.column_stack(LOCAL(rows.longitudes, rows.latitudes)), rows.down_m - rows.tops_m


def misses_m(found, true):
    return np.linalg.norm(found - true, axis=1)


@pytest.mark.parametrize("write", [table, nmea])
def test_a_lever_arm_is_turned_by_the_course(tmp_path, write):
    xy, depths_m = read(write(tmp_path / "log"), lever_frd="3,-1,1.2", waterline_m=0.7)
    assert misses_m(xy, position(TIMES) + arm(course_deg(TIMES))).max() < 0.1
    assert depths_m == pytest.approx(10.5)


def test_a_heading_is_preferred_unless_it_is_in_another_unit(tmp_path):
    headings_deg, true = course_deg(TIMES) + 20, position(TIMES)
    for path in table(tmp_path / "a", heading=headings_deg), nmea(tmp_path / "b", crab_deg=20):
        assert misses_m(read(path, lever_frd="3,-1,0")[0], true + arm(headings_deg)).max() < 0.03
    xy, _ = read(table(tmp_path / "c", yaw=np.radians(headings_deg)), lever_frd="3,-1,0")
    assert misses_m(xy, true + arm(course_deg(TIMES))).max() < 0.1


@pytest.mark.parametrize(
    ("fix_times", "times"),
    [
        (TIMES, NOON + TIMES),
        (np.floor(TIMES), NOON + TIMES),  # one fix a second, written beside each depth
        (TIMES, [f"12:00:{int(time):02}" for time in TIMES]),
    ],
)
@pytest.mark.parametrize("lag_s", [0.8, -0.3])
def test_a_lag_puts_each_depth_where_the_boat_was(tmp_path, fix_times, times, lag_s):
    xy, _ = read(table(tmp_path / "a", fix_times, time=times), lag_ms=1000 * lag_s)
    assert misses_m(xy, position(TIMES - lag_s)).max() < 0.15


def test_a_lag_acts_on_an_nmea_log_that_has_no_date(tmp_path):
    xy, _ = read(nmea(tmp_path / "a"), lag_ms=800)
    assert misses_m(xy, position(TIMES - 0.8)).max() < 0.1


def test_the_sound_speed_scales_the_range_and_not_the_draft(tmp_path):
    path = table(tmp_path / "a")
    assert read(path, sound_speed=1440, draft_m=2)[1] == pytest.approx(2 + 9.6)
    (tmp_path / "cast.csv").write_text("depth,sound speed\n0,1500\n5,1500\n5.01,1440\n30,1440\n")
    assert read(path, sound_speed=tmp_path / "cast.csv")[1] == pytest.approx(9.8, abs=0.002)


@pytest.mark.parametrize(
    ("write", "values", "cause"),
    [
        (table, {"lag_ms": 100}, "no times.*--lag"),
        (lambda p: table(p, TIMES[::-1] * 77 % 60), {"lever_frd": "1,0,0"}, "not follow a track"),
        (lambda p: nmea(p, "SDDBS,,f,10.0,M,,F"), {"draft_m": 0.3}, "DBS.*--draft"),
    ],
)
def test_what_a_table_cannot_take_is_refused(tmp_path, write, values, cause):
    with pytest.raises(InputError, match=cause):
        read(write(tmp_path / "a"), **values)


@pytest.mark.parametrize(
    "flag", [{"draft": 0.3}, {"lever": "1,0,0"}, {"lag": 50}, {"sound_speed": 1450}]
)
def test_finished_heights_take_no_correction(tmp_path, flag):
    with pytest.raises(SettingError, match="finished heights"):
        rossurface.process(table(tmp_path / "a.csv", value="elevation"), **flag)
