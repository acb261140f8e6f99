"""The ground filter against PDAL's SMRF, on a drone's cloud and on an aeroplane's."""

import json
import resource
import shutil
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

import laspy
import numpy as np
from pyproj import CRS

from rossurface_plugin.ground import GroundModel
from rossurface_plugin.kernel import Floats

from .figure import Figure, Figures, aside
from .release import ProcessJob

_POINTS, _ROUNDS, _TARGET = 1_000_000, 5, 2


def ground_filter(folder: Path) -> Figures:
    if not (pdal := shutil.which("pdal")):
        yield aside("Ground classification", "skipped, as no pdal is on the PATH")
        return
    small = _write(folder / "small.laz", _wood(20_000, 20))
    for per_m2 in (50, 2):
        path = _write(folder / "wood.laz", points := _wood(_POINTS, per_m2))
        pipelines = [[path, *own, folder / "pdal.laz"] for own in ([{"type": "filters.smrf"}], [])]
        rounds = [
            [*(_pdal_s(pdal, each) for each in pipelines), _classify_s(points)]
            for _ in range(_ROUNDS)
        ]
        whole_s, plain_s, ours_s = np.min(rounds, axis=0)
        smrf_s = whole_s - plain_s
        yield Figure(
            f"Ground classification, {per_m2} points a square metre",
            f"{_TARGET} × PDAL's SMRF",
            _ratio(ours_s, smrf_s),
            smrf_s / ours_s >= _TARGET,
        )
        flags = ["--ground", "on", "--cell", "1", "--placed-points", str(folder / "ours.laz")]
        cost = ProcessJob([small], [path], flags).cost(folder / "ours.tif")
        work = "… from LAZ to LAZ, where ours also makes the GeoTIFF"
        yield aside(work, _ratio(cost.cpu_s, whole_s))


def _ratio(ours_s: float, pdal_s: float) -> str:
    return f"{pdal_s / ours_s:.1f} ×, {ours_s:.2f} s against {pdal_s:.2f} s"


def _wood(count: int, per_m2: float) -> Floats:
    """Returns hills with patches of trees and rows of houses, in the order of a flight."""
    random = np.random.default_rng(0)
    x, y = random.uniform(0, np.sqrt(count / per_m2), (2, count))
    y.sort()
    is_leaf = (np.sin(x / 13) * np.sin(y / 17) > 0.3) & (random.random(count) < 0.8)
    roofs = 7.0 * ((x % 60 < 12) & (y % 45 < 20))
    above = np.where(is_leaf, random.uniform(2, 18, count), roofs)
    z = 100 + 8 * np.sin(x / 70) * np.cos(y / 90) + above + random.normal(0, 0.02, count)
    return np.column_stack([x + 500_000, y + 5_000_000, z])


def _write(path: Path, points: Floats) -> Path:
    header = laspy.LasHeader(version="1.4", point_format=6)
    header.scales, header.offsets = np.full(3, 1e-3), np.floor(points.min(axis=0))
    header.add_crs(CRS("EPSG:32632"))
    cloud = laspy.LasData(header)
    cloud.x, cloud.y, cloud.z = points.T
    cloud.return_number = cloud.number_of_returns = np.ones(len(points), np.uint8)
    cloud.write(path)
    return path


def _classify_s(points: Floats) -> float:
    start_s, model = time.process_time(), GroundModel()
    model.add(points)
    model.update()
    model.classify(points, np.zeros(len(points), np.uint8))
    return time.process_time() - start_s


def _pdal_s(pdal: str, stages: Sequence[object]) -> float:
    """The pipeline is not streamed, because one with SMRF cannot be."""
    command = [pdal, "pipeline", "--stdin", "--nostream"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, input=json.dumps(stages, default=str), text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
