"""The ground under a survey, as a plane for each square metre, and each return's verdict."""

from collections import defaultdict

import numpy as np

from ..kernel import Bytes, Floats, Integers, Records, kernel
from ..sensors import PointStatus
from ..surface.store import NONE_SKIPPED, Store
from ..surface.tiles import TILE, TileBox, TileKey
from .block import CELL_M, GROUND, RETURNS, ground_of
from .planes import REACH

BLOCK_TILES = 16
# The search for roofs looks 110 cells away, and the search for strays before it the rest.
_MARGIN_TILES = 4
_HELD_TILES = 2048  # of 8 KB, in each of two stores; the others are on the disk

_TOLERANCES_M = 0.15, 0.5
_SPARSE_TOLERANCE_M = 0.4  # where too few returns share a cell to show how they scatter
_DENSE_RETURNS, _DENSE_SHARE = 10, 0.1
_BIN_M, _BINS = 0.02, 50  # a thicker cell holds a plant


class GroundModel:
    """A return's verdict depends only on its place, so no order or batch size changes it."""

    def __init__(self) -> None:
        self._returns = Store(CELL_M, [RETURNS], _HELD_TILES)
        self._ground = Store(CELL_M, [GROUND], _HELD_TILES)
        # Each tile's cells with returns, those that reach the ground, and those by thickness.
        self._tallies: dict[TileKey, Integers] = {}
        self._total = np.zeros(2 + _BINS, np.int64)

    @property
    def reached_share(self) -> float | None:
        """Returns the share of the scanned square metres in which a return is ground."""
        return float(self._total[1] / self._total[0]) if self._total[0] else None

    @property
    def thickness_m(self) -> float | None:
        """Returns how thick the returns lie on open ground, or None if they are too sparse."""
        sums = np.cumsum(self._total[2:])
        if sums[-1] <= _DENSE_SHARE * self._total[1]:
            return None
        return _BIN_M * (1 + int(np.searchsorted(sums, 0.75 * sums[-1])))

    @property
    def tolerance_m(self) -> float:
        """Returns how far above level ground a return is still ground."""
        if (thickness_m := self.thickness_m) is None:
            return _SPARSE_TOLERANCE_M
        return round(float(np.clip(1.25 * thickness_m, *_TOLERANCES_M)), 2)

    def add(self, xyz: Floats, skipped: Bytes = NONE_SKIPPED) -> None:
        places = self._returns.find(xyz, skipped)
        _add(self._returns.layers[0], places, xyz, CELL_M)

    def update(self, margin_tiles: int = _MARGIN_TILES) -> Floats:
        """Fits the tiles that got returns. Returns the centres of cells whose ground sank or went.

        With a smaller margin it is quicker, but a wide roof may pass for ground.
        """
        blocks, sunk = defaultdict(list), [np.zeros((0, 2))]
        for key in self._returns.take_changes():
            blocks[key[0] // BLOCK_TILES, key[1] // BLOCK_TILES].append(key)
        for _, keys in sorted(blocks.items()):
            sunk += self._update_block(keys, margin_tiles)
        return np.concatenate(sunk)

    def classify(self, xyz: Floats, statuses: Bytes, tolerance_m: float | None = None) -> None:
        """Flags the kept returns that are not ground."""
        places = self._ground.find(xyz, statuses)
        tolerance_m = tolerance_m or self.tolerance_m
        _classify(self._ground.layers[0], places, xyz, statuses, CELL_M, tolerance_m)

    def _update_block(self, keys: list[TileKey], margin: int) -> list[Floats]:
        box, measured = TileBox.around(keys), self._returns.measured
        columns = range(box.column - margin, box.column + box.width + margin)
        rows = range(box.row - margin, box.row + box.height + margin)
        near = [(column, row) for row in rows for column in columns if (column, row) in measured]
        whole = TileBox.around(near)
        shape = whole.height * TILE + 2 * REACH, whole.width * TILE + 2 * REACH
        returns = np.zeros(shape, RETURNS)
        for key in near:
            _as_bytes(returns)[_cells(key, whole, REACH)] = self._tile(self._returns, key)
        (south, west), (north, east) = (_cells(each, whole, REACH) for each in box.corners())
        ground = ground_of(returns, np.s_[south.start : north.stop, west.start : east.stop])
        return [
            self._keep(key, _as_bytes(ground)[_cells(key, box, 0)].ravel().view(GROUND))
            for key in keys
        ]

    def _tile(self, store: Store, key: TileKey) -> Records:
        return _as_bytes(store.tile(key)[0]).reshape(TILE, TILE)

    def _keep(self, key: TileKey, ground: Records) -> Floats:
        (held,) = self._ground.tile_to_change(key)
        may_have_ground = held["is_known"] & np.isfinite(held["height"])
        has_sunk = may_have_ground & ~(ground["height"] > held["height"] - _TOLERANCES_M[0])
        _as_bytes(held)[:] = _as_bytes(ground)
        tally = _tally(self._returns.tile(key)[0], ground)
        self._total += tally - self._tallies.get(key, 0)
        self._tallies[key] = tally
        north, east = np.divmod(np.flatnonzero(has_sunk), TILE)
        return (np.column_stack([east, north]) + np.multiply(key, TILE) + 0.5) * CELL_M


def _as_bytes(records: Records) -> Records:
    """numpy copies records one field at a time, and plain bytes at once."""
    return records.view(f"V{records.itemsize}")


def _cells(key: TileKey, box: TileBox, rim: int) -> tuple[slice, slice]:
    south, west = rim + (key[1] - box.row) * TILE, rim + (key[0] - box.column) * TILE
    return slice(south, south + TILE), slice(west, west + TILE)


def _tally(returns: Records, ground: Records) -> Integers:
    rise_m = (np.abs(ground["east"]) + np.abs(ground["north"])) * CELL_M
    thickness_m = np.maximum(returns["highest"] - returns["lowest"] - rise_m, 0)
    is_dense = ground["is_reached"] & (returns["count"] >= _DENSE_RETURNS)
    bins = np.minimum(thickness_m[is_dense] / _BIN_M, _BINS).astype(np.int64)
    counts = [np.count_nonzero(ground[name]) for name in ("is_known", "is_reached")]
    return np.append(counts, np.bincount(bins, minlength=_BINS)[:_BINS])


@kernel
def _add(cells: Records, places: Integers, xyz: Floats, cell_m: float) -> None:
    for point in range(len(places)):
        if places[point] < 0:
            continue
        cell, z = cells[np.uint64(places[point])], np.float32(xyz[point, 2])
        if not cell["count"]:
            cell["lowest"], cell["second"], cell["highest"] = np.inf, np.inf, -np.inf
        cell["count"] += 1
        cell["highest"] = max(cell["highest"], z)
        cell["second"] = min(cell["second"], max(cell["lowest"], z))
        if z <= cell["lowest"]:
            east, north = np.float32(xyz[point, 0] % cell_m), np.float32(xyz[point, 1] % cell_m)
            # Of equally low returns the westernmost counts, whichever came first.
            if z < cell["lowest"] or east < cell["east"]:
                cell["lowest"], cell["east"], cell["north"] = z, east, north


@kernel
def _classify(
    cells: Records,
    places: Integers,
    xyz: Floats,
    statuses: Bytes,
    cell_m: float,
    tolerance_m: float,
) -> None:
    for point in range(len(places)):
        if statuses[point]:
            continue
        if places[point] < 0:
            statuses[point] = PointStatus.SURFACE_FULL.value
            continue
        cell = cells[np.uint64(places[point])]
        x, y, z = xyz[point, 0], xyz[point, 1], xyz[point, 2]
        east, north = (
            x - (np.floor(x / cell_m) + 0.5) * cell_m,
            y - (np.floor(y / cell_m) + 0.5) * cell_m,
        )
        above_m = z - cell["height"] - cell["east"] * east - cell["north"] * north
        if not cell["is_known"]:
            statuses[point] = PointStatus.ABOVE_GROUND.value
        elif cell["has_stray"] and above_m < -tolerance_m:
            statuses[point] = PointStatus.LOW_NOISE.value
        elif not above_m < tolerance_m + cell["slack"] or z > cell["highest"] + tolerance_m:
            is_noise = z > cell["ceiling"]
            statuses[point] = (
                PointStatus.HIGH_NOISE.value if is_noise else PointStatus.ABOVE_GROUND.value
            )
