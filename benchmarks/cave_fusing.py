"""`python -m benchmarks.cave_fusing`: how fast a volume takes points, beside plain numpy."""

import time
from collections.abc import Callable

import numpy as np

from rossurface_plugin.kernel import Floats
from rossurface_plugin.settings import Settings
from rossurface_plugin.simulator import Scenario
from rossurface_plugin.simulator.run import SimulatedRun
from rossurface_plugin.simulator.scenes.cave import AXIS, cave
from rossurface_plugin.surface.cave import Volume

_VOXEL_M = 0.3
_POINTS, _MESSAGES, _MESSAGES_A_MESH = 20_000, 200, 2  # at 10 Hz, and so meshed at 5 Hz

Rays = list[tuple[Floats, Floats]]  # each message's returns, and their origins


def _rays_all_round() -> Rays:
    """A lidar that sees every way, carried through the whole cave."""
    scene, random, rays = cave(), np.random.default_rng(0), []
    track = SimulatedRun(Scenario(scene="cave")).track
    for origin in track.poses(np.linspace(0, track.end_s(1e4), _MESSAGES))[:, :3]:
        ways = random.normal(size=(_POINTS, 3))
        ways /= np.linalg.norm(ways, axis=1, keepdims=True)
        ranges = scene.cast(origin, ways, 30.0) + random.normal(0, 0.01, _POINTS)
        hits = (origin + ways * ranges[:, None])[np.isfinite(ranges)]
        rays.append((hits, np.tile(origin, (len(hits), 1))))
    return rays


def _fuse_and_mesh(rays: Rays) -> None:
    volume = Volume(_VOXEL_M)
    for number, (hits, origins) in enumerate(rays, 1):
        volume.add(hits, origins, Settings.memory)
        if number % _MESSAGES_A_MESH == 0:
            volume.take_changes()


def _fuse_with_numpy(rays: Rays) -> None:
    """The peer: the textbook band along each ray, summed in a dense grid, and never meshed."""
    corner, shape = np.min(AXIS, axis=0) - 4, (128, 128, 144)
    sums, counts = np.zeros(np.prod(shape)), np.zeros(np.prod(shape))
    for hits, origins in rays:
        ways = (origins - hits) / np.linalg.norm(origins - hits, axis=1, keepdims=True)
        for along_m in np.arange(-2, 2.1, 0.5) * _VOXEL_M:
            voxels = ((hits + along_m * ways - corner) / _VOXEL_M).astype(int)
            indices = np.ravel_multi_index(tuple(voxels.T), shape)
            centres = corner + (voxels + 0.5) * _VOXEL_M
            np.add.at(sums, indices, np.einsum("ij,ij->i", centres - hits, ways))
            np.add.at(counts, indices, 1.0)


def _points_a_second(work: Callable[[Rays], None], rays: Rays) -> float:
    work(rays[:_MESSAGES_A_MESH])  # which compiles it
    start_s = time.process_time()
    work(rays)
    return sum(len(hits) for hits, _ in rays) / (time.process_time() - start_s)


def main() -> None:
    rays = _rays_all_round()
    ours, peer = (_points_a_second(work, rays) for work in (_fuse_and_mesh, _fuse_with_numpy))
    print(f"Fused and meshed: {ours:,.0f} points a second of one core")
    print(f"numpy, fusing alone: {peer:,.0f}, so ours is {ours / peer:.1f} times as fast")


if __name__ == "__main__":
    main()
