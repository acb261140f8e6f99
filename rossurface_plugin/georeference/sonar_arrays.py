"""Places a multibeam's echoes where the cones of its transmit and receive arrays meet.

The transmit array steers a cone about its forward axis when it sends. The receive array steers
one about its sideways axis when the echo returns, and by then the vehicle has rolled and moved.
"""

import math

import numpy as np

from ..events import Triple
from ..kernel import Bytes, Floats, fused_kernel, inlined_kernel, kernel
from ..navigation import TimedScan
from ..navigation.rotations import sensor_to_body
from ..sensors import PointStatus
from ..settings import SettingsInForce
from .sensor_points import knot_spacing

# Each round reduces the error by about the arrays' distance over the range.
_MOST_ROUNDS, _SETTLED_M = 20, 1e-4
# Beams are solved in blocks, with a row for each number, so that several run at a time.
# These say where the three rows of each vector begin, and then the rows of two distances.
_BLOCK = 64
_SENDER, _HEARER, _UP, _START, _APART, _BEAM, _END = range(0, 21 * _BLOCK, 3 * _BLOCK)
_RANGE, _OUT, _FIELDS_END = range(21 * _BLOCK, 24 * _BLOCK, _BLOCK)


class SonarArrays:
    def __init__(self, settings: SettingsInForce) -> None:
        sender = sensor_to_body(settings.mount_deg, settings.lever_frd)
        receiver = sensor_to_body(
            settings.receiver_mount_deg or settings.mount_deg,
            settings.receiver_lever_frd or settings.lever_frd,
        )
        receiver[:, 3] -= sender[:, 3]
        # It counts from the transmitter, so a correction of the mount turns both arrays.
        self._receiver = np.ascontiguousarray(sender[:, :3].T @ receiver)

    def place(self, timed: TimedScan, knots: Floats, axes: Floats, ends: Floats) -> Floats:
        """Fills in each beam's end in the grid. Returns the place midway between its two arrays.

        `axes` turns metres to the true east and north into the grid's x and y.
        """
        scan = timed.scan
        assert scan.sound_speed_m_s
        speed_m_s = scan.sound_speed_m_s if timed.is_at_reception else math.inf
        beams = scan.xyz, scan.offsets_s, scan.statuses, speed_m_s
        first_s, knots_per_s = knot_spacing(knots, timed.span_s)
        origins = np.empty(scan.xyz.shape)
        _place(*beams, knots, first_s, knots_per_s, self._receiver, axes, ends, origins)
        return origins


@fused_kernel
def _place(
    xyz: Floats,
    offsets_s: Floats,
    statuses: Bytes,
    speed_m_s: float,
    knots: Floats,
    first_s: float,
    knots_per_s: float,
    receiver: Floats,
    axes: Floats,
    ends: Floats,
    origins: Floats,
) -> None:
    frames, block = _frames(knots, receiver, axes), np.zeros(_FIELDS_END)
    (x_east, x_north), (y_east, y_north) = axes
    knots_per_m = 2 / speed_m_s * knots_per_s
    for first in range(0, len(xyz), _BLOCK):
        count = min(_BLOCK, len(xyz) - first)
        for at in range(count):
            beam = np.uint64(first + at)
            forward, left, up = xyz[beam, 0], xyz[beam, 1], xyz[beam, 2]
            range_m = math.sqrt(forward * forward + left * left + up * up)
            sent = (offsets_s[beam] - first_s) * knots_per_s
            _note_arrays(block, at, frames, sent, sent + range_m * knots_per_m)
            _put(block, _BEAM + at, (forward / range_m, left / range_m, up))
            block[_RANGE + at] = block[_OUT + at] = range_m
        for _ in range(_MOST_ROUNDS):
            if _meet(block):
                break
        for at in range(count):
            beam = np.uint64(first + at)
            start, apart = _get(block, _START + at), _get(block, _APART + at)
            x, y, z = _get(block, _END + at)
            is_unused = statuses[beam] in (PointStatus.INVALID.value, PointStatus.NOT_SAMPLED.value)
            if is_unused or math.isnan(x + y + z):
                statuses[beam] = statuses[beam] or PointStatus.NO_POSE.value
                start = np.nan, np.nan, np.nan
            from_x = x_east * start[0] + x_north * start[1]
            from_y = y_east * start[0] + y_north * start[1]
            ends[beam, 0] = from_x + x_east * x + x_north * y
            ends[beam, 1] = from_y + y_east * x + y_north * y
            origins[beam, 0] = from_x + (x_east * apart[0] + x_north * apart[1]) / 2
            origins[beam, 1] = from_y + (y_east * apart[0] + y_north * apart[1]) / 2
            ends[beam, 2], origins[beam, 2] = start[2] + z, start[2] + apart[2] / 2


@kernel
def _frames(knots: Floats, receiver: Floats, axes: Floats) -> Floats:
    """Returns five vectors for each knot, in metres east, north and up.

    They are the transmitter's forward axis and place, and the receiver's left axis, place and up.
    """
    frames = np.empty((len(knots), 5, 3))
    determinant = axes[0, 0] * axes[1, 1] - axes[0, 1] * axes[1, 0]
    for knot in range(len(knots)):
        for axis in range(3):
            row = knots[knot, axis]
            frames[knot, 0, axis], frames[knot, 1, axis] = row[0], row[3]
            for vector, column in ((2, 1), (3, 3), (4, 2)):
                turned = row[0] * receiver[0, column] + row[1] * receiver[1, column]
                turned += row[2] * receiver[2, column]
                frames[knot, vector, axis] = turned + (row[3] if column == 3 else 0.0)
        for vector in range(5):
            x, y = frames[knot, vector, 0], frames[knot, vector, 1]
            frames[knot, vector, 0] = (axes[1, 1] * x - axes[0, 1] * y) / determinant
            frames[knot, vector, 1] = (axes[0, 0] * y - axes[1, 0] * x) / determinant
    return frames


@inlined_kernel
def _note_arrays(block: Floats, at: int, frames: Floats, sent: float, heard: float) -> None:
    """`sent` and `heard` count in knots."""
    start, stop = _blended(frames, sent, 1), _blended(frames, heard, 3)
    _put(block, _SENDER + at, _blended(frames, sent, 0))
    _put(block, _HEARER + at, _blended(frames, heard, 2))
    _put(block, _UP + at, _blended(frames, heard, 4))
    _put(block, _START + at, start)
    _put(block, _APART + at, (stop[0] - start[0], stop[1] - start[1], stop[2] - start[2]))


@inlined_kernel
def _blended(frames: Floats, along: float, vector: int) -> Triple:
    last = len(frames) - 1
    along = min(along, float(last)) if along > 0 else 0.0
    knot = int(along)
    before, after, share = np.uint64(knot), np.uint64(min(knot + 1, last)), along - knot
    x, y, z = frames[before, vector, 0], frames[before, vector, 1], frames[before, vector, 2]
    return (
        x + (frames[after, vector, 0] - x) * share,
        y + (frames[after, vector, 1] - y) * share,
        z + (frames[after, vector, 2] - z) * share,
    )


@fused_kernel
def _meet(block: Floats) -> bool:
    """Finds the point on both cones at each beam's distance out, and corrects that distance.

    The point counts from the transmitter. Returns whether each path out and back is now twice
    the range. A beam that has settled stays as it is, whatever the others need.
    """
    unsettled = 0
    for at in range(_BLOCK):
        sender, hearer = _get(block, _SENDER + at), _get(block, _HEARER + at)
        apart, (sent_sine, heard_sine, up) = _get(block, _APART + at), _get(block, _BEAM + at)
        range_m, out_m = block[_RANGE + at], block[_OUT + at]
        cosine, normal = _dot(sender, hearer), _cross(sender, hearer)
        skew = 1 / max(1 - cosine * cosine, 1e-12)
        on_sender = sent_sine * out_m
        on_hearer = heard_sine * (2 * range_m - out_m) + _dot(apart, hearer)
        a, b = (on_sender - cosine * on_hearer) * skew, (on_hearer - cosine * on_sender) * skew
        rest = max(out_m * out_m - a * on_sender - b * on_hearer, 0.0)
        # The cones meet in two lines, and the message says on which side of the array.
        c = math.copysign(math.sqrt(rest * skew), up * _dot(normal, _get(block, _UP + at)))
        x = a * sender[0] + b * hearer[0] + c * normal[0]
        y = a * sender[1] + b * hearer[1] + c * normal[1]
        z = a * sender[2] + b * hearer[2] + c * normal[2]
        back = x - apart[0], y - apart[1], z - apart[2]
        excess_m = (out_m + math.sqrt(_dot(back, back))) / 2 - range_m
        is_unsettled = abs(excess_m) > _SETTLED_M
        _put(block, _END + at, (x, y, z))
        block[_OUT + at] = out_m - (excess_m if is_unsettled else 0.0)
        unsettled += is_unsettled
    return unsettled == 0


@inlined_kernel
def _get(block: Floats, at: int) -> Triple:
    return block[at], block[at + _BLOCK], block[at + 2 * _BLOCK]


@inlined_kernel
def _put(block: Floats, at: int, vector: Triple) -> None:
    block[at], block[at + _BLOCK], block[at + 2 * _BLOCK] = vector


@fused_kernel
def _dot(a: Triple, b: Triple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@fused_kernel
def _cross(a: Triple, b: Triple) -> Triple:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
