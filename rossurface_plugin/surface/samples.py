"""Gathers the points of one message that fall in one cell into a sample.

`marks` has an entry for each cell in memory. It is room to work in, and is all zeros between uses.
"""

import math
from typing import Any

import numpy as np

from ..kernel import Floats, Heights, Integers, Records, inlined_kernel, kernel
from .columns import BLOCK, Words, record_reader

PING = np.dtype([("start", "i8"), ("stop", "i8"), ("time_s", "f8")])  # with its rows

STEPS = 2**16  # across a cell

_FIELDS = [
    ("count", "f4"),
    ("base", "f4"),  # the first height
    ("sum", "f4"),  # of the heights over that
    ("squares", "f4"),
    ("lowest", "f4"),
    ("highest", "f4"),
    ("highest_at", "u4"),  # steps north and east into the cell; of equally high points, the last
    ("backscatter", "f4"),
    ("echoes", "f4"),
    # These are the first point's, because one message's hardly differ within a cell.
    ("second", "i4"),
    ("random", "f4"),
    ("systematic", "f4"),
    ("horizontal", "f4"),
]
# A point that is not its cell's first. It is linked to the next such point of its block of samples.
_REPEAT = np.dtype([("point", "u4"), ("sample", "u4"), ("next", "i4")])
_CLOCK_MASK = 2**30 - 1
_f4: Any = np.float32
_i8: Any = np.int64
_u8: Any = np.uint64  # numba need not test an unsigned index for counting from the end
sample_at = record_reader(_FIELDS)
_SAMPLE_WORDS = BLOCK * len(_FIELDS)

# A ping's first points, its repeats, and the first repeat of each block. The last has four rows for
# one block: the x and y of each sample's top, the height of its first point, and a spare.
Work = tuple[Words, Records, Integers, Floats]
PointColumns = tuple[Integers, Floats, Records, Heights, Floats]  # as `accumulate` takes them


@kernel
def room_for(points: int) -> tuple[Words, Work]:
    """Returns a block of samples, and room to work on a ping of so many points."""
    firsts, repeats = np.empty(points, np.uint32), np.empty(points, _REPEAT)
    work = firsts, repeats, np.empty(points // BLOCK + 1, np.int64), np.empty(4 * BLOCK)
    return np.zeros(_SAMPLE_WORDS, np.uint32), work


@inlined_kernel
def find_samples(work: Work, marks: Words, ping: Any, order: Words, places: Integers) -> int:
    """Returns how many cells the ping touches, and leaves them marked.

    It has no branch on whether a point is its cell's first, as that cannot be predicted.
    """
    (firsts, repeats, heads, _), count, repeated = work, 0, 0
    for at in range(_u8(ping["start"]), _u8(ping["stop"])):
        point = _u8(order[at]) if len(order) else at
        place = places[point]
        if place >= 0:
            mark, repeat = _i8(marks[_u8(place)]), repeats[_u8(repeated)]
            is_first = (mark - 1) >> 63  # all ones, or none
            firsts[_u8(count)], repeat["point"], repeat["sample"] = point, point, mark - 1
            count, repeated = count - is_first, repeated + 1 + is_first
            marks[_u8(place)] = mark | count & is_first
    heads[: count // BLOCK + 1] = -1
    for back in range(repeated - 1, -1, -1):
        repeat = repeats[_u8(back)]
        block = _u8(repeat["sample"] // BLOCK)
        repeat["next"], heads[block] = heads[block], back
    return count


@inlined_kernel
def begin_sample(samples: Words, at: int, point: int, work: Work, columns: PointColumns) -> None:
    """Notes the first point of a block's sample."""
    sample, tops, (_, points, uncertainties, _, _) = sample_at(samples, at), work[3], columns
    for axis in range(3):
        tops[axis * BLOCK + at] = points[point, axis]
    if len(uncertainties):
        own = uncertainties[point]
        sample["random"], sample["systematic"] = own["random"], own["systematic"]
        sample["horizontal"] = own["horizontal"]


@inlined_kernel
def finish_samples(
    samples: Words,
    block: int,
    size: int,
    work: Work,
    columns: PointColumns,
    time_s: float,
    cell_m: float,
) -> None:
    """Completes a block of samples that have all been begun."""
    (firsts, _, _, tops), (_, _, _, intensities_db, times_s) = work, columns
    own, second = firsts[block * BLOCK :], _second(time_s)
    for at in range(size):
        sample, height = sample_at(samples, at), tops[2 * BLOCK + at]
        sample["base"] = sample["lowest"] = sample["highest"] = _f4(height)
        sample["sum"] = rise = _f4(height - _f4(height))
        sample["count"], sample["squares"], sample["second"] = 1, rise * rise, second
    for at in range(size if len(times_s) else 0):
        sample_at(samples, at)["second"] = _second(times_s[own[at]])
    for at in range(size if len(intensities_db) else 0):
        sample, level_db = sample_at(samples, at), intensities_db[own[at]]
        sample["backscatter"] = level_db if math.isfinite(level_db) else _f4(0)
        sample["echoes"] = math.isfinite(level_db)
    _add_repeats(samples, block, work, columns)
    for at in range(size):
        east, north = _steps_into(tops[at] / cell_m), _steps_into(tops[BLOCK + at] / cell_m)
        sample_at(samples, at)["highest_at"] = north * STEPS + east


@inlined_kernel
def _add_repeats(samples: Words, block: int, work: Work, columns: PointColumns) -> None:
    (_, repeats, heads, tops), (_, points, _, intensities_db, _) = work, columns
    following = heads[block]
    while following >= 0:
        repeat = repeats[_u8(following)]
        point, at, following = repeat["point"], repeat["sample"] % BLOCK, repeat["next"]
        sample = sample_at(samples, at)
        height, rise = _f4(points[point, 2]), _f4(points[point, 2] - sample["base"])
        # A lower point goes to the two rows that are no longer needed, which spares a branch.
        top = _u8(at + 2 * BLOCK * (height < sample["highest"]))
        tops[top], tops[top + _u8(BLOCK)] = points[point, 0], points[point, 1]
        sample["count"] += _f4(1)
        sample["sum"] += rise
        sample["squares"] += rise * rise
        sample["lowest"] = least(sample["lowest"], height)
        sample["highest"] = most(sample["highest"], height)
        if len(intensities_db) and math.isfinite(intensities_db[point]):
            sample["backscatter"] += intensities_db[point]
            sample["echoes"] += _f4(1)


@inlined_kernel
def _steps_into(cells: float) -> Any:
    return np.int32(least((cells - np.floor(cells)) * STEPS, STEPS - 1.0))


@inlined_kernel
def _second(time_s: float) -> int:
    return int(time_s) & _CLOCK_MASK if math.isfinite(time_s) else 0


@kernel
def in_rounds(places: Integers, marks: Words) -> tuple[Words, Records]:
    """Orders a table's rows in rounds that touch a cell only once, so that each is a sample.

    Returns the order, and the rounds within it. The rows of one cell keep their order.
    """
    turns, ends = np.empty(len(places), np.uint32), np.zeros(len(places) + 1, np.uint32)
    for row in range(len(places)):
        if places[row] >= 0:
            turns[row] = marks[_u8(places[row])]
            marks[_u8(places[row])] += 1
            ends[turns[row]] += 1
    order, rounds, end = np.empty_like(turns), np.empty(np.count_nonzero(ends), PING), 0
    for turn, ping in enumerate(rounds):
        ping["start"], ping["stop"], ping["time_s"] = end, end + ends[turn], np.nan
        ends[turn], end = end, ping["stop"]
    for row in range(len(places)):
        if places[row] >= 0:
            marks[_u8(places[row])], order[ends[turns[row]]] = 0, row
            ends[turns[row]] += 1
    return order, rounds


@inlined_kernel
def least(one: Any, other: Any) -> Any:
    """Compiles to one instruction, where `min` needs several to handle NaN."""
    return one if one < other else other


@inlined_kernel
def most(one: Any, other: Any) -> Any:
    return one if one > other else other
