"""The spacing of soundings, and the map that a single beam's lines give with no flags."""

import numpy as np
import pytest
from pyproj import Transformer

import rossurface
from rossurface_plugin.surface.spacing import TrackSample, spacing_of


def lines(apart_m, step_m, angle_rad=0.0, count=6, length_m=200.0):
    along = np.arange(0, length_m, step_m)
    xy = np.array([(y, n * apart_m) for n in range(count) for y in along[:: 1 - n % 2 * 2]])
    cos, sin = np.cos(angle_rad), np.sin(angle_rad)
    return xy @ np.array([[cos, sin], [-sin, cos]])


@pytest.mark.parametrize("seed", range(12))
def test_the_lines_spacing_is_found_through_gps_noise_and_a_wait_at_the_quay(seed):
    random = np.random.default_rng(seed)
    apart_m, step_m = 3 * 20 ** random.uniform(), random.uniform(0.1, 2)
    xy = lines(apart_m, step_m, random.uniform(0, np.pi), length_m=600)
    xy = np.concatenate([np.zeros((3000, 2)), xy])
    found = spacing_of(random.permutation(xy + random.normal(0, 0.3, xy.shape)) + 5e6)
    assert found.across_m == pytest.approx(apart_m, rel=0.2, abs=1)


@pytest.mark.parametrize("count", [2, 3])
def test_the_land_in_a_rivers_bends_is_not_taken_for_a_gap(count):
    along = np.arange(0, 1500, 0.5)
    banks = [np.column_stack([along, 60 * np.sin(along / 80) + 8 * n]) for n in range(count)]
    assert 5 < spacing_of(np.concatenate(banks)).across_m < 9


@pytest.mark.parametrize("step_m", [0.5, 5])
def test_a_large_even_grid_has_its_own_step(step_m):
    xy = np.mgrid[:400, :400].reshape(2, -1).T * step_m
    assert spacing_of(xy.astype(float)) == pytest.approx((step_m, step_m))


@pytest.mark.parametrize(("count", "step_m"), [(0, 0), (1, 0), (2, 3), (50, 3)])
def test_points_on_one_straight_line(count, step_m):
    assert spacing_of(np.outer(np.arange(count), (3.0, 0))) == (step_m, step_m)


def processed(tmp_path, xy, **flags):
    east, north = (xy + (500_000, 5_200_000)).T
    longitudes, latitudes = Transformer.from_crs(32632, 4326, always_xy=True).transform(east, north)
    rows = np.column_stack([latitudes, longitudes, 20 + xy @ (0.02, 0.03)])
    np.savetxt(tmp_path / "a.csv", rows, "%.8f", ",", header="lat,lon,depth", comments="")
    return rossurface.process(tmp_path / "a.csv", **flags).grid("depth")


def depths_at(grid, xy):
    columns, rows = ~grid.transform * (xy + (500_000, 5_200_000)).T
    return grid.values[rows.astype(int), columns.astype(int)]


@pytest.mark.parametrize(
    ("apart_m", "step_m", "angle_rad"), [(10, 0.2, 0), (12, 0.4, 0.4), (40, 0.5, 0.8), (60, 3, 2)]
)
def test_a_single_beam_makes_a_map_between_its_lines_and_not_beyond(
    tmp_path, apart_m, step_m, angle_rad
):
    grid = processed(tmp_path, lines(apart_m, step_m, angle_rad, 4, 8 * apart_m))
    between = lines(apart_m / 2, 1, angle_rad, 7, 8 * apart_m)
    ahead_m = between @ (np.cos(angle_rad), np.sin(angle_rad))
    between = between[(ahead_m > apart_m) & (ahead_m < 7 * apart_m)]
    between = between[len(between) // 7 : -len(between) // 7]
    errors_m = depths_at(grid, between) - (20 + between @ (0.02, 0.03))
    assert np.abs(errors_m).max() < 0.05 * grid.transform.a + 0.02
    drawn_m2 = np.isfinite(grid.values).sum() * grid.transform.a**2
    assert drawn_m2 < 1.1 * 24 * apart_m**2


def test_a_line_that_was_missed_stays_a_gap_and_typed_values_win(tmp_path):
    xy = lines(10, 0.5, count=9)
    xy = xy[xy[:, 1] != 40]
    middles = np.array([[100.0, 40], [100, 15]])
    assert np.isnan(depths_at(processed(tmp_path, xy), middles)).tolist() == [True, False]
    grid = processed(tmp_path, xy, cell=2, fill=2)
    assert (grid.transform.a, np.isnan(depths_at(grid, middles)).all()) == (2, True)


def test_a_sample_of_a_large_cloud_is_small_and_has_the_lines_that_came_last():
    sample, along = TrackSample(), np.arange(0, 4000, 0.1)
    for across in [*range(0, 640, 16), *range(8, 640, 16)]:
        line = np.column_stack([along, np.full_like(along, across), along])
        sample.add_rows(line, np.zeros(len(line), np.uint8), is_cloud=True)
    assert sample.count == 3_200_000
    assert len(sample.xy) <= 1_000_000
    assert spacing_of(sample.xy).across_m == pytest.approx(8, abs=0.5)
