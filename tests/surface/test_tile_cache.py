import tracemalloc
import weakref
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rossurface_plugin.render.legend import LegendSample
from rossurface_plugin.render.mesh import Mesher
from rossurface_plugin.render.mosaic import Mosaic
from rossurface_plugin.surface import Surface, tile_cache
from rossurface_plugin.surface.tile_cache import TileCache
from support.ground import CELL, relief_of

KEYS = st.sampled_from([(0, 0), (7, 0), (8, 0), (0, 7), (-1, -1), (-8, 9), (-9, 10**6), (0, 0, -3)])


@pytest.fixture
def small_shelves(monkeypatch):
    monkeypatch.setattr(tile_cache, "_HELD", 3)


@given(st.lists(st.tuples(KEYS, st.sampled_from([None, 0, 1, 900, 1100, 5000]))))
def test_a_shelf_holds_what_a_dictionary_does(small_shelves, steps):
    ours, plain = TileCache(), {}
    for number, (key, size) in enumerate(steps):
        if size is None:
            assert ours.get(key) == plain.get(key)
        elif size:
            ours[key] = plain[key] = bytes([number % 256]) * size
        else:
            assert ours.pop(key, None) == plain.pop(key, None)
    assert sorted(ours.items()) == sorted(plain.items()) and len(ours) == len(plain)


def test_a_tile_on_the_disk_takes_hardly_any_memory(small_shelves):
    ours, keys = TileCache(), product(range(50_000, 50_064), range(500_000, 500_064))
    tracemalloc.start()
    ours.update((key, b"") for key in keys)
    used_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert used_bytes < 40 * len(ours)


def test_the_copy_of_a_large_surface_takes_no_memory_and_both_stay_whole():
    def added(surface, height_m):
        surface.add(np.array([[32.0 * column, 0, height_m] for column in range(200)]))
        return surface

    def heights(surface):
        return {surface.band("elevation", key)[0, 0] for key in surface.tiles}

    surface = added(Surface(1.0, max_tiles=300), 1)
    surface.add(np.array([[32.0 * column, 99, 1] for column in range(200)]) * [1, 32, 1])
    tracemalloc.start()
    twin = surface.copy()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < surface.size_bytes / 10
    assert len(surface.take_changes()) == 400
    assert (heights(added(surface, 3)), heights(twin)) == ({1, 2}, {1})


def kept_of(count):
    ours, alive = TileCache(), []
    for key in range(count):
        ours[key, 0] = np.full(9, key)
        alive.append(weakref.ref(ours[key, 0]))
    kept = sum(each() is not None for each in alive)
    assert [each[0] for each in ours.values()] == list(range(count))
    return kept


def test_a_shelf_lets_go_of_its_values(small_shelves):
    assert kept_of(20) == 3


def test_with_no_disk_it_keeps_them(small_shelves, no_room_to_page):
    assert kept_of(20) == 20


def test_a_mesh_is_the_same_when_its_tiles_wait_on_the_disk(monkeypatch):
    random = np.random.default_rng(0)
    heights = np.where(random.random((96, 128)) < 0.8, random.normal(0, 0.05, (96, 128)), np.nan)

    def meshed():
        relief, mesher = relief_of(heights), Mesher(CELL)
        mesher.update(relief.tiles, (0, 0), 10**6)
        mesh = max(mesher.meshes.values(), key=lambda each: len(each.tiles))
        band = {key: tile.heights for key, tile in relief.tiles.items()}
        at_once = np.array([band[key] for key in mesh.tiles]).ravel()[mesh.cells]
        assert np.array_equal(mesh.at_vertices(band), at_once, equal_nan=True)
        return mesh.vertices[mesh.triangles]

    in_memory = meshed()
    monkeypatch.setattr(tile_cache, "_HELD", 3)
    assert np.array_equal(meshed(), in_memory)


def test_probes_stay_few_and_even_and_follow_their_tiles():
    probes = LegendSample()
    for rise in (0, 5000):
        for column in range(1000):
            probes.observe((column, 0), np.float32([column + rise, np.nan]))
    assert probes.values().tolist() == list(range(5000, 6000, 8))


def test_a_block_is_an_image_of_means():
    mosaic, block = Mosaic(32, step=2, nodata=-9), np.full((1, 32, 32), -9, np.float32)
    tile = np.full((1, 32, 32), np.nan, np.float32)
    tile[0, 0, :2], tile[0, 1, 0] = (1, 2), 6
    mosaic.paste(block, (-1, 2), tile)  # the south-eastern of its four tiles
    assert mosaic.block_of((-1, 2)) == (-1, 1)
    assert (np.argwhere(block != -9).tolist(), block.max()) == ([[0, 31, 16]], 3)
    assert (np.argwhere(mosaic.halved(block) == 3).tolist()) == [[0, 15, 8]]
