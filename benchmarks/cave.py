"""`python -m benchmarks.cave`: the caves' table in docs/accuracy.md."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import click
import numpy as np
from scipy.spatial import KDTree

from rossurface_plugin.events import Event, LocalPosition
from rossurface_plugin.kernel import Floats
from rossurface_plugin.simulator import Scenario, record
from rossurface_plugin.simulator.scenes.cave import AXIS, WIDTH_M
from rossurface_plugin.surface.cave import TriangleMesh

from .surveys import replayed

_NEAR_M = 0.35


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
        engine = replayed(self._recording, partial(filter, is_used), water_level_m=None, **changes)
        shell = TriangleMesh.welded(engine.survey().shells.values())
        centres = shell.vertices[shell.triangles].mean(axis=1)
        errors_m = clearance_m(centres)
        return Accuracy(
            len(centres),
            float(np.median(np.abs(errors_m))),
            float(np.mean(np.abs(errors_m) <= _NEAR_M)),
            float(np.mean(KDTree(centres).query(self._seen)[0] <= _NEAR_M)),
            float(np.mean(clearance_m(centres + shell.normals() / 100) > errors_m)),
        )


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


if __name__ == "__main__":
    main()
