"""An autopilot sends its last reading again and again, each time with a new time."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rossurface_plugin.events import Depth
from rossurface_plugin.sensors.repeats import Repeats

BEDS = {
    "rolling": lambda time: 10 + 2 * np.sin(time / 8),
    "half level": lambda time: 10 + 3 * np.maximum(np.sin(time / 15), 0),
}


def copies(ping_hz, sent_hz, bed, step_m=0.01, lost=0.0, sounder="RFND/0"):
    """Each one's arrival is the number of the ping that it is a copy of."""
    random = np.random.default_rng(1)
    pings_s = np.arange(0, 120, 1 / ping_hz) + 0.013
    ranges_m = np.round(BEDS[bed](pings_s) / step_m) * step_m
    sent_s = np.arange(0.02, 120, 1 / sent_hz)
    sent_s = (sent_s + random.normal(0, 0.001, len(sent_s)))[random.random(len(sent_s)) >= lost]
    numbers = np.searchsorted(pings_s, sent_s) - 1
    return [
        Depth(number, sounder, round(time_s * 1000) + 2**32 - 60_000 & 2**32 - 1, ranges_m[number])
        for time_s, number in zip(sent_s, numbers, strict=True)
    ]


def pings_of(readings):
    repeats = Repeats()
    return [ping for each in readings for ping in repeats.pings(each)]


@pytest.mark.parametrize("bed", BEDS)
@pytest.mark.parametrize(
    ("ping_hz", "sent_hz"), [(0.5, 10), (1, 10), (1, 50), (5, 50), (5, 10), (3, 10), (10, 10)]
)
def test_each_ping_counts_once_over_a_level_bed_too(ping_hz, sent_hz, bed):
    assert len(pings_of(copies(ping_hz, sent_hz, bed))) == pytest.approx(120 * ping_hz, rel=0.04)


@pytest.mark.parametrize("faults", [{"step_m": 0.1}, {"lost": 0.2}])
def test_a_coarse_sounder_or_a_poor_link_adds_no_pings(faults):
    assert 110 <= len(pings_of(copies(1, 10, "half level", **faults))) <= 123


def test_a_ping_has_the_time_of_its_first_copy():
    readings = copies(1, 10, "half level")
    assert pings_of(readings) == readings[::10]


def test_a_sounder_that_is_logged_once_a_ping_loses_none():
    readings = copies(1, 10, "rolling", sounder="DPTH/0")
    assert pings_of(readings) == readings


def test_a_value_that_has_never_changed_counts_as_often_as_it_is_sent():
    readings = [Depth(0, "DISTANCE_SENSOR/1/0", 200 * number, 5.0) for number in range(50)]
    assert pings_of(readings) == readings


@given(st.lists(st.tuples(st.integers(-4000, 4000), st.sampled_from([4.0, 4.0, 5.0, np.nan]))))
def test_every_new_value_is_a_ping_and_none_comes_twice(steps):
    times_ms = np.cumsum([step_ms for step_ms, _ in steps], dtype=int) % 2**32
    readings = [
        Depth(number, "RFND/0", int(times_ms[number]), range_m)
        for number, (_, range_m) in enumerate(steps)
    ]
    pings = pings_of(readings)
    assert len({each.arrival_s for each in pings}) == len(pings)
    assert {str(each.range_m) for each in pings} == {str(each.range_m) for each in readings}
