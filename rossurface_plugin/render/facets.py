"""Triangulates one tile as a quadtree of squares, whose vertices are the corners of cells.

A corner's height depends only on its four cells, and a square uses every corner that a neighbour
has on their common edge. So squares of any two sizes meet without a crack.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..kernel import Bytes, Floats, Heights, Integers, kernel

Flags = NDArray[np.bool_]

COARSENINGS = 8  # at coarsening n, squares are 2 ** n cells wide where possible, up to a tile
_RAGGED_LEVELS = 2  # the data's edge is followed this many levels finer


@kernel
def corners(window: Heights, jump: float) -> tuple[Floats, Flags]:
    """Returns each corner's height for its SW, SE, NW and NE cell, and where a jump parts them.

    The window is a tile with a margin of one cell.
    """
    size = len(window) - 1
    heights, torn = np.full((size, size, 4), np.nan), np.zeros((size, size), np.bool_)
    cells = np.empty(4)
    for row in range(size):
        for column in range(size):
            for one in range(4):
                cells[one] = window[row + one // 2, column + one % 2]
            for one in range(4):
                low = high = cells[one]
                if math.isnan(low):
                    continue
                for step in range(12):  # three times round, to follow a chain of small steps
                    if low - jump <= cells[step % 4] <= high + jump:
                        low, high = min(low, cells[step % 4]), max(high, cells[step % 4])
                total = count = 0.0
                for other in cells:
                    if low <= other <= high:
                        total, count = total + other, count + 1
                    elif not math.isnan(other):
                        torn[row, column] = True
                heights[row, column, one] = total / count
    return heights, torn


@kernel
def _is_whole(heights: Heights, torn: Flags, row: int, column: int, size: int) -> bool:
    for up in range(row, row + size + 1):
        for across in range(column, column + size + 1):
            is_cell = up < row + size and across < column + size
            if (size > 1 and torn[up, across]) or (is_cell and math.isnan(heights[up, across])):
                return False
    return True


@kernel
def squares(
    heights: Heights, levels: Bytes, torn: Flags, coarsening: int
) -> tuple[Integers, Flags]:
    """Returns the row, column and size of each square, and which corners are used.

    A square holds no empty cell and no jump, so the mesh never grows past the data.
    """
    side = len(heights)
    found, count = np.empty((side * side, 3), np.int64), 0
    taken, used = np.zeros((side, side), np.bool_), np.zeros((side + 1, side + 1), np.bool_)
    for level in range(5, max(coarsening - _RAGGED_LEVELS, 0) - 1, -1):
        size = 2**level
        for row in range(0, side, size):
            for column in range(0, side, size):
                top, right = row + size, column + size
                if taken[row, column] or not _is_whole(heights, torn, row, column, size):
                    continue
                if level <= coarsening or levels[row:top, column:right].min() >= level:
                    taken[row:top, column:right] = True
                    used[row, column] = used[row, right] = True
                    used[top, column] = used[top, right] = True
                    found[count, 0], found[count, 1], found[count, 2] = row, column, size
                    count += 1
    return found[:count], used


@kernel
def _vertex(row: int, column: int, bottom: int, left: int, side: int) -> int:
    """Returns a corner's index, for the cell that lies inside the square at bottom, left."""
    cell = (2 if row == bottom else 0) + (1 if column == left else 0)
    return (row * (side + 1) + column) * 4 + cell


@kernel
def triangles(found: Integers, used: Flags, counts: Heights) -> tuple[Integers, Flags]:
    """Returns anticlockwise triangles that index `corners`, and which lie in filled cells."""
    side = len(used) - 1
    result, total = np.empty((2 * side * side, 3), np.int64), 0
    is_filled, rim = np.empty(len(result), np.bool_), np.empty(4 * side, np.int64)
    for square in range(len(found)):
        bottom, left, size = found[square, 0], found[square, 1], found[square, 2]
        row, column, count = bottom, left, 0
        for up, across in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            for _ in range(size):
                if used[row, column]:
                    rim[count] = _vertex(row, column, bottom, left, side)
                    count += 1
                row, column = row + up, column + across
        # A square with only four vertices fans out from a corner, and any other from its centre.
        centre = _vertex(bottom + size // 2, left + size // 2, bottom, left, side)
        hub, first, last = (rim[0], 1, 3) if count == 4 else (centre, 0, count)
        filled = counts[bottom : bottom + size, left : left + size].max() == 0
        for at in range(first, last):
            result[total, 0], result[total, 1] = hub, rim[at]
            result[total, 2], is_filled[total] = rim[(at + 1) % count], filled
            total += 1
    return result[:total], is_filled[:total]
