"""The simulator's rotations, which are independent of those used for georeferencing."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..kernel import Floats


def rotated(euler_rad: Floats, vectors: ArrayLike) -> Floats:
    """Applies roll, then pitch, then yaw."""
    vectors = np.asarray(vectors, float)
    components = vectors[..., 0], vectors[..., 1], vectors[..., 2]
    x, y, z = rotated_components(np.sin(euler_rad.T), np.cos(euler_rad.T), *components)
    result = np.empty((*x.shape, 3))
    result[..., 0], result[..., 1], result[..., 2] = x, y, z
    return result


def rotated_components(sin: Any, cos: Any, x: Any, y: Any, z: Any) -> tuple[Any, Any, Any]:
    """`sin` and `cos` are those of the roll, the pitch and the yaw."""
    y, z = y * cos[0] - z * sin[0], y * sin[0] + z * cos[0]
    z, x = z * cos[1] - x * sin[1], z * sin[1] + x * cos[1]
    x, y = x * cos[2] - y * sin[2], x * sin[2] + y * cos[2]
    return x, y, z


def ned_to_enu(vectors: Floats) -> Floats:
    return vectors[..., [1, 0, 2]] * (1, 1, -1)


def turned(east: Any, north: Any, turn_rad: float) -> tuple[Any, Any]:
    """Converts a vector to true east and north, from a frame whose north bears `turn_rad`."""
    cos, sin = math.cos(turn_rad), math.sin(turn_rad)
    return east * cos + north * sin, north * cos - east * sin
