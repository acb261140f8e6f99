import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rossurface_plugin.sensors import PointStatus, decode
from rossurface_plugin.sensors.filters import mark_invalid_and_out_of_range
from rossurface_plugin.sensors.spikes import mark_spikes
from support import messages

ANGLES = np.radians(np.linspace(-60, 60, 128))
LEVEL_BED = 15 / np.cos(ANGLES)


def spikes_in(message):
    scan = decode(message)
    mark_spikes(scan, mark_invalid_and_out_of_range(scan, (0.1, 200)))
    return np.flatnonzero(scan.statuses == PointStatus.SPIKE).tolist()


@given(st.integers(0, 10**6))
def test_at_an_even_range_it_is_the_median_of_nine(seed):
    random = np.random.default_rng(seed)
    ranges = (
        15 + random.normal(0, 0.05, 128) - (random.random(128) < 0.15) * random.uniform(3, 14, 128)
    )
    medians = np.median(np.lib.stride_tricks.sliding_window_view(ranges, 9), axis=1)
    far = np.abs(ranges[4:-4] - medians) > np.maximum(0.5, 0.08 * ranges[4:-4])
    found = [beam for beam in spikes_in(messages.fan(ranges, ANGLES)) if 4 <= beam < 124]
    assert found == (np.flatnonzero(far) + 4).tolist()


@pytest.mark.parametrize("bubbles", [[], [0], [16], [1, 2], [14, 16]])
def test_outer_beams_of_a_sector_stay_and_their_spikes_go(bubbles):
    angles = np.radians(36 + 1.8 * np.arange(17))
    ranges = 14 / np.cos(angles)
    ranges[bubbles] = 2.0
    assert spikes_in(messages.fan(ranges, angles)) == bubbles


@pytest.mark.parametrize("edge", [64, 6, 122])
def test_a_wall_keeps_its_edge(edge):
    assert (
        spikes_in(messages.fan(LEVEL_BED * np.where(np.arange(128) < edge, 1, 0.6), ANGLES)) == []
    )


def test_a_narrow_fan_over_level_ground_is_filtered():
    ranges = 20 + np.random.default_rng(1).normal(0, 0.03, 40)
    ranges[17] = 3
    assert spikes_in(messages.fan(ranges, np.linspace(-0.02, 0.02, 40))) == [17]


def test_a_few_beams_far_apart_are_left_alone():
    angles = np.radians(np.linspace(-60, 60, 9))
    assert spikes_in(messages.fan(15 / np.cos(angles), angles)) == []


def test_a_cloud_is_filtered_only_if_it_has_an_order():
    ranges = LEVEL_BED.copy()
    ranges[40] = 2
    xyz = ranges[:, None] * np.column_stack([np.cos(ANGLES), np.sin(ANGLES), 0 * ANGLES])
    assert spikes_in(messages.cloud(xyz)) == [40]
    assert spikes_in(messages.cloud(np.random.default_rng(2).permutation(xyz))) == []


def test_rings_are_not_judged_by_each_other():
    ranges = np.array([[10.0], [30.0], [10.0]]) + np.linspace(0, 1, 32)
    ranges[1, :29] = np.nan
    xyz = ranges.reshape(-1, 1) * [1, 0, 0]
    assert spikes_in(messages.cloud(xyz, height=3)) == []
    assert spikes_in(messages.cloud(xyz)) == [61, 62, 63]


def test_rings_that_are_sent_firing_by_firing_are_followed_one_by_one():
    ranges = (np.linspace(0, 3, 40)[:, None] + [10, 30, 14, 22]).ravel()
    ranges[81] = 14
    cloud = messages.cloud(
        ranges[:, None] * [1, 0, 0], height=4, ring=np.arange(160, dtype="u2") % 4
    )
    assert spikes_in(cloud) == [81]
