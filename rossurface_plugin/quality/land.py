"""What a land survey is judged by: its point density, its gaps, and the mismatch of its strips."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage

from ..kernel import Heights, Integers
from ..surface import TILE, TileKey
from ..survey.coverage.gaps import HOLIDAY_CELLS
from ..survey.coverage.tally import BLOCK
from .cells import Cells, CoverCells, pooled
from .crossings import Crossings

_SQUARE_M = 4.0  # density is counted in squares about this wide, which a sparse scan still fills
_GAP_SPACINGS = 4
_GENTLE = math.tan(math.radians(10))
_NOISE_M = 0.1  # neighbouring cells on flat ground may differ by this much


@dataclass(frozen=True)
class PointDensity:
    square_m: float
    median: float  # points in a square metre, as is the next
    sparse: float  # a tenth of the squares hold fewer


@dataclass(frozen=True)
class StripMismatch:
    count: int
    rms_m: float
    largest_m: float


def point_density(cells: Cells) -> PointDensity:
    """The median is used, because the squares along the survey's edge are only partly covered."""
    side = min(2 ** max(math.ceil(math.log2(_SQUARE_M / cells.cell_m)), 0), TILE)
    squares = (pooled(cells.read(["count"], key)[0], side, "count") for key in cells.tiles)
    counts = np.concatenate([each[each > 0] for each in squares])
    square_m = side * cells.cell_m
    median, sparse = np.quantile(counts, (0.5, 0.1)) / square_m**2
    return PointDensity(square_m, float(median), float(sparse))


def land_gap_m(least_density: float, cell_m: float) -> float:
    spacing_m = 1 / math.sqrt(least_density)
    return min(max(_GAP_SPACINGS * spacing_m, HOLIDAY_CELLS * cell_m), BLOCK * cell_m)


def return_counts(cells: Cells, cover: CoverCells | None, key: TileKey) -> Heights:
    """A cell with only a tree or a roof counts 1, because no flight can reach the ground there."""
    counts = np.full((TILE, TILE), np.nan, np.float32)
    if key in cells.tiles:
        counts = cells.read(["count"], key)[0]
    if cover and key in cover.tiles:
        return np.where(np.isnan(counts) & np.isfinite(cover.heights(key)), np.float32(1), counts)
    return counts


def strip_mismatch(cells: Cells, crossings: Crossings | None) -> StripMismatch | None:
    """ASPRS compares strips on gentle, open ground, where a small shift changes no height."""
    if crossings is None:
        return None
    sets = crossings.crossing, crossings.overlapping
    values_m = np.concatenate([each.values_m for each in sets])
    places = np.concatenate([each.cells for each in sets]).astype(np.int64)
    is_gentle = np.zeros(len(values_m), bool)
    limit_m = _NOISE_M + 2 * cells.cell_m * _GENTLE
    for key, rows in _by_tile(places):
        if key in cells.tiles:
            heights = cells.read(["elevation"], key)[0]
            high = ndimage.maximum_filter(np.nan_to_num(heights, nan=-1e9), 3)
            low = ndimage.minimum_filter(np.nan_to_num(heights, nan=1e9), 3)
            across, up = (places[rows] % TILE).T
            is_gentle[rows] = (high - low)[up, across] <= limit_m
    if not len(values_m := values_m[is_gentle]):
        return None
    rms_m, largest_m = np.sqrt(np.mean(values_m**2)), np.abs(values_m).max()
    return StripMismatch(len(values_m), float(rms_m), float(largest_m))


def _by_tile(places: Integers) -> Iterator[tuple[TileKey, Any]]:
    keys, numbers = np.unique(places // TILE, axis=0, return_inverse=True)
    order = np.argsort(numbers.ravel(), kind="stable")
    groups = np.split(order, np.cumsum(np.bincount(numbers.ravel()))[:-1])
    return zip(map(tuple, keys.tolist()), groups, strict=False)
