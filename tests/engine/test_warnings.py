from dataclasses import replace

import numpy as np
import pytest

from rossurface_plugin import events
from rossurface_plugin.engine import Engine
from rossurface_plugin.events import FixType
from support import messages
from support.outings import assert_same
from support.voyage import Voyage

VOYAGE = Voyage()
TELEMETRY, PINGS = VOYAGE.telemetry(0, 20), VOYAGE.pings(1, 20)


def active_warnings(stream, **values):
    return VOYAGE.run(stream, **values).status().active_warnings


def delayed(stream, delay_at):
    start = VOYAGE.arrival(0)
    return [replace(e, arrival_s=e.arrival_s + delay_at(e.arrival_s - start)) for e in stream]


def test_a_queue_that_fills_is_told_for_its_own_link_even_with_clocks_far_apart():
    def filling(time):
        return max(time - 8, 0) * 0.1

    pings = VOYAGE.pings(1, 20, stamp_error=-86_400)
    found = active_warnings(TELEMETRY + delayed(pings, filling))
    assert "has grown by 1.0 s" in found["rosbridge delay"]
    assert "MAVLink delay" not in found
    assert "rosbridge delay" not in (found := active_warnings(delayed(TELEMETRY, filling) + pings))
    assert "MAVLink link has grown by 1.0 s" in found["MAVLink delay"]


@pytest.mark.parametrize(
    "delay_at",
    [
        lambda _: 0.9,
        lambda time: 0.45 * (time * 7.3 % 1),
        lambda time: max(2 - abs(time - 9), 0) / 2,
    ],
    ids=["steady", "jitter", "a queue that has drained"],
)
def test_other_delays_are_no_growth(delay_at):
    found = active_warnings(delayed(TELEMETRY, delay_at) + delayed(PINGS, delay_at))
    assert not [kind for kind in found if "delay" in kind]


@pytest.mark.parametrize("stamp", [0, 1234.5])
def test_stamps_that_stand_still_are_no_growth(stamp):
    pings = [replace(ping, fields=messages.beam(9, stamp)) for ping in PINGS]
    assert not active_warnings(TELEMETRY + pings)


@pytest.mark.parametrize(
    ("later", "kind", "words"),
    [
        ([(FixType.RTK_FLOAT, 20, 0.7)], "poor fix", "from RTK fixed to RTK float"),
        ([(FixType.RTK_FIXED, 5, 0.7)], "poor fix", "only 5 satellites"),
        ([(FixType.RTK_FIXED, None, 3.1)], "poor fix", "HDOP of 3.1"),
        ([(FixType.PLAIN, 9, 1)] * 6 + [(FixType.RTK_FIXED, 20, 1)], "fix was poor", "for 6 s"),
    ],
)
def test_a_fix_that_degrades(later, kind, words):
    reports = [(FixType.PLAIN, 9, 1), (FixType.RTK_FIXED, 20, 0.7), *later]
    gps = [
        events.GpsStatus(VOYAGE.arrival(at), fix, None, *more)
        for at, (fix, *more) in enumerate(reports)
    ]
    assert not active_warnings(TELEMETRY + PINGS + gps[:2])
    assert words in active_warnings(TELEMETRY + PINGS + gps)[kind]


def test_slow_positions_are_named():
    slow = [e for e in TELEMETRY if not isinstance(e, events.Position) or e.boot_ms % 1000 == 0]
    assert "POSITION_INT arrives at only 1.0 Hz" in active_warnings(slow + PINGS)["slow telemetry"]


@pytest.mark.parametrize(
    ("is_boat", "mount", "is_warned"),
    [(True, (0, 90, 0), True), (True, (0, -90, 0), False), (False, (0, 90, 0), False)],
)
def test_a_sonar_that_seems_to_look_up_from_a_boat(is_boat, mount, is_warned):
    heartbeat = events.Heartbeat(VOYAGE.arrival(0.5), 1, is_boat)
    found = active_warnings([*TELEMETRY, heartbeat, *PINGS], mount_deg=mount)
    assert ("above the water" in found) == is_warned


def test_a_scan_with_no_angles_is_spread_round_the_circle():
    fields = messages.fan(np.full(8, 5.0), np.zeros(8))
    engine = VOYAGE.run([events.SensorMessage(0, "/scan", fields)], pose="45,9,0")
    assert "over 360°" in engine.status().active_warnings["no angles"]
    x, y, _ = engine.sweeps.view.sweeps[0].scan.xyz.T
    assert np.degrees(np.arctan2(y, x)) % 360 == pytest.approx(range(0, 360, 45))


@pytest.mark.parametrize(
    "values",
    [
        {"cell_m": 0.5, "min_clearance_m": 50},
        {"cell_m": None, "vertical": "water", "heave": "on", "estimator": "cube"},
        {"cell_m": 0.5, "estimator": "median", "max_tiles": 2},
    ],
)
def test_asking_for_the_status_changes_no_cell(values):
    stream = [*VOYAGE.telemetry(0, 6), VOYAGE.home(2), *VOYAGE.pings(0, 6)]
    unwatched, watched = VOYAGE.run(stream, **values), Engine(VOYAGE.settings(**values))
    for event in sorted(stream, key=lambda event: event.arrival_s):
        watched.feed(event)
        watched.status()
    watched.finish()
    assert watched.has_surface
    assert_same(watched.surface, unwatched.surface)
    assert watched.status().points == unwatched.status().points
    assert watched.survey().settings == unwatched.survey().settings


@pytest.mark.parametrize(
    ("links", "attitude", "position"),
    [("both", "ATTITUDE", "GLOBAL_POSITION_INT"), ("ros", "the orientation", "NavSatFix")],
)
def test_advice_names_the_messages_of_the_link_that_gives_the_pose(links, attitude, position):
    slow = [each for each in TELEMETRY if getattr(each, "boot_ms", 0) % 500 == 0]
    assert f"{attitude} arrives" in active_warnings(slow + PINGS, links=links)["slow telemetry"]
    late = VOYAGE.run(VOYAGE.telemetry(0, 1.5) + VOYAGE.pings(0.1, 1), links=links, lag_ms=2000)
    assert f"that {attitude} and {position} arrive" in late.status().advice
