"""Finds the cells that belong to objects standing on the ground.

The heights are opened morphologically with ever wider squares. A hill sinks a little at each
step, but an object with steep sides sinks all at once. Each candidate is then tested against the
bed around it.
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
Indices = NDArray[np.intp]

WIDEST_M = 16.0  # anything wider in its narrow direction is ground
# The mean is used with every estimator. The others drop a small object as they would a fish, and
# only the mean shows how much of a cell an object covers.
BANDS = ("mean", "lowest", "highest", "count", "spread")
_STEP_M = 0.5  # the square grows by this on each side
_LEAST_DROP_SHARE = 0.6  # a candidate sinks this share of the least height in one step
_GROUND_SLOPE = 0.2  # in coarse cells, any hill sinks by this slope in one step
_AROUND_M = 3.0  # the width of the bed that a candidate is tested against
_LEAST_ROUGHNESS_RATIO = 6.0  # an object's height over that bed's standard deviation
_TROUGH, _SUMMIT = -0.4, 0.25  # limits of the bed's own rise, as shares of the object's height
_SIDE_SHARE = 0.6  # a side loses this share of the height in one step
_LEAST_SLOPE, _WALL_SLOPE = 0.45, 1.0  # a gentler slope is never a side; a steeper one always is
_EDGE_SHARE = 0.1  # at the survey's edge, more of the neighbouring cells than this are empty
_LEAST_SOUNDINGS = 5
RELIABLE_SOUNDINGS = 3  # fewer in a cell may all come from one fish
_SOLID_M = 0.7  # a solid object hides a square of bed this wide
_LARGER_THAN_A_FISH_M2 = 1.2
_WIDER_THAN_A_FISH_M, _SLENDEREST = 1.0, 2.5  # the latter is height divided by width
_TOUCHING = np.ones((3, 3), bool)


@dataclass(frozen=True)
class Contact:
    """Cells that rise abruptly. If they are not solid, soundings reached the bed beneath them."""

    rows: Indices
    columns: Indices
    bed_m: Floats  # under each cell
    is_solid: bool


def contacts(bands: Heights, cell_m: float, least_m: float) -> Iterator[Contact]:
    heights, step = bands[0], _cells(_STEP_M, cell_m)
    drop_m, reach = _largest_drop_m(heights, step, cell_m), max(_cells(_AROUND_M, cell_m), 3)
    enough_m = max(_LEAST_DROP_SHARE * least_m, _GROUND_SLOPE * step * cell_m)
    taken = np.zeros(heights.shape, bool)
    # An object on a steep hill separates from the hill only at a stricter threshold.
    for strictness in (1, 2, 4):
        abrupt = (drop_m > strictness * enough_m) & ~taken
        skirts = ndimage.binary_dilation(abrupt, _TOUCHING, step)
        ground = np.isfinite(heights) & ~skirts & ~taken
        labels, _ = ndimage.label(skirts, _TOUCHING)
        for label, box in enumerate(ndimage.find_objects(labels), 1):
            near = tuple(slice(max(each.start - reach, 0), each.stop + reach) for each in box)
            own = labels[near] == label
            found = _contacts_in(bands[:, *near], own, ground[near], reach, cell_m, least_m)
            if found:
                taken[near] |= own
            for each in found:
                rows, columns = each.rows + near[0].start, each.columns + near[1].start
                yield Contact(rows, columns, each.bed_m, each.is_solid)


def _cells(length_m: float, cell_m: float) -> int:
    return max(round(length_m / cell_m), 1)


def _largest_drop_m(heights: Heights, step: int, cell_m: float) -> Heights:
    """Returns the most that each cell sinks from one opening to the next."""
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


def _contacts_in(
    bands: Heights, own: Mask, ground: Mask, reach: int, cell_m: float, least_m: float
) -> list[Contact]:
    heights, counts = bands[0], bands[3]
    away = ndimage.distance_transform_cdt(~own)
    inner, outer = ground & (away <= 2), ground & (away == reach)
    own = own & np.isfinite(heights)
    bed = _interpolated_bed(heights, inner, own)
    above = heights[own] - bed
    is_proud = above > least_m / 2
    if not is_proud.any() or (height_m := float(np.nanmax(above))) < least_m:
        return []
    relief = np.where(inner, 0.0, np.nan)
    relief[own] = above
    if not _has_sides(relief, bands, float(np.median(above[is_proud])), cell_m):
        return []
    around = ground & (away <= reach)
    if height_m < _LEAST_ROUGHNESS_RATIO * _roughness_m(heights, around, cell_m):
        return []
    # Where a scarp runs off the survey's edge, its corner has the sides of an object.
    is_at_the_edge = np.isnan(heights[(away > 0) & (away <= 2)]).mean() > _EDGE_SHARE
    if is_at_the_edge and height_m < _LEAST_ROUGHNESS_RATIO * _off_plane_m(heights, inner):
        return []
    foot = (bed - _interpolated_bed(heights, outer, own))[is_proud]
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
    # A fish beside an object makes the pair seem thin, so each part is tested alone.
    stands = np.zeros(heights.shape, bool)
    stands[rows, columns] = True
    parts, count = ndimage.label(stands, _TOUCHING)
    return [contact(parts[rows, columns] == part) for part in range(1, count + 1)]


def _interpolated_bed(heights: Heights, known: Mask, wanted: Mask) -> Floats:
    """It is NaN where the known cells do not surround a cell."""
    try:
        bed = LinearNDInterpolator(np.argwhere(known), heights[known])
    except (QhullError, ValueError):  # too few, or all in a line
        return np.full(np.count_nonzero(wanted), np.nan)
    return np.asarray(bed(np.argwhere(wanted)))


def _has_sides(relief: Floats, bands: Heights, body_m: float, cell_m: float) -> bool:
    """Tests the median drop from the object's rim, at half its height."""
    means, _, highest, _, spreads = bands
    step, is_up = _cells(_STEP_M, cell_m), relief > body_m / 2
    beside = ndimage.minimum_filter(np.nan_to_num(relief, nan=np.inf), 2 * step + 1)
    if not (rim := is_up & (beside <= body_m / 2)).any():
        return False
    drops, run_m = (relief - beside)[rim], step * cell_m
    near_tops = ndimage.maximum_filter(np.nan_to_num(relief), 4 * step + 1)[rim]
    # A side inside a cell shows at half its height in the means, and is twice the spread.
    steps = np.fmax(drops, 2 * spreads[rim])
    is_sudden = np.median(steps / np.minimum(_SIDE_SHARE * near_tops, _WALL_SLOPE * run_m)) >= 1
    # Coarse cells flatten a side in the means, but the highest sounding still shows it.
    return bool(is_sudden and np.median(drops + (highest - means)[rim]) >= _LEAST_SLOPE * run_m)


def _roughness_m(heights: Heights, around: Mask, cell_m: float) -> float:
    """Returns the RMS distance of a cell from the line between cells a metre to each side."""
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
    bands: Heights, rows: Indices, columns: Indices, bed: Floats, cell_m: float, least_m: float
) -> bool:
    """Fish and bubbles are thin for their height, and the bed shows beneath them."""
    (above, lowest, highest), counts = bands[:3, rows, columns] - bed, bands[3, rows, columns]
    is_reliable = counts >= min(RELIABLE_SOUNDINGS, np.median(counts))  # sparse surveys have fewer
    hidden_cells = np.count_nonzero((lowest > least_m / 2) & is_reliable)
    # Cells on the rim also see the bed, so half a cell is added for them.
    hidden_m = (math.sqrt(hidden_cells) + 0.5) * cell_m if hidden_cells else 0.0
    shares = above / np.maximum(highest, above)
    filled_m2 = float(shares.sum()) * cell_m**2
    length_m = (math.hypot(np.ptp(rows), np.ptp(columns)) + shares.mean()) * cell_m
    width_m, top_m = filled_m2 / length_m, float(np.median(highest))
    is_large = hidden_m >= _SOLID_M or filled_m2 >= _LARGER_THAN_A_FISH_M2
    return bool(is_large and (width_m >= _WIDER_THAN_A_FISH_M or top_m <= _SLENDEREST * width_m))
