"""A sparse grid of cells, in tiles that exist only where soundings fell. Far ones page to disk."""

import copy
import math
from collections.abc import KeysView, Mapping, Sequence
from concurrent.futures import Executor, Future
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..kernel import Bytes, Floats, Heights, Integers, Records, kernel
from ..sensors.scan import extremes
from ..settings import Settings
from . import running_mean
from .accepted import AcceptedSoundings
from .cell_bands import ROWS, bands_of
from .cells import GriddedCells, LocatedPoints
from .cover import Cover
from .estimators import ESTIMATORS
from .passes import Disagreement, Passes
from .samples import PING
from .shoals import ShoalCluster, ShoalLog
from .store import NONE_SKIPPED, Store
from .tiles import TILE, Measured, TileKey, locate
from .uncertainty import complete_uncertainty, explained_step_m

BANDS = ("elevation", "count", "spread", "lowest", "highest")  # which every surface has
_OF_UNCERTAINTY = ("uncertainty", "horizontal_uncertainty")
_FURTHER = (*_OF_UNCERTAINTY, "hypotheses", "strength", "disagreement", "backscatter")
_NOTICED_SHARE, _NOTICED_M = 0.25, 0.1
_SAMPLED_TILES = 12
_NO_TPU = np.zeros(0, running_mean.TPU)
_NO_INTENSITIES, _NO_TIMES = np.zeros(0, np.float32), np.zeros(0)
_WORTH_A_THREAD = 16_384  # points
_ONE_PING = [(slice(None), math.nan)]


class Surface:
    """Cell edges lie on multiples of `cell_m`, so that two surveys in one CRS line up."""

    def __init__(
        self, cell_m: float, max_tiles: int = Settings.max_tiles, estimator: str = "mean"
    ) -> None:
        self.cell_m, self.estimator = cell_m, estimator
        self.period_s = (math.nan, math.nan)  # the first and the last sounding, in Unix time
        self.shoals = ShoalLog()
        self.left_open: dict[TileKey, frozenset[int]] = {}  # cells that are never filled
        self.least_depths: dict[TileKey, dict[int, float]] = {}  # heights that cells must reach
        self.cover: Cover | None = None  # of a surface that is only the ground
        self.accepted = AcceptedSoundings(cell_m)
        self._changing_cells = GriddedCells(cell_m, max_tiles, estimator)
        self._gridding: Future[None] | None = None
        self._has_times = self._has_unstated = False
        self._shown_error_m = 0.0
        self._step_m: float | None = None  # these two hold until the cells change
        self._seen_m: float | None = None

    @property
    def is_empty(self) -> bool:
        """Unlike all else, this need not wait for the gridding."""
        return not self._changing_cells.store.measured

    @property
    def measured_cells(self) -> int:
        return self._cells.measured

    @property
    def passes(self) -> Passes:
        return self._cells.passes

    @property
    def tiles(self) -> KeysView[TileKey]:
        """Returns the tiles in which a sounding fell."""
        return self._store.measured.keys()

    @property
    def bands(self) -> tuple[str, ...]:
        """Returns `BANDS`, and then those that the estimator and the soundings add."""
        has_echoes = self._cells.has_echoes
        return _bands(self.estimator, not self._has_unstated, self._has_times, has_echoes)

    @property
    def shoal_clusters(self) -> Sequence[ShoalCluster]:
        return self.shoals.clusters()

    @property
    def accepted_tops(self) -> Floats:
        return self.accepted.tops()

    @property
    def room(self) -> int:
        """Returns how many tiles are held in memory."""
        return self._store.room

    @property
    def size_bytes(self) -> int:
        """Returns the size of all the cells, in memory or on the disk."""
        return len(self.tiles) * TILE**2 * sum(layer.itemsize for layer in self._store.layers)

    def limit(self, max_tiles: int) -> None:
        self._store.max_tiles = max_tiles

    def add(
        self,
        points: Floats,
        memory: int = 0,
        *,
        skipped: Bytes = NONE_SKIPPED,
        tpu: Records = _NO_TPU,
        intensities_db: Heights = _NO_INTENSITIES,
        pings: Sequence[tuple[slice, float]] | None = None,
        times_s: Floats | None = None,
        is_table: bool = False,
        executor: Executor | None = None,
    ) -> NDArray[np.bool_]:
        """Adds points (x, y, height), except where `skipped` is not 0. Returns which went in.

        The points of one ping in one cell make one sample. `pings` gives each ping's rows and
        time. Without it all the points are one ping. `times_s` may give each point its own time.
        In a table, each point is a sample.
        `memory` is the averaging window, in samples. It is unlimited at 0.

        An `executor` may go on gridding after this returns, so the arrays must not be changed.
        """
        count, times_s = len(points), _NO_TIMES if times_s is None else times_s
        if not {len(skipped), len(tpu), len(intensities_db), len(times_s)} <= {0, count}:
            raise ValueError("Each column must have one entry for each point, or none.")
        places = self._store.find(points, skipped)
        if not np.count_nonzero(is_used := places >= 0):
            return is_used
        spans = [(*rows.indices(count)[:2], at_s) for rows, at_s in pings or _ONE_PING]
        timed = np.array(spans, PING)
        self.period_s = _widened(self.period_s, times_s if len(times_s) else timed["time_s"].copy())
        self._step_m = self._seen_m = None
        self._has_unstated |= not len(tpu)
        self.passes.has_swaths |= bool(pings) and not len(times_s) and count > len(spans)
        if not self._has_times:
            self._has_times = bool(np.isfinite(times_s).any() if len(times_s) else pings)
        located = LocatedPoints(places, points, tpu, intensities_db, times_s)
        work = located, None if is_table else timed, memory
        if executor and count >= _WORTH_A_THREAD:
            self._gridding = executor.submit(self._cells.add, *work)
        else:
            self._cells.add(*work)
        return is_used

    def add_cover(self, points: Floats, is_cover: NDArray[np.bool_]) -> None:
        """Takes the points that stand above the ground. They change none of the bands."""
        self.cover = self.cover or Cover(self.cell_m)
        self.cover.add(points, is_cover)

    def empty_cells(self, cells: Mapping[TileKey, NDArray[np.bool_]]) -> None:
        if cells:
            self.replace_cells(Surface(self.cell_m, estimator=self.estimator), cells)

    def replace_cells(self, other: "Surface", cells: Mapping[TileKey, NDArray[np.bool_]]) -> None:
        """Takes these cells of each tile from a surface that was gridded in the same way."""
        self._step_m = self._seen_m = None
        self.accepted.replace_cells(other.accepted, cells)
        if other.cover:
            self.cover = self.cover or Cover(self.cell_m)
            self.cover.replace_cells(other.cover, cells)
        for key, is_replaced in cells.items():
            if key not in self._store and key not in other._store:
                continue
            layers, where = self._store.tile_to_change(key), np.flatnonzero(is_replaced)
            self._cells.count(layers[0], -1)
            for layer, new in zip(layers, other._store.tile(key), strict=True):
                np.put(layer, where, np.take(new, where))
            self._cells.count(layers[0], 1)
            self._store.set_measured(key, bool(layers[0]["count"].any()))
            old, marked = (each.least_depths.get(key, {}).items() for each in (self, other))
            self.least_depths.pop(key, None)
            heights = {cell: height for cell, height in old if not is_replaced[cell]}
            if heights := heights | {cell: height for cell, height in marked if is_replaced[cell]}:
                self.least_depths[key] = heights
        self._has_times |= other._has_times
        self._cells.has_echoes |= other._cells.has_echoes
        self._has_unstated |= other._has_unstated

    def honour(self, points: Floats) -> None:
        """Keeps the cell of each of these least depths from lying deeper than it."""
        keys, tiles, cells = locate(np.ascontiguousarray(points), self.cell_m)
        for (column, row), cell, (*_, height) in zip(
            keys[tiles].tolist(), cells.tolist(), points.tolist(), strict=True
        ):
            before = self.least_depths.get((column, row), {})
            self.least_depths[column, row] = before | {cell: max(height, before.get(cell, height))}
            self._store.touch((column, row))

    def leave_open(self, points: Floats) -> None:
        """Keeps these points' cells from being filled, because a shoal was dropped there."""
        keys, tiles, cells = locate(points, self.cell_m)
        for at, (column, row) in enumerate(keys.tolist()):
            before = self.left_open.get((column, row), frozenset())
            self.left_open[column, row] = before.union(cells[tiles == at].tolist())
            self._store.touch((column, row))

    def leave_open_only(self, points: Floats) -> None:
        """Does as `leave_open`, and lets all other cells be filled again."""
        for key in self.left_open:
            self._store.touch(key)
        self.left_open = {}
        self.leave_open(points)

    def band(self, name: str, key: TileKey) -> Heights:
        """Returns a copy of one band of one tile, southern row first. Empty cells are NaN."""
        band: Heights = self.read([name], key)[0]
        return band

    def read(self, names: Sequence[str], key: TileKey) -> Heights:
        """Returns several bands at the cost of one. A band that this surface lacks is all NaN."""
        seen_m = self._seen_error_m() if "uncertainty" in names else 0.0  # it reads other tiles
        layers, method = self._store.tile(key), self._cells.method
        bands = bands_of(layers[0])
        if set(names) & set(method.bands):
            is_measured = layers[0]["count"] > 0
            for name, values in method.read(layers, self.cell_m).items():
                np.copyto(bands[ROWS[name]], values, where=is_measured)
        if "uncertainty" in names:
            complete_uncertainty(bands, layers[0], self.cell_m, seen_m)
        heights = bands[ROWS["elevation"]]
        for cell, height in self.least_depths.get(key, {}).items():
            heights[cell] = np.maximum(heights[cell], height)
        return bands.take(_rows_of(tuple(names), self.bands), axis=0).reshape(-1, TILE, TILE)

    def measured(self, key: TileKey) -> Measured:
        """Returns a copy of what drawing needs from one tile."""
        heights, samples, counts = self.read(("elevation", "samples", "count"), key)
        left_open = self.left_open.get(key, frozenset())
        return Measured(heights.copy(), np.nan_to_num(samples), counts.copy(), left_open=left_open)

    def disagreement(self) -> Disagreement | None:
        """Returns None until enough cells have been measured twice."""
        return self.passes.disagreement(self._explained_step_m())

    def take_changes(self) -> set[TileKey]:
        """Returns the tiles that changed since the last call."""
        seen_m = self._seen_error_m()
        if abs(seen_m - self._shown_error_m) > max(_NOTICED_SHARE * seen_m, _NOTICED_M):
            self._shown_error_m = seen_m
            self._store.touch_all()  # it is part of each cell's uncertainty
        for key in self.cover.take_changes() if self.cover else ():
            self._store.touch(key)
        return self._store.take_changes()

    def touch_all(self) -> None:
        self._store.touch_all()

    def copy(self) -> "Surface":
        """Returns a copy that shares the tiles on the disk, as they are now."""
        cells, twin = self._cells.copy(), copy.copy(self)
        twin._changing_cells = cells
        twin.shoals, twin.left_open = ShoalLog(self.shoals.clusters()), dict(self.left_open)
        twin.least_depths, twin.accepted = dict(self.least_depths), self.accepted.copy()
        twin.cover = self.cover.copy() if self.cover else None
        return twin

    def wait(self) -> None:
        """Returns once an executor has gridded all that was added."""
        gridding, self._gridding = self._gridding, None
        if gridding:
            gridding.result()

    @property
    def _cells(self) -> GriddedCells:
        self.wait()
        return self._changing_cells

    @property
    def _store(self) -> Store:
        return self._cells.store

    def _seen_error_m(self) -> float:
        if self._seen_m is None:
            self._seen_m = self.passes.seen_error_m(self.measured_cells, self._explained_step_m())
        return self._seen_m

    def _explained_step_m(self) -> float:
        if self._step_m is None:
            keys = sorted(self.tiles) if self.passes.has_overlaps else []
            tiles = (self._store.tile(key)[0] for key in keys[:: len(keys) // _SAMPLED_TILES + 1])
            self._step_m = explained_step_m(tiles)
        return self._step_m


@kernel
def _widened(period_s: tuple[float, float], times_s: Floats) -> tuple[float, float]:
    first_s, last_s = extremes(times_s)
    return np.fmin(period_s[0], first_s), np.fmax(period_s[1], last_s)


@cache
def _rows_of(names: tuple[str, ...], known: tuple[str, ...]) -> Integers:
    return np.array([ROWS[n if n in known or n not in _FURTHER else "unknown"] for n in names], int)


@cache
def _bands(estimator: str, is_stated: bool, has_times: bool, has_echoes: bool) -> tuple[str, ...]:
    has = dict.fromkeys(_OF_UNCERTAINTY, is_stated)
    has |= {"disagreement": has_times, "backscatter": has_echoes}
    own = ESTIMATORS[estimator].bands
    return (*BANDS, *(name for name in _FURTHER if has.get(name, name in own)))
