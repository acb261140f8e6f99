"""The plane of `Voyage`, seen through a tide, a wrong speed of sound, and an RTK receiver."""

import re
import shutil
import tomllib
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
import rasterio
from click.testing import CliRunner
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from rossurface_plugin import events
from rossurface_plugin.cli import main
from rossurface_plugin.engine import Engine, State
from rossurface_plugin.errors import InputError, SettingError
from rossurface_plugin.sensors import PointStatus
from rossurface_plugin.session import SurveyProject
from rossurface_plugin.settings import Settings
from rossurface_plugin.settings.attachments import keeping_lost_files
from rossurface_plugin.settings.setups import read_setup, setup_text
from rossurface_plugin.sources import FileSource, telemetry
from support.outings import assert_same, cells, played, write_recording
from support.voyage import EPOCH, Voyage, turn

RISE_M_S, GAUGE_M, WATERLINE_M, GEOID_M = 0.02, 2.0, 0.3, 44.0
ANTENNA = 1.5, -0.5, -2.0


class Rising(Voyage):
    def position(self, time):
        return super().position(time) + np.multiply.outer(time, [0, 0, RISE_M_S])


VOYAGE = Rising()
IN_THE_GAUGES_M = GAUGE_M + WATERLINE_M - VOYAGE.altitude


def gauge(folder, times=(-60, 60), start=EPOCH, name="gauge.csv"):
    rows = (
        f"{datetime.fromtimestamp(start + time, UTC).isoformat()},{GAUGE_M + RISE_M_S * time}\n"
        for time in times
    )
    (path := folder / name).write_text("# Datum: LAT\ntime,level_m\n" + "".join(rows))
    return path


def outing(climb=-0.05, **kind):
    stream = [*VOYAGE.telemetry(climb=climb), VOYAGE.home(), *VOYAGE.pings()]
    stream[0] = replace(stream[0], **kind)
    return sorted(stream, key=lambda event: event.arrival_s)


def assert_lands(engine, higher_m=0.0, within_m=0.01):
    assert np.abs(VOYAGE.errors(engine) - higher_m).max() < within_m


@pytest.mark.parametrize(
    ("stream", "vertical"),
    [
        (outing(), "water"),
        (outing(is_boat=True), "vehicle"),
        (outing(climb=0, is_sub=True), "vehicle"),  # its altitude is from the water
    ],
)
def test_a_tide_gives_heights_in_its_datum(tmp_path, stream, vertical):
    engine = VOYAGE.run(stream, tide=gauge(tmp_path), vertical=vertical, waterline_m=WATERLINE_M)
    assert_lands(engine, IN_THE_GAUGES_M)
    survey = engine.survey()
    assert survey.water_level_m == 0
    assert "gauge.csv (LAT); depths below that datum" in survey.vertical_reference


def test_what_does_not_float_is_tied_to_the_tide_once(tmp_path):
    values = {"tide": gauge(tmp_path), "waterline_m": WATERLINE_M, "water_level_m": 0}
    engine = VOYAGE.run(outing(climb=RISE_M_S), **values)
    assert_lands(engine, IN_THE_GAUGES_M + RISE_M_S * 1.033)
    assert engine.survey().water_level_m == 0
    assert "other level" not in engine.status().active_warnings
    assert (
        "other level"
        in VOYAGE.run(outing(), **values | {"water_level_m": 65}).status().active_warnings
    )


def test_the_tide_is_read_by_gps_time_where_the_clock_is_wrong(tmp_path):
    stream = [events.SystemTime(EPOCH + 0.3, EPOCH + 7200.3), *outing(is_boat=True)]
    assert_lands(VOYAGE.run(stream, tide=gauge(tmp_path), waterline_m=WATERLINE_M), IN_THE_GAUGES_M)
    stream += fixes()  # only with which its clock is believed
    engine = VOYAGE.run(stream, tide=gauge(tmp_path, start=EPOCH + 7200), waterline_m=WATERLINE_M)
    assert_lands(engine, IN_THE_GAUGES_M)
    assert "7,200 s off" in engine.status().active_warnings["tide's clock"]


def test_a_short_tide_is_a_state_live_an_error_afterwards_and_mended_by_a_rebuild(tmp_path):
    short = gauge(tmp_path, (-60, 4))
    settings = VOYAGE.settings(tide=short, vertical="water", waterline_m=WATERLINE_M)
    live = Engine(settings)
    for event in outing():
        live.feed(event)
    status = live.status()
    assert (status.state, status.points_used) == (State.NO_TIDE, 15 * 61)
    assert "gauge.csv runs from" in status.advice
    assert "incomplete" in live.survey().vertical_reference

    folder, out = write_recording(tmp_path, outing(), settings), tmp_path / "out.tif"
    result = CliRunner().invoke(main, ["process", str(folder), "--out", str(out)])
    assert (result.exit_code, out.exists()) == (1, False)
    assert "does not span the survey" in result.output
    grid = str(geoid_grid(tmp_path / "geoid.tif"))
    onto_it = ["process", str(folder), "--geoid", grid, "--out", grid]
    assert "one of the files to read" in CliRunner().invoke(main, onto_it).output

    longer = replace(settings, tide=str(gauge(tmp_path)))  # the same file, which has grown
    assert longer.differences(settings) == {"tide"}
    SurveyProject([folder]).correct({"tide": longer.as_text()["tide"]})
    short.unlink()
    assert_lands(played(folder), IN_THE_GAUGES_M)


def test_a_recording_needs_none_of_its_files_and_an_export_names_no_folder(tmp_path):
    (own := tmp_path / "private").mkdir()
    (own / "cast.csv").write_text("0,1480\n40,1440\n")
    settings = VOYAGE.settings(tide=gauge(own), sound_speed=own / "cast.csv", vertical="water")
    folder = write_recording(tmp_path, outing(), settings)
    before = played(folder)
    shutil.rmtree(own)
    moved, out = folder.rename(tmp_path / "elsewhere"), tmp_path / "out.tif"
    assert_same(played(moved).surface, before.surface)
    assert not played(moved).settings.differences(settings)
    command = ["process", str(moved), "--cell", "1", "--out", str(out)]
    assert CliRunner().invoke(main, command).exit_code == 0
    with rasterio.open(out) as raster:
        told = str(raster.tags()) + (moved / "journal.jsonl").read_text()
    assert "cast.csv" in told
    assert tmp_path.name not in told


def test_a_stored_recording_opens_with_its_files():
    engine = played(Path(__file__).parents[1] / "data" / "recording-format-1-files")
    assert engine.settings.sound_speed.data == b"0,1500\n40,1500\n"
    assert_lands(engine, IN_THE_GAUGES_M)


def test_a_file_that_has_gone_keeps_its_content_while_it_is_still_named(tmp_path):
    before = Settings(tide=(path := gauge(tmp_path)))
    path.unlink()
    assert keeping_lost_files(Settings(tide=path), before) == before
    assert keeping_lost_files(Settings(tide=tmp_path / "other.csv"), before).tide.problem


def test_each_day_has_its_own_tide_and_a_lack_on_the_first_is_not_forgotten(tmp_path):
    def day(number, times):
        later_s, values = 86_400 * number, {"vertical": "water", "waterline_m": WATERLINE_M}
        stream = [replace(each, arrival_s=each.arrival_s + later_s) for each in outing()]
        tide = gauge(tmp_path, times, EPOCH + later_s)
        return write_recording(tmp_path, stream, VOYAGE.settings(tide=tide, **values))

    second = day(1, (-60, 60))
    assert_lands(played(day(0, (-60, 60)), second), IN_THE_GAUGES_M)
    with pytest.raises(InputError, match="does not span"):
        played(day(0, (-60, 4)), second)


def test_days_whose_tides_have_different_datums_are_told_of(tmp_path):
    folders = []
    for day, datum in enumerate(("MSL", "LAT")):
        stream = [replace(each, arrival_s=each.arrival_s + 86_400 * day) for each in outing()]
        tide = gauge(tmp_path, start=EPOCH + 86_400 * day, name=f"{day}.csv")
        tide.write_text(tide.read_text().replace("LAT", datum))
        settings = VOYAGE.settings(tide=tide, vertical="water")
        folders.append(write_recording(tmp_path, stream, settings))
    engine = played(*folders)
    assert "different datums" in engine.status().active_warnings["tides' datums"]
    assert "0.csv (MSL), 1.csv (LAT)" in engine.survey().vertical_reference


def test_a_set_up_keeps_a_file_or_a_number(tmp_path):
    settings = Settings(tide=gauge(tmp_path), sound_speed="1480", geoid="0")
    (path := tmp_path / "boat.toml").write_text(setup_text(settings))
    assert tomllib.loads(path.read_text())["sound-speed"] == "1480"
    assert Settings(**read_setup(path)) == settings


def table(tmp_path, clock, **values):
    times = (f"{datetime.fromtimestamp(EPOCH + 3600 + s, UTC):{clock}}" for s in (0, 30))
    rows = (f"{time},45.5,10.600{at},{5 + 0.6 * at}\n" for at, time in enumerate(times))
    (path := tmp_path / "depths.csv").write_text("time,lat,lon,depth\n" + "".join(rows))
    engine = Engine(Settings(tide=gauge(tmp_path), **values))
    engine.run(FileSource([path], engine.settings))
    return engine


def test_a_table_is_reduced_by_the_time_of_each_row(tmp_path):
    for engine in (
        table(tmp_path, "%F %T+01:00"),
        table(tmp_path, "%F %T", table_zone="+1"),
        table(tmp_path, "%T", table_zone="+1", tide_date="2027-01-15"),
    ):
        assert cells(engine) == pytest.approx([GAUGE_M - 5] * 2)
    for clock, cause in (
        ("%F %T", "--table-time-zone"),
        ("%F %TZ", "not span"),
        ("-", "needs the time"),
    ):
        with pytest.raises(InputError, match=cause):
            table(tmp_path, clock)


@pytest.mark.parametrize("step", [1, -1])
def test_a_tables_bare_times_run_on_past_midnight(tmp_path, step):
    (tide := tmp_path / "tide.csv").write_text(
        "time,level_m\n" + "".join(f"{hour % 24}:00,{hour / 10}\n" for hour in range(27))
    )
    rows = ["23:00:00,45.1,9.1,12.3\n", "23:30:00,45.1,9.101,12.35\n", "01:00:00,45.1,9.102,12.5\n"]
    (path := tmp_path / "depths.csv").write_text("time,lat,lon,depth_m\n" + "".join(rows[::step]))
    zones = {"tide_zone": "UTC", "table_zone": "UTC"}
    engine = Engine(Settings(tide=tide, tide_date="2027-01-15", spikes="off", **zones))
    engine.run(FileSource([path], engine.settings))
    assert cells(engine) == pytest.approx([-10] * 3)
    assert "times from 2027-01-15 (--tide-date)" in " ".join(engine.status().remarks)


def test_one_speed_corrects_the_ranges_of_a_sonar_and_not_of_a_lidar():
    class Slow(Rising):
        def ranges(self, times, directions):
            return super().ranges(times, directions) * 1500 / 1440

    stream = [*VOYAGE.telemetry(climb=RISE_M_S), *Slow().pings()]
    assert VOYAGE.errors(VOYAGE.run(stream)).mean() < -0.7
    assert_lands(VOYAGE.run(stream, sound_speed=1440))
    assert_lands(VOYAGE.run(stream, sound_speed=1459.2, sonar_speed_m_s=1520))
    engine = Engine(replace(VOYAGE.settings(sound_speed=1440), profile="aerial-lidar"))
    engine.run(sorted(stream, key=lambda event: event.arrival_s))
    assert VOYAGE.errors(engine).mean() < -0.7
    assert "unused sound_speed" in engine.status().active_warnings


def fixes(float_s=(0, 0), alt_m=0.0, ellipsoid_m=GEOID_M):
    """GPS_RAW_INT at 5 Hz. The two heights are given from the antenna's over the sea."""
    for time in np.arange(0.2, 12, 0.2):
        is_float = float_s[0] <= time < float_s[1]
        height_m = VOYAGE.altitude + RISE_M_S * time - turn(VOYAGE.euler(time)).apply(ANTENNA)[2]
        alt, ellipsoid = (round(1000 * (height_m + is_float + m)) for m in (alt_m, ellipsoid_m))
        place = round(VOYAGE.latitude * 1e7), round(VOYAGE.longitude * 1e7), alt
        time_us = round((VOYAGE.boot_ms / 1000 + time) * 1e6)
        values = (
            time_us,
            6 - int(is_float),
            *place,
            70,
            110,
            0,
            0,
            20,
            ellipsoid * bool(ellipsoid_m),
        )
        yield telemetry.to_event(mavlink.MAVLink_gps_raw_int_message(*values), EPOCH + time + 0.01)


def by_rtk(told, **values):
    stream = [*outing(climb=RISE_M_S - 0.005, is_boat=True), *told]
    stream = [
        replace(e, place=replace(e.place, altitude_m=e.place.altitude_m + 3))  # a barometer's
        if isinstance(e, events.Position)
        else e
        for e in stream
    ]
    return VOYAGE.run(stream, vertical="rtk", antenna_frd=ANTENNA, **values)


def geoid_grid(path, west=5.0):
    """A slope, which is 44.5 m high at the voyage."""
    latitudes, longitudes = np.meshgrid([61, 60, 59], [5, 6, 7], indexing="ij")
    heights = 44.5 + 2 * (latitudes - VOYAGE.latitude) - (longitudes - VOYAGE.longitude)
    place = {"crs": "EPSG:4326", "transform": rasterio.Affine(1, 0, west - 0.5, 0, -1, 61.5)}
    with rasterio.open(path, "w", None, 3, 3, 1, dtype="float32", **place) as grid:
        grid.write(heights, 1)
    return path


def test_rtk_heights_have_the_geoid_taken_off_once(tmp_path):
    engine = by_rtk(fixes(alt_m=-2.5), waterline_m=WATERLINE_M)
    assert_lands(engine, GEOID_M, 0.015)
    assert engine.survey().vertical_reference.startswith(
        "metres above the WGS 84 ellipsoid, by RTK"
    )
    water_m = VOYAGE.altitude + GEOID_M - WATERLINE_M
    assert engine.survey().water_level_m == pytest.approx(water_m, abs=0.03)
    assert_lands(by_rtk(fixes(), geoid=GEOID_M), 0, 0.015)
    for name in ("geoid.tif", "geoid.gtx"):
        assert_lands(by_rtk(fixes(), geoid=geoid_grid(tmp_path / name)), -0.5, 0.015)
    # An ArduPilot that is set to ellipsoidal heights adds its geoid to alt_ellipsoid again.
    twice = fixes(alt_m=GEOID_M, ellipsoid_m=2 * GEOID_M)
    assert_lands(by_rtk(twice, geoid=GEOID_M, rtk_height="altitude"), 0, 0.015)

    engine = VOYAGE.run([*outing(climb=RISE_M_S), *fixes()], geoid=GEOID_M)
    assert_lands(engine)
    assert "unused geoid" in engine.status().active_warnings


def test_a_float_fix_is_bridged_for_the_hold_and_never_used():
    assert not by_rtk(fixes(float_s=(4, 8))).status().points[PointStatus.NO_RTK]
    engine = by_rtk(fixes(float_s=(4, 99)), rtk_hold_s=2, geoid=GEOID_M)
    assert_lands(engine, 0, 0.025)
    status = engine.status()
    assert (status.state, status.points_used) == (State.NO_RTK, 24 * 61)
    assert "no RTK height" in status.active_warnings["no rtk"]


def test_a_step_between_the_altitude_and_the_receiver_is_told():
    assert "rtk step" not in by_rtk(fixes()).status().active_warnings
    told = [*list(fixes())[:30], *list(fixes(ellipsoid_m=GEOID_M + 1.2))[30:]]
    (said,) = re.findall(r"\d\d:\d\d:\d\d", by_rtk(told).status().active_warnings["rtk step"])
    assert said in [f"{datetime.fromtimestamp(EPOCH + s, UTC).astimezone():%T}" for s in (6, 7)]


def test_why_there_is_no_rtk_height_is_said(tmp_path):
    with pytest.raises(InputError, match="MAVLink 2"):
        by_rtk(fixes(ellipsoid_m=0)).survey()
    with pytest.raises(InputError, match=r"far\.tif does not cover"):
        by_rtk(fixes(), geoid=geoid_grid(tmp_path / "far.tif", west=20)).survey()
    with pytest.raises(InputError, match="no geoid grid"):
        by_rtk([], geoid=gauge(tmp_path))
    with pytest.raises(SettingError, match="combined with a Tide"):
        by_rtk([], tide=gauge(tmp_path))
