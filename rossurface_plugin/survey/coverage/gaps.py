"""Finds gaps: places where a square of a set size fits among the cells with no sounding."""

import math
from collections.abc import Iterable
from itertools import product

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio import features
from scipy import ndimage

from ...errors import SettingError
from ...surface import TILE, TileKey
from ..settings import CoverageSettings
from ..shapes import NOTHING, Shape, merged, polygons
from .tally import BLOCK, MEASURED, BlockKey, Tally

PieceKey = tuple[int, int, int]  # a square of 2 ** level blocks: level, column, row

HOLIDAY_CELLS = 3  # as in NOAA's specifications


def gap_cells(settings: CoverageSettings, cell_m: float, fill_cells: int) -> int:
    if settings.gap_m is None:
        return max(HOLIDAY_CELLS, fill_cells + 1)
    cells = math.ceil(settings.gap_m / cell_m - 1e-6)
    if cells > BLOCK:
        raise SettingError(
            f"Gap size (--gap-size) can be at most {BLOCK} cells, or {BLOCK * cell_m:g} m."
        )
    return max(cells, 1)


class Gaps:
    """Holds the gaps in square pieces, so that a change redraws only the pieces near it.

    Ground far from any sounding is held in large pieces, which are split in four when needed.
    """

    def __init__(self, ground: Shape, tally: Tally, side_cells: int) -> None:
        self.pieces: dict[PieceKey, Shape] = {}
        self.area_m2 = 0.0
        self._tally, self._side = tally, side_cells
        self._untouched: dict[PieceKey, Shape] = {}
        self._ground: dict[BlockKey, Shape] = {}  # the part of the area in each visited block
        self._changes: dict[PieceKey, Shape] = {}
        self._whole, self._top = ground, 0
        if ground.is_empty:
            return
        shapely.prepare(ground)
        first, last = tally.block_at(*ground.bounds[:2]), tally.block_at(*ground.bounds[2:])
        self._top = top = max(last[0] - first[0], last[1] - first[1]).bit_length()
        for column, row in {*product(*zip(first, last, strict=True))}:
            self._leave_untouched((top, column >> top, row >> top), ground)

    def update(self, tiles: Iterable[TileKey]) -> None:
        reach = self._side - 1

        def blocks(tile: int) -> range:
            first, last = tile * TILE - reach, (tile + 1) * TILE - 1 + reach
            return range(first // BLOCK, last // BLOCK + 1)

        self.update_blocks({key for x, y in tiles for key in product(blocks(x), blocks(y))})

    def update_blocks(self, keys: Iterable[BlockKey]) -> None:
        for key in keys:
            if (ground := self._ground_of(key)) is not None:
                self._set((0, *key), self._find(key, ground))

    def take_changes(self) -> dict[PieceKey, Shape]:
        """Returns the pieces that changed since the last call. A removed piece is empty."""
        changes, self._changes = self._changes, {}
        return changes

    def _ground_of(self, key: BlockKey) -> Shape | None:
        if key not in self._ground:
            for level in range(self._top, 0, -1):
                square = level, key[0] >> level, key[1] >> level
                if (ground := self._untouched.pop(square, None)) is not None:
                    self._set(square, NOTHING)
                    for across, up in product((0, 1), repeat=2):
                        quarter = level - 1, 2 * square[1] + across, 2 * square[2] + up
                        self._leave_untouched(quarter, ground)
            self._ground[key] = self._untouched.pop((0, *key), None)
        return self._ground[key]

    def _leave_untouched(self, key: PieceKey, ground: Shape) -> None:
        inside = merged([ground & shapely.box(*self._tally.bounds(key[1:], key[0]))])
        if not inside.is_empty:
            self._untouched[key] = inside
            self._set(key, inside)

    def _set(self, key: PieceKey, shape: Shape) -> None:
        old: Shape = self.pieces.get(key, NOTHING)
        if (old.is_empty and shape.is_empty) or old == shape:
            return
        self.area_m2 += shape.area - old.area
        self.pieces[key] = self._changes[key] = shape
        if shape.is_empty:
            del self.pieces[key]

    def _find(self, key: BlockKey, ground: Shape) -> Shape:
        tally, side = self._tally, self._side
        margin, (west, south, _, _) = side - 1, tally.bounds(key)
        empty = tally.window(key, margin) < MEASURED
        if empty.all():
            return ground
        steps = (np.arange(len(empty) + 1) - margin) * tally.cell_m
        xs, ys = west + steps, south + steps
        if not self._whole.contains(shapely.box(xs[0], ys[0], xs[-1], ys[-1])):
            rows, columns = np.nonzero(empty)
            half_m = tally.cell_m / 2
            empty[rows, columns] = shapely.contains_xy(
                self._whole, xs[columns] + half_m, ys[rows] + half_m
            )
        corners = ndimage.minimum_filter(empty, side, mode="constant")
        # An even square has no middle cell, so the dilation is shifted by one.
        found = ndimage.maximum_filter(corners, side, mode="constant", origin=side % 2 - 1)
        own = slice(margin, margin + BLOCK)
        outline = _outline(found[own, own])
        if outline.is_empty:
            return outline
        first = np.array(key) * BLOCK
        in_metres = shapely.transform(
            outline, lambda xy: tally.origin + (first + xy) * tally.cell_m
        )
        return merged([in_metres & ground])


def whole_gaps(pieces: Iterable[Shape]) -> list[Shape]:
    """Joins the pieces into one polygon for each gap, the largest first."""
    joined = polygons(shapely.union_all(list(pieces), grid_size=1e-4))
    return sorted((gap.simplify(0) for gap in joined), key=lambda gap: -gap.area)


def _outline(cells: NDArray[np.bool_]) -> Shape:
    """The coordinates are in cells from the south-west corner."""
    if not cells.any():
        return NOTHING
    traced = features.shapes(cells.astype(np.uint8), cells)
    return shapely.MultiPolygon([shapely.geometry.shape(each) for each, _ in traced])
