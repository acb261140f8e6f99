import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rossurface_plugin.sensors import PointStatus, decode
from rossurface_plugin.sensors.filters import mark_invalid_and_out_of_range
from rossurface_plugin.sensors.water_column import WaterColumn
from support import messages

FAN = np.radians(np.linspace(-60, 60, 256))
SWEEP = np.radians(np.arange(-59.4, 60, 1.8))


def bed(angles, depth=14.0, seed=0):
    return depth / np.cos(angles) + np.random.default_rng(seed).normal(0, 0.04, len(angles))


def dropped(ranges, angles, batch=None):
    """In one message, or in several a second apart."""
    column, statuses, batch = WaterColumn(), [], batch or len(ranges)
    for first in range(0, len(ranges), batch):
        some = slice(first, first + batch)
        fields = messages.fan(ranges[some], angles) | {"angle_min": angles[first]}
        scan = decode(fields)
        column.mark(scan, mark_invalid_and_out_of_range(scan, (0.1, 200)), first / 15)
        statuses += scan.statuses.tolist()
    return np.flatnonzero(np.array(statuses) == PointStatus.SPIKE).tolist()


@given(st.integers(0, 10**6), st.sampled_from([(FAN, None), (SWEEP, 15)]))
def test_a_run_of_bubbles_goes_and_the_bed_seen_through_it_stays(seed, sonar):
    (angles, batch), random = sonar, np.random.default_rng(seed)
    ranges = bed(angles, seed=seed)
    inside = abs(angles - random.uniform(-0.2, 0.7)) < random.uniform(0.1, 0.3)
    bubbles = np.flatnonzero(inside & (random.random(len(angles)) < 0.85))
    ranges[bubbles] = random.normal(random.uniform(1, 4.5), 0.2, len(bubbles))
    gone = set(dropped(ranges, angles, batch))
    # One ping on the bed, alone at the end of a message, has nothing to agree with.
    assert gone >= set(bubbles) and len(gone) <= len(bubbles) + bool(batch)


@pytest.mark.parametrize("beams", [[33, 34], [32, 33, 34, 35], [29, 30, 31], [61, 62]])
def test_an_object_that_few_pings_hit_stays(beams):
    ranges = bed(SWEEP)
    ranges[beams] -= 2.4 / np.cos(SWEEP[beams])
    assert dropped(ranges, SWEEP, 15) == []
    assert not set(beams) & set(dropped(ranges, SWEEP, 1))


@pytest.mark.parametrize(
    ("angles", "batch", "beams"),
    [
        (SWEEP, 15, [33]),
        (SWEEP, 15, [29]),
        (SWEEP, 15, [63]),
        (SWEEP, 1, [40]),
        (FAN, None, list(range(120, 128))),
    ],
)
def test_a_fish_goes(angles, batch, beams):
    ranges = bed(angles)
    ranges[beams] = 8
    assert dropped(ranges, angles, batch) == beams


def test_a_far_fish_that_ends_a_message_goes():
    ranges = bed(SWEEP, depth=30)
    ranges[29] = 20
    assert dropped(ranges, SWEEP, 15) == [29]


def test_a_wreck_that_rises_as_near_as_bubbles_do_stays():
    ranges = bed(FAN)
    ranges[100:150] = bed(FAN[100:150], depth=3)
    assert dropped(ranges, FAN) == []


def test_a_rough_quay_beside_the_boat_stays():
    ranges = bed(FAN)
    wall = np.abs(2.5 / np.sin(FAN)) + np.random.default_rng(1).normal(0, 0.1, len(FAN))
    ranges = np.where(FAN > 0, np.minimum(ranges, wall), ranges)
    assert np.sum(ranges < 4) > 40
    assert dropped(ranges, FAN) == []


@pytest.mark.parametrize("depth", [0.8, 2.5, 5])
def test_a_shallow_bed_is_no_bubble(depth):
    assert dropped(bed(FAN, depth), FAN) == dropped(bed(SWEEP, depth), SWEEP, 15) == []


def test_a_single_beam_and_a_cloud_with_no_order_are_left_alone():
    random, column = np.random.default_rng(0), WaterColumn()
    cloud = messages.cloud(random.normal(size=(500, 3)) * random.uniform(1, 20, (500, 1)))
    for time, message in enumerate([messages.beam(14.0)] * 3 + [messages.beam(3.0), cloud]):
        scan = decode(message)
        assert not column.mark(scan, mark_invalid_and_out_of_range(scan, (0.1, 200)), time)
        assert np.all(scan.statuses == PointStatus.KEPT)
