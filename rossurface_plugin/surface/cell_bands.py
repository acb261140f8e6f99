"""The bands that the cells of `running_mean` give."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernel import Heights, Records, inlined_kernel, kernel
from .running_mean import HORIZONTAL_95, VERTICAL_95
from .samples import STEPS, least, most

_NAMES = (
    *("elevation", "mean"),  # no other estimator replaces the second
    *("count", "samples", "spread", "lowest", "highest"),
    *("uncertainty", "horizontal_uncertainty", "disagreement", "backscatter"),
    *("highest_east", "highest_north"),  # shares of the cell's side, from its south-west corner
    *("hypotheses", "strength", "unknown"),  # these are left blank
)
ROWS = {name: row for row, name in enumerate(_NAMES)}


def bands_of(cells: Records) -> Heights:
    """Returns each band in its place among `ROWS`. Empty cells are NaN."""
    bands = np.full((len(ROWS), len(cells)), np.nan, np.float32)
    _fill(cells, bands)
    return bands


def variance(cells: Records) -> NDArray[Any]:
    """Returns the sample variance, which a single sounding does not have."""
    counts = cells["count"]
    return np.asarray(cells["squares"] / np.where(counts > 1, counts - 1.0, np.nan))


@kernel
def uncertainty(cells: Records, scatter: NDArray[Any]) -> Heights:
    """Returns the TVU at 95 %, given the variance of each cell's soundings."""
    found = np.empty(len(cells), np.float32)
    for at in range(len(cells)):
        found[at] = _uncertainty(cells[at], scatter[at])
    return found


@inlined_kernel
def _uncertainty(cell: Any, scatter: float) -> float:
    """Averaging lowers it only as far as the scatter allows."""
    random = np.fmax(cell["random"] / max(cell["count"], 1), scatter)
    return VERTICAL_95 * math.sqrt(cell["systematic"] + random)


@kernel
def _fill(cells: Records, bands: Heights) -> None:
    for at in range(len(cells)):
        cell = cells[at]
        count, level, low, high = cell["count"], cell["level"], cell["low_pass"], cell["high_pass"]
        if not count:
            continue
        scatter = cell["squares"] / (count - 1.0) if count > 1 else np.nan
        bands[0, at] = bands[1, at] = cell["lowest"] + cell["mean"]
        bands[2, at], bands[3, at], bands[4, at] = count, cell["weight"], math.sqrt(scatter)
        bands[5, at], bands[6, at] = cell["lowest"], cell["highest"]
        bands[7, at] = _uncertainty(cell, scatter)
        bands[8, at] = np.float32(HORIZONTAL_95) * np.sqrt(cell["horizontal"])
        bands[9, at] = most(level, high) - least(level, low) if low <= high else np.nan
        bands[10, at] = cell["backscatter"] if cell["echoes"] > 0 else np.nan
        bands[11, at] = (cell["highest_at"] % STEPS + 0.5) / STEPS
        bands[12, at] = (cell["highest_at"] // STEPS + 0.5) / STEPS
