"""Fits a plane through a cell's neighbours, for its smoothed height, roughness and shade.

Each kernel takes a tile with an equal margin on every side, and returns the tile alone.
"""

import math

import numpy as np

from ..kernel import Bytes, Floats, Heights, kernel

LEVELS = 5  # of the mesh: 1, 2, 4, 8 and 16 cells
STEADYING_MARGIN = 2 ** (LEVELS - 2)
_ROUGH_RADIUS_M, _LEAST_ROUGH_CELLS, _MOST_ROUGH_CELLS = 1.5, 1.5, 30.0
_ROUGH_PROBES = 6  # along the radius
_LEAST_JUMP_M, _CLIFF_SLOPE = 0.5, 2.0
_SUN_RISE = 1.0  # 45° up, in the north-west
_SHADE_GAIN = 2.0  # a bed's slopes are gentle


def jump_m(cell_m: float) -> float:
    """Neighbouring cells that differ by more lie across a cliff or a wall."""
    return max(_LEAST_JUMP_M, _CLIFF_SLOPE * cell_m)


def rough_radius(cell_m: float) -> float:
    """Returns the radius in cells."""
    return min(max(_ROUGH_RADIUS_M / cell_m, _LEAST_ROUGH_CELLS), _MOST_ROUGH_CELLS)


@kernel
def levels(samples: Heights, min_samples: float) -> Bytes:
    """Returns for each cell the finest level whose square around it has enough samples."""
    side = len(samples)
    result = np.full((side, side), LEVELS - 1, np.uint8)
    for level in range(LEVELS - 2, -1, -1):
        size = 2**level
        for row in range(0, side, size):
            for column in range(0, side, size):
                if samples[row : row + size, column : column + size].sum() >= min_samples - 1e-3:
                    result[row : row + size, column : column + size] = level
    return result


@kernel
def _note(sums: Floats, x: float, y: float, z: float, weight: float) -> None:
    x, y, z = x + 0.0, y + 0.0, np.float64(z)  # a tuple's items must be of one type
    terms = (1.0, x, y, z, x * x, x * y, y * y, x * z, y * z, z * z)
    for index in range(10):
        sums[index] += weight * terms[index]


@kernel
def _plane(sums: Floats) -> tuple[float, float, float, float]:
    """Returns the height at 0,0, two slopes and the mean square residual, even for a line."""
    total = sums[0]
    x, y, z = sums[1] / total, sums[2] / total, sums[3] / total
    xx, xy, yy = sums[4] / total - x * x, sums[5] / total - x * y, sums[6] / total - y * y
    xz, yz, zz = sums[7] / total - x * z, sums[8] / total - y * z, sums[9] / total - z * z
    xx, yy = xx + 1e-9, yy + 1e-9
    determinant = xx * yy - xy * xy
    east, north = (xz * yy - yz * xy) / determinant, (yz * xx - xz * xy) / determinant
    return z - east * x - north * y, east, north, max(zz - east * xz - north * yz, 0.0)


@kernel
def steadied(heights: Heights, samples: Heights, level: Bytes, jump: float) -> Heights:
    """Smooths a cell that has too few samples with its neighbours, but not across a jump."""
    margin = STEADYING_MARGIN
    result, sums = heights[margin:-margin, margin:-margin].copy(), np.empty(10)
    for row in range(len(result)):
        for column in range(len(result)):
            own = result[row, column]
            if not level[row, column] or math.isnan(own):
                continue
            reach = 2 ** (int(level[row, column]) - 1)
            sums[:] = 0
            for up in range(-reach, reach + 1):
                for across in range(-reach, reach + 1):
                    at = margin + row + up, margin + column + across
                    if abs(heights[at] - own) <= jump:
                        _note(sums, across, up, heights[at] - own, samples[at])
            result[row, column] = own + _plane(sums)[0]
    return result


@kernel
def roughness(heights: Heights, radius: float, cell_m: float) -> Heights:
    """Returns each cell's RMS residual from its plane, measured square to that plane."""
    margin = int(radius)
    result, sums = heights[margin:-margin, margin:-margin].copy(), np.empty(10)
    stride = math.ceil(margin / _ROUGH_PROBES)
    reach = margin // stride * stride
    for row in range(len(result)):
        for column in range(len(result)):
            own = result[row, column]
            if math.isnan(own):
                continue
            sums[:] = 0
            for up in range(-reach, reach + 1, stride):
                for across in range(-reach, reach + 1, stride):
                    height = heights[margin + row + up, margin + column + across]
                    if up * up + across * across <= radius * radius and not math.isnan(height):
                        _note(sums, across, up, height - own, 1.0)
            _, east, north, square = _plane(sums)
            result[row, column] = math.sqrt(square / (1 + (east**2 + north**2) / cell_m**2))
    return result


@kernel
def shade(heights: Heights, cell_m: float) -> Heights:
    """Returns 0 in full shadow and 1 facing a sun in the north-west. The margin is one cell."""
    result, sums = heights[1:-1, 1:-1].copy(), np.empty(10)
    for row in range(len(result)):
        for column in range(len(result)):
            own = result[row, column]
            if math.isnan(own):
                continue
            sums[:] = 0
            for up in range(-1, 2):
                for across in range(-1, 2):
                    height = heights[row + 1 + up, column + 1 + across]
                    if not math.isnan(height):
                        _note(sums, across, up, (height - own) * _SHADE_GAIN / cell_m, 1.0)
            _, east, north, _ = _plane(sums)
            facing = (east - north) / math.sqrt(2) + _SUN_RISE
            lengths = math.sqrt((1 + east * east + north * north) * (1 + _SUN_RISE**2))
            result[row, column] = max(facing / lengths, 0.0)
    return result
