"""Reduces the bands of a surface of any size to the size of a picture."""

import math
from dataclasses import dataclass

import numpy as np

from ...kernel import Heights
from ...surface import TILE
from ...surface.grades import GRADED_BANDS, Marks
from ...surface.tiles import TileBox
from ..cells import pooled
from ..findings import Findings

_MOST_PIXELS = 1400  # a side
_POINTS_IN_A_PIXEL = 8  # on land, at the median density
_READ = (*GRADED_BANDS, "backscatter")


@dataclass(frozen=True)
class Overview:
    bands: dict[str, Heights]  # southern row first; `grade` is the worst of each pixel's cells
    bounds: tuple[float, float, float, float]
    pool: int  # cells along a pixel's side
    pixel_m: float
    heights_m: tuple[float, float]  # of the lowest and the highest cell
    cells: int

    @classmethod
    def of(cls, findings: Findings) -> "Overview":
        cells, level_m = findings.inputs.cells, findings.inputs.water_level_m
        box = TileBox.around(cells.tiles)
        pool = 2 ** max(math.ceil(math.log2(max(box.width, box.height) * TILE / _MOST_PIXELS)), 0)
        if findings.density:  # a lidar leaves many cells empty, which would speckle the maps
            side_m = math.sqrt(_POINTS_IN_A_PIXEL / findings.density.median)
            pool = max(pool, min(2 ** math.ceil(math.log2(side_m / cells.cell_m)), TILE))
        within, names = min(pool, TILE), (*_READ, "grade", "density")
        side = TILE // within
        shape = [math.ceil(tiles * TILE / pool) for tiles in (box.height, box.width)]
        bands = np.full((len(names), *shape), np.nan, np.float32)
        low, high, count = math.inf, -math.inf, 0
        for key in cells.tiles:
            values = cells.read(_READ, key)
            grades = Marks.of(values[:-1], findings.conformance.order, level_m).grades
            small = [pooled(each, within, "mean") for each in values]
            small.append(pooled(grades, within, "highest"))
            counts = values[_READ.index("count")]
            small.append(pooled(counts, within, "count") / (within * cells.cell_m) ** 2)
            left, bottom = (key[0] - box.column) * TILE // pool, (key[1] - box.row) * TILE // pool
            place = bands[:, bottom : bottom + side, left : left + side]
            np.fmax(place, small, out=place)  # where several tiles share a pixel
            heights = values[0][np.isfinite(values[0])]
            low, high = heights.min(initial=low), heights.max(initial=high)
            count += len(heights)
        (west, south, _, _), pixel_m = box.bounds(cells.cell_m), pool * cells.cell_m
        bounds = west, south, west + shape[1] * pixel_m, south + shape[0] * pixel_m
        named = dict(zip(names, bands, strict=True))
        return cls(named, bounds, pool, pixel_m, (float(low), float(high)), count)
