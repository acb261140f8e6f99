"""Judges each cell's lowest return by the plane through its nearest neighbours.

The kernels take a block of cells as flat arrays. `lows` has each return's x, y and height, with x
and y in metres from the block's corner. No return lies within `REACH` of the block's edge.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..kernel import Floats, Heights, Integers, inlined_kernel, kernel

REACH = 8  # cells, within which neighbours are sought
Mask = NDArray[np.bool_]

LONE_STRAY_M, _STRAY_M, _DEEP_STRAY_M = 0.2, 0.5, 3.0
NEIGHBOURS, _STRAY_NEIGHBOURS = 8, 20
SMOOTH_M = 0.12  # RMS from a plane
_RAMP_SLOPES = 0.3, 1.0  # a bridge is flatter, and loose material rests at under 45°
_STEP_M, _STEP_SLOPE = 0.2, 0.1
_CLIFF_M, _CLIFF_SLOPE = 0.3, 0.5
_ROUNDS, _STRAY_ROUNDS = 8, 3
WALL_M = 2.0
WIDEST_ROOF_M = 110.0
_WALLED = 0.65**2  # of the outline of a square that has the surface's area
_ONE_SIDED = 0.25
# Its cells, those at the top or the foot of a wall, and the summed directions of the walls.
_SUMS = "cells", "down", "up", "east", "north", "outward"
_OUTLINE = np.dtype([*((name, "f4") for name in _SUMS), ("is_wide", "?")], align=True)
EVENLY = 0.0  # in place of a softness: all returns weigh the same


def steps_to_neighbours(columns: int) -> Integers:
    """Returns the steps through a flat block to the cells within reach, the nearest first."""
    north, east = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1].reshape(2, -1)
    distances = np.hypot(north, east)
    nearest = np.argsort(distances, kind="stable")[1 : np.count_nonzero(distances <= REACH)]
    return np.asarray((north * columns + east)[nearest], np.int64)


@inlined_kernel
def nearest_cells(cell: int, is_wanted: Mask, steps: Integers, found: Integers, most: int) -> int:
    count = 0
    for step in steps:
        found[count] = cell + step
        count += is_wanted[np.uint64(cell + step)]
        if count == most:
            break
    return count


@inlined_kernel
def fitted_plane(
    lows: Floats, found: Integers, count: int, x: float, y: float, softness_m2: float
) -> tuple[float, float, float, float]:
    """Returns the height at x and y, the two gradients, and the returns' RMS distance from it.

    A return's weight falls to a quarter where its squared distance is `softness_m2`.
    """
    total = sx = sy = sz = sxx = sxy = syy = sxz = syz = szz = 0.0
    base = lows[found[0], 2]
    for at in range(count):
        cell = np.uint64(found[at])
        dx, dy, dz = lows[cell, 0] - x, lows[cell, 1] - y, lows[cell, 2] - base
        weight = 1 / (1 + (dx * dx + dy * dy) / softness_m2) ** 2 if softness_m2 else 1.0
        total += weight
        sx, sy, sz = sx + weight * dx, sy + weight * dy, sz + weight * dz
        sxx, sxy, syy = sxx + weight * dx * dx, sxy + weight * dx * dy, syy + weight * dy * dy
        sxz, syz, szz = sxz + weight * dx * dz, syz + weight * dy * dz, szz + weight * dz * dz
    mx, my, mz = sx / total, sy / total, sz / total
    # The small addition levels the plane across returns that lie in a row.
    xx, xy, yy = sxx / total - mx * mx + 0.02, sxy / total - mx * my, syy / total - my * my + 0.02
    xz, yz = sxz / total - mx * mz, syz / total - my * mz
    east = (xz * yy - yz * xy) / (xx * yy - xy * xy)
    north = (yz * xx - xz * xy) / (xx * yy - xy * xy)
    left = szz / total - mz * mz - east * xz - north * yz - 0.02 * (east * east + north * north)
    return base + mz - east * mx - north * my, east, north, math.sqrt(max(left, 0.0))


@inlined_kernel
def _above_plane(low: Floats, x: float, y: float, z: float, east: float, north: float) -> float:
    return float(low[2] - z - east * (low[0] - x) - north * (low[1] - y))


@inlined_kernel
def trimmed_plane(
    lows: Floats, found: Integers, count: int, x: float, y: float
) -> tuple[float, float, float, float]:
    """Leaves out up to a quarter of the returns, which may be other strays or bushes."""
    kept = count
    height, east, north, rms = fitted_plane(lows, found, kept, x, y, EVENLY)
    while rms > SMOOTH_M / 4 and 4 * kept > 3 * count:
        worst, worst_m = 0, 0.0
        for at in range(kept):
            off_m = abs(_above_plane(lows[found[at]], x, y, height, east, north))
            if off_m > worst_m:
                worst, worst_m = at, off_m
        kept -= 1
        found[worst], found[kept] = found[kept], found[worst]
        height, east, north, rms = fitted_plane(lows, found, kept, x, y, EVENLY)
    return height, east, north, rms


@inlined_kernel
def _is_far_below_all(lows: Floats, cell: int, is_usable: Mask, steps: Integers) -> bool:
    count = level = 0
    for step in steps:
        if is_usable[cell + step]:
            count += 1
            level += lows[cell + step, 2] < lows[cell, 2] + _DEEP_STRAY_M
            if level > 1:
                return False
    return level <= count // 100


@inlined_kernel
def _may_be_smooth(lows: Floats, found: Integers) -> bool:
    """This quick test rules out most cells under trees."""
    for one in range(NEIGHBOURS // 2):
        alike = 0
        for other in range(NEIGHBOURS):
            alike += abs(lows[found[one], 2] - lows[found[other], 2]) < WALL_M
        if 2 * alike > NEIGHBOURS + 2:
            return True
    return False


@inlined_kernel
def _is_stray(
    lows: Floats, cell: int, least_m: float, is_usable: Mask, steps: Integers, found: Integers
) -> bool:
    x, y, z = lows[cell, 0], lows[cell, 1], lows[cell, 2]
    count, higher = nearest_cells(cell, is_usable, steps, found, NEIGHBOURS), 0
    for at in range(count):
        higher += lows[found[at], 2] > z + least_m
    if count < NEIGHBOURS or 2 * higher < count:
        return False
    if _is_far_below_all(lows, cell, is_usable, steps):
        return True
    if not _may_be_smooth(lows, found):
        return False
    count = nearest_cells(cell, is_usable, steps, found, 2 * _STRAY_NEIGHBOURS)
    height, east, north, rms = trimmed_plane(lows, found, min(count, _STRAY_NEIGHBOURS), x, y)
    if rms > SMOOTH_M or height - z < max(least_m, 4 * rms):
        return False
    alike, within_m = 0, min((height - z) / 2, _STRAY_M / 2)  # as along a ditch
    for at in range(count):
        alike += abs(_above_plane(lows[found[at]], x, y, z, east, north)) < within_m
    return alike < 3


@kernel
def drop_strays(lows: Floats, is_usable: Mask, is_alone: Mask, steps: Integers) -> None:
    """Drops returns that lie under a smooth surface, or far under all their neighbours.

    A return that reached the ground through leaves is neither, because leaves are not smooth and
    other such returns lie at its level. One that `is_alone` among many in its cell is suspect
    at a smaller depth.
    """
    found, strays = np.empty(len(steps) + 1, np.int64), np.empty(len(lows), np.int64)
    is_due = is_usable.copy()
    for _ in range(_STRAY_ROUNDS):  # one stray can hide another
        count = 0
        for cell in range(len(lows)):
            if is_due[cell] and is_usable[cell]:
                is_due[cell], strays[count] = False, cell
                least_m = LONE_STRAY_M if is_alone[cell] else _STRAY_M
                count += _is_stray(lows, cell, least_m, is_usable, steps, found)
        for at in range(count):
            is_usable[strays[at]] = False
            for step in steps:
                is_due[strays[at] + step] = True


@inlined_kernel
def _root(parents: Integers, cell: int) -> int:
    while parents[cell] != cell:
        parents[cell] = parents[parents[cell]]
        cell = parents[cell]
    return cell


@kernel
def unbroken_surfaces(lows: Floats, is_usable: Mask, steps: Integers) -> tuple[Integers, Mask]:
    """Returns the first cell of the unbroken surface that each is on, and which are at a wall."""
    parents, found = np.arange(len(lows)), np.empty(len(steps) + 1, np.int64)
    is_at_wall = np.zeros(len(lows), np.bool_)
    for cell in range(len(lows)):
        if not is_usable[cell]:
            continue
        for at in range(nearest_cells(cell, is_usable, steps, found, NEIGHBOURS)):
            if abs(lows[cell, 2] - lows[found[at], 2]) > WALL_M:
                is_at_wall[cell] = True
            elif parents[cell] != parents[found[at]] and _is_gentle(lows, cell, found[at]):
                one, other = _root(parents, cell), _root(parents, found[at])
                parents[max(one, other)] = min(one, other)
    for cell in range(len(lows)):
        parents[cell] = parents[parents[cell]]
    return parents, is_at_wall


@kernel
def roofs(lows: Floats, is_usable: Mask, is_ground: Mask, steps: Integers) -> Mask:
    """Finds the surfaces from which walls go down on all sides.

    The opening misses a roof that is low for its width, and one on a hillside.
    """
    firsts, is_at_wall = unbroken_surfaces(lows, is_usable, steps)
    outlines, found = np.zeros(len(lows), _OUTLINE), np.empty(len(steps) + 1, np.int64)
    for cell in range(len(lows)):
        if not is_usable[cell]:
            continue
        first = firsts[cell]
        outline, x, y = (
            outlines[first],
            lows[cell, 0] - lows[first, 0],
            lows[cell, 1] - lows[first, 1],
        )
        outline["cells"] += 1
        outline["is_wide"] |= max(abs(x), abs(y)) > WIDEST_ROOF_M
        if outline["is_wide"] or not is_at_wall[cell]:
            continue
        for at in range(nearest_cells(cell, is_usable, steps, found, NEIGHBOURS)):
            other = found[at]
            if lows[cell, 2] - lows[other, 2] > WALL_M and firsts[other] != first:
                east, north = lows[other, 0] - lows[cell, 0], lows[other, 1] - lows[cell, 1]
                outline["down"] += 1
                outline["outward"] += (east * x + north * y) / math.hypot(east, north)
                outline["east"] += east / math.hypot(east, north)
                outline["north"] += north / math.hypot(east, north)
                break
            if lows[other, 2] - lows[cell, 2] > WALL_M and is_ground[other]:
                outline["up"] += 1
                break
    is_roof = np.zeros(len(lows), np.bool_)
    for cell in range(len(lows)):
        outline = outlines[firsts[cell]]
        down = outline["down"]
        if down > 4 * outline["up"] and down**2 > _WALLED * 16 * outline["cells"]:
            is_all_round = math.hypot(outline["east"], outline["north"]) < _ONE_SIDED * down
            is_roof[cell] = is_all_round and outline["outward"] > 0 and not outline["is_wide"]
    return is_roof


@inlined_kernel
def _is_gentle(lows: Floats, cell: int, other: int) -> bool:
    east, north = lows[other, 0] - lows[cell, 0], lows[other, 1] - lows[cell, 1]
    rise_m = abs(lows[other, 2] - lows[cell, 2]) - _CLIFF_M
    return bool(
        rise_m < 0 or rise_m * rise_m < _RAMP_SLOPES[1] ** 2 * (east * east + north * north)
    )


@inlined_kernel
def _continues_ground(
    lows: Floats, cell: int, is_ground: Mask, steps: Integers, found: Integers
) -> bool:
    """Ground at the foot of a cliff says nothing of its top, so it is left out."""
    x, y, z = lows[cell, 0], lows[cell, 1], lows[cell, 2]
    kept, nearest_m = 0, math.inf
    for at in range(nearest_cells(cell, is_ground, steps, found, NEIGHBOURS)):
        other = lows[found[at]]
        distance_m = math.sqrt((other[0] - x) ** 2 + (other[1] - y) ** 2)
        if z - other[2] < _CLIFF_M + _CLIFF_SLOPE * distance_m:
            found[kept], nearest_m = found[at], min(nearest_m, distance_m)
            kept += 1
    if 2 * kept < NEIGHBOURS:
        return False
    return bool(
        z - fitted_plane(lows, found, kept, x, y, 1.0)[0] < _STEP_M + _STEP_SLOPE * nearest_m
    )


@inlined_kernel
def _lies_on_ramp(
    lows: Floats, cell: int, middle: int, is_usable: Mask, steps: Integers, found: Integers
) -> bool:
    """Returns whether the returns around `middle` are a smooth slope, with the cell's upon it."""
    count = nearest_cells(middle, is_usable, steps, found, NEIGHBOURS)
    if count < NEIGHBOURS:
        return False
    found[count] = middle
    height, east, north, rms = fitted_plane(
        lows, found, count + 1, lows[cell, 0], lows[cell, 1], EVENLY
    )
    if rms > SMOOTH_M or lows[cell, 2] - height > _STEP_M:
        return False
    return _RAMP_SLOPES[0] < math.hypot(east, north) < _RAMP_SLOPES[1]


@kernel
def grow(lows: Floats, is_usable: Mask, is_ground: Mask, steps: Integers) -> None:
    """Gives back the crests and the flanks that the opening took off.

    A return joins the ground if it lies on the plane of the ground beside it, or on a smooth ramp
    that begins on the ground. A wall or a bush is neither.
    """
    found, joined = np.empty(len(steps) + 1, np.int64), np.empty(len(lows), np.int64)
    is_due, beside = is_usable.copy(), np.empty(NEIGHBOURS + 1, np.int64)
    for _ in range(_ROUNDS):
        added = 0
        for cell in range(len(lows)):
            if is_ground[cell] or not (is_due[cell] and is_usable[cell]):
                continue
            is_due[cell] = False
            count, touching = nearest_cells(cell, is_usable, steps, beside, NEIGHBOURS), 0
            for at in range(count):
                touching += is_ground[beside[at]]
            if not touching or count < NEIGHBOURS:
                continue
            joins = _continues_ground(lows, cell, is_ground, steps, found)
            joins = joins or _lies_on_ramp(lows, cell, cell, is_usable, steps, found)
            for at in range(count):
                if is_ground[beside[at]] and not joins:
                    joins = _lies_on_ramp(lows, cell, beside[at], is_usable, steps, found)
            if joins:
                joined[added] = cell
                added += 1
        for at in range(added):
            is_ground[joined[at]] = True
            for step in steps[: len(steps) // 4]:
                is_due[joined[at] + step] = True


@kernel
def fit(
    lows: Floats, is_ground: Mask, cells: Integers, centres: Floats, steps: Integers
) -> Heights:
    """Returns the ground's height at each centre, its two gradients, its roughness, and the
    height of the highest ground cell beside it.

    The plane passes through the cell's own return, if that is ground.
    """
    planes = np.full((len(cells), 5), np.nan, np.float32)
    found = np.empty(len(steps) + 1, np.int64)
    for at, cell in enumerate(cells):
        count = nearest_cells(cell, is_ground, steps, found, NEIGHBOURS)
        found[count] = cell
        if not (count := count + is_ground[cell]):
            continue
        x, y, z = lows[cell, 0], lows[cell, 1], lows[cell, 2]
        height, east, north, rms = fitted_plane(lows, found, count, x, y, 2.0)
        height = z if is_ground[cell] else height
        planes[at, 0] = height + east * (centres[at, 0] - x) + north * (centres[at, 1] - y)
        planes[at, 1], planes[at, 2], planes[at, 3] = east, north, rms
        planes[at, 4] = -np.inf
        for other in range(count):
            planes[at, 4] = max(planes[at, 4], lows[found[other], 2])
    return planes
