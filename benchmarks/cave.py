"""`python -m benchmarks.cave`: the figures of docs/caves.md."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import click
import numpy as np
from scipy.spatial import KDTree

from rossurface_plugin.engine import Engine
from rossurface_plugin.events import Event, LocalPosition
from rossurface_plugin.kernel import Floats
from rossurface_plugin.settings import Settings
from rossurface_plugin.simulator import Scenario, record
from rossurface_plugin.simulator.scenes.cave import AXIS, WIDTH_M, cave
from rossurface_plugin.simulator.voyage import Voyage
from rossurface_plugin.sources import FileSource
from rossurface_plugin.surface.cave import Shell, Volume

_NEAR_M = 0.35
_VOXEL_M = 0.3
_POINTS, _MESSAGES, _MESSAGES_A_MESH = 20_000, 200, 2  # at 10 Hz, and so meshed at 5 Hz

Rays = list[tuple[Floats, Floats]]  # each message's returns, and their origins


def clearance_m(points: Floats) -> Floats:
    """From the rock, worked out from the cave's axis and not by the simulator's rays."""
    gaps = []
    for start, end in pairwise(np.array(AXIS, float)):
        along = np.clip((points - start) @ (end - start) / np.sum((end - start) ** 2), 0, 1)
        gaps.append(np.linalg.norm(points - start - along[:, None] * (end - start), axis=1))
    return WIDTH_M / 2 - np.min(gaps, axis=0)


@dataclass(frozen=True)
class Accuracy:
    triangles: int
    median_m: float
    near: float  # the share of the triangles within 35 cm of the rock
    covered: float  # the share of the rock that was seen which has a triangle as near
    facing: float  # the share of the triangles that face the water


class Dive:
    """The simulator's ROV without GPS, recorded and read back."""

    def __init__(self, folder: Path, duration_s: float | None = None) -> None:
        scenario, seen = Scenario(scene="cave", no_gps=True, ros1=True), []
        self._recording = record(
            scenario, folder, duration_s, lambda each, _: seen.append(each.measurement.targets[::7])
        )
        self._seen = (targets := np.concatenate(seen))[np.isfinite(targets).all(axis=1)]

    def accuracy(self, is_used: Callable[[Event], bool] = bool, **changes: object) -> Accuracy:
        recording = self._recording
        advised = recording.voyage.settings() | {"water_level_m": None}
        settings = Settings.for_profile(**advised | changes)
        engine = Engine(settings)
        engine.run(filter(is_used, FileSource([recording.bag, recording.tlog], settings)))
        shell = Shell.welded(engine.survey().shells.values())
        centres = shell.vertices[shell.triangles].mean(axis=1)
        errors_m = clearance_m(centres)
        return Accuracy(
            len(centres),
            float(np.median(np.abs(errors_m))),
            float(np.mean(np.abs(errors_m) <= _NEAR_M)),
            float(np.mean(KDTree(centres).query(self._seen)[0] <= _NEAR_M)),
            float(np.mean(clearance_m(centres + shell.normals() / 100) > errors_m)),
        )


def _rays_all_round() -> Rays:
    """A lidar that sees every way, carried through the whole cave."""
    scene, random, rays = cave(), np.random.default_rng(0), []
    track = Voyage(Scenario(scene="cave")).track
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


@click.command()
def main() -> None:
    click.echo("| Survey | Triangles | Median | Within 35 cm | Rock covered | Facing the water |")
    click.echo("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        dive = Dive(Path(folder))
        for name, found in {
            "Local position": dive.accuracy(),
            "Dead reckoning": dive.accuracy(lambda event: not isinstance(event, LocalPosition)),
            "Mount 20° off in pitch": dive.accuracy(mount_deg="0,20,0"),
        }.items():
            shares = " | ".join(f"{n:.2%}" for n in (found.near, found.covered, found.facing))
            click.echo(
                f"| {name} | {found.triangles:,} | {found.median_m * 100:.1f} cm | {shares} |"
            )
    rays = _rays_all_round()
    ours, peer = (_points_a_second(work, rays) for work in (_fuse_and_mesh, _fuse_with_numpy))
    click.echo(f"\nFused and meshed: {ours:,.0f} points a second of one core")
    click.echo(f"numpy, fusing alone: {peer:,.0f}, so ours is {ours / peer:.1f} times as fast")


if __name__ == "__main__":
    main()
