"""All of a surface that gridding changes."""

import copy
import math
from typing import NamedTuple

import numpy as np

from ..kernel import Floats, Heights, Integers, Records
from . import running_mean
from .estimators import ESTIMATORS
from .passes import Passes
from .samples import in_rounds
from .store import Store

_NO_WORDS = np.zeros(0, np.uint32)


class LocatedPoints(NamedTuple):
    """Points whose tiles are in memory. An optional column may be empty."""

    places: Integers  # in the store's layers; negative for a point that is left out
    xyz: Floats
    tpu: Records
    intensities_db: Heights
    times_s: Floats


class GriddedCells:
    def __init__(self, cell_m: float, max_tiles: int, estimator: str) -> None:
        self.method = ESTIMATORS[estimator]
        self.store = Store(cell_m, (running_mean.CELL, *self.method.dtypes), max_tiles)
        self.passes = Passes(cell_m)
        self.measured, self.has_echoes = 0, False
        self._cell_m, self._marks = cell_m, _NO_WORDS

    def add(self, points: LocatedPoints, pings: Records | None, memory: int) -> None:
        """With None for `pings`, each point is a sample."""
        cells, passes, order = self.store.layers[0], self.passes, _NO_WORDS
        if len(self._marks) < len(cells):
            self._marks = np.zeros(len(cells), np.uint32)
        if pings is None:
            order, rounds = in_rounds(points.places, self._marks)
        limits = self._cell_m, float(memory or math.inf), passes.gate_m
        for spell in [rounds] if pings is None else passes.spells(pings):
            new, echoes = running_mean.accumulate(
                cells, self._marks, spell, order, *points, *limits, passes.histograms
            )
            self.measured += new
            self.has_echoes |= echoes > 0
        if self.method.add:
            self.method.add(self.store, *points[:4], self._cell_m)

    def count(self, cells: Records, sign: int) -> None:
        """Adds these cells to the totals, or with a sign of -1 takes them out."""
        self.measured += sign * int(np.count_nonzero(cells["count"]))
        self.passes.count(cells, sign)

    def copy(self) -> "GriddedCells":
        twin = copy.copy(self)
        twin.store, twin.passes, twin._marks = self.store.copy(), self.passes.copy(), _NO_WORDS
        return twin
