"""The ground filter on made-up clouds, in which every return's true height is known."""

import laspy
import numpy as np
import pytest

from rossurface_plugin.ground import GroundModel, model
from rossurface_plugin.sensors import PointStatus

CORNER = np.array([977 * 512, 9766 * 512, 100.0])  # four of the filter's blocks meet here


def classified(xyz, batches=1):
    ground, statuses = GroundModel(), np.zeros(len(xyz), np.uint8)
    for part in np.array_split(xyz := np.ascontiguousarray(xyz), batches):
        ground.add(part)
    ground.update()
    ground.classify(xyz, statuses)
    return statuses


def cloud(ground, above=lambda x, y, random: 0 * x, per_m2=20, side_m=60):
    """Returns the points, and how high each is above the ground."""
    random = np.random.default_rng(1)
    x, y = random.uniform(-side_m / 2, side_m / 2, (2, round(per_m2 * side_m**2)))
    heights = above(x, y, random)
    z = ground(x, y) + heights + random.normal(0, 0.02, len(x))
    return np.column_stack([x, y, z]) + CORNER, heights


def leaves(share, low_m, high_m):
    def above(x, y, random):
        return np.where(random.random(len(x)) < share, random.uniform(low_m, high_m, len(x)), 0)

    return above


def gentle(x, y):
    return 0.03 * x


def town(x, y, random):
    """A shed 30 m wide, with rows of cars and bushes round it."""
    bushes = 1.5 * np.sqrt(np.maximum(1 - ((x % 10 - 6) ** 2 + (y % 10 - 6) ** 2) / 4, 0))
    small = np.where((x % 10 < 2) & (y % 10 < 4.5), 1.4, bushes)
    return np.where((abs(x) < 15) & (abs(y) < 20), 6 - 0.1 * abs(x), small)


EARTHWORKS = {
    "a cone at 37°": lambda x, y: np.maximum(10 - 0.75 * np.hypot(x, y), 0),
    "a flat-topped pile": lambda x, y: np.clip(14 - 0.75 * np.maximum(abs(x), abs(y)), 0, 6),
    "a bank": lambda x, y: np.clip(2.5 - 0.67 * abs(x + 0.2 * y), 0, 2),
    "a field round a walled pit": lambda x, y: 4.0 * ((abs(x) > 9) | (abs(y) > 9)),
    "a ditch": lambda x, y: -np.clip(1.5 - 1.2 * abs(x + 0.2 * y), 0, 1),
}


@pytest.mark.parametrize("per_m2", [2, 20])
@pytest.mark.parametrize("name", EARTHWORKS)
def test_earthworks_are_ground(name, per_m2):
    xyz, _ = cloud(EARTHWORKS[name], per_m2=per_m2)
    is_part = abs(xyz[:, 2] - CORNER[2]) > 0.2
    assert np.mean(classified(xyz)[is_part] == PointStatus.KEPT) > 0.98


@pytest.mark.parametrize(
    ("ground", "above"),
    [
        (gentle, town),
        (gentle, lambda x, y, _: 3.0 * ((abs(x) < 25) & (abs(y) < 25))),
        (gentle, leaves(0.98, 12, 15)),
        (lambda x, y: 0.7 * x + 3 * np.sin(y / 9), leaves(0.8, 2, 20)),
    ],
    ids=["town", "low hall", "dense canopy", "steep forest"],
)
def test_what_stands_on_the_ground_is_taken_off(ground, above):
    xyz, heights = cloud(ground, above)
    statuses = classified(xyz)
    assert np.all(statuses[heights > 1] == PointStatus.ABOVE_GROUND)
    assert np.mean(statuses[heights == 0] == PointStatus.KEPT) > 0.995


def test_a_bush_that_hides_the_ground_is_taken_off_however_low_it_hangs():
    def bushes(x, y, random):
        is_under = np.hypot(x % 10 - 5.5, y % 10 - 5.5) < 0.9
        undersides_m = 0.2 + 0.05 * (x // 10 % 4)
        return is_under * (undersides_m + random.uniform(0, 1, len(x)))

    xyz, heights = cloud(lambda x, y: 0.15 * x, bushes, per_m2=40, side_m=40)
    is_kept = classified(xyz) == PointStatus.KEPT
    assert heights[is_kept].max() < 0.33
    assert is_kept[heights == 0].all()


def test_leaves_on_a_steep_slope_do_not_raise_it():
    def thicket(x, y, random):
        return (y > 0) * leaves(0.7, 0.2, 2)(x, y, random)  # the open half sets the tolerance

    xyz, heights = cloud(lambda x, y: 0.6 * x, thicket, per_m2=40, side_m=30)
    is_kept = classified(xyz) == PointStatus.KEPT
    assert np.mean(is_kept[heights > 0.35]) < 0.002
    assert np.mean(is_kept[heights == 0]) > 0.995


def test_the_crest_of_a_pile_under_trees_is_ground():
    xyz, heights = cloud(EARTHWORKS["a bank"], leaves(0.6, 2, 12), side_m=40)
    assert np.mean(classified(xyz)[heights == 0] == PointStatus.KEPT) > 0.995


CLIFFS = {
    "a straight cliff": lambda x, y: 12.0 * (x > 58),
    "a slanting cliff": lambda x, y: 8.0 * (x + 0.1 * y > 55),
    "benches": lambda x, y: 6.0 * np.clip((x - 36) // 12, 0, 2),
    "the rim of a pit": lambda x, y: 15.0 * (np.maximum(abs(x), abs(y)) > 60),
}


@pytest.mark.parametrize("name", CLIFFS)
def test_the_top_of_a_cliff_at_the_surveys_edge_is_ground(name):
    xyz, heights = cloud(CLIFFS[name], leaves(0.2, 2, 9), per_m2=3, side_m=140)
    is_kept, is_top = classified(xyz) == PointStatus.KEPT, xyz[:, 2] - heights > CORNER[2] + 1
    assert np.mean(is_kept[is_top & (heights == 0)]) > 0.9
    assert not is_kept[xyz[:, 2] > np.max(xyz[:, 2] - heights) + 1.9].any()
    assert np.mean(is_kept[heights > 0]) < 0.05  # leaves before the face pass for it


@pytest.mark.parametrize(
    "above",
    [
        lambda x, y, _: 6.0 * ((x > 55) & (abs(y) < 35)),
        lambda x, y, _: 6.0 * ((abs(x - 50) < 10) & (abs(y) < 65)),
        lambda x, y, random: (x > 55) * random.uniform(12, 15, len(x)),
        lambda x, y, _: (x > 60) * (9 - 0.7 * abs(x - 66)),
    ],
    ids=["a hall that the edge cuts", "a long hall near it", "a dense wood", "a row of houses"],
)
def test_what_stands_at_the_surveys_edge_is_no_cliff(above):
    xyz, heights = cloud(gentle, above, per_m2=3, side_m=140)
    assert np.all(classified(xyz)[heights > 0] == PointStatus.ABOVE_GROUND)


@pytest.mark.parametrize("share_of_leaves", [0, 0.7])
def test_strays_under_the_ground_and_a_bird_are_noise(share_of_leaves):
    xyz, heights = cloud(lambda x, y: 0.2 * x + np.sin(y / 7), leaves(share_of_leaves, 1, 15))
    strays = np.flatnonzero(heights == 0)[1:100]
    xyz[strays, 2] -= np.geomspace(0.7, 60, len(strays))
    xyz[0, 2] += 80
    statuses = classified(xyz)
    assert np.all(statuses[strays] == PointStatus.LOW_NOISE)
    assert statuses[0] == PointStatus.HIGH_NOISE
    assert np.sum(statuses[heights == 0] != PointStatus.KEPT) <= len(strays) + 1


def test_no_block_order_or_lack_of_memory_changes_a_class(monkeypatch):
    def ground(x, y):
        return 4 * np.sin(x / 23) * np.cos(y / 31) + EARTHWORKS["a cone at 37°"](x - 40, y)

    xyz, heights = cloud(ground, town, per_m2=0.7, side_m=330)
    monkeypatch.setattr(model, "_HELD_TILES", 8)
    by_rows = np.argsort(xyz[:, 1])
    in_four_blocks = classified(xyz[by_rows], batches=30)
    monkeypatch.undo()
    in_one_block = classified(xyz + np.array([256, 256, 0]))
    assert np.mean(in_one_block[heights > 1] == PointStatus.ABOVE_GROUND) > 0.95
    np.testing.assert_array_equal(in_four_blocks, in_one_block[by_rows])


@pytest.mark.parametrize("count", [1, 2, 9])
def test_a_few_returns_in_a_row_are_ground(count):
    xyz = CORNER + np.outer(np.arange(count), (1, 1, 0.05))
    assert not classified(xyz).any()


def test_the_isprs_samples_have_fewer_errors_than_with_pdals_smrf(field_data):
    smrf = {11: 9.92, 21: 2.45, 24: 4.10, 31: 3.39, 51: 5.60, 53: 4.36, 61: 1.01}  # per cent
    ours = []
    for number in smrf:
        sample = laspy.read(field_data / "lidar" / f"isprs-samp{number}.laz")
        is_ground = np.asarray(sample.classification) == 2
        ours.append(100 * np.mean((classified(sample.xyz) == PointStatus.KEPT) != is_ground))
    assert np.mean(ours) < np.mean([*smrf.values()])
    assert np.all(np.subtract(ours, [*smrf.values()]) < 0.25)
