"""Changes a surface's edits by gridding again only the cells that they touch."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from ..edits import EditHistory, Verdict, edited_statuses
from ..kernel import Bytes, Floats, Integers, Records, inlined_kernel, kernel
from ..sensors import PointStatus
from ..surface import TILE, Surface, TileKey
from ..surface.cover import Cover
from .sounding_store import NO_SECOND, Mask, SoundingStore

_BLOCK = 8  # cells along the side of a square that is gridded again
_SIDE = TILE // _BLOCK
_CUBE_REACH = 2.6  # cells; CUBE gives a sounding to no node that is farther away
_OMITTED = len(PointStatus)  # the status of a restored spike that an edit has already settled


def verdicts_of(
    rows: Records, store: SoundingStore, edits: EditHistory, with_lines: bool = True
) -> Bytes:
    verdicts = np.zeros(len(rows), np.uint8)
    judge = edits.verdicts if with_lines else edits.own_verdicts
    batches = np.flatnonzero(np.bincount(rows["batch"])) if edits else ()
    for batch in batches:
        own = rows["batch"] == batch if len(batches) > 1 else slice(None)
        verdicts[own] = judge(store.batches[batch].source, rows["ping"][own], rows["beam"][own])
    return verdicts


def are_restored(rows: Records, store: SoundingStore) -> Mask:
    """A spike that another line has confirmed is in the store twice. This marks the second row."""
    return np.asarray(np.array([each.is_restored for each in store.batches], bool)[rows["batch"]])


def statuses_of(rows: Records, store: SoundingStore, verdicts: Bytes) -> Bytes:
    statuses = edited_statuses(rows["status"], verdicts)
    statuses[are_restored(rows, store) & (verdicts != Verdict.NONE)] = _OMITTED
    return statuses


def note_accepted(surface: Surface, xyz: Floats, verdicts: Bytes) -> None:
    """Tells the surface of the soundings that the surveyor vouches for."""
    is_least = verdicts == Verdict.LEAST_DEPTH
    if (is_accepted := is_least | (verdicts == Verdict.ACCEPTED)).any():
        surface.honour(xyz[is_least])
        surface.accepted.add(xyz[is_accepted])


def regrid(surface: Surface, store: SoundingStore, old: EditHistory, new: EditHistory) -> Integers:
    """Returns how the count of each status changes. If this raises, the surface is as it was."""
    reach_m = surface.cell_m * _CUBE_REACH if surface.estimator == "cube" else 0.0
    block_m = surface.cell_m * _BLOCK
    blocks, counts = [np.zeros(0, np.int64)], np.zeros(_OMITTED + 1, np.int64)
    for rows, before, after in _changed(store, old, new):
        blocks += [np.unique(_blocks_reached(rows, reach_m, surface.cell_m))]
        counts += _counts(rows, store, after) - _counts(rows, store, before)
    if len(stale := np.unique(np.concatenate(blocks))):
        rows_north = stale.astype(np.int32).astype(np.int64)
        places = np.column_stack([(stale ^ rows_north) >> 32, rows_north])
        fresh = Surface(surface.cell_m, estimator=surface.estimator)
        fresh.cover = Cover(surface.cell_m) if surface.cover else None
        chosen = store.runs_near((places + 0.5) * block_m, 0.501 * block_m + reach_m)
        for rows in store.read(chosen):
            near = _reaching(rows, stale, reach_m, surface.cell_m)
            _grid(fresh, np.take(rows, near), store, new)
        surface.replace_cells(fresh, _cells_of(places))
    return counts[:_OMITTED]


def _changed(
    store: SoundingStore, old: EditHistory, new: EditHistory
) -> Iterator[tuple[Records, Bytes, Bytes]]:
    """Yields the rows whose verdict changes, with the old verdicts and the new ones."""
    chosen = np.zeros(len(store.runs), bool)
    for edit in old.differences(new):
        for named in edit.soundings or edit.spans:
            chosen |= store.runs_of(named)
    for rows in store.read(chosen):
        before, after = verdicts_of(rows, store, old), verdicts_of(rows, store, new)
        changed = np.flatnonzero(before != after)
        yield np.take(rows, changed), before[changed], after[changed]


def _counts(rows: Records, store: SoundingStore, verdicts: Bytes) -> Integers:
    counts = np.bincount(statuses_of(rows, store, verdicts), minlength=_OMITTED + 1)
    counts[PointStatus.SPIKE] -= np.sum(are_restored(rows, store) & (verdicts == Verdict.NONE))
    return counts


@kernel
def _blocks_reached(rows: Records, reach_m: float, cell_m: float) -> Integers:
    """Returns each block at least once."""
    corners = 4 if reach_m else 1
    blocks, count = np.empty(corners * len(rows), np.int64), 0
    for corner in range(corners):
        for row in rows:
            blocks[count] = _block_of(row, corner, reach_m, cell_m)
            count += count == 0 or blocks[count] != blocks[count - 1]
    return blocks[:count]


@kernel
def _reaching(rows: Records, blocks: Integers, reach_m: float, cell_m: float) -> Integers:
    """Returns which rows of a chunk reach one of the sorted blocks, in their order of gridding."""
    last = 0
    for row in rows:
        last = max(last, row["order"])
    by_order, before, is_among = np.full(last + 1, -1), blocks[0], True
    for corner in range(4 if reach_m else 1):
        for at, row in enumerate(rows):
            block = _block_of(row, corner, reach_m, cell_m)
            if block != before:  # neighbouring rows mostly share one
                before, is_among = block, _is_among(block, blocks)
            if is_among:
                by_order[row["order"]] = at
    return by_order[by_order >= 0]


@inlined_kernel
def _block_of(row: Any, corner: int, reach_m: float, cell_m: float) -> int:
    """Returns one number for the block under a corner of the square that a sounding reaches."""
    x = row["xyz"][0] + (reach_m if corner & 1 else -reach_m)
    y = row["xyz"][1] + (reach_m if corner & 2 else -reach_m)
    return math.floor(x / cell_m / _BLOCK) << 32 ^ math.floor(y / cell_m / _BLOCK)


@inlined_kernel
def _is_among(value: int, ordered: Integers) -> bool:
    low, high = 0, len(ordered) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ordered[middle] < value else (low, middle)
    return bool(ordered[low] == value)


def _grid(surface: Surface, rows: Records, store: SoundingStore, edits: EditHistory) -> None:
    """Adds the rows as the engine did, so that each cell comes out the same."""
    verdicts = verdicts_of(rows, store, edits)
    statuses = statuses_of(rows, store, verdicts)
    is_kept = statuses == PointStatus.KEPT
    if (is_cover := statuses == PointStatus.ABOVE_GROUND).any():
        surface.add_cover(np.ascontiguousarray(rows["xyz"]), is_cover)
    note_accepted(surface, rows["xyz"], verdicts * is_kept)
    rows = rows if is_kept.all() else np.compress(is_kept, rows)
    for part in (rows[each] for each in _stretches(rows["batch"])):
        batch = store.batches[part["batch"][0]]
        samples = [] if batch.is_table else _stretches(part["sample"])
        surface.add(
            np.ascontiguousarray(part["xyz"]),
            batch.memory,
            tpu=part["tpu"][: len(part) * batch.has_tpu].copy(),
            intensities_db=part["intensity_db"][: len(part) * batch.has_intensities].copy(),
            pings=[(each, np.nan) for each in samples],
            times_s=np.where(part["second"] == NO_SECOND, np.nan, part["second"]),
            is_table=batch.is_table,
        )


def _stretches(values: Integers) -> list[slice]:
    """Returns the runs of equal values."""
    edges = [0, *(np.flatnonzero(np.diff(values)) + 1).tolist(), len(values)]
    return [slice(start, end) for start, end in pairwise(edges) if end]


def _cells_of(blocks: Integers) -> dict[TileKey, Mask]:
    tiles: dict[TileKey, Mask] = {}
    for column, row in blocks.tolist():
        cells = tiles.setdefault((column // _SIDE, row // _SIDE), np.zeros(TILE * TILE, bool))
        cells.reshape(_SIDE, _BLOCK, _SIDE, _BLOCK)[row % _SIDE, :, column % _SIDE] = True
    return tiles
