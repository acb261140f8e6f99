"""Kernels for the shortest way through a polygon, which bends only at its reflex corners."""

import math

import numpy as np

from ...kernel import Floats, Integers, kernel

_IN_LINE_M = 0.01  # a point on the water's edge may lie a hair beyond it
_BUNDLE = 24  # walls


def walls_of(edges: Floats) -> Floats:
    """Appends to each edge the centre and radius of a circle round its bundle of edges."""
    walls = np.hstack([edges, np.zeros((len(edges), 3))])
    for first in range(0, len(walls), _BUNDLE):
        ends = edges[first : first + _BUNDLE].reshape(-1, 2)
        centre = ends.mean(axis=0)
        walls[first : first + _BUNDLE, 4:] = *centre, np.hypot(*(ends - centre).T).max()
    return walls


@kernel
def _side(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> float:
    """The result is positive to the left of the line from a to b."""
    return (bx - ax) * (y - ay) - (by - ay) * (x - ax)


@kernel
def _blocks(walls: Floats, wall: int, ax: float, ay: float, bx: float, by: float) -> bool:
    cx, cy, dx, dy = walls[wall, 0], walls[wall, 1], walls[wall, 2], walls[wall, 3]
    if (_side(ax, ay, bx, by, cx, cy) > 0) == (_side(ax, ay, bx, by, dx, dy) > 0):
        return False
    return (_side(cx, cy, dx, dy, ax, ay) > 0) != (_side(cx, cy, dx, dy, bx, by) > 0)


@kernel
def _clear_m(a: Floats, b: Floats, walls: Floats, blocker: Integers) -> float:
    """Returns the distance, or infinity if a wall blocks it. The last blocker is tried first."""
    ax, ay, bx, by = a[0], a[1], b[0], b[1]
    if _blocks(walls, blocker[0], ax, ay, bx, by):
        return math.inf
    length = math.sqrt((bx - ax) ** 2 + (by - ay) ** 2)
    for first in range(0, len(walls), _BUNDLE):
        if abs(_side(ax, ay, bx, by, walls[first, 4], walls[first, 5])) <= walls[first, 6] * length:
            for wall in range(first, min(first + _BUNDLE, len(walls))):
                if _blocks(walls, wall, ax, ay, bx, by):
                    blocker[0] = wall
                    return math.inf
    return length


@kernel
def to_corners(points: Floats, corners: Floats, walls: Floats) -> Floats:
    """Returns the distance to each corner that a point can see and go round, or infinity.

    A corner's row is its x and y, and those of the points a metre along each of its sides.
    """
    distances = np.full((len(points), len(corners)), math.inf)
    blocker = np.zeros(1, np.int64)
    for point in range(len(points)):
        x, y = points[point, 0], points[point, 1]
        for index in range(len(corners)):
            corner = corners[index]
            before = _side(corner[0], corner[1], corner[2], corner[3], x, y)
            after = _side(corner[0], corner[1], corner[4], corner[5], x, y)
            if before * after >= 0 or min(abs(before), abs(after)) < _IN_LINE_M:
                distances[point, index] = _clear_m(points[point], corner, walls, blocker)
    return distances


@kernel
def between(points: Floats, seen: Floats, among: Floats, walls: Floats) -> Floats:
    """Returns the length of the way between each two points.

    `seen` is from `to_corners`, and `among` holds the ways between corners.
    """
    lengths = np.zeros((len(points), len(points)))
    blocker = np.zeros(1, np.int64)
    owners, visible = np.nonzero(seen < math.inf)
    firsts = np.searchsorted(owners, np.arange(len(points) + 1))
    reach = np.empty(len(among))
    for a in range(len(points)):
        reach[:] = math.inf
        for corner in visible[firsts[a] : firsts[a + 1]]:
            for other in range(len(among)):
                reach[other] = min(reach[other], seen[a, corner] + among[corner, other])
        for b in range(a):
            length = _clear_m(points[a], points[b], walls, blocker)
            if length == math.inf:
                for corner in visible[firsts[b] : firsts[b + 1]]:
                    length = min(length, reach[corner] + seen[b, corner])
            lengths[a, b] = lengths[b, a] = length
    return lengths


@kernel
def in_sight(a: Floats, b: Floats, walls: Floats) -> bool:
    return _clear_m(a, b, walls, np.zeros(1, np.int64)) < math.inf
