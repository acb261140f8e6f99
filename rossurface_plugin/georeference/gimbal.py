"""A stabilised sensor: the hull's roll and pitch move it on its lever arm, but do not turn it."""

import math

from ..kernel import Floats, kernel


@kernel
def stabilise(transforms: Floats, attitudes: Floats, axes: Floats, mount: Floats) -> None:
    """Turns each of the sensor's transforms by the heading alone."""
    for knot in range(len(transforms)):
        w, x, y, z = attitudes[knot, 0], attitudes[knot, 1], attitudes[knot, 2], attitudes[knot, 3]
        yaw = math.atan2(2 * (x * y + w * z), w * w + x * x - y * y - z * z)
        for column in range(3):
            north = math.cos(yaw) * mount[0, column] - math.sin(yaw) * mount[1, column]
            east = math.sin(yaw) * mount[0, column] + math.cos(yaw) * mount[1, column]
            transforms[knot, 0, column] = axes[0, 0] * east + axes[0, 1] * north
            transforms[knot, 1, column] = axes[1, 0] * east + axes[1, 1] * north
            transforms[knot, 2, column] = -mount[2, column]
