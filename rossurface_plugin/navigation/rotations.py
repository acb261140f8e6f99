"""Rotations, as quaternions in the order w, x, y, z."""

import math
from collections.abc import Sequence

import numpy as np

from ..events import Triple
from ..kernel import Floats, kernel

Quaternion = tuple[float, float, float, float]


def quaternion(euler_rad: Sequence[float]) -> Quaternion:
    """Converts ZYX Euler angles, given as roll, pitch, yaw."""
    roll, pitch, yaw = euler_rad
    cr, cp, cy = math.cos(roll / 2), math.cos(pitch / 2), math.cos(yaw / 2)
    sr, sp, sy = math.sin(roll / 2), math.sin(pitch / 2), math.sin(yaw / 2)
    return (
        cr * cp * cy + sr * sp * sy,
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
    )


def quaternion_rate(attitude: Quaternion, body_rates_rad_s: Triple) -> Quaternion:
    """Unlike the rates of Euler angles, this has no pole where an ROV points straight down."""
    w, x, y, z = attitude
    p, q, r = body_rates_rad_s[0] / 2, body_rates_rad_s[1] / 2, body_rates_rad_s[2] / 2
    return (
        -x * p - y * q - z * r,
        w * p + y * r - z * q,
        w * q - x * r + z * p,
        w * r + x * q - y * p,
    )


def euler(attitude: Quaternion) -> Triple:
    """Returns roll, pitch and yaw. The half-angle sums stay exact at a pitch of 90°."""
    w, x, y, z = attitude
    total, difference = math.atan2(z + x, w - y), math.atan2(z - x, w + y)
    pitch = 2 * math.atan2(math.hypot(w + y, z - x), math.hypot(w - y, z + x)) - math.pi / 2
    roll, yaw = (math.remainder(total + sign * difference, math.tau) for sign in (-1, 1))
    return roll, pitch, yaw


def body_rates(start: Quaternion, end: Quaternion, elapsed_s: float) -> Triple:
    """Returns the constant body rates that rotate `start` into `end`."""
    (a, b, c, d), (w, x, y, z) = start, end
    cosine = a * w + b * x + c * y + d * z
    p = a * x - b * w - c * z + d * y
    q = a * y + b * z - c * w - d * x
    r = a * z - b * y + c * x - d * w
    sine = math.hypot(p, q, r)
    scale = math.copysign(2 * math.atan2(sine, abs(cosine)), cosine) / (sine or 1) / elapsed_s
    return p * scale, q * scale, r * scale


def _matrix(w: float, x: float, y: float, z: float) -> tuple[Triple, Triple, Triple]:
    twice = 2 / (w * w + x * x + y * y + z * z)
    return (
        (1 - twice * (y * y + z * z), twice * (x * y - w * z), twice * (x * z + w * y)),
        (twice * (x * y + w * z), 1 - twice * (x * x + z * z), twice * (y * z - w * x)),
        (twice * (x * z - w * y), twice * (y * z + w * x), 1 - twice * (x * x + y * y)),
    )


# The plain ones stay, so that the dock needs no compiling.
_compiled_matrix = kernel(_matrix)
compiled_quaternion, compiled_quaternion_rate = kernel(quaternion), kernel(quaternion_rate)


@kernel
def matrices(quaternions: Floats) -> Floats:
    """Returns a matrix from body to parent frame for each row. Rows need not be unit length."""
    turns = np.empty((len(quaternions), 3, 3))
    for at in range(len(quaternions)):
        w, x, y, z = quaternions[at]
        turn = _compiled_matrix(w, x, y, z)
        for row in range(3):
            for column in range(3):
                turns[at, row, column] = turn[row][column]
    return turns


def rotation_matrix(turn: Quaternion) -> Floats:
    return np.array(_matrix(*turn))


def quaternion_of(matrix: Floats) -> Quaternion:
    """Takes a rotation in the first three rows and columns."""
    (a, b, c), (d, e, f), (g, h, i) = matrix[:3, :3].tolist()
    # Each row is a multiple of the quaternion, and the longest is the most exact.
    rows = (
        (1 + a + e + i, h - f, c - g, d - b),
        (h - f, 1 + a - e - i, b + d, c + g),
        (c - g, b + d, 1 - a + e - i, f + h),
        (d - b, c + g, f + h, 1 - a - e + i),
    )
    longest = max(rows, key=lambda row: math.hypot(*row))
    w, x, y, z = (each / math.hypot(*longest) for each in longest)
    return w, x, y, z


def sensor_to_body(mount_deg: Triple, lever_frd: Triple) -> Floats:
    """Returns the 3 × 4 transform from a ROS sensor frame (FLU) to the body frame (FRD)."""
    mount = rotation_matrix(quaternion([math.radians(angle) for angle in mount_deg]))
    return np.column_stack([mount * (1, -1, -1), lever_frd])
