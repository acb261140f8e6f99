"""After a boot, ArduPilot counts its altitude and home from 0 m until the EKF is ready."""

from dataclasses import replace

import numpy as np
import pytest

from rossurface_plugin import events
from support.voyage import Voyage

VOYAGE = Voyage(boot_ms=20_000)


def booting(voyage=VOYAGE, ready_s=5.0, home_s=8.0, status_from_s=0.9, start_s=0.0):
    """As ArduRover does it. Its status comes once a second, after the first positions."""
    stream = []
    for each in voyage.telemetry(start_s, start_s + 12):
        time = each.arrival_s - voyage.arrival(start_s)
        if isinstance(each, events.Position):
            altitude_m = voyage.altitude if time >= ready_s else -0.3
            home_m = voyage.altitude if time >= home_s else -0.3
            place = replace(each.place, altitude_m=altitude_m)
            each = replace(each, place=place, over_home_m=altitude_m - home_m)
        stream.append(each)
    for time in np.arange(12):
        at_s = voyage.arrival(start_s + time)
        fix = events.GpsStatus(at_s + 0.9, events.FixType.PLAIN, None, altitude_m=voyage.altitude)
        stream += [fix, voyage.home(start_s + time, -(voyage.altitude + 0.3) * (time < home_s))]
        if time + 0.9 >= status_from_s:
            stream.append(events.EkfStatus(at_s + 0.9, time + 0.9 >= ready_s))
    return stream


@pytest.mark.parametrize("vertical", ["vehicle", "water"])
@pytest.mark.parametrize(
    "how",
    [{}, {"home_s": 99}, {"status_from_s": 99}, {"status_from_s": 3}],
    ids=["home follows", "armed too early", "no status", "late status"],
)
def test_no_pose_and_no_home_counts_before_the_ekf_is_ready(how, vertical):
    engine = VOYAGE.run(booting(**how) + VOYAGE.pings(0.2), vertical=vertical, heave="off")
    assert np.abs(VOYAGE.errors(engine)).max() < 0.02
    assert 25 * 61 <= engine.status().points_used <= 32 * 61


def test_it_starts_anew_after_a_reboot():
    rebooted = Voyage(boot_ms=-10_000)
    stream = booting(ready_s=0, home_s=0) + booting(rebooted, start_s=14) + VOYAGE.pings(1, 25)
    engine = VOYAGE.run(stream, vertical="vehicle")
    assert np.abs(VOYAGE.errors(engine)).max() < 0.1
    assert engine.status().points_used >= (55 + 25) * 61


@pytest.mark.parametrize("status_from_s", [0.9, 99])
def test_a_vehicle_at_sea_level_loses_nothing(status_from_s):
    voyage = Voyage(altitude=0.5, boot_ms=20_000)
    stream = booting(voyage, ready_s=0, home_s=0, status_from_s=status_from_s)
    engine = voyage.run(stream + voyage.pings(), vertical="water", heave="off")
    assert engine.status().points_used == 50 * 61
    assert np.abs(voyage.errors(engine)).max() < 0.02


def test_a_boat_that_was_armed_too_early_is_not_taken_to_fly():
    stream = [
        replace(each, is_boat=True) if isinstance(each, events.Heartbeat) else each
        for each in booting(ready_s=0, home_s=99)
    ]
    engine = VOYAGE.run(stream + VOYAGE.pings(), vertical="water")
    assert engine.survey().water_level_m == pytest.approx(VOYAGE.altitude)


def test_the_advice_names_the_ekf():
    engine = VOYAGE.run(booting(ready_s=99, home_s=99) + VOYAGE.pings(end=12))
    assert "EKF is not ready" in engine.status().advice
