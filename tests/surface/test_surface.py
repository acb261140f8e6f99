import math
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rossurface_plugin.surface import BANDS, Surface


def at_one_place(*heights):
    return np.array([[0.5, 0.5, height] for height in heights])


def mean_of(surface):
    return surface.band("elevation", (0, 0))[0, 0]


@given(st.integers(0, 10**6), st.sampled_from([0.3, 1.0, 7.0]), st.sampled_from([2, 30, 900]))
def test_every_band_agrees_with_plain_bookkeeping(seed, cell_m, reach):
    random, surface = np.random.default_rng(seed), Surface(cell_m)
    soundings = defaultdict(lambda: defaultdict(list))
    for message in range(4):
        points = random.uniform(-reach, reach, (60, 3)) * [cell_m, cell_m, 1 / reach] + [0, 0, 3000]
        surface.add(points)
        for x, y, height in points:
            soundings[math.floor(x / cell_m), math.floor(y / cell_m)][message].append(height)
    assert surface.measured_cells == len(soundings)
    assert (
        surface.take_changes() == set(surface.tiles) == {(c // 32, r // 32) for c, r in soundings}
    )
    assert surface.take_changes() == set()
    for (column, row), by_message in list(soundings.items())[:40]:
        samples = list(by_message.values())
        every = np.concatenate(samples)
        mean = np.average([np.mean(s) for s in samples], weights=[min(len(s), 3) for s in samples])
        spread = np.std(every, ddof=1) if len(every) > 1 else np.nan
        found = [
            surface.band(name, (column // 32, row // 32))[row % 32, column % 32] for name in BANDS
        ]
        expected = [mean, len(every), spread, every.min(), every.max()]
        assert found == pytest.approx(expected, abs=3e-4, nan_ok=True)


def test_one_point_is_a_third_of_a_sample():
    surface = Surface(1.0)
    surface.add(at_one_place(0, 0, 0, 0, 0))
    surface.add(at_one_place(4))
    assert mean_of(surface) == pytest.approx(1)


@pytest.mark.parametrize(("memory", "expected"), [(20, 1 - 0.95**10), (1, 1), (0, 10 / 110)])
def test_memory_lets_a_cell_follow_a_change(memory, expected):
    surface = Surface(1.0)
    for height in [0.0] * 100 + [1.0] * 10:
        surface.add(at_one_place(height, height, height), memory)
    assert mean_of(surface) == pytest.approx(expected)


def test_a_copy_stands_still():
    surface = Surface(1.0)
    surface.add(at_one_place(1.0))
    copy = surface.copy()
    surface.add(np.array([[0.5, 0.5, 9], [99, 99, 9]]))
    assert (mean_of(copy), len(copy.tiles), copy.measured_cells) == (1, 1, 1)


def test_a_surface_paged_to_disk_equals_one_held_in_memory_and_so_does_its_copy():
    random = np.random.default_rng(7)
    held, paged, copies = Surface(1.0), Surface(1.0, max_tiles=12), None
    for step in range(400):
        points = random.normal((*random.uniform(0, 300, 2), 5), (12, 12, 1), (60, 3))
        assert all(surface.add(points, 5).all() for surface in (held, paged))
        if step == 200:
            copies = held.copy(), paged.copy()
    assert len(paged.tiles) > 100
    assert len(paged._store.layers[0]) < 0.7 * len(held.tiles) * 32**2
    for whole, other in ((held, paged), copies):
        assert (other.tiles, other.measured_cells) == (whole.tiles, whole.measured_cells)
        for key in whole.tiles:
            for name in BANDS:
                assert np.array_equal(other.band(name, key), whole.band(name, key), equal_nan=True)


@pytest.mark.parametrize("is_table", [False, True])
@pytest.mark.parametrize("count", [1, 7, 9, 65, 700])
def test_each_cell_has_the_statistics_of_its_own_points(count, is_table):
    random, surface, by_cell = np.random.default_rng(count), Surface(1.0), defaultdict(list)
    for _ in range(3):
        points = random.uniform((-32, 0, 3000), (-20, 12, 3001), (count, 3))
        levels = np.where(random.random(count) < 0.2, np.nan, random.normal(-20, 3, count))
        skipped = (random.random(count) < 0.1).astype(np.uint8)
        surface.add(points, skipped=skipped, intensities_db=np.float32(levels), is_table=is_table)
        for x, y, z, level in np.column_stack([points, levels])[skipped == 0]:
            by_cell[math.floor(y), math.floor(x) + 32].append((x, y, z, level))
    names = "count", "lowest", "highest", "highest_east", "highest_north", "spread", "backscatter"
    bands = surface.read([*names, "elevation"], (-1, 0))
    assert surface.measured_cells == len(by_cell) == np.isfinite(bands[0]).sum()
    for (row, column), own in by_cell.items():
        x, y, z, levels = np.transpose(own)
        top, known = np.flatnonzero(np.float32(z) == np.float32(z.max()))[-1], levels[levels < 0]
        spread = z.std(ddof=1) if len(z) > 1 else np.nan
        level = known.mean() if len(known) else np.nan
        right = [len(z), z.min(), z.max(), x[top] % 1, y[top] % 1, spread, level]
        assert bands[:-1, row, column] == pytest.approx(right, abs=2e-4, nan_ok=True)
        if is_table:
            assert bands[-1, row, column] == pytest.approx(z.mean(), abs=3e-4)


def test_gridding_on_another_thread_gives_the_same_cells():
    random = np.random.default_rng(3)
    own, other = Surface(1.0, max_tiles=12), Surface(1.0, max_tiles=12)
    with ThreadPoolExecutor(1) as thread:
        for step in range(8):
            points = random.uniform((30 * step, 0, 0), (30 * step + 90, 60, 1), (20_000, 3))
            own.add(points, 5)
            other.add(points, 5, executor=thread)
        copy = other.copy()
    assert (copy.tiles, copy.measured_cells) == (own.tiles, own.measured_cells)
    for key in own.tiles:
        assert copy.read(BANDS, key).tobytes() == own.read(BANDS, key).tobytes()
