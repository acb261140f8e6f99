import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rossurface_plugin.sensors.along_track import AlongTrack

BED = [4.0] * 20


def spikes(ranges):
    track = AlongTrack()
    judged = [each for at, value in enumerate(ranges) for each in track.add(value, at)]
    judged += track.end()
    assert [at for at, _ in judged] == list(range(len(ranges)))
    return [at for at, each in judged if each.is_spike]


@pytest.mark.parametrize(
    "false",
    [
        *([1.0], [5.0], [8.0] * 7, [26.3] * 10, [11, 32.5, 32.6]),
        *([0.2] * 8, [0.5] * 6, [1.0, 1.0], [1.0, 1.4], [0.9, 1.35, 0.95], [2.5, 0.8, 1.7]),
    ],
)
def test_blips_and_false_locks_go(false):
    assert spikes(BED + false + BED) == list(range(20, 20 + len(false)))


@pytest.mark.parametrize(
    "shoal",
    [[3.0, 3.1, 3.0], [1.2, 1.25], [1.2] * 3, [0.6] * 6, [0.42, 0.4, 0.45], [1, 1.4, 1, 1.3, 0.9]],
)
def test_shoal_pings_that_agree_stay_even_at_the_end_of_a_track(shoal):
    assert spikes(BED + shoal + BED) == spikes(shoal + BED) == spikes(BED + shoal) == []


def test_among_many_spikes_two_that_agree_are_chance():
    assert spikes((BED + [2.0]) * 3 + BED + [1.2, 1.25] + BED) == [20, 41, 62, 83, 84]


def test_a_steep_pinnacle_keeps_its_tip():
    assert spikes([6.0] * 20 + [4.5, 3, 1.5, 3.1, 4.4] + [6.0] * 20) == []


@pytest.mark.parametrize("copies", [2, 3, 5])
def test_a_spike_that_a_logger_repeats_does_not_agree_with_itself(copies):
    readings = 4 + np.sin(np.arange(21)) / 50
    readings[10] = 1.0
    assert spikes(np.repeat(readings, copies).tolist()) == list(range(10 * copies, 11 * copies))


def test_a_false_lock_at_either_end_goes():
    assert spikes([30, 30, *BED, 0.5]) == [0, 1, 22]


@pytest.mark.parametrize(
    "ranges",
    [
        BED + [12.0] * 20,
        BED + [2.8] * 5 + BED,
        BED + [9.0] * 11 + BED,
        list(np.arange(2, 40, 1.5)),
        [*BED, 5, 7, 9, 10, 10.2, 10.3, 10.2, 10, 9, 7, 5, *BED],
        [3.0, 30.0],
    ],
    ids=["a step", "a boulder", "a dredged pit", "a steep slope", "a channel", "too few to judge"],
)
def test_real_relief_stays(ranges):
    assert spikes(ranges) == []


def test_a_steady_bed_is_not_held_up():
    track = AlongTrack()
    assert [len(track.add(value, None)) for value in BED][10:] == [11] + [1] * 9


@given(st.lists(st.floats(0.1, 100), max_size=60))
def test_every_ping_comes_out_once_and_in_order(ranges):
    assert len(spikes(ranges)) <= len(ranges)
