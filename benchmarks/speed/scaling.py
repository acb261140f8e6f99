"""What ten times the input costs, for each reader and for planning, coverage and export."""

import gc
import json
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

import cbor2
import numpy as np
import shapely
from shapely.affinity import translate

from rossurface_plugin.engine import Survey
from rossurface_plugin.export import write_survey
from rossurface_plugin.recording.journal import Entry, EntryKind, first_line, read_journal
from rossurface_plugin.sensors import decode
from rossurface_plugin.settings import SPECS, Settings
from rossurface_plugin.sources import FileSource
from rossurface_plugin.sources.links.rosbridge_frames import FrameReader
from rossurface_plugin.surface import Surface
from rossurface_plugin.survey.area_files import read_areas
from rossurface_plugin.survey.areas import make_area, transformer
from rossurface_plugin.survey.coverage.gaps import whole_gaps
from rossurface_plugin.survey.coverage.shares import Coverage
from rossurface_plugin.survey.coverage.surface_files import read_tally
from rossurface_plugin.survey.missions.files import read_mission
from rossurface_plugin.survey.planning.planner import plan_survey
from rossurface_plugin.survey.settings import CoverageSettings, PlanSettings
from rossurface_plugin.water.cast_files import read_casts
from rossurface_plugin.water.tide_files import read_tide

from ..fuzz import samples
from .figure import Figure, Figures

_MOST_TIMES = 15
_UTM = "EPSG:32632"

Work = Callable[[], object]
Preparer = Callable[[int], Work]  # of an input of that size


def scaling(folder: Path) -> Figures:
    for name, (prepare, size) in _works(_Inputs(folder)).items():
        small, large = prepare(size), prepare(10 * size)
        small_s = min(_cpu_s(small) for _ in range(3))
        large_s = _cpu_s(large)
        if large_s > _MOST_TIMES * small_s:  # it may have been disturbed
            large_s = min(large_s, _cpu_s(large))
        ours, met = f"{large_s / small_s:.1f} ×, {large_s:.2f} s", large_s <= _MOST_TIMES * small_s
        yield Figure(f"From {size:,} to {10 * size:,} {name}", f"{_MOST_TIMES} ×", ours, met)


def _cpu_s(work: Work) -> float:
    gc.collect()
    gc.freeze()  # or only the longer run pays for a walk through all that was there before
    start_s = time.process_time()
    work()
    took_s = time.process_time() - start_s
    gc.unfreeze()
    return took_s


def _works(made: "_Inputs") -> dict[str, tuple[Preparer, int]]:
    def of(make: Callable[[int], bytes], suffix: str, read: Callable[[Path], object]) -> Preparer:
        return lambda size: partial(read, made.file(make(size), suffix))

    def of_files(
        make: Callable[[str, int], bytes], suffix: str, read: Callable[[Path], object]
    ) -> Preparer:
        return of(partial(make, suffix), suffix, read)

    return {
        "beams in a CBOR frame": (partial(_frame, True), 50_000),
        "beams in a JSON frame": (partial(_frame, False), 20_000),
        "messages in a ROS 1 bag": (partial(made.bag, "ros1", 0), 500),
        "messages in a cut ROS 1 bag": (partial(made.bag, "ros1", 99), 500),
        "messages in an MCAP": (partial(made.bag, "ros1-mcap", 0), 500),
        "messages in a cut MCAP": (partial(made.bag, "ros1-mcap", 99), 500),
        # Both sizes of a log are long enough to be held packed, which costs half as much again.
        "seconds of a `.tlog`": (of(samples.tlog, ".tlog", _play), 2000),
        "seconds of a DataFlash log": (of(samples.dataflash, ".bin", _play), 2000),
        "rows of a table": (of(samples.table, ".csv", _play), 3000),
        "fixes of an NMEA log": (of(samples.nmea, ".nmea", _play), 2000),
        "readings of a tide": (of(samples.tide, ".csv", _tide), 2000),
        "depths of a cast": (of(samples.cast, ".svp", _cast), 2000),
        "lines of a journal": (of(_journal, ".jsonl", read_journal), 2000),
        "corners of a `.poly`": (of_files(samples.area, ".poly", read_areas), 3000),
        "corners in GeoJSON": (of_files(samples.area, ".geojson", read_areas), 3000),
        "items of a `.waypoints`": (of_files(samples.mission, ".waypoints", read_mission), 2000),
        "items of a `.plan`": (of_files(samples.mission, ".plan", read_mission), 2000),
        "corners of a shore to plan": (lambda size: made.plan(size, 40), 500),
        "lanes to plan": (lambda size: made.plan(100, size), 40),
        "islands to plan round": (made.islands, 10),
        "cells whose gaps are found": (made.coverage, 100_000),
        **{
            f"cells exported as `{suffix}`": (partial(made.export, suffix), size)
            for suffix, size in (
                (".tif", 50_000),
                (".laz", 50_000),
                (".xyz", 20_000),
                (".gpkg", 50_000),
                (".ply", 50_000),
            )
        },
    }


class _Inputs:
    def __init__(self, folder: Path) -> None:
        self._paths = (folder / str(number) for number in count())

    def file(self, data: bytes, suffix: str) -> Path:
        path = next(self._paths).with_suffix(suffix)
        path.write_bytes(data)
        return path

    def bag(self, container: str, cut_bytes: int, messages: int) -> Work:
        whole = samples.bag(next(self._paths), container, messages).read_bytes()
        return partial(_play, self.file(whole[: len(whole) - cut_bytes], ".bag"), pose="45,9,0")

    def plan(self, corners: int, lanes: int) -> Work:
        areas = read_areas(self.file(samples.area(".poly", corners, 1000), ".poly"))
        return partial(plan_survey, areas, PlanSettings(spacing_m=2200 / lanes), None)

    def islands(self, number: int) -> Work:
        """In a lake that grows with them."""
        lake = shapely.box(0, 0, 100 * number**0.5 + 100, 100 * number**0.5 + 100)
        spots = np.random.default_rng(0).uniform(40, 100 * number**0.5 + 60, (number, 2))
        water = lake - shapely.union_all(shapely.buffer(shapely.points(spots), 10, quad_segs=2))
        area = make_area("Lake", translate(water, 500_000, 5_000_000), _UTM)
        return partial(plan_survey, [area], PlanSettings(spacing_m=30), None)

    def export(self, suffix: str, cells: int) -> Work:
        return partial(write_survey, _survey(cells), self.file(b"", suffix))

    def coverage(self, cells: int) -> Work:
        (path,) = write_survey(_survey(cells), self.file(b"", ".tif"))
        areas = read_areas(self.file(samples.area(".poly", 200, cells**0.5 / 2.5), ".poly"))

        def find() -> object:
            found = Coverage(areas, read_tally(path, areas), CoverageSettings())
            return whole_gaps(found.gaps.pieces.values()), found.report()

        return find


def _survey(cells: int) -> Survey:
    """A square of rolling bed about the samples' lake, with a hole every 40 m."""
    x, y = np.indices((int(cells**0.5),) * 2).reshape(2, -1) - cells**0.5 // 2 + 0.5
    to_grid, surface = transformer("EPSG:4326", _UTM), Surface(1.0)
    points = np.column_stack([x, y, np.sin(x / 20) + np.cos(y / 15) - 9])
    points[:, :2] += np.round(to_grid.transform(9, 45))
    surface.add(points[(x % 40 > 8) | (y % 40 > 8)], 0)
    return Survey(surface, to_grid.target_crs, "metres", 0.0, Settings(cell_m=1))


def _frame(is_binary: bool, beams: int) -> Work:
    operation = {"op": "publish", "msg": samples.fan(beams)}
    data = cbor2.dumps(operation) if is_binary else json.dumps(operation).encode()
    return lambda: decode(FrameReader().read(data, is_binary)["msg"])


def _journal(lines: int) -> bytes:
    return (first_line() + Entry(EntryKind.CHANGE, 0, {"lag_ms": "1"}).line() * lines).encode()


def _play(path: Path, **values: str) -> None:
    deque(FileSource([path], Settings.for_profile("sea-bed", **values)), maxlen=0)


def _tide(path: Path) -> object:
    return read_tide.__wrapped__(SPECS["tide"].read(path), None, None, "auto")


def _cast(path: Path) -> object:
    return read_casts.__wrapped__(SPECS["sound_speed"].read(path))
