"""Rotations, as quaternions in the order w, x, y, z."""

import math
from collections.abc import Sequence

import numpy as np

from ..events import Triple
from ..kernel import Floats

Quaternion = tuple[float, float, float, float]


def quaternion(euler_rad: Sequence[float]) -> Quaternion:
    """From ZYX Euler angles, given as roll, pitch, yaw."""
    cr, cp, cy = (math.cos(angle / 2) for angle in euler_rad)
    sr, sp, sy = (math.sin(angle / 2) for angle in euler_rad)
    return (
        cr * cp * cy + sr * sp * sy,
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
    )


def quaternion_rate(attitude: Quaternion, body_rates_rad_s: Triple) -> Quaternion:
    """Unlike the rates of Euler angles, this has no pole where an ROV points straight down."""
    w, x, y, z = attitude
    p, q, r = (rate / 2 for rate in body_rates_rad_s)
    return (
        -x * p - y * q - z * r,
        w * p + y * r - z * q,
        w * q - x * r + z * p,
        w * r + x * q - y * p,
    )


def euler(attitude: Quaternion) -> Triple:
    """Roll, pitch and yaw, from half-angle sums that stay exact when it points straight down."""
    w, x, y, z = attitude
    total, difference = math.atan2(z + x, w - y), math.atan2(z - x, w + y)
    pitch = 2 * math.atan2(math.hypot(w + y, z - x), math.hypot(w - y, z + x)) - math.pi / 2
    roll, yaw = (math.remainder(total + sign * difference, math.tau) for sign in (-1, 1))
    return roll, pitch, yaw


def body_rates(start: Quaternion, end: Quaternion, elapsed_s: float) -> Triple:
    """The steady rates that turn the one into the other."""
    (a, b, c, d), (w, x, y, z) = start, end
    cosine = a * w + b * x + c * y + d * z
    p, q, r = (
        a * x - b * w - c * z + d * y,
        a * y + b * z - c * w - d * x,
        a * z - b * y + c * x - d * w,
    )
    sine = math.hypot(p, q, r)
    scale = math.copysign(2 * math.atan2(sine, abs(cosine)), cosine) / (sine or 1) / elapsed_s
    return p * scale, q * scale, r * scale


def matrices(quaternions: Floats) -> Floats:
    """One matrix a row, from the turned frame into its parent. The rows need not be unit length."""
    w, x, y, z = quaternions.T
    entries = np.array(
        [
            [w * w + x * x - y * y - z * z, 2 * (x * y - w * z), 2 * (x * z + w * y)],
            [2 * (x * y + w * z), w * w - x * x + y * y - z * z, 2 * (y * z - w * x)],
            [2 * (x * z - w * y), 2 * (y * z + w * x), w * w - x * x - y * y + z * z],
        ]
    )
    return (entries / (w * w + x * x + y * y + z * z)).transpose(2, 0, 1)


def sensor_to_body(mount_deg: Triple, lever_frd: Triple) -> Floats:
    """The 3 × 4 transform from a ROS sensor frame (forward, left, up) to the body (FRD)."""
    mount = matrices(np.array([quaternion([math.radians(angle) for angle in mount_deg])]))[0]
    return np.column_stack([mount * (1, -1, -1), lever_frd])
