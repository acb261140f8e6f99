"""Measures how far passes over the same cells disagree, both overall and recently."""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..kernel import Integers, Records
from .cell_bands import ROWS, bands_of
from .running_mean import BIN_M, BINS

_SPELL_S = 20.0
_LEAST_CELLS, _LEAST_SAMPLES = 10, 30
# What sound passes differ by, on ground that slopes within a cell.
_USUAL_M, _USUAL_SHARE_OF_CELL = 0.1, 0.1
_GROWTH = 2.0
# With much overlap, a difference is √2 times the error of one pass. With little, only the edges
# of the swaths meet, and a roll error moves both of them the same way.
_OVERLAP_SHARES, _ERROR_SHARES = (0.1, 0.45), (1.25, 0.71)
_LONGEST_TAIL = 4.0  # times the median; in a normal distribution, 95 % are within 2.9 times


@dataclass(frozen=True)
class Disagreement:
    """Medians of the band, in metres."""

    cells: int  # that more than one pass has measured
    median_m: float
    most_m: float  # 95 % of those cells are within it
    lately_m: float | None  # over the last spell of overlap
    best_m: float | None  # over the best spell
    tolerated_m: float

    @property
    def line(self) -> str:
        lately = f" · lately {centimetres(self.lately_m)}" if self.lately_m is not None else ""
        return (
            f"differ by {centimetres(self.median_m)} in {self.cells:,} cells · "
            f"95 % within {centimetres(self.most_m)}{lately}"
        )

    @property
    def warning(self) -> str:
        remedy = (
            "Adjust the navigation (--adjust), or check the mount, the latency, the sound speed "
            "and the height source."
        )
        lately_m, best_m = self.lately_m or 0.0, self.best_m or 0.0
        if lately_m > max(self.tolerated_m, _GROWTH * best_m):
            growth = f"from {centimetres(best_m)} to {centimetres(lately_m)}"
            return f"The disagreement between passes has grown {growth}. {remedy}"
        if self.median_m > self.tolerated_m:
            return f"Passes over the same ground differ by {centimetres(self.median_m)}. {remedy}"
        return ""


def centimetres(length_m: float) -> str:
    if length_m >= (BINS - 1) * BIN_M:
        return f"over {BINS * BIN_M:g} m"
    return f"{100 * length_m:.{1 if length_m < 0.0995 else 0}f} cm"


class Passes:
    def __init__(self, cell_m: float) -> None:
        self.histograms = np.zeros((2, BINS), np.int64)  # as `accumulate` keeps them
        self.gate_m = 0.25 + 0.5 * cell_m  # a sample farther from its pass's level is a stray
        self._usual_step_m = _USUAL_SHARE_OF_CELL * cell_m
        self.has_swaths = False  # a single beam's crossings are a fair sample, however few
        self._since_s = -math.inf
        self._lately_m: float | None = None
        self._best_m: float | None = None

    @property
    def has_overlaps(self) -> bool:
        return bool(self.histograms[0].sum() >= _LEAST_CELLS)

    def spells(self, pings: Records) -> Iterator[Records]:
        """Splits the pings where a spell ends. Each part must be added before the next is taken.

        A spell ends by the soundings' own time, so that a replay gives the same.
        """
        first = 0
        for at, time_s in enumerate(pings["time_s"].tolist()):
            if abs(time_s - self._since_s) > _SPELL_S:
                yield pings[first:at]
                first, self._since_s = at, time_s
                self._end_spell()
        yield pings[first:]

    def _end_spell(self) -> None:
        if (spell := self.histograms[1]).sum() >= _LEAST_SAMPLES:
            self._lately_m = lately_m = _quantile(spell, 0.5)
            self._best_m = min(lately_m, self._best_m or math.inf)
            spell[:] = 0

    def count(self, cells: Records, sign: int) -> None:
        """Adds these cells to the overall figures, or with a sign of -1 takes them out."""
        apart_m = bands_of(cells)[ROWS["disagreement"]]
        bins = np.minimum(apart_m[np.isfinite(apart_m)] * np.float32(1 / BIN_M), BINS - 1)
        np.add.at(self.histograms[0], bins.astype(int), sign)

    def disagreement(self, step_m: float = 0.0) -> Disagreement | None:
        """`step_m` is the difference that the slopes and the noise explain."""
        whole = self.histograms[0]
        if (cells := int(whole.sum())) < _LEAST_CELLS:
            return None
        overall = _quantile(whole, 0.5), _quantile(whole, 0.95)
        tolerated_m = _USUAL_M + max(self._usual_step_m, step_m)
        return Disagreement(cells, *overall, self._lately_m, self._best_m, tolerated_m)

    def seen_error_m(self, measured_cells: int, step_m: float) -> float:
        """Returns the error of one pass at 95 %, as the overlaps show it.

        Edges of rocks and roofs give the differences a long tail, which is left out. So is a
        `step_m` above the usual one, because each cell's uncertainty already has its own slope.
        """
        if (whole := self.histograms[0]).sum() < _LEAST_SAMPLES:
            return 0.0
        apart_m = min(_quantile(whole, 0.95), _LONGEST_TAIL * _quantile(whole, 0.5))
        steep_m2 = max(step_m**2 - self._usual_step_m**2, 0.0)
        apart_m = math.sqrt(max(apart_m**2 - steep_m2, 0.0))
        overlap = round(whole.sum() / measured_cells, 2) if self.has_swaths else 1
        return apart_m * float(np.interp(overlap, _OVERLAP_SHARES, _ERROR_SHARES))

    def copy(self) -> "Passes":
        return copy.deepcopy(self)


def _quantile(histogram: Integers, share: float) -> float:
    below = np.cumsum(histogram)
    return (int(np.searchsorted(below, share * below[-1])) + 0.5) * BIN_M
