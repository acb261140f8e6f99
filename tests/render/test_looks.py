import numpy as np
import pytest

from rossurface_plugin.render.legend import round_limits
from rossurface_plugin.render.painter import Painter
from support.ground import CELL, centres, relief_of, tiles_of, whole

SIZE = 192
EAST, NORTH = centres(SIZE)
BED = 50 + 0.05 * EAST


def painted(heights, look, vehicle=None, samples=3.0, **more):
    relief = relief_of(heights, samples, fill=4)
    painter = Painter(relief, look, **more)
    painter.update(relief.tiles, vehicle)
    return painter


def values(painter):
    return whole(painter.tiles, lambda tile: tile.values, SIZE)


def test_height_becomes_depth_where_the_water_level_is_known():
    on_land, afloat = painted(BED, "height"), painted(BED, "height", water_level_m=65.0)
    assert (on_land.legend.title, on_land.legend.limits) == ("Height", (48, 54))
    assert (afloat.legend.title, afloat.legend.limits) == ("Depth", (11, 17))
    assert values(afloat) == pytest.approx(65 - BED, abs=1e-4)


def test_the_light_comes_from_the_north_west():
    hill = painted(-0.3 * np.hypot(EAST, NORTH), "height")
    shade = whole(hill.tiles, lambda tile: tile.shade, SIZE)
    ring = np.abs(np.hypot(EAST, NORTH) - 15) < 0.5
    bearings = np.degrees(np.arctan2(EAST, NORTH))[ring]
    assert bearings[shade[ring].argmax()] == pytest.approx(-45, abs=3)
    assert bearings[shade[ring].argmin()] == pytest.approx(135, abs=3)


@pytest.mark.parametrize(("above", "limits"), [(5, (5, 25)), (14, (14, 42))])
def test_distance_runs_from_the_nearest_ground_and_follows_the_vehicle(above, limits):
    painter = painted(np.zeros_like(BED), "dist", (-20, -20, 70))
    for vehicle in ((-20, -20, above), (40, 30, above)):
        painter.update([], vehicle)
        truth = np.sqrt((EAST - vehicle[0]) ** 2 + (NORTH - vehicle[1]) ** 2 + above**2)
        assert painter.legend.limits == limits
        assert values(painter).clip(*limits) == pytest.approx(truth.clip(*limits), abs=1e-3)
    assert not painter.update([], (40.2, 30, above))


def test_roughness_is_the_distance_from_the_best_plane():
    heights = 0.6 * EAST + np.random.default_rng(0).normal(0, 0.02, BED.shape)
    heights[95:98, 95:98] += 0.8
    painter = painted(heights, "rough")
    rough = values(painter)
    near = np.hypot(EAST - EAST[40, 63], NORTH - NORTH[40, 63]) <= 1.5
    points = np.column_stack([EAST[near], NORTH[near], heights[near]])
    by_svd = np.linalg.svd(points - points.mean(axis=0))[1][-1] / np.sqrt(len(points))
    assert rough[40, 63] == pytest.approx(by_svd, rel=0.01)
    assert painter.legend.limits == (0.02, 0.07)
    red = np.argwhere(rough > 0.07)
    assert len(red) > 9
    assert np.abs(red - 96).max() <= 4


def test_a_rough_bed_turns_red_only_three_deviations_above_its_average():
    noise = np.random.default_rng(0).normal(0, 1, BED.shape) * np.where(EAST > 40, 0.4, 0.05)
    painter = painted(noise, "rough")
    rough = values(painter)
    expected = rough.mean(), rough.mean() + 3 * rough.std()
    assert painter.legend.limits == pytest.approx(expected, abs=0.005)


def test_density_is_soundings_a_square_metre_and_none_where_filled():
    heights = BED.copy()
    heights[9, 9] = np.nan
    painter = painted(heights, "density")
    assert (values(painter)[9, 9], values(painter)[9, 10]) == (0, 9 / CELL**2)
    assert painter.legend.limits == (0, 50)


def test_the_difference_is_centred_on_zero_and_absent_beyond_the_reference():
    earlier = tiles_of(BED - 0.15)
    nothing = np.full((32, 32), np.nan, "f4")
    painter = painted(
        BED, "difference", reference=lambda key: earlier[key].heights if key[0] < 0 else nothing
    )
    assert values(painter)[:, :64] == pytest.approx(0.15, abs=1e-4)
    assert np.isnan(values(painter)[:, 64:]).all()
    assert painter.legend.limits == (-0.2, 0.2)
    assert painted(BED, "difference").legend is None


def test_the_colours_ignore_a_stray_cell_and_do_not_flicker():
    heights = np.linspace(41.3, 48.6, 1024, dtype="f4")
    heights[99] = 400
    assert round_limits(heights, None) == (41, 49)
    assert round_limits(heights + 0.2, (40, 50)) == (40, 50)
    assert round_limits(heights + 5, (40, 50)) == (46, 54)
