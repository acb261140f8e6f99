"""Which cells of a piece of ground belong to something that stands on it.

Ever wider squares are pressed up against the ground from below. A hill gives way a little to each,
and a thing with sides all at once. Each such thing is then judged against the bed around it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial import QhullError

from ..kernel import Floats, Heights

Mask = NDArray[np.bool_]
Places = NDArray[np.intp]

WIDEST_M = 16.0  # across its narrow way; what is wider is ground
# The mean, whatever the estimator: the others drop a small object as they would a fish, and only
# the mean tells how much of a cell is covered.
BANDS = ("mean", "lowest", "highest", "count", "spread")
_STEP_M = 0.5  # by which a square grows on each side
_GIVES_WAY = 0.6  # of the least height, in one step
_GROUND_SLOPE = 0.2  # in coarse cells, a step loses this much of any hill
_AROUND_M = 3.0  # the bed that an object is judged against
_OVER_ROUGHNESS = 6.0  # times that bed's standard deviation
_TROUGH, _SUMMIT = -0.4, 0.25  # the bed's own rise towards it, as a share of its height
_SIDE_SHARE = 0.6  # of its height is lost in one step down a side
_LEAST_SLOPE, _WALL_SLOPE = 0.45, 1.0  # less is never a side, and more always is
_OPEN_SHARE = 0.1  # of the cells around it are unmeasured
_LEAST_SOUNDINGS = 5
SURE_SOUNDINGS = 3  # fewer in a cell may all be of one fish
_SOLID_M = 0.7  # the side of the square of bed that it must hide
_LARGER_THAN_A_FISH_M2 = 1.2
_WIDER_THAN_A_FISH_M, _SLENDEREST = 1.0, 2.5  # the latter is a height over a width
_TOUCHING = np.ones((3, 3), bool)


@dataclass(frozen=True)
class Contact:
    """Something abrupt. If it is not solid, soundings reached the bed all through it."""

    rows: Places
    columns: Places
    bed_m: Floats  # under each cell
    is_solid: bool


def contacts(bands: Heights, cell_m: float, least_m: float) -> Iterator[Contact]:
    """`bands` are those of BANDS."""
    heights, step = bands[0], _cells(_STEP_M, cell_m)
    given_m, reach = _given_way_m(heights, step, cell_m), max(_cells(_AROUND_M, cell_m), 3)
    enough_m = max(_GIVES_WAY * least_m, _GROUND_SLOPE * step * cell_m)
    taken = np.zeros(heights.shape, bool)
    # What stands on a steep hill is first seen as a part of it, and alone only at a stricter look.
    for strictness in (1, 2, 4):
        abrupt = (given_m > strictness * enough_m) & ~taken
        skirts = ndimage.binary_dilation(abrupt, _TOUCHING, step)
        ground = np.isfinite(heights) & ~skirts & ~taken
        labels, _ = ndimage.label(skirts, _TOUCHING)
        for label, box in enumerate(ndimage.find_objects(labels), 1):
            near = tuple(slice(max(each.start - reach, 0), each.stop + reach) for each in box)
            own = labels[near] == label
            found = _judged(bands[:, *near], own, ground[near], reach, cell_m, least_m)
            if found:
                taken[near] |= own
            for each in found:
                rows, columns = each.rows + near[0].start, each.columns + near[1].start
                yield Contact(rows, columns, each.bed_m, each.is_solid)


def _cells(length_m: float, cell_m: float) -> int:
    return max(round(length_m / cell_m), 1)


def _given_way_m(heights: Heights, step: int, cell_m: float) -> Heights:
    """The most that each cell sinks from one square to the next."""
    is_known = np.isfinite(heights)
    floor, before, most = np.where(is_known, heights, np.inf), heights, np.zeros_like(heights)
    for radius in range(step, _cells(WIDEST_M / 2, cell_m) + step, step):
        floor = ndimage.minimum_filter(floor, 2 * step + 1, mode="nearest")
        reached = ndimage.maximum_filter(
            np.where(is_known, floor, -np.inf), 2 * radius + 1, mode="nearest"
        )
        opened = np.where(is_known, reached, np.nan)
        most, before = np.fmax(most, before - opened), opened
    return most


def _judged(
    bands: Heights, own: Mask, ground: Mask, reach: int, cell_m: float, least_m: float
) -> list[Contact]:
    heights, counts = bands[0], bands[3]
    away = ndimage.distance_transform_cdt(~own)
    inner, outer = ground & (away <= 2), ground & (away == reach)
    own = own & np.isfinite(heights)
    bed = _spanned(heights, inner, own)
    above = heights[own] - bed
    is_proud = above > least_m / 2
    if not is_proud.any() or (height_m := float(np.nanmax(above))) < least_m:
        return []
    relief = np.where(inner, 0.0, np.nan)
    relief[own] = above
    if not _has_sides(relief, bands, float(np.median(above[is_proud])), cell_m):
        return []
    around = ground & (away <= reach)
    if height_m < _OVER_ROUGHNESS * _roughness_m(heights, around, cell_m):
        return []
    # Where a scarp runs off the survey's edge, its corner has the sides of an object.
    is_at_the_edge = np.isnan(heights[(away > 0) & (away <= 2)]).mean() > _OPEN_SHARE
    if is_at_the_edge and height_m < _OVER_ROUGHNESS * _off_plane_m(heights, inner):
        return []
    foot = (bed - _spanned(heights, outer, own))[is_proud]
    if np.isnan(foot).all() or not _TROUGH < np.nanmedian(foot) / height_m < _SUMMIT:
        return []
    rows, columns = (each[is_proud] for each in np.nonzero(own))
    bed = bed[is_proud]
    if counts[rows, columns].sum() < _LEAST_SOUNDINGS:
        return []

    def contact(part: Any) -> Contact:
        cells = rows[part], columns[part], bed[part]
        return Contact(*cells, _is_solid(bands, *cells, cell_m, least_m))

    if (whole := contact(slice(None))).is_solid:
        return [whole]
    # A fish beside an object makes the two look thin together.
    stands = np.zeros(heights.shape, bool)
    stands[rows, columns] = True
    parts, count = ndimage.label(stands, _TOUCHING)
    return [contact(parts[rows, columns] == part) for part in range(1, count + 1)]


def _spanned(heights: Heights, known: Mask, wanted: Mask) -> Floats:
    """The bed as if stretched between the known cells. NaN where they do not surround it."""
    try:
        bed = LinearNDInterpolator(np.argwhere(known), heights[known])
    except (QhullError, ValueError):  # too few, or all in a line
        return np.full(np.count_nonzero(wanted), np.nan)
    return np.asarray(bed(np.argwhere(wanted)))


def _has_sides(relief: Floats, bands: Heights, body_m: float, cell_m: float) -> bool:
    """By the usual drop from its rim, halfway up."""
    means, _, highest, _, spreads = bands
    step, is_up = _cells(_STEP_M, cell_m), relief > body_m / 2
    beside = ndimage.minimum_filter(np.nan_to_num(relief, nan=np.inf), 2 * step + 1)
    if not (rim := is_up & (beside <= body_m / 2)).any():
        return False
    drops, run_m = (relief - beside)[rim], step * cell_m
    near_tops = ndimage.maximum_filter(np.nan_to_num(relief), 4 * step + 1)[rim]
    # A side that runs through a cell is halved in the means, and is twice that cell's spread.
    steps = np.fmax(drops, 2 * spreads[rim])
    is_sudden = np.median(steps / np.minimum(_SIDE_SHARE * near_tops, _WALL_SLOPE * run_m)) >= 1
    # A cell that is coarse for the object flattens its side, which the highest sounding shows.
    return bool(is_sudden and np.median(drops + (highest - means)[rim]) >= _LEAST_SLOPE * run_m)


def _roughness_m(heights: Heights, around: Mask, cell_m: float) -> float:
    """How far a cell lies off the line between two others, a metre or so to either side."""
    bed, step = np.where(around, heights, np.nan), _cells(2 * _STEP_M, cell_m)
    bends: Any = [
        (each[: -2 * step] + each[2 * step :]) / 2 - each[step:-step] for each in (bed, bed.T)
    ]
    bends = np.concatenate([each[np.isfinite(each)] for each in bends])
    return float(np.sqrt(np.mean(bends**2))) if len(bends) else math.inf


def _off_plane_m(heights: Heights, ring: Mask) -> float:
    places = np.column_stack([*np.nonzero(ring), np.ones(np.count_nonzero(ring))])
    plane = np.linalg.lstsq(places, heights[ring], rcond=None)[0]
    return float(np.std(heights[ring] - places @ plane))


def _is_solid(
    bands: Heights, rows: Places, columns: Places, bed: Floats, cell_m: float, least_m: float
) -> bool:
    """Fish and bubbles are thin for their height, and the bed shows beneath them."""
    (above, lowest, highest), counts = bands[:3, rows, columns] - bed, bands[3, rows, columns]
    is_sure = counts >= min(SURE_SOUNDINGS, np.median(counts))  # as sure as this survey gets
    hidden_cells = np.count_nonzero((lowest > least_m / 2) & is_sure)
    # The cells on its rim see the bed too, and the coarser they are, the more of it they hold.
    hidden_m = (math.sqrt(hidden_cells) + 0.5) * cell_m if hidden_cells else 0.0
    shares = above / np.maximum(highest, above)
    filled_m2 = float(shares.sum()) * cell_m**2
    length_m = (math.hypot(np.ptp(rows), np.ptp(columns)) + shares.mean()) * cell_m
    width_m, top_m = filled_m2 / length_m, float(np.median(highest))
    is_large = hidden_m >= _SOLID_M or filled_m2 >= _LARGER_THAN_A_FISH_M2
    return bool(is_large and (width_m >= _WIDER_THAN_A_FISH_M or top_m <= _SLENDEREST * width_m))
