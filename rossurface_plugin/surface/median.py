"""The median estimator: exact up to 16 soundings, and then from 16 clusters of them."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernel import Floats, Heights, Integers, Records, kernel
from . import cell_bands
from .store import Store

BANDS = ("elevation", "uncertainty")
_CLUSTERS = 16
_SIGMA_SHARE = 0.6827  # of a normal distribution lies within one standard deviation
_FEW = 5  # soundings, of which no stray can be told

# In order of height, with room for one more until two are merged.
CELL = np.dtype([("used", "i4"), ("heights", "f4", _CLUSTERS + 1), ("counts", "f4", _CLUSTERS + 1)])


def add(
    store: Store,
    places: Integers,
    points: Floats,
    tpu: Records,
    intensities_db: Heights,
    cell_m: float,
) -> None:
    _insert(store.layers[1], places, points)


def read(layers: list[Records], cell_m: float) -> dict[str, NDArray[Any]]:
    cells, (medians, deviations) = layers[0], _medians(layers[1])
    scatter = np.where(cells["count"] < _FEW, cell_bands.variance(cells), deviations**2)
    return {"elevation": medians, "uncertainty": cell_bands.uncertainty(cells, scatter)}


@kernel
def _insert(cells: Records, places: Integers, points: Floats) -> None:
    for point in range(len(places)):
        if places[point] < 0:
            continue
        cell, height = cells[places[point]], points[point, 2]
        heights, counts, at = cell["heights"], cell["counts"], cell["used"]
        while at and heights[at - 1] > height:
            heights[at], counts[at] = heights[at - 1], counts[at - 1]
            at -= 1
        heights[at], counts[at] = height, 1
        if cell["used"] < _CLUSTERS:
            cell["used"] += 1
            continue
        # The pair whose merging moves soundings least: ground and canopy stay apart.
        least, first = math.inf, 0
        for at in range(_CLUSTERS):
            cost = (heights[at + 1] - heights[at]) * (counts[at] + counts[at + 1])
            if cost < least:
                least, first = cost, at
        counts[first] += counts[first + 1]
        heights[first] += (heights[first + 1] - heights[first]) * counts[first + 1] / counts[first]
        for at in range(first + 1, _CLUSTERS):
            heights[at], counts[at] = heights[at + 1], counts[at + 1]


@kernel
def _medians(cells: Records) -> tuple[Floats, Floats]:
    """Returns the medians, and the distance from each that holds 68 % of its soundings."""
    medians, deviations = np.zeros(len(cells)), np.zeros(len(cells))
    for place in range(len(cells)):
        cell = cells[place]
        heights, counts, used = cell["heights"], cell["counts"], cell["used"]
        if not used:
            continue
        total, at, held = counts[:used].sum(), 0, counts[0]
        while 2 * held < total:
            at += 1
            held += counts[at]
        median = (heights[at] + heights[at + 1]) * 0.5 if 2 * held == total else heights[at]
        low, high, held = at, at, counts[at]
        while held < _SIGMA_SHARE * total:
            if high + 1 == used or (low and median - heights[low - 1] < heights[high + 1] - median):
                low -= 1
                held += counts[low]
            else:
                high += 1
                held += counts[high]
        medians[place] = median
        deviations[place] = max(median - heights[low], heights[high] - median)
    return medians, deviations
