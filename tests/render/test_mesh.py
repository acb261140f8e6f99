import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from rossurface_plugin.render.mesh import Mesher, grid_lines
from rossurface_plugin.render.patches import Patch
from support.ground import CELL, centres, relief_of, tiles_of

EAST, NORTH = centres(192)
PLANE = 0.2 * EAST - 0.1 * NORTH
PLENTY = 10**7


def mesher_of(relief, budget=PLENTY, focus=(0, 0)):
    mesher = Mesher(CELL)
    mesher.update(relief.tiles, focus, budget)
    return mesher


def faces(mesher):
    """Every triangle's three corners."""
    return np.concatenate([mesh.vertices[mesh.triangles] for mesh in mesher.meshes.values()])


def areas(corners):
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] / 2


def open_length(corners):
    """On the map, of the edges that no second triangle shares in all three dimensions."""
    order = np.lexsort((points := corners.reshape(-1, 3)).T)
    numbers = np.zeros(len(points), int)
    numbers[order[1:]] = np.cumsum(np.diff(points[order], axis=0).any(axis=1))
    starts = numbers.reshape(-1, 3)
    ends = np.roll(starts, -1, axis=1)
    edges, opposite = starts * 2**32 + ends, np.sort(ends * 2**32 + starts, axis=None)
    is_open = opposite.take(np.searchsorted(opposite, edges), mode="clip") != edges
    return np.linalg.norm((np.roll(corners, -1, axis=1) - corners)[is_open][:, :2], axis=1).sum()


def patchy_samples(random, shape=PLANE.shape):
    """From far too few to plenty, in patches."""
    noise = ndimage.gaussian_filter(random.normal(size=shape), 8)
    return 2.0 ** (4 * noise / noise.std() - 3)


@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from([PLENTY, 8000, 1500]))
def test_levels_and_patches_meet_without_a_crack(seed, budget):
    random = np.random.default_rng(seed)
    heights = PLANE + random.normal(0, 0.08, PLANE.shape)
    corners = faces(mesher_of(relief_of(heights, patchy_samples(random)), budget, (20, -10)))
    assert len(set(areas(corners))) >= 3
    assert areas(corners).min() > 0
    assert areas(corners).sum() == pytest.approx(96**2)
    assert open_length(corners) == pytest.approx(4 * 96)
    assert len(corners) <= budget


@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from([PLENTY, 3000]))
def test_the_mesh_never_grows_past_the_data(seed, budget):
    random = np.random.default_rng(seed)
    known = ndimage.gaussian_filter(random.normal(size=PLANE.shape), 5) > 0
    relief = relief_of(np.where(known, PLANE, np.nan), patchy_samples(random))
    corners = faces(mesher_of(relief, budget))
    shape = shapely.coverage_union_all(shapely.polygons(corners[:, :, :2]))
    assert not shapely.intersects_xy(shape, EAST[~known], NORTH[~known]).any()
    assert open_length(corners) == pytest.approx(shape.length)
    if budget == PLENTY:
        assert areas(corners).sum() == pytest.approx(known.sum() * CELL**2)


@pytest.mark.parametrize("budget", [PLENTY, 4000])
@pytest.mark.parametrize("samples", [3.0, 0.01])
def test_nothing_is_joined_or_averaged_across_a_cliff(samples, budget):
    heights = np.where(np.hypot(EAST - 9, NORTH - 4) < 21, 2.0, 0.0)
    corners = faces(mesher_of(relief_of(heights, samples, fill=4), budget))
    assert set(corners[:, :, 2].round(5).ravel()) == {0, 2}
    assert np.ptp(corners[:, :, 2], axis=1).max() < 1e-5
    assert areas(corners).sum() > 0.97 * 96**2


@pytest.mark.parametrize(
    ("samples", "min_samples", "side"),
    [(1, 1, 1), (1 / 3, 0.3, 1), (1 / 3, 1, 2), (1, 5, 4), (1, 17, 8), (1, 65, 16), (0.001, 1, 16)],
)
def test_a_cell_is_drawn_at_the_finest_level_that_has_enough_samples(samples, min_samples, side):
    relief = relief_of(PLANE, samples, min_samples=min_samples)
    corners = faces(mesher_of(relief))
    assert set(areas(corners)) == {(side * CELL) ** 2 / 2}
    assert relief.summary().startswith(f"at {side * CELL:g} m 100%")
    x, y, height = corners.reshape(-1, 3).T
    inside = (np.abs(x - 16) < 48) & (np.abs(y - 16) < 48)
    assert height[inside] == pytest.approx((0.2 * x - 0.1 * y)[inside], abs=1e-4)


def test_more_min_samples_give_a_cleaner_mesh_and_a_well_sampled_cell_keeps_its_height():
    heights, samples = np.random.default_rng(3).normal(0, 0.1, PLANE.shape), np.ones(PLANE.shape)
    heights[70, 70], samples[70, 70] = 0.6, 20
    rough, clean = (relief_of(heights, samples, min_samples=least) for least in (1, 16))
    assert faces(mesher_of(clean))[:, :, 2].std() < faces(mesher_of(rough))[:, :, 2].std() / 2
    assert clean.tiles[0, 0].steadied[6, 6] == np.float32(0.6)


def test_the_budget_goes_to_the_ground_near_the_vehicle():
    east, north = centres(1024)
    mesher = mesher_of(relief_of(0.02 * east + np.sin(north / 9)), 150_000, (100, 100))
    for focus in ((100, 100), (400, 300)):
        mesher.update({}, focus, 150_000)
        corners = faces(mesher)
        distances = np.linalg.norm(corners[:, 0, :2] - focus, axis=1)
        assert 75_000 < len(corners) <= 150_000
        assert len(mesher.meshes) <= 28
        assert np.median(areas(corners)[distances < 10]) == CELL**2 / 2
        assert np.median(areas(corners)[distances > 300]) >= (8 * CELL) ** 2 / 2
        assert open_length(corners) == pytest.approx(4 * 512)


def test_only_what_changed_is_rebuilt_and_as_if_from_scratch():
    east, _ = centres(384)
    heights = 0.1 * east
    relief = relief_of(heights)
    mesher = mesher_of(relief)
    assert mesher.update({}, (3, 3), PLENTY) == set()
    for column, patches in ((100, [0]), (191, [0, 1])):
        heights[80, column] += 0.3
        key = (column // 32 - 2, 0)
        redrawn = relief.update({key: tiles_of(heights)[key]})
        assert mesher.update(redrawn, (0, 0), PLENTY) == {Patch(2, at, 0) for at in patches}
    for patch, mesh in mesher_of(relief_of(heights)).meshes.items():
        assert np.array_equal(mesh.vertices, mesher.meshes[patch].vertices)


def test_filled_triangles_are_marked_and_lines_run_at_the_levels_spacing():
    heights = np.full(PLANE.shape, np.nan)
    heights[64:96, 64:96] = 5.0
    heights[70:72, 70:73] = np.nan
    (mesh,) = mesher_of(relief_of(heights, fill=4)).meshes.values()
    assert areas(mesh.vertices[mesh.triangles[mesh.is_filled]]).sum() == 6 * CELL**2
    heights[70:72, 70:73] = 5.0
    (mesh,) = mesher_of(relief_of(heights, 1 / 3)).meshes.values()
    assert [shapely.LineString(line).length for line in grid_lines(mesh, CELL)] == [16] * 34
    assert len(grid_lines(mesh, 8.0)) == 6
