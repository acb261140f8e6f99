"""Points from a rolling, spinning vehicle must land on the plane that they came from."""

import re
from dataclasses import replace

import numpy as np
import pytest

from rossurface_plugin import events
from rossurface_plugin.engine import Engine
from rossurface_plugin.errors import SettingError
from rossurface_plugin.events import Skip
from rossurface_plugin.sensors import PointStatus
from support import messages
from support.voyage import ANGLES, Voyage, cells

# A point lies up to 1 cm each way from its cell's centre, which is 4 mm on this slope.
EXACT_M = 0.006


def assert_exact(voyage, engine, offset=0.0, share=1.0):
    status = engine.status()
    assert status.points_used >= share * sum(status.points.values()) > 0
    assert np.abs(voyage.errors(engine) - offset).max() < EXACT_M


@pytest.mark.parametrize(
    "voyage",
    [
        Voyage(),
        Voyage(mount=(20, -75, 40), lever=(-2, 1, -0.5)),
        Voyage(latitude=-0.00001, longitude=179.99995, altitude=-30),
        Voyage(boot_ms=2**32 - 5000),
        Voyage(rate=5),
    ],
    ids=["plain", "skewed mount", "equator and antimeridian", "clock wrap", "five times as fast"],
)
@pytest.mark.parametrize("time", ["arrival", "stamp"])
def test_each_beam_gets_the_pose_of_its_own_instant(voyage, time):
    stream = voyage.telemetry() + voyage.pings(period=0.01)
    assert_exact(voyage, voyage.run(stream, time=time))


@pytest.mark.parametrize("time", ["arrival", "stamp"])
def test_a_cloud_stamped_at_its_end(time):
    voyage, offsets = Voyage(), np.linspace(-0.1, 0, len(ANGLES))
    directions = np.column_stack([np.cos(ANGLES), 0 * ANGLES, np.sin(ANGLES)])
    stream = voyage.telemetry()
    for end in np.arange(2, 10, 0.37):
        xyz = voyage.ranges(end + offsets, directions)[:, None] * directions
        cloud = messages.cloud(xyz, voyage.arrival(end), time=offsets.astype("f4"))
        stream.append(events.SensorMessage(voyage.arrival(end), "/points", cloud))
    assert_exact(voyage, voyage.run(stream, time=time))


@pytest.mark.parametrize("lag_s", [0.25, -1.9])
def test_lag_with_arrival_time(lag_s):
    voyage = Voyage()
    stream = voyage.telemetry() + voyage.pings(lag=lag_s)
    assert_exact(voyage, voyage.run(stream, lag_ms=lag_s * 1000))
    assert np.abs(voyage.errors(voyage.run(stream))).max() > 0.5


def test_lag_with_stamps_is_the_telemetrys_delay():
    voyage = Voyage()
    late = [replace(event, arrival_s=event.arrival_s + 0.3) for event in voyage.telemetry()]
    assert_exact(voyage, voyage.run(late + voyage.pings(lag=0.07), time="stamp", lag_ms=300))


def test_stamps_from_another_clock_give_way_to_arrival_with_a_warning():
    voyage = Voyage()
    engine = voyage.run(voyage.telemetry() + voyage.pings(stamp_error=-37), time="stamp")
    assert_exact(voyage, engine)
    assert "37.0 s off" in engine.status().warnings[0]


def test_synchronised_stamps_outlast_a_link_that_falls_behind():
    voyage = Voyage()
    pings = voyage.pings(1, 4) + voyage.pings(4, 8, lag=3.5)
    assert_exact(voyage, voyage.run(voyage.telemetry() + pings, time="stamp"))


@pytest.mark.parametrize(("stall_s", "all_placed"), [(1.4, True), (2.4, False)])
def test_a_message_waits_a_second_and_a_half_for_its_pose(stall_s, all_placed):
    voyage = Voyage()
    start, end = voyage.arrival(6), voyage.arrival(6 + stall_s)
    stalled = [
        replace(each, arrival_s=end) if start < each.arrival_s < end else each
        for each in voyage.telemetry()
    ]
    status = voyage.run(stalled + voyage.pings()).status()
    assert (status.points[PointStatus.NO_POSE] == 0) == all_placed


def test_a_few_scans_before_the_first_pose_are_counted_and_raise_no_warning():
    voyage = Voyage()
    status = voyage.run(voyage.telemetry(1.6, 5) + voyage.pings(1, 4)).status()
    assert status.points[PointStatus.NO_POSE] > 0.1 * status.points[PointStatus.KEPT] > 0
    assert not status.warnings


def test_points_in_a_telemetry_gap_are_dropped_and_counted():
    voyage = Voyage()
    engine = voyage.run(voyage.telemetry(0, 4) + voyage.telemetry(8, 12) + voyage.pings())
    assert 17 <= engine.status().points[PointStatus.NO_POSE] / len(ANGLES) <= 20
    assert re.match(r"3\d% of the good points were lost", engine.status().warnings[0])
    assert np.abs(voyage.errors(engine)).max() < 0.2  # the edges are carried on by their rates


def test_doubled_and_reordered_telemetry():
    voyage, random = Voyage(), np.random.default_rng(4)
    telemetry = voyage.telemetry()
    echoes = [
        replace(each, arrival_s=each.arrival_s + random.uniform(0, 0.6)) for each in telemetry
    ]
    assert_exact(voyage, voyage.run(telemetry + echoes + voyage.pings()))


def test_the_survey_goes_on_after_a_reboot():
    voyage = Voyage()
    after = replace(voyage, boot_ms=-4000).telemetry(7, 14)
    engine = voyage.run(
        voyage.telemetry(0, 5) + after + voyage.pings(1, 4.8) + voyage.pings(7.2, 13)
    )
    assert_exact(voyage, engine)
    assert "rebooted" in engine.status().warnings[0]


@pytest.mark.parametrize("index", [0, 1, 50])
@pytest.mark.parametrize("jump", [(40, 0, 0), (3e6, -4e6, 0), (0, 0, 500)])
def test_one_wild_fix_changes_nothing(index, jump):
    voyage = Voyage()
    stream = voyage.telemetry()
    stream[2 + 2 * index] = replace(stream[2 + 2 * index], place=voyage.place(*jump))
    engine = voyage.run(stream + voyage.pings())
    assert_exact(voyage, engine)
    assert engine.crs.to_epsg() == 32631
    assert engine.status().skipped[Skip.WILD_FIX] >= 1


def test_a_jump_that_lasts_is_followed_and_nothing_is_smeared_across_it():
    voyage = Voyage()
    moved = replace(voyage, latitude=voyage.latitude + 0.01)
    engine = voyage.run(voyage.telemetry(0, 6) + moved.telemetry(6, 12) + voyage.pings())
    _, north, _ = voyage.local_cells(engine)
    here, there = np.abs(north) < 60, np.abs(north - 1114) < 60
    assert (here | there).all()
    assert 0.45 < there.mean() < 0.55


@pytest.mark.parametrize(("ekf_has_position", "share"), [(False, 0.5), (True, 1.0)])
def test_a_position_is_stale_without_gps_unless_the_ekf_vouches_for_it(ekf_has_position, share):
    voyage = Voyage()
    lost = [
        events.GpsStatus(voyage.arrival(5.95), events.FixType.NONE, None),
        events.EkfStatus(voyage.arrival(5.95), ekf_has_position),
    ]
    status = voyage.run(voyage.telemetry() + lost + voyage.pings()).status()
    assert status.points_used / sum(status.points.values()) == pytest.approx(share, abs=0.03)


@pytest.mark.parametrize(
    ("values", "climb", "offset", "level"),
    [
        ({"vertical": "water"}, 0.1, 0, 100),
        ({"vertical": "water", "waterline_m": 0.3}, 0.1, 0, 99.7),
        ({"vertical": "water", "water_level_m": 12, "waterline_m": 0.3}, 0.1, -87.7, 12),
        ({"water_level_m": 12, "waterline_m": 0.3}, 0, -87.7, 12),
        ({}, 0, 0, None),
    ],
)
def test_heights_hold_although_the_barometer_drifts_and_home_moves(values, climb, offset, level):
    voyage = Voyage()
    homes = [voyage.home(0, up=2), voyage.home(0.5), voyage.home(6, up=0.8)]
    engine = voyage.run(voyage.telemetry(climb=climb) + homes + voyage.pings(), **values)
    assert_exact(voyage, engine, offset)
    assert engine.survey().water_level_m == pytest.approx(level)


def test_a_fixed_pose_needs_no_vehicle():
    voyage = Voyage(lever=(0, 0, 0))
    ping = events.SensorMessage(0.0, "/range", messages.beam(10.0))
    pose = (voyage.latitude, voyage.longitude, 50, 0, 30, 90)  # facing east, nose up
    (east,), (north,), (up,) = voyage.local_cells(voyage.run([ping], pose=pose))
    assert (east, north, up) == pytest.approx((5, 0, 50 - 8.660), abs=0.015)


def test_sampling_is_counted_and_repeatable():
    voyage = Voyage()
    stream = voyage.telemetry() + voyage.pings()
    one, other = (voyage.run(stream, points_per_message=10) for _ in range(2))
    assert one.status().points[PointStatus.NOT_SAMPLED] == 50 * 51
    assert np.array_equal(cells(one.surface), cells(other.surface))


def test_resuming_keeps_the_surface_and_its_water_level():
    voyage = Voyage()
    engine = voyage.run(
        [*voyage.telemetry(0, 6), voyage.home(), *voyage.pings(1, 5)], vertical="water"
    )
    before = engine.survey()
    with pytest.raises(SettingError, match="Cell size"):
        engine.resume(voyage.settings(vertical="water", cell_m=1))
    engine.resume(voyage.settings(vertical="water"))
    later = [voyage.home(6, up=3), *voyage.telemetry(6, 12), *voyage.pings(7, 11)]
    engine.run(sorted(later, key=lambda event: event.arrival_s))
    assert_exact(voyage, engine)
    assert engine.surface.measured_cells > 1.9 * before.surface.measured_cells


def test_a_typed_crs_is_used():
    voyage = Voyage()
    engine = Engine(voyage.settings(crs="EPSG:3035"))  # not conformal, and its axes are north, east
    engine.run(sorted(voyage.telemetry() + voyage.pings(), key=lambda event: event.arrival_s))
    assert engine.crs.to_epsg() == 3035
    assert_exact(voyage, engine)


@pytest.mark.parametrize(
    ("boot_ms", "rebooted"), [(50_000, False), (-590_000, True), (-300_000, True)]
)
def test_a_reboot_between_stop_and_resume_is_noticed(boot_ms, rebooted):
    voyage = Voyage()
    engine = voyage.run(voyage.telemetry() + voyage.pings())
    engine.resume(engine.settings)
    engine.run(replace(voyage, boot_ms=boot_ms).telemetry(600, 601))
    engine.resume(engine.settings)
    assert any("rebooted" in warning for warning in engine.status().warnings) == rebooted


def test_stale_fixes_from_yesterdays_site_do_not_anchor_the_survey():
    voyage = Voyage()
    stale = replace(voyage, latitude=41.0, longitude=29.0).telemetry(-3, 0)
    engine = voyage.run(stale + voyage.telemetry() + voyage.pings())
    assert engine.crs.to_epsg() == 32631
    assert_exact(voyage, engine)
