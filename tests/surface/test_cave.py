import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rossurface_plugin.render.cave_painter import CavePainter, Colouring
from rossurface_plugin.render.cave_patches import CaveMesher
from rossurface_plugin.surface.cave import TriangleMesh, Volume
from rossurface_plugin.surface.cave.triangle_mesh import distinct_rows
from support.hollows import enclosed_m3, is_closed, scan_box, scan_sphere, ways, welded


def pieces(shell):
    starts, ends = shell.triangles.ravel(), np.roll(shell.triangles, 1, axis=1).ravel()
    graph = coo_array((np.ones(len(starts)), (starts, ends)), shape=[len(shell.vertices)] * 2)
    return connected_components(graph, directed=False)[0]


@pytest.mark.parametrize("centre", [(0, 0, 0), (-7.3, 2.1, -31.7), (652_341.2, 9_040_112.9, 55.5)])
def test_a_sphere_is_closed_across_chunk_borders_and_faces_the_water(centre):
    volume = scan_sphere(Volume(0.3), np.array(centre), 3.0)
    shell = welded(volume)
    assert len(volume.shells()) >= 8
    assert is_closed(shell.triangles)
    assert len(shell.vertices) - len(shell.triangles) // 2 == 2  # Euler's, for a sphere
    assert enclosed_m3(shell.vertices, shell.triangles) == pytest.approx(36 * np.pi, rel=0.01)
    assert np.abs(np.linalg.norm(shell.vertices - centre, axis=1) - 3).max() < 0.03
    inward = centre - shell.vertices[shell.triangles[:, 0]]
    assert (np.einsum("ij,ij->i", shell.normals(), inward) > 0).all()
    for part in volume.shells().values():  # both sides of a border agree to the last bit
        assert set(map(tuple, part.vertices)) <= set(map(tuple, shell.vertices))


@pytest.mark.parametrize("wall_at", [0.0, 0.11, 4.52])
def test_two_passages_a_metre_apart_stay_apart(wall_at):
    volume = scan_box(Volume(0.3), (wall_at - 3, 0, 0), (wall_at, 6, 3))
    shell = welded(scan_box(volume, (wall_at + 1, 0, 0), (wall_at + 4, 6, 3)))
    x, y, z = (shell.vertices - (wall_at + 0.5, 3, 1.5)).T
    assert pieces(shell) == 2
    assert np.abs(x).min() > 0.4
    facing = (np.abs(x) < 1) & (np.abs(y) < 2.4) & (np.abs(z) < 0.9)
    assert np.abs(x[facing]) == pytest.approx(0.5, abs=0.02)
    assert facing.sum() > 150


def test_meshing_as_it_grows_gives_the_mesh_of_meshing_once_and_spares_what_is_far():
    live, once, drawn = Volume(0.3), Volume(0.3), {}
    for way in np.array_split(
        ways(30_000)[np.argsort(ways(30_000)[:, 0] + ways(30_000)[:, 2])], 60
    ):
        for volume in (live, once):
            volume.add(5.2 * way, 0 * way)
        drawn |= live.take_changes()
    whole, grown = welded(once), TriangleMesh.welded(drawn[key] for key in once.shells())
    assert live.triangles == sum(len(each.triangles) for each in drawn.values()) == once.triangles
    for name in ("vertices", "triangles", "roughness_deg"):
        assert np.array_equal(getattr(grown, name), getattr(whole, name))
    assert live.take_changes() == {}
    live.add(np.array([[3.0, 3.0, 3.0]]), np.zeros((1, 3)))
    assert set(live.take_changes()) == {(0, 0, 0)}


def test_the_memory_sets_how_fast_a_wall_that_moved_is_followed():
    def radius(memory):
        volume = scan_sphere(Volume(0.3), np.zeros(3), 2.0, 12, memory, rays=4000)
        scan_sphere(volume, np.zeros(3), 2.06, 12, memory, rays=4000)
        return np.median(np.linalg.norm(welded(volume).vertices, axis=1))

    assert radius(0) == pytest.approx(2.03, abs=0.008)
    assert radius(2) == pytest.approx(2.06, abs=0.008)


def test_a_fish_that_has_left_is_cleared_by_the_rays_through_it():
    volume, way = Volume(0.3), ways(20_000)
    way = way[way[:, 0] > 0.97]
    for _ in range(3):
        volume.add(1.5 * way, 0 * way)
    assert volume.triangles
    shell = welded(scan_sphere(volume, np.zeros(3), 3.0, messages=60, rays=8000))
    assert np.linalg.norm(shell.vertices, axis=1).min() > 2.9


def test_a_lone_return_is_meshed_only_when_so_few_samples_will_do():
    volume = Volume(0.3)
    volume.add(np.array([[2.0, 0.15, 0.15]]), np.array([[0.0, 0.15, 0.15]]))
    assert volume.triangles == 0
    volume.require(0.3)
    assert volume.triangles == 2


def test_a_full_volume_says_which_returns_it_dropped():
    volume = Volume(0.3, max_chunks=1)
    points = np.array([[2.0, 2, 2], [50, 2, 2], [2.5, 2, 2], [2, 2, 4.7]])
    assert volume.add(points, points - 1).tolist() == [True, False, True, False]
    assert volume.chunks == 1


def test_edges_are_rough_and_walls_are_not():
    shell = welded(scan_box(Volume(0.3), (0, 0, 0), (6, 6, 3)))
    to_walls = np.sort(np.minimum(shell.vertices, (6, 6, 3) - shell.vertices), axis=1)
    assert np.median(shell.roughness_deg[to_walls[:, 1] > 0.9]) < 2
    assert np.median(shell.roughness_deg[to_walls[:, 1] < 0.15]) > 20


@pytest.fixture(scope="module")
def long_cave():
    """A winding kilometre of passage, 3 m across."""
    volume, turns = Volume(0.3), np.linspace(0, 2 * np.pi, 120, endpoint=False)
    for start in range(0, 1000, 10):
        x, turn = (each.ravel() for each in np.meshgrid(start + np.arange(0, 10, 0.08), turns))
        axis = np.column_stack([x, 20 * np.sin(x / 70), -20 + 0 * x])
        volume.add(axis + 1.5 * np.column_stack([0 * x, np.cos(turn), np.sin(turn)]), axis)
    return volume.shells()


def open_edges(shells):
    """By their ends' places, so that it also sees a crack between blocks."""
    corners = np.concatenate([shell.vertices[shell.triangles] for shell in shells])
    numbers = distinct_rows(np.round(corners.reshape(-1, 3) * 1e6).astype(int))[1].reshape(-1, 3)
    edges = np.sort(numbers[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    return int((np.bincount(distinct_rows(edges)[1]) % 2).sum())


@pytest.mark.parametrize("budget", [100_000, 20_000])
def test_a_long_cave_keeps_within_the_budget_whole_and_fine_near_the_vehicle(long_cave, budget):
    mesher, vehicle = CaveMesher(0.3), (440.0, 0.0, -20.0)
    shown = mesher.update(long_cave, vehicle, budget)
    assert sum(len(each.triangles) for each in long_cave.values()) > 250_000
    assert 0.5 * budget < sum(len(each.triangles) for each in shown.values()) <= budget
    assert len(shown) <= 28
    x = np.concatenate([each.vertices[:, 0] for each in shown.values()])
    per_10_m = np.histogram(x, np.arange(0, 1001, 10))[0]
    assert per_10_m.min() > 0
    assert per_10_m[44] > 3 * per_10_m[5]
    assert open_edges(shown.values()) <= open_edges(long_cave.values())

    key = min(long_cave, key=lambda key: abs(key[0] - 440 / 4.8))
    again = mesher.update({key: long_cave[key]}, vehicle, budget)
    assert sum(again[block] is not shown[block] for block in again) == 1


def test_what_no_coarsening_can_fit_is_left_out_from_the_far_end(long_cave):
    shown = CaveMesher(0.3).update(long_cave, (0.0, 0.0, -20.0), 3000).values()
    assert sum(len(each.triangles) for each in shown) <= 3000
    assert min(each.vertices[:, 0].min() for each in shown) < 1


def test_the_plan_is_painted_by_distance_and_again_only_after_a_real_move():
    painter, shells = CavePainter(0.3), scan_box(Volume(0.3), (1, 1, -9), (8, 8, -6)).shells()
    tile = painter.update(shells, Colouring("dist", None, (4.65, 4.65, -7.0)))[0, 0]
    assert painter.legend.limits == (1, 21)  # from the ceiling
    assert (tile.values[15, 15], tile.headroom[15, 15]) == pytest.approx((2, 3), abs=0.02)
    assert painter.update({}, Colouring("dist", None, (4.9, 4.65, -7.0))) == {}
    depths = painter.update({}, Colouring("height", -1.0))[0, 0].values
    assert depths[15, 15] == pytest.approx(8, abs=0.02)
    painter.update({}, Colouring("density"))
    assert painter.legend is None
