"""The surface as it is drawn: holes are filled, and thinly sampled cells are smoothed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..kernel import Bytes, Heights, Integers
from ..progress import Cancelled, never_cancelled
from ..surface import holes
from ..surface.tile_cache import LazyMapping, TileCache
from ..surface.tiles import TILE, Measured, TileKey, around, with_margin
from . import planes


@dataclass(frozen=True)
class Drawn:
    """One tile, with its southern row first."""

    heights: Heights  # measured, filled or NaN
    counts: Heights  # soundings in each cell; 0 in a filled cell
    steadied: Heights  # the smoothed heights, for the mesh
    levels: Bytes  # the mesh draws a cell at 2 ** level times its size

    @cached_property
    def cells_by_level(self) -> Integers:
        return np.bincount(self.levels[np.isfinite(self.heights)], minlength=planes.LEVELS)

    @cached_property
    def filled_cells(self) -> int:
        return int((self.counts == 0).sum())


class Relief:
    """An update works only on the tiles that changed."""

    def __init__(self, cell_m: float, fill_cells: int, min_samples: float = 1.0) -> None:
        self.cell_m, self.fill_cells, self.min_samples = cell_m, fill_cells, min_samples
        self.measured: TileCache[TileKey, Measured] = TileCache()
        self.tiles: TileCache[TileKey, Drawn] = TileCache()
        self.filled_cells = 0
        self._cells_by_level = np.zeros(planes.LEVELS, np.int64)

    def update(
        self, changed: Mapping[TileKey, Measured], cancelled: Cancelled = never_cancelled
    ) -> Mapping[TileKey, Drawn]:
        """Returns the tiles that changed, some of which may now be empty."""
        self.measured.update(changed)
        redrawn = []
        for key in sorted(with_neighbours(changed, holes.reach_of(self.fill_cells))):
            if cancelled():
                break
            old, new = self.tiles.get(key), self._draw(key)
            if key in changed or (_differ(old, new) if old else new.cells_by_level.any()):
                self.tiles[key] = new
                redrawn.append(key)
                self._cells_by_level += new.cells_by_level - (old.cells_by_level if old else 0)
                self.filled_cells += new.filled_cells - (old.filled_cells if old else 0)
        return LazyMapping(redrawn, self.tiles.__getitem__)

    def summary(self) -> str:
        if not (total := self._cells_by_level.sum()):
            return ""
        shares = [
            f"{self.cell_m * 2**level:g} m {cells / total:.0%}"
            for level, cells in enumerate(self._cells_by_level)
            if cells / total >= 0.005
        ]
        widest = f"{self.fill_cells * self.cell_m:.3g} m"
        filled = f"{self.filled_cells:,} cells filled, in gaps up to {widest}"
        return f"at {', '.join(shares)} · {filled if self.fill_cells else 'no holes filled'}"

    def _draw(self, key: TileKey) -> Drawn:
        heights = holes.filled(self._heights_of, key, self.fill_cells, self.cell_m)
        if own := self.measured.get(key):
            heights = holes.reopened(heights, own.heights, own.left_open)
        zeros = np.zeros_like(heights)
        counts = np.where(np.isnan(heights), np.nan, np.nan_to_num(own.counts) if own else zeros)
        levels = planes.levels(own.samples if own else zeros, self.min_samples)
        steadied = heights
        if levels[counts > 0].any():
            nearby = with_margin(self._heights_of, key, planes.STEADYING_MARGIN)
            samples = with_margin(self._samples_of, key, planes.STEADYING_MARGIN)
            smoothed = planes.steadied(nearby, samples, levels, planes.jump_m(self.cell_m))
            steadied = np.where(counts > 0, smoothed, heights)
        return Drawn(heights, counts, steadied, levels)

    def _heights_of(self, key: TileKey) -> Heights | None:
        return tile.heights if (tile := self.measured.get(key)) else None

    def _samples_of(self, key: TileKey) -> Heights | None:
        return tile.samples if (tile := self.measured.get(key)) else None


def warm_up() -> None:
    """Compile the kernels, on a tile that is thinly sampled and has a hole."""
    ones = np.ones((TILE, TILE), np.float32)
    ones[9, 9] = np.nan
    Relief(1.0, 4, min_samples=2).update({(0, 0): Measured(ones, ones, ones)})


def with_neighbours(keys: Iterable[TileKey], cells: int = TILE) -> set[TileKey]:
    return {near for key in keys for near in around(key, cells)}


def _differ(old: Drawn, new: Drawn) -> bool:
    return old.steadied.tobytes() != new.steadied.tobytes()
