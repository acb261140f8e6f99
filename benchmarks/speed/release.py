"""Runs the same job with the command of this checkout and with that of the first release."""

import io
import os
import subprocess
import sys
import tarfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import rasterio

from rossurface_plugin.settings import SPECS

from .figure import Figure, aside

RELEASE = "79e0f4f"
CHECKOUT = Path(__file__).parents[2]
ROUNDS = 5
# The child first runs a small job, so that imports and loading the kernels are left out.
_CHILD = """
import os, re, sys, time
cores, split = int(sys.argv[1]), sys.argv.index("--then")
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: cores or None])
from rossurface_plugin.cli import main

for arguments in (sys.argv[2:split], sys.argv[split + 1 :]):
    cpu_s, wall_s = time.process_time(), time.perf_counter()
    try:
        main(arguments)
    except SystemExit as end:
        if end.code:
            raise
peak_kb = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(time.process_time() - cpu_s, time.perf_counter() - wall_s, int(peak_kb) / 1024)
"""


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    peak_mb: float

    @classmethod
    def least(cls, costs: Sequence["Cost"]) -> "Cost":
        return cls(*map(min, zip(*costs, strict=True)))


class ProcessJob(NamedTuple):
    """The arguments of `rossurface process`. The small inputs must use the same kernels."""

    small_inputs: Sequence[Path]
    inputs: Sequence[Path]
    flags: Sequence[str]

    def cost(self, out: Path, code: Path = CHECKOUT, cores: int = 0) -> Cost:
        """`code` is the folder that holds the package. With 0 `cores`, all are used."""
        overwrite = ["--overwrite"] if code == CHECKOUT else []  # the release has no such flag
        rest = [*self.flags, *overwrite, "--out", out]
        small, large = (["process", *each, *rest] for each in (self.small_inputs, self.inputs))
        command = [sys.executable, "-c", _CHILD, cores, *small, "--then", *large]
        done = subprocess.run(list(map(str, command)), cwd=code, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"The command in {code} failed:\n{done.stderr}")
        return Cost(*map(float, done.stdout.split()[-3:]))


class Comparison(NamedTuple):
    ours: Cost
    release: Cost
    surfaces: tuple[Path, Path]

    def figure(self, work: str, target: float) -> Figure:
        ours_s, release_s = self.ours.cpu_s, self.release.cpu_s
        text = f"{release_s / ours_s:.1f} ×, {ours_s:.2f} s against {release_s:.2f} s"
        return Figure(work, f"{target:g} × {RELEASE}", text, release_s / ours_s >= target)

    def agreement(self) -> Figure:
        """Shows that both did the same work."""
        with rasterio.open(self.surfaces[0]) as ours, rasterio.open(self.surfaces[1]) as release:
            window = release.window(*ours.bounds).round_offsets().round_lengths()
            own = ours.read(1, masked=True).filled(np.nan)
            theirs = release.read(1, window=window, boundless=True, masked=True).filled(np.nan)
        is_same = np.abs(own - theirs)[np.isfinite(own) | np.isfinite(theirs)] <= 0.001
        return aside(f"… its cells within 1 mm of {RELEASE}'s", f"{is_same.mean():.3%}")


def against_release(
    folder: Path, small_inputs: Sequence[Path], inputs: Sequence[Path], *flags: str
) -> Comparison:
    """The two take turns on one core. The fastest round counts, so compiling does not."""
    job, release = ProcessJob(small_inputs, inputs, flags), installed_release()
    surfaces = folder / "ours.tif", folder / "release.tif"
    rivals = list(zip(surfaces, (CHECKOUT, release), strict=True))
    rounds = [[job.cost(*each, cores=1) for each in rivals] for _ in range(ROUNDS)]
    ours, theirs = (Cost.least(each) for each in zip(*rounds, strict=True))
    return Comparison(ours, theirs, surfaces)


def as_flags(settings: Mapping[str, object]) -> list[str]:
    return [f"--{SPECS[name].flag}={value}" for name, value in settings.items()]


def installed_release() -> Path:
    """Unpacks it from git, once. ROSSURFACE_RELEASE may name a folder that already holds it."""
    if known := os.environ.get("ROSSURFACE_RELEASE"):
        return Path(known)
    if not (folder := CHECKOUT / "build" / RELEASE).exists():
        command = ["git", "archive", RELEASE, "rossurface_plugin"]
        archive = subprocess.check_output(command, cwd=CHECKOUT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(draft := folder.with_suffix(".part"), filter="data")
        draft.rename(folder)
    return folder
