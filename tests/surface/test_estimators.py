import numpy as np
import pytest

from rossurface_plugin.render.band_modes import BandSource, to_draw
from rossurface_plugin.render.painter import Painter
from rossurface_plugin.render.relief import Relief
from rossurface_plugin.settings import Settings
from rossurface_plugin.surface import Surface
from rossurface_plugin.surface.estimators import ESTIMATORS
from rossurface_plugin.surface.running_mean import TPU
from support.outings import assert_same
from support.voyage import cells

every_estimator = pytest.mark.parametrize("estimator", ESTIMATORS)


def add(surface, points, time_s=0.0, decibels=None, random_m=0.03, systematic_m=0.0, down_m=16):
    stated = np.zeros(len(points), TPU)
    stated[:] = random_m**2, systematic_m**2, 0.25, down_m
    echoes = np.zeros(0) if decibels is None else np.broadcast_to(decibels, len(points))
    columns = {"tpu": stated, "intensities_db": echoes.astype("f4")}
    return surface.add(np.array(points, float), **columns, pings=[(slice(None), time_s)])


def ground(random, count, side_m=8.0, height=-16.0, noise_m=0.03):
    """Level, about the corner of four tiles."""
    xy = random.uniform(-side_m / 2, side_m / 2, (count, 2))
    return np.column_stack([xy, random.normal(height, noise_m, count)])


def values(surface, band="elevation"):
    return cells(surface, band)[2]


@pytest.mark.parametrize("count", [1, 2, 7, 16])
def test_the_median_of_few_soundings_is_exact(count):
    surface, heights = Surface(1.0, estimator="median"), np.random.default_rng(count).random(count)
    add(surface, [(0.5, 0.5, height) for height in heights])
    assert values(surface) == pytest.approx(np.median(heights), abs=1e-6)


@pytest.mark.parametrize("arrangement", [np.copy, np.sort, lambda heights: -np.sort(-heights)])
def test_the_median_of_many_lies_near_the_middle_rank_in_any_order(arrangement):
    surface, heights = Surface(1.0, estimator="median"), np.random.default_rng(1).normal(size=5000)
    add(surface, [(0.5, 0.5, height) for height in arrangement(heights)])
    assert np.mean(heights < values(surface)) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize(("estimator", "cover"), [("median", 0.3), ("lowest", 0.85)])
def test_ground_is_found_under_vegetation(estimator, cover):
    random = np.random.default_rng(2)
    points = ground(random, 8000, height=300)
    points[:, 2] += (random.random(8000) < cover) * random.uniform(0.5, 12, 8000)
    surface = Surface(1.0, estimator=estimator)
    add(surface, points)
    assert np.abs(values(surface) - 300).max() < 0.13
    assert values(surface, "highest").min() > 305


def test_cube_outvotes_fish_and_takes_the_backscatter_of_the_bed():
    random, surface = np.random.default_rng(3), Surface(0.5, estimator="cube")
    points, is_fish = ground(random, 2500), random.random(2500) < 0.15
    points[is_fish, 2] += 2
    add(surface, points, decibels=np.where(is_fish, -5, -30))
    assert np.abs(values(surface) + 16).max() < 0.04
    assert values(surface, "backscatter") == pytest.approx(-30, abs=1e-3)
    assert np.median(values(surface, "hypotheses")) == 2
    assert np.median(values(surface, "strength")) == pytest.approx(0.85, abs=0.03)


def test_clean_ground_has_one_hypothesis():
    surface = Surface(0.5, estimator="cube")
    add(surface, ground(np.random.default_rng(4), 2500))
    assert np.mean(values(surface, "hypotheses") == 1) > 0.9


def test_cube_keeps_a_block_and_its_edges():
    points, surface = ground(np.random.default_rng(5), 5000), Surface(0.5, estimator="cube")
    points[np.abs(points[:, :2]).max(axis=1) < 0.5, 2] += 0.8
    add(surface, points)
    x, y, heights = cells(surface)
    on_top = np.maximum(abs(x), abs(y)) < 0.5
    assert heights[~on_top] == pytest.approx(-16, abs=0.04)
    assert heights[on_top] == pytest.approx(-15.2, abs=0.04)


def test_the_neighbours_settle_a_close_vote_and_the_uncertainty_owns_up_to_it():
    surface = Surface(1.0, estimator="cube")
    add(surface, [(x + 0.5, y + 0.5, -16) for x in range(9) for y in range(9)] * 5, down_m=1)
    add(surface, [(4.5, 4.5, -15)] * 6, down_m=1)
    assert surface.band("elevation", (0, 0))[4, 4] == pytest.approx(-16)
    assert surface.band("strength", (0, 0))[4, 4] == pytest.approx(5 / 11)
    assert surface.band("uncertainty", (0, 0))[4, 4] > 1


def test_a_node_that_was_only_reached_is_not_measured_but_remembers():
    surface = Surface(0.5, estimator="cube")
    add(surface, [(0.1, 0.1, -16)] * 9)
    assert set(surface.tiles) == surface.take_changes() == {(0, 0)}
    assert surface.measured_cells == len(values(surface)) == 1
    add(surface, [(-0.25, -0.25, -12)])
    assert surface.take_changes() == {(0, 0), (-1, -1)}
    assert values(surface) == pytest.approx([-16, -16])
    assert sorted(values(surface, "count")) == [1, 9]


def test_the_backscatter_is_the_mean_of_the_intensities_that_there_are():
    surface = Surface(1.0)
    add(surface, [(0.5, 0.5, 0)], decibels=np.nan)
    assert "backscatter" not in surface.bands
    add(surface, [(0.5, 0.5, 0)] * 3 + [(1.5, 0.5, 0)], decibels=[-10, np.nan, -20, np.nan])
    add(surface, [(0.5, 0.5, 0)], decibels=-60)
    assert values(surface, "backscatter") == pytest.approx([-30])


@every_estimator
def test_a_systematic_error_does_not_average_away(estimator):
    surface = Surface(1.0, estimator=estimator)
    add(surface, [(0.5, 0.5, -16)] * 2000, random_m=0.1, systematic_m=0.2)
    assert values(surface, "uncertainty") == pytest.approx(1.96 * 0.2, rel=0.01)
    assert values(surface, "horizontal_uncertainty") == pytest.approx(2.45 * 0.5)


def test_soundings_that_state_no_uncertainty_give_no_such_band():
    surface = Surface(1.0, estimator="cube")
    surface.add(np.array([[0.5, 0.5, -9]]))
    assert surface.bands[5:] == ("hypotheses", "strength")
    assert np.isnan(surface.band("uncertainty", (0, 0))).all()
    with pytest.raises(ValueError, match="one entry for each point"):
        surface.add(np.zeros((3, 3)), times_s=np.zeros(2))


def run_pass(surface, random, time_s, height):
    for ping in range(12):
        points = ground(random, 150, height=height)
        points[:6, 2] += random.uniform(1, 5, 6)
        add(surface, points, time_s + ping / 10)


@every_estimator
def test_passes_are_compared_through_stray_soundings_and_growth_is_warned_of(estimator):
    random, surface = np.random.default_rng(6), Surface(0.5, estimator=estimator)
    run_pass(surface, random, 1.8e9, -16)
    assert surface.passes.disagreement() is None
    assert not len(values(surface, "disagreement"))
    run_pass(surface, random, 1.8e9 + 60, -16)
    run_pass(surface, random, 1.8e9 + 120, -16)
    assert surface.passes.disagreement().median_m < 0.04
    assert not surface.passes.disagreement().warning
    run_pass(surface, random, 1.8e9 + 180, -15.7)
    add(surface, [(50, 50, 0)], 1.8e9 + 240)
    found, band = surface.passes.disagreement(), values(surface, "disagreement")
    assert np.median(band) == pytest.approx(0.31, abs=0.02)
    assert (found.cells, found.median_m) == (len(band), pytest.approx(np.median(band), abs=0.003))
    assert "has grown from" in found.warning


def test_passes_that_disagree_from_the_start_are_warned_of():
    random, surface = np.random.default_rng(7), Surface(0.5)
    run_pass(surface, random, 900, -16)
    run_pass(surface, random, 30, -16.4)  # as an earlier day is joined
    assert "differ by 40 cm" in surface.passes.disagreement().warning


@every_estimator
def test_neither_paging_nor_looking_nor_copying_changes_a_surface(estimator):
    random = np.random.default_rng(8)
    held, paged = Surface(1.0, estimator=estimator), Surface(1.0, 6, estimator)
    for step in range(120):
        # Some lie a whole index of tiles apart, and so share an entry in it.
        middle = random.uniform(-70, 70, 2) + (4096 * (step % 3 == 0), 0)
        points = random.normal((*middle, -16), (5, 5, 0.1), (200, 3))
        for surface in (held, paged):
            assert add(surface, points, 7.0 * step, -step, down_m=40).all()
        if step % 20 == 0:
            changed = paged.take_changes()
            assert changed == held.take_changes()
            paged.measured(changed.pop())
        if step == 60:
            copies = held.copy(), paged.copy()
    assert len(paged.tiles) > 50
    assert_same(held, paged)
    assert_same(*copies)
    assert copies[0].measured_cells == len(values(copies[1])) < held.measured_cells


@every_estimator
def test_the_tiles_in_memory_take_the_same_room_whatever_the_estimator(estimator):
    surface = Surface(1.0, estimator=estimator)
    add(surface, [(0, 0, 0)])
    assert 130e6 < sum(layer.nbytes for layer in surface._store.layers) <= 2**27


@pytest.mark.parametrize("look", ["uncertainty", "hypotheses", "strength", "backscatter"])
def test_a_look_shows_its_own_band_and_no_other(look):
    surface = Surface(0.5, estimator="cube")
    add(surface, ground(np.random.default_rng(9), 500), decibels=-20)

    def painted(carried):
        relief, source = Relief(0.5, 4), BandSource(carried, Settings(), None)
        painter = Painter(relief, look)
        tiles = {key: to_draw(surface, key, source) for key in surface.tiles}
        return painter.update(relief.update(tiles), None)[0, 0].values, painter.legend

    shown, legend = painted(look)
    assert np.array_equal(shown, surface.band(look, (0, 0)), equal_nan=True)
    assert legend.limits[0] <= np.nanmedian(shown) <= legend.limits[1]
    assert painted("horizontal_uncertainty")[1] is None
