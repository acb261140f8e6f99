"""Ground and objects from plain formulae, sounded at random places."""

import numpy as np
import pytest

from rossurface_plugin.errors import CancelledError
from rossurface_plugin.quality.bed_object import UnconfirmedReason
from rossurface_plugin.quality.objects import find_objects
from rossurface_plugin.surface import Surface


def sounded(ground, cell_m=0.5, middle=(40.0, -70.0), side_m=44, estimator="mean", a_m2=40):
    random, surface = np.random.default_rng(0), Surface(cell_m, estimator=estimator)
    x, y = random.uniform(-side_m / 2, side_m / 2, (2, a_m2 * side_m**2))
    heights = ground(x, y) + random.normal(0, 0.02, len(x)) - 20
    surface.add(np.column_stack([x + middle[0], y + middle[1], heights]))
    return surface


def box(x, y, length=6.0, width=2.5, bearing_deg=30):
    sin, cos = np.sin(np.radians(bearing_deg)), np.cos(np.radians(bearing_deg))
    return (np.abs(x * sin + y * cos) < length / 2) & (np.abs(x * cos - y * sin) < width / 2)


@pytest.mark.parametrize("cell_m", [0.1, 0.3, 0.5, 1.0])
def test_a_box_on_a_slope_has_its_top_its_height_and_its_size(cell_m):
    surface = sounded(lambda x, y: 0.15 * x + 2 * box(x, y), cell_m, side_m=24)
    (found,) = find_objects(surface, 0.3).objects
    uphill_m = 0.15 * (3 * np.sin(np.radians(30)) + 1.25 * np.cos(np.radians(30)))
    assert found.top_m == pytest.approx(-18 + uphill_m, abs=0.08)
    assert found.least_depth_m(1.0) == 1.0 - found.top_m
    assert found.height_m == pytest.approx(2, abs=0.15)
    assert (found.length_m, found.width_m) == pytest.approx((6, 2.5), abs=max(1.5 * cell_m, 0.5))
    assert found.bearing_deg == pytest.approx(30, abs=16)
    assert np.hypot(found.x - 40, found.y + 70) < 3.3 + cell_m


GROUNDS = {
    "slope": lambda x, y: 0.7 * x + 0.2 * y,
    "ridge": lambda x, y: 3 * np.exp(-(((x + 0.3 * y) / 5) ** 2)),
    "hill": lambda x, y: 4 * np.exp(-(x**2 + y**2) / 36),
    "scarp": lambda x, y: 3.0 * (x > 0.4 * y),
    "pit": lambda x, y: -2.0 * box(x, y),
    "sand waves": lambda x, y: 0.4 * np.sin(0.8 * x + 0.3 * y),
    "rock": lambda x, y: 0.4 * np.sin(2.1 * x + np.sin(y)) * np.sin(1.7 * y + np.sin(1.3 * x)),
}


@pytest.mark.parametrize("cell_m", [0.5, 1.0])
@pytest.mark.parametrize("name", GROUNDS)
def test_ground_is_no_object(name, cell_m):
    assert find_objects(sounded(GROUNDS[name], cell_m), 0.3).objects == ()


def test_a_block_is_found_on_a_hill_s_flank_and_only_if_it_is_high_enough():
    surface = sounded(lambda x, y: GROUNDS["ridge"](x, y) + 1.5 * box(x - 6, y, 2, 2))
    (found,) = find_objects(surface, 0.3).objects
    assert np.hypot(found.x - 46, found.y + 70) < 1.6
    assert find_objects(surface, 2.0).objects == ()


def test_an_object_across_four_blocks_of_work_is_one():
    surface = sounded(lambda x, y: 3 * box(x, y, 25, 7), middle=(192, -384), side_m=50)
    (found,) = find_objects(surface, 0.3).objects
    assert (found.length_m, found.width_m) == pytest.approx((25, 7), abs=0.8)
    with pytest.raises(CancelledError):
        find_objects(surface, 0.3, cancelled=lambda: True)


def test_a_fish_is_no_object_and_no_object_s_top():
    surface = sounded(lambda x, y: 1.0 * box(x, y))
    along = np.linspace(0, 2, 40)
    surface.add(np.column_stack([50 + along, -60 + 0 * along, -17 + 0 * along]))
    surface.add(np.array([[40.1, -70.1, -15.0]]))
    search = find_objects(surface, 0.3)
    (found,), (fish,) = search.confirmed, search.unconfirmed
    assert (fish.reason, fish.top_m) == (UnconfirmedReason.THIN, pytest.approx(-17))
    assert (found.top_m, found.stray_m) == pytest.approx((-19, -15), abs=0.1)


@pytest.mark.parametrize("shift_m", [0, 0.25, 0.5])
def test_a_block_is_found_wherever_the_edges_of_coarse_cells_fall(shift_m):
    surface = sounded(lambda x, y: 0.8 * box(x - shift_m, y - 0.5, 1.5, 1.5, 25), 1.0, side_m=16)
    (found,) = find_objects(surface, 0.3).objects
    assert found.top_m == pytest.approx(-19.2, abs=0.08)


@pytest.mark.parametrize("cell_m", [0.2, 0.3, 0.5])
def test_a_small_rock_is_solid_in_any_cells(cell_m):
    def rock(x, y):
        return 0.8 * np.sqrt(np.maximum(1 - ((x - 0.25) ** 2 + (y - 0.25) ** 2) / 0.6**2, 0))

    (found,) = find_objects(sounded(rock, cell_m, side_m=12, a_m2=100), 0.3).objects
    assert found.top_m == pytest.approx(-19.2, abs=0.08)


@pytest.mark.parametrize(("side_m", "height_m"), [(1, 2), (0.7, 3), (1, 5), (0.5, 1.5)])
def test_a_pile_is_listed_with_its_least_depth(side_m, height_m):
    surface = sounded(lambda x, y: height_m * box(x, y, side_m, side_m), side_m=12, a_m2=100)
    (found,) = find_objects(surface, 0.3).objects
    assert found.top_m == pytest.approx(height_m - 20, abs=0.08)


def test_a_fish_nearby_does_not_hide_a_block():
    surface = sounded(lambda x, y: 0.8 * box(x, y, 1.5, 1.5, 0), 1.0, side_m=24)
    along = np.linspace(0, 4, 30)
    surface.add(np.column_stack([42.5 + 0 * along, -70 + along, -15 + 0 * along]))
    (found,) = find_objects(surface, 0.3).confirmed
    assert found.top_m == pytest.approx(-19.2, abs=0.08)


def test_an_object_that_the_estimator_drops_is_listed_all_the_same():
    def grating(x, y):
        return 1.2 * box(x, y, 4, 3) * (x % 0.25 < 0.18)

    mean, lowest = (sounded(grating, side_m=20, estimator=each) for each in ("mean", "lowest"))
    (found,) = find_objects(lowest, 0.3).objects
    assert found.top_m == pytest.approx(-18.8, abs=0.08)
    assert find_objects(mean, 0.3).objects == (found,)


def test_a_stray_echo_marks_an_object_only_if_it_is_over_its_top():
    surface = sounded(lambda x, y: 0.15 * y + 1.0 * box(x, y, 14, 2, 0), side_m=30)
    surface.add(np.array([[40.1, -76.1, -18.7]]))  # a metre over its deep end
    (found,) = find_objects(surface, 0.3).objects
    assert (found.top_m, found.stray_m) == (pytest.approx(-17.95, abs=0.08), None)
