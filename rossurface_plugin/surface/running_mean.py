"""The running mean, and the other fields that each cell holds under every estimator."""

from typing import Any

import numpy as np

from ..kernel import Floats, Heights, Integers, Records, inlined_kernel, kernel, prefetch
from .columns import BLOCK, COPIED, Words, copy_block, record_reader
from .samples import begin_sample, find_samples, finish_samples, least, most, room_for, sample_at

POINTS_IN_A_SAMPLE = 3
PASS_GAP_S = 10  # a cell that is left alone for longer is next measured by another pass
BIN_M, BINS = 0.002, 2500  # of the histograms of disagreement; the last bin takes all beyond
VERTICAL_95, HORIZONTAL_95 = 1.96, 2.45  # standard deviations, on a line and in a plane

_MOST_VOTES = 32.0
_NO_BIN = -1
_f4: Any = np.float32
_i4: Any = np.int32
_u8: Any = np.uint64  # numba need not test an unsigned index for counting from the end

TPU = np.dtype(
    [
        ("random", "f4"),  # the vertical variance that averages away, in m²
        ("systematic", "f4"),  # the vertical variance that a pass's soundings share
        ("horizontal", "f4"),  # the variance along one axis
        ("down", "f4"),  # how far below the sensor the sounding lies, in metres
    ]
)
_CELL_FIELDS = [
    ("seen", "i4"),  # the second in which it was last measured
    ("count", "u4"),
    ("lowest", "f4"),
    ("highest", "f4"),
    ("highest_at", "u4"),  # steps north and east into the cell, so that a map can print it there
    # These two count from `lowest`, which keeps them exact enough in 32 bits.
    ("mean", "f4"),  # of the messages' samples, within the memory
    ("centre", "f4"),  # the plain mean of every sounding, which `squares` is taken about
    ("squares", "f4"),
    ("weight", "f4"),
    ("random", "f4"),  # the soundings' mean variances
    ("systematic", "f4"),
    ("horizontal", "f4"),
    ("level", "f4"),  # the height by the latest pass
    ("votes", "f4"),  # its samples that agree with that, less those that do not
    ("low_pass", "f4"),  # the extremes of the earlier passes' levels
    ("high_pass", "f4"),
    ("backscatter", "f4"),
    ("echoes", "f4"),  # the soundings that had an intensity
]
CELL = np.dtype(_CELL_FIELDS)
_CELL_WORDS = len(_CELL_FIELDS)
# Cells are changed a block at a time. Their places in the histograms stand beside them.
_HELD_FIELDS = [*_CELL_FIELDS[:COPIED], ("bin_before", "i4"), ("bin_after", "i4")]
_HELD_WORDS = BLOCK * len(_HELD_FIELDS)
_held_at = record_reader(_HELD_FIELDS)


@kernel
def accumulate(
    cells: Records,
    marks: Words,
    pings: Records,
    order: Words,
    places: Integers,
    points: Floats,
    uncertainties: Records,
    intensities_db: Heights,
    times_s: Floats,
    cell_m: float,
    memory: float,
    gate_m: float,
    histograms: Integers,
) -> tuple[int, int]:
    """Averages each ping's points in each cell into one sample, and adds that to the cell.

    Returns how many cells are new, and how many samples had an intensity. A point whose place is
    negative is left out. If there is an `order`, the pings are ranges of that. `histograms` counts
    disagreements: of all cells in its first row, and of samples as they come in its second.
    """
    new = echoes = longest = 0
    for ping in pings:
        longest = max(longest, ping["stop"] - ping["start"])
    (samples, work), words = room_for(longest), cells.view(np.uint32)
    held, starts = np.empty(_HELD_WORDS, np.uint32), np.empty(BLOCK, np.int64)
    columns, firsts = (places, points, uncertainties, intensities_db, times_s), work[0]
    limits = _f4(memory), _f4(gate_m), len(uncertainties) > 0
    for ping in pings:
        count = find_samples(work, marks, ping, order, places)
        for start in range(0, count, BLOCK):
            size = min(BLOCK, count - start)
            for at in range(size):
                prefetch(cells, places[firsts[_u8(min(start + at + BLOCK, count - 1))]])
                point = firsts[_u8(start + at)]
                starts[at], marks[_u8(places[point])] = places[point] * _CELL_WORDS, 0
                begin_sample(samples, at, point, work, columns)
            finish_samples(samples, start // BLOCK, size, work, columns, ping["time_s"], cell_m)
            copy_block(words, starts[:size], held, False)
            new += _add_samples(held, samples, size, limits)
            copy_block(words, starts[:size], held, True)
            _count_disagreements(held, size, histograms)
            if len(intensities_db):
                echoes += _add_echoes(cells, samples, firsts[start : start + size], places)
    return new, echoes


@inlined_kernel
def _add_samples(held: Words, samples: Words, size: int, limits: tuple[Any, Any, bool]) -> int:
    """Returns how many cells are new. It has only 32-bit steps and no branch, to run as SIMD."""
    (memory, gate_m, has_uncertainties), new = limits, _i4(0)
    for at in range(size):
        cell, sample = _held_at(held, at), sample_at(samples, at)
        is_new, pause_s = cell["count"] == 0, _f4(_i4(sample["second"] - cell["seen"]))
        height, share = _add_heights(cell, sample, is_new, memory)
        share = share if has_uncertainties else _f4(0)
        cell["random"] += (sample["random"] - cell["random"]) * share
        cell["systematic"] += (sample["systematic"] - cell["systematic"]) * share
        cell["horizontal"] += (sample["horizontal"] - cell["horizontal"]) * share
        cell["seen"] = sample["second"]
        _add_to_pass(cell, height, is_new, abs(pause_s) > _f4(PASS_GAP_S), gate_m)
        new = _i4(new + is_new)
    return int(new)


@inlined_kernel
def _add_heights(cell: Any, sample: Any, is_new: bool, memory: Any) -> tuple[Any, Any]:
    """Returns the sample's height, and its share of the cell's soundings."""
    count, before = sample["count"], _f4(cell["count"])
    low, high = sample["lowest"], sample["highest"]
    was_lowest = _chosen(is_new, low, cell["lowest"])
    is_top = is_new | (high >= cell["highest"])
    cell["highest_at"] = _chosen(is_top, sample["highest_at"], cell["highest_at"])
    cell["highest"] = _chosen(is_top, high, cell["highest"])
    cell["lowest"] = lowest = least(was_lowest, low)
    drop, offset = was_lowest - lowest, sample["sum"] / count
    height = sample["base"] - lowest + offset
    within = sample["squares"] - offset * sample["sum"]
    mean, centre = cell["mean"] + drop, cell["centre"] + drop
    share, step = count / (before + count), height - centre
    weight = least(_f4(1), count * _f4(1 / POINTS_IN_A_SAMPLE))
    total = least(cell["weight"] + weight, memory)
    cell["count"] += _i4(count)
    cell["mean"], cell["weight"] = mean + (height - mean) * (weight / total), total
    cell["centre"] = centre + step * share
    cell["squares"] += most(within, _f4(0)) + step * step * before * share
    return lowest + height, share


@inlined_kernel
def _add_to_pass(cell: Any, height: Any, is_new: bool, has_paused: bool, gate_m: Any) -> None:
    """A pass's level is that of the majority of its samples, so that a fish does not move it."""
    level, is_next_pass = cell["level"], has_paused & (not is_new)
    low = _chosen(is_new, _f4(np.inf), cell["low_pass"])
    high = _chosen(is_new, _f4(-np.inf), cell["high_pass"])
    cell["bin_before"] = _bin(level, low, high)
    cell["low_pass"] = low = _chosen(is_next_pass, least(low, level), low)
    cell["high_pass"] = high = _chosen(is_next_pass, most(high, level), high)
    votes = _chosen(is_next_pass, _f4(0), cell["votes"])
    is_stray = (votes > _f4(0)) & (abs(height - level) > gate_m)
    agreeing = least(votes + _f4(1), _f4(_MOST_VOTES))
    cell["votes"] = _chosen(is_stray, votes - _f4(1), agreeing)
    cell["level"] = level = _chosen(is_stray, level, level + (height - level) / agreeing)
    cell["bin_after"] = _bin(level, low, high)


@inlined_kernel
def _count_disagreements(held: Words, size: int, histograms: Integers) -> None:
    for at in range(size):
        cell = _held_at(held, at)
        before, after = cell["bin_before"], cell["bin_after"]
        if after != _NO_BIN:
            if before != _NO_BIN:
                histograms[0, _u8(before)] -= 1
            histograms[0, _u8(after)] += 1
            histograms[1, _u8(after)] += 1


@inlined_kernel
def _add_echoes(cells: Records, samples: Words, firsts: Words, places: Integers) -> int:
    """Returns how many of the samples have any."""
    count = 0
    for at in range(len(firsts)):
        cell, sample = cells[_u8(places[firsts[at]])], sample_at(samples, at)
        if sample["echoes"]:
            count += 1
            cell["echoes"] += sample["echoes"]
            excess = sample["backscatter"] - sample["echoes"] * cell["backscatter"]
            cell["backscatter"] += excess / cell["echoes"]
    return count


@inlined_kernel
def _bin(level: Any, low: Any, high: Any) -> Any:
    """A cell that only one pass has measured has none."""
    bins = least((most(level, high) - least(level, low)) * _f4(1 / BIN_M), _f4(BINS - 1))
    return _i4(_chosen(low <= high, bins, _f4(_NO_BIN)))


@inlined_kernel
def _chosen(condition: bool, one: Any, other: Any) -> Any:
    """Both values are computed first, so the choice needs no branch."""
    return one if condition else other
