"""The uncertainty holds the errors that come of how a survey was run, which no setting states."""

from dataclasses import replace

import numpy as np
import pytest

from rossurface_plugin import events
from rossurface_plugin.engine import Engine
from rossurface_plugin.settings import Settings
from support import messages
from support.voyage import EPOCH, Voyage, cells

VOYAGE = Voyage()
GOOD = {"attitude_sd_deg": "0.05,0.1", "timing_sd_ms": 1, "range_sd": "0.01,0,0"}


class Heaving(Voyage):
    def position(self, time):
        return super().position(time) + np.multiply.outer(0.4 * np.sin(2 * time), [0, 0, 1])


def stated(engine, band="uncertainty"):
    return cells(engine.surface, band)[2]


def held(voyage, engine):
    return np.mean(np.abs(voyage.errors(engine)) <= stated(engine))


def rtk_fixes():
    for time in np.arange(0.1, 12, 0.1):
        antenna = events.Antenna(VOYAGE.boot_ms + round(1000 * time), VOYAGE.place(up=1.2), 150.0)
        yield events.GpsStatus(EPOCH + time, events.FixType.RTK_FIXED, 48.8, antenna=antenna)


def test_a_barometer_is_only_as_good_as_the_rtk_fix_shows_it_to_be():
    rest = [*VOYAGE.pings(), *rtk_fixes()]
    steady = VOYAGE.run(VOYAGE.telemetry() + rest, **GOOD)
    assert stated(steady).max() < 0.3
    assert "drift" not in steady.status().active_warnings
    drifting = VOYAGE.run(VOYAGE.telemetry(climb=0.05) + rest, **GOOD)
    assert held(VOYAGE, drifting) >= 0.95
    assert "drifted 0.5" in drifting.status().active_warnings["drift"]


@pytest.mark.parametrize(
    ("kind", "is_by_water"), [({}, False), ({"is_boat": True}, True), ({"is_sub": True}, True)]
)
def test_a_tide_says_nothing_of_the_height_of_what_flies(tmp_path, kind, is_by_water):
    (tide := tmp_path / "tide.csv").write_text(f"time,level_m\n{EPOCH - 60},2\n{EPOCH + 60},2\n")
    stream = [*VOYAGE.telemetry(end=4), VOYAGE.home(), *VOYAGE.pings(end=3)]
    stream[0] = replace(stream[0], **kind)
    least_m = stated(VOYAGE.run(stream, tide=tide, **GOOD)).min()
    assert least_m == pytest.approx(1.96 * (0.05 if is_by_water else 2.5), rel=0.3)


def test_waves_count_unless_they_are_followed():
    voyage = Heaving()
    stream = [*voyage.telemetry(), voyage.home(), *voyage.pings(start=3)]
    ignored, followed = (
        voyage.run(stream, vertical="water", heave=heave, **GOOD) for heave in ("off", "on")
    )
    assert held(voyage, ignored) >= 0.95
    assert np.median(stated(followed)) < np.median(stated(ignored)) / 2


def from_a_quay(fields, profile, **values):
    engine = Engine(Settings.for_profile(profile, pose="45,9,0", spikes="off", **values))
    engine.run([events.SensorMessage(EPOCH, "/sonar", fields)])
    return engine


def test_an_echo_may_lie_anywhere_in_a_wide_cone():
    fields = messages.beam(20.0) | {"field_of_view": np.radians(25)}
    edge_m = 20 * np.sin(np.radians(12.5))
    wide, typed = (
        stated(from_a_quay(fields, "sea-bed", **values), "horizontal_uncertainty")
        for values in ({}, {"beam_sd_deg": 0.1})
    )
    assert typed < 0.3 < edge_m < wide < 1.5 * edge_m
    short_m = 20 / np.cos(np.radians(12)) - 20  # over a slope of 12°
    assert short_m < stated(from_a_quay(fields, "sea-bed")) < 1.5 * short_m


def test_a_guessed_speed_of_sound_may_be_that_of_a_cold_lake():
    fields = messages.detections(np.array([20.0]), np.zeros(1))
    fields |= {"two_way_travel_times": [40 / 1450], "ping_info": {"sound_speed": 0}}
    guessed = from_a_quay(fields, "multibeam")
    assert 0.5 < -20 - cells(guessed.surface)[2] < stated(guessed)
    assert stated(from_a_quay(fields, "multibeam", sound_speed=1450)) < 0.15


def test_a_tables_depths_are_never_taken_for_a_lidars():
    rows = (np.array([value]) for value in (9.0, 45.0, 80.0, 0.0, np.nan, np.nan))
    table = events.TableRows(0, "a.csv", events.VerticalReference.WATER, *rows)
    usual, sonar = (Engine(Settings.for_profile(name)) for name in ("aerial-lidar", "sea-bed"))
    for engine in (usual, sonar):
        engine.run([table])
    assert stated(usual) == stated(sonar) > 0.4
