"""Finds the cells that two passes measured, and the step in height between the passes.

One quadratic surface is fitted through both passes, with the step as an extra term.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ..kernel import Floats, Integers, fused_kernel

_PASS_GAP_S, _PASS_GAP_PINGS = 5.0, 4  # a sonar in deep water pings only every few seconds
_FULL_PASS, _SPARSE_PASS, _LEAST_PASS = 20, 5, 4  # soundings in a cell
_LARGEST_SPARSE_CELL_M = 15.0
_MOST_OVERLAPS, _SOUNDINGS_AN_OVERLAP = 6000, 60  # a large sample may have more
_BATCH = 5000
_LEAST_NOISE_M = 0.004
# One line of soundings shows no slope across itself. The terms: 1, x, y, x², xy, y², the step.
_DAMPING = np.array([1e-9, 2e-3, 2e-3, 0.05, 0.05, 0.05, 1e-9])
_PLANE_DAMPING = np.array([1e-9, 0.05, 0.05])
_IS_SECOND = np.repeat([False, True], _FULL_PASS)


@dataclass(frozen=True)
class Overlaps:
    """One row for each overlap. A cell with three passes has three overlaps."""

    members: Integers  # soundings: those of the first pass, then those of the second
    shares: Floats  # the step is the sum of the members' heights, each times its share
    steps_m: Floats  # the second pass minus the first
    variances: Floats  # of the steps, from the scatter about the surface
    times_s: Floats  # of the two passes
    slopes: Floats  # along x and y
    slopes_by_halves: Floats  # two independent estimates of the slopes
    places: Floats  # x and y

    def __len__(self) -> int:
        return len(self.steps_m)

    def only(self, which: Any) -> "Overlaps":
        return Overlaps(*(getattr(self, each.name)[which] for each in fields(self)))

    def batches(self) -> Iterator["Overlaps"]:
        return (self.only(slice(at, at + _BATCH)) for at in range(0, len(self), _BATCH))

    @property
    def mismatch_m(self) -> float:
        return self.mismatch_of(self.steps_m)

    def mismatch_of(self, steps_m: Floats) -> float:
        """Two thirds of the steps are within this. Poorly constrained steps are left out."""
        is_clear = self.variances <= np.quantile(self.variances, 0.75)
        return float(np.quantile(np.abs(steps_m[is_clear]), 2 / 3))


def cell_for(points: Floats, times_s: Floats, range_m: float) -> float:
    """Returns the smallest cell size in which a pass leaves enough soundings."""
    cell_m = max(0.12 * range_m, 0.3)  # in a smaller one, noise would outweigh the slope
    while cell_m < max(range_m / 2, _LARGEST_SPARSE_CELL_M):
        counts = _passes(points, times_s, cell_m)[2]
        enough = _FULL_PASS if cell_m < max(range_m, 5.0) / 2 else _SPARSE_PASS
        if counts[counts >= enough].sum() > counts.sum() / 2:
            break
        cell_m *= 1.3
    return cell_m


def find_overlaps(points: Floats, times_s: Floats, cell_m: float, is_sparse: bool) -> Overlaps:
    members, is_real = _pair_up(points, times_s, cell_m)
    batches = (slice(at, at + _BATCH) for at in range(0, len(members) or 1, _BATCH))
    parts = [_fit(points, times_s, members[at], is_real[at], cell_m, is_sparse) for at in batches]
    columns = ([getattr(part, each.name) for part in parts] for each in fields(Overlaps))
    return Overlaps(*map(np.concatenate, columns))


def _fit(
    points: Floats, times_s: Floats, members: Integers, is_real: Any, cell_m: float, is_sparse: bool
) -> Overlaps:
    near = np.take(points, members, axis=0)
    centres = (is_real[:, None] @ near)[:, 0] / is_real.sum(1)[:, None]
    x, y, heights = (near[..., axis] - centres[:, [axis]] for axis in range(3))
    x, y = x * (2 / cell_m), y * (2 / cell_m)
    side = np.broadcast_to(_IS_SECOND - 0.5, x.shape)
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y, side], axis=1)

    weights = is_real * 1.0
    for _ in range(3):  # each round gives spikes less weight
        fitted, shares = _least_squares(terms, weights, heights, _DAMPING)
        residuals = np.abs(heights - (fitted[:, None] @ terms)[:, 0])
        noise_m = _noise_m(residuals, is_real)
        squares = (residuals / (3 * noise_m[:, None])) ** 2
        weights = is_real / (1 + squares**2)

    steps_m, rises_m = fitted[:, -1], fitted[:, 1:3]
    level = heights - side * steps_m[:, None]
    # If a pass is only a line or two of soundings, a slope needs both passes.
    half = np.arange(len(_IS_SECOND)) % 2 == 0 if is_sparse else _IS_SECOND
    one, other = (
        _least_squares(terms, weights * each, level, _PLANE_DAMPING)[0][:, 1:]
        for each in (half, ~half)
    )
    # The halves share the waves, so a slope must exceed what waves cause.
    if is_sparse and len(steps_m):
        waves = (2 * np.median(np.abs(steps_m))) ** 2 / ((rises_m**2).sum(1, keepdims=True) + 1e-12)
        one, other = (each * np.maximum(1 - waves, 0) for each in (one, other))
    return Overlaps(
        members,
        shares,
        steps_m,
        variances=noise_m**2 * (shares**2).sum(1) + _unconstrained_variance(shares, terms, noise_m),
        times_s=times_s[members[:, [0, _FULL_PASS]]],
        slopes=rises_m * (2 / cell_m),
        slopes_by_halves=np.stack([one, other], axis=1) * (2 / cell_m),
        places=centres[:, :2],
    )


def _unconstrained_variance(shares: Floats, terms: Floats, noise_m: Floats) -> Floats:
    """Returns the variance that unconstrained slopes and curvatures add to a step."""
    leaked = (terms[:, 1:6] @ shares[..., None])[..., 0]
    return noise_m**2 * (leaked**2 / _DAMPING[1:6]).sum(1)


@fused_kernel
def _least_squares(
    terms: Floats, weights: Floats, heights: Floats, damping: Floats
) -> tuple[Floats, Floats]:
    """Fits as many terms as `damping` has, to each overlap.

    It returns their coefficients, and the share that each height has in the last of them.
    """
    (overlaps, soundings), size = heights.shape, len(damping)
    fitted, shares = np.empty((overlaps, size)), np.empty((overlaps, soundings))
    normal, weighted = np.empty((size, size)), np.empty((size, soundings))
    for at in range(overlaps):
        for row in range(size):
            for each in range(soundings):
                weighted[row, each] = terms[at, row, each] * weights[at, each]
            for column in range(row, size):
                total = damping[row] if column == row else 0.0
                for each in range(soundings):
                    total += weighted[row, each] * terms[at, column, each]
                normal[row, column] = total
        # Gauss's elimination. The matrix is symmetric positive definite, so it needs no pivoting.
        for pivot in range(size):
            for row in range(pivot + 1, size):
                factor = normal[pivot, row] / normal[pivot, pivot]
                for column in range(row, size):
                    normal[row, column] -= factor * normal[pivot, column]
                for each in range(soundings):
                    weighted[row, each] -= factor * weighted[pivot, each]
        for row in range(size - 1, -1, -1):
            total = 0.0
            for each in range(soundings):
                total += weighted[row, each] * heights[at, each]
            for column in range(row + 1, size):
                total -= normal[row, column] * fitted[at, column]
            fitted[at, row] = total / normal[row, row]
        for each in range(soundings):
            shares[at, each] = weighted[size - 1, each] / normal[size - 1, size - 1]
    return fitted, shares


def _noise_m(residuals: Floats, is_real: Any) -> Floats:
    counts = is_real.sum(1)
    middle = np.sort(np.where(is_real, residuals, np.inf))[np.arange(len(counts)), counts // 2]
    return np.maximum(1.48 * middle * np.sqrt(counts / np.maximum(counts - 7, 1)), _LEAST_NOISE_M)


def _pair_up(points: Floats, times_s: Floats, cell_m: float) -> tuple[Integers, Any]:
    """Pairs each pass with the next over the same cell, and the last with the first."""
    order, starts, counts, cells = _passes(points, times_s, cell_m)
    starts, counts, cells = (each[counts >= _LEAST_PASS] for each in (starts, counts, cells))
    (earlier,) = np.nonzero(cells[1:] == cells[:-1])
    _, firsts, passes = np.unique(cells, return_index=True, return_counts=True)
    ends = np.column_stack([firsts, firsts + passes - 1])[passes > 2]
    pairs = np.concatenate([np.column_stack([earlier, earlier + 1]), ends])
    most = max(_MOST_OVERLAPS, len(points) // _SOUNDINGS_AN_OVERLAP)
    if len(pairs) > most:  # sampled by cell, so the sample is stable as points move
        hashes = np.sin(cells[pairs[:, 0]] % 1_000_003 * 12.345) * 31_415.9 % 1
        pairs = pairs[np.sort(np.argsort(hashes)[:most])]
    slots, held = np.arange(_FULL_PASS), counts[pairs][..., None]
    taken = np.minimum(held, _FULL_PASS)
    members = order[starts[pairs][..., None] + slots % taken * held // taken]
    return members.reshape(-1, 2 * _FULL_PASS), (slots < taken).reshape(-1, 2 * _FULL_PASS)


def _passes(
    points: Floats, times_s: Floats, cell_m: float
) -> tuple[Integers, Integers, Integers, Integers]:
    """Returns the order by cell and time, and each pass's start in it, count and cell."""
    (known,) = np.nonzero(np.isfinite(points[:, 2]))
    column, row = np.floor(points[known, :2] / cell_m).astype(np.int64).T
    cells = (column << 32) + row
    by_cell = np.argsort(cells, kind="stable")
    order, cells = known[by_cell], cells[by_cell]
    is_new = np.ones(len(order), bool)
    is_new[1:] = (cells[1:] != cells[:-1]) | (np.diff(times_s[order]) > _pass_gap_s(times_s))
    (starts,) = np.nonzero(is_new)
    return order, starts, np.diff(starts, append=len(order)), cells[starts]


def _pass_gap_s(times_s: Floats) -> float:
    """The times are sorted. Two heads, or two swaths, that ping within a second count as one."""
    steps_s = np.diff(np.floor(times_s))
    steps_s = steps_s[steps_s > 0]
    return max(_PASS_GAP_S, _PASS_GAP_PINGS * float(np.median(steps_s)) if len(steps_s) else 0)
