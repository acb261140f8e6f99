"""Hazards stay in the surface or are listed, and what is only noise does neither."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import rasterio
from click.testing import CliRunner

from rossurface_plugin.cli import main
from rossurface_plugin.engine import Engine
from rossurface_plugin.events import Tick
from rossurface_plugin.export import write_survey
from rossurface_plugin.quality.bed_object import UnconfirmedReason
from rossurface_plugin.quality.objects import find_objects
from rossurface_plugin.recording.edits import Rejection
from rossurface_plugin.render.relief import Relief
from rossurface_plugin.sensors import PointStatus
from rossurface_plugin.settings import Settings
from rossurface_plugin.sources import FileSource
from support import shoals
from support.files import write_tlog
from support.outings import assert_same, cells, write_recording
from support.shoals import FAN, lanes, local, write_table

DATA = Path(__file__).parents[1] / "data"
SETTINGS = Settings.for_profile("sea-bed", cell_m=0.5, vertical="water", water_level_m=0, fill_m=4)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def bed(places, depth_m=6.0):
    return depth_m + np.random.default_rng(0).normal(0, 0.02, len(places))


def pings_at(places, east_m, count, north_m=20):
    """Those of one line that are the first to the north of that place."""
    own = np.flatnonzero((places[:, 0] == east_m) & (places[:, 1] >= north_m - 1e-6))
    return own[np.argsort(places[own, 1])][:count]


def surveyed(events, rejections=()):
    engine = Engine(SETTINGS)
    engine.reject(rejections)
    engine.run(events)
    return engine


def as_table(places, depths):
    return FileSource([write_table(Path("depths.csv"), places, depths)], SETTINGS)


def as_tlog(places, depths):
    write_tlog(Path("boat.tlog"), shoals.autopilot_depths(places, depths))
    return FileSource([Path("boat.tlog")], SETTINGS)


def least_depth_m(engine):
    return -cells(engine, "highest").max()


def spikes(engine):
    return engine.status().points.get(PointStatus.SPIKE, 0)


def listed(engine):
    return find_objects(engine.surface, 0.3)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("source", [as_table, as_tlog, shoals.range_topic])
@pytest.mark.parametrize(
    ("tops_m", "bed_m", "apart_m", "step_m"),
    [
        ([1.17, 1.18, 1.2], 6, 2, 2),
        ([1.2, 1.6], 6, 5, 1),
        ([9.0, 10.5], 25, 2, 0.4),
        ([2.0, 3.2, 1.1], 5, 4, 1),
        ([1.2], 6, 2, 2),
    ],
)
def test_a_wreck_that_several_lines_cross_stays_whole(source, tops_m, bed_m, apart_m, step_m):
    places = lanes(6, apart_m, step_m)
    depths = bed(places, bed_m)
    for lane in range(1, 5):
        depths[pings_at(places, lane * apart_m, len(tops_m))] = np.add(tops_m, lane / 50)
    engine = surveyed(source(places, depths))
    assert (spikes(engine), engine.status().points_used) == (0, len(places))
    search = listed(engine)
    assert not search.unconfirmed
    assert max(each.top_m for each in search.confirmed) == pytest.approx(-min(tops_m), abs=0.05)


@pytest.mark.parametrize("pings", [2, 3, 10])
def test_a_reef_on_one_line_stays_and_is_listed_as_unconfirmed(pings):
    places = lanes(1, 0, 2, 140)
    depths = bed(places)
    depths[30 : 30 + pings] -= 4.9
    engine = surveyed(as_table(places, depths))
    (found,) = listed(engine).objects
    assert (spikes(engine), found.reason, found.soundings) == (0, UnconfirmedReason.ONE_LINE, pings)
    assert -found.top_m == pytest.approx(depths.min(), abs=0.001)


def test_one_ping_stays_where_another_line_measured_the_same_ground():
    places = lanes(2, 1, 1)
    depths = bed(places)
    depths[pings_at(places, 0, 15, 12)] = depths[pings_at(places, 1, 1)] = 2
    assert spikes(surveyed(as_table(places, depths))) == 0


@pytest.mark.parametrize("step_m", [0.2, 2])
@pytest.mark.parametrize("kind", ["any depth", "one depth", "double echo"])
def test_lone_spikes_go(kind, step_m):
    places, random = lanes(12, 2, step_m, 100), np.random.default_rng(1)
    depths = bed(places)
    false = np.arange(20, len(places) - 40, 37)
    false += random.integers(0, 20, len(false))
    values = {"any depth": random.uniform(0.6, 5, len(false)), "one depth": 1.5, "double echo": 12}
    depths[false] = values[kind]
    engine = surveyed(as_table(places, depths))
    search = listed(engine)
    assert (spikes(engine), search.confirmed) == (len(false), ())
    # Two that agree by chance on neighbouring lines cannot be told from a wreck, and are listed.
    assert [each.soundings for each in search.unconfirmed] in ([], [2])


def test_a_double_echo_goes_though_every_line_has_it():
    places = lanes(5, 2, 1)
    depths = bed(places)
    depths[np.abs(places[:, 1] - 20) < 2] *= 2
    assert cells(surveyed(as_table(places, depths)), "lowest").min() > -6.1


def ragged_on_one_line():
    places = lanes(5, 1, 0.5)
    depths = bed(places)
    depths[pings_at(places, 2, 3)] = 2.4, 1.3, 3.5
    return places, depths


@pytest.mark.parametrize("source", [as_table, shoals.range_topic])
def test_a_dropped_shoal_is_listed_and_never_filled_over(source):
    engine = surveyed(source(*ragged_on_one_line()))
    (found,), surface = listed(engine).objects, engine.surface
    assert (found.reason, found.top_m, spikes(engine)) == (
        UnconfirmedReason.DROPPED,
        pytest.approx(-1.3),
        3,
    )
    assert local(engine, found.x, found.y) == pytest.approx((2, 20.5), abs=0.05)
    with rasterio.open(write_survey(engine.survey(), Path("a.tif"))[0]) as raster:
        at, beside = raster.sample([(found.x, found.y), (found.x + 0.5, found.y + 3)], 1)
        assert (at[0], beside[0]) == (raster.nodata, pytest.approx(-6, abs=0.1))
    drawn = Relief(0.5, 8).update({key: surface.measured(key) for key in surface.take_changes()})
    (column, across), (row, up) = (divmod(int(each // 0.5), 32) for each in (found.x, found.y))
    assert np.isnan(drawn[column, row].heights[up, across])


def test_a_rejected_shoal_is_not_listed():
    events = shoals.range_topic(*ragged_on_one_line())
    half_s = (events[0].arrival_s + events[-1].arrival_s) / 2
    assert listed(surveyed(events, [Rejection(start_s=half_s - 5, end_s=half_s + 5)])).objects == ()


def test_every_output_has_the_dropped_shoal_and_so_has_the_geotiff():
    write_table(Path("depths.csv"), *ragged_on_one_line())
    said = run("process", "depths.csv", "--out", "a.tif", "--placed-points", "a.xyz").output
    assert "spike filter dropped: 1, with a least depth of 1.30 m" in said
    said = run("report", "depths.csv", "--out", "a.html", "--objects", "a.geojson").output
    assert "0 objects found, and 1 unconfirmed with a least depth of 1.30 m" in said
    page = Path("a.html").read_text(encoding="utf-8")
    assert "<td><b>1.30</b></td><td>4.7</td><td>dropped shoal</td>" in page
    (row,) = json.loads(run("quality", "a.tif", "--json", "--objects", "a.csv").stdout)["objects"]
    assert (row["status"], row["reason"]) == ("unconfirmed", "dropped shoal")
    for path in (Path("a.geojson"), DATA / "objects-format-2.geojson"):
        (feature,) = json.loads(path.read_text())["features"]
        assert feature["properties"].keys() == row.keys()
        assert feature["properties"]["least_depth_m"] == row["least_depth_m"] == 1.3
    for path in (Path("a.csv"), DATA / "objects-format-2.csv"):
        (line,) = csv.DictReader(path.read_text().splitlines())
        assert (line["status"], line["objects_format"]) == ("unconfirmed", "2")
    assert "1 unconfirmed" in run("quality", DATA / "surface-format-3-shoal.tif").output


@pytest.mark.parametrize("text", ["{", "[1]", '[{"x": NaN}]'])
def test_a_damaged_list_of_shoals_is_refused(text):
    write_table(Path("depths.csv"), *ragged_on_one_line())
    run("process", "depths.csv", "--out", "a.tif")
    with rasterio.open("a.tif", "r+", IGNORE_COG_LAYOUT_BREAK="YES") as raster:
        raster.update_tags(SHOALS=text)
    assert "list of shoals that cannot be read" in run("quality", "a.tif").output


def over_a_pile(lines, top_m=8.0):
    """A pile 0.4 m wide in 14 m of water. The lines run straight over it, there and back."""
    places = lanes(lines, 0, 0.2, 24)
    ranges = np.tile(14 / np.cos(FAN), (len(places), 1))
    ranges += np.random.default_rng(0).normal(0, 0.02, ranges.shape)
    hits = (np.abs(places[:, 1:] - 12) < 0.25) & (np.abs(top_m * np.tan(FAN)) < 0.2)
    return places, np.where(hits, top_m / np.cos(FAN), ranges), hits


@pytest.mark.parametrize("top_m", [8.0, 3.0])
def test_a_pile_under_one_swath_is_listed_and_under_two_is_in_the_surface(top_m):
    places, ranges, hits = over_a_pile(1, top_m)
    engine = surveyed(shoals.swath(places, ranges))
    (found,) = listed(engine).objects
    assert (found.reason, found.soundings) == (UnconfirmedReason.DROPPED, hits.sum())
    assert (found.top_m, found.height_m) == pytest.approx((-top_m, 14 - top_m), abs=0.1)
    assert least_depth_m(engine) > 13.8

    events = shoals.swath(*over_a_pile(2, top_m)[:2])
    engine = surveyed(events)
    (found,) = listed(engine).objects
    assert (found.reason, spikes(engine)) == (None, 0)
    assert (least_depth_m(engine), -found.top_m) == pytest.approx((top_m, top_m), abs=0.02)


@pytest.mark.parametrize(("top_m", "length_m"), [(1.2, 3), (2.5, 2), (1.5, 15)])
def test_a_rough_wreck_as_near_as_bubbles_stays_under_one_swath(top_m, length_m):
    places = lanes(1, 0, 0.2, 30)
    ranges = np.tile(7 / np.cos(FAN), (len(places), 1))
    is_over = (places[:, 1:] > 12) & (places[:, 1:] < 12 + length_m)
    hits = is_over & (np.abs(top_m * np.tan(FAN)) < 1.5)
    rough = top_m / np.cos(FAN) + np.random.default_rng(0).uniform(0, 0.4, ranges.shape)
    engine = surveyed(shoals.swath(places, np.where(hits, rough, ranges)))
    assert spikes(engine) < hits.sum() / 100
    assert max(each.top_m for each in listed(engine).objects) == pytest.approx(-top_m, abs=0.05)


def test_the_strips_of_a_wreck_under_a_single_beam_are_one_object():
    places = lanes(9, 3, 1)
    depths = np.where((np.abs(places - (9, 20)) < (4, 1.5)).all(axis=1), 2.5, 6)
    write_table(Path("depths.csv"), places, depths)
    (row,) = json.loads(run("quality", "depths.csv", "--cell", 1, "--json").stdout)["objects"]
    assert (row["least_depth_m"], row["soundings"], row["status"]) == (2.5, 9, "confirmed")


def test_confirmed_returns_are_the_same_live_and_are_among_the_placed_points(tmp_path):
    places, ranges, _ = over_a_pile(2)
    events, live = shoals.swath(places, ranges), Engine(SETTINGS)
    for number, event in enumerate(events):
        live.feed(Tick(event.arrival_s))
        live.feed(event)
        if live.has_surface and not number % 50:
            live.survey()
    live.finish()
    assert_same(live.surface, (rebuilt := surveyed(events)).surface)
    assert live.survey().surface.shoal_clusters == rebuilt.surface.shoal_clusters != ()
    folder = write_recording(tmp_path, events, SETTINGS)
    run("process", folder, "--out", "a.tif", "--placed-points", "a.xyz")
    rows = [line.split() for line in Path("a.xyz").read_text().splitlines() if line[0].isdigit()]
    assert (len(rows), max(float(row[2]) for row in rows)) == (ranges.size, pytest.approx(-8))


def test_a_fish_on_each_pass_confirms_nothing_and_bubbles_are_not_listed():
    places, random = lanes(2, 0, 0.2, 24), np.random.default_rng(2)
    ranges = np.tile(14 / np.cos(FAN), (len(places), 1))
    ranges[60:64, 98:103], ranges[178:182, 98:103] = 8, 9
    for first in (20, 90, 150, 215):
        plume = ranges[first : first + 8, 80:120]
        is_bubble = random.random(plume.shape) < 0.85
        plume[is_bubble] = random.normal(2.5, 0.15, is_bubble.sum())
    is_lone = random.random(ranges.shape) < 0.02
    is_lone[56:68] = is_lone[174:186] = False  # the filter keeps a fish that a spike touches
    ranges[is_lone] = random.uniform(0.6, 9, is_lone.sum())
    engine = surveyed(shoals.swath(places, ranges))
    assert least_depth_m(engine) > 13.9
    assert [round(each.top_m) for each in listed(engine).unconfirmed] == [-8, -9]
