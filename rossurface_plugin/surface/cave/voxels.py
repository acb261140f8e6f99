"""What a voxel holds, and how one message's rays change it.

Lengths are in voxels, and voxel centres lie on whole numbers. The cube between eight centres is
named for its lowest corner.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernel import Bytes, Floats, Integers, kernel

CHUNK = 16
MARGIN = 2  # how far into its neighbours the mesh of a chunk looks
TABLE_SIZE = 2**19  # twice the most chunks that the settings allow

# Deep enough to reach the corners of a cube, and no more: a thin wall has water behind it.
_TRUNCATION = 2.0
_POINTS_IN_A_SAMPLE = 3.0
_RAY_WIDTH = 0.5  # a ray that passes a voxel's centre this far off counts for a third
_THROUGH = 0.3  # one that passes this near, on its way to something else, shows it to be water
_CLEARED = 128.0  # but only so far from the sensor
_JUST_WATER = 0.1

VOXEL = np.dtype(
    [
        ("distance", "f4"),  # to the rock: positive in the water
        ("weight", "f4"),
        ("echo", "f4", 3),  # the mean of the returns in the cube, from its lowest corner
        ("echoes", "f4"),
        ("sum", "f4"),  # these two gather one message's sample
        ("rays", "f4"),
    ]
)
Voxels = NDArray[Any]
Table = NDArray[np.int32]  # open-addressed: the places of chunks in `keys`, plus one


@kernel
def _entry(table: Table, keys: Integers, x: int, y: int, z: int) -> int:
    at = (x * 73_856_093 + y * 19_349_663 + z * 83_492_791) & (TABLE_SIZE - 1)
    while table[at]:
        slot = table[at] - 1
        if keys[slot, 0] == x and keys[slot, 1] == y and keys[slot, 2] == z:
            break
        at = (at + 1) & (TABLE_SIZE - 1)
    return at


@kernel
def _index(table: Table, keys: Integers, x: int, y: int, z: int) -> int:
    """Returns where a voxel is stored, or a negative number if it has no chunk."""
    slot = table[_entry(table, keys, x // CHUNK, y // CHUNK, z // CHUNK)] - 1
    return ((slot * CHUNK + x % CHUNK) * CHUNK + y % CHUNK) * CHUNK + z % CHUNK


@kernel
def reserve(table: Table, keys: Integers, count: int, most: int, hits: Floats) -> tuple[int, Bytes]:
    """Lists the chunks around each return. Returns their new count, and which found room."""
    found_room, reach = np.ones(len(hits), np.uint8), _TRUNCATION + 0.5
    for ray in range(len(hits)):
        x, y, z = hits[ray, 0], hits[ray, 1], hits[ray, 2]
        for i in range(math.floor((x - reach) / CHUNK), math.floor((x + reach) / CHUNK) + 1):
            for j in range(math.floor((y - reach) / CHUNK), math.floor((y + reach) / CHUNK) + 1):
                for k in range(
                    math.floor((z - reach) / CHUNK), math.floor((z + reach) / CHUNK) + 1
                ):
                    at = _entry(table, keys, i, j, k)
                    if not table[at] and count >= most:
                        found_room[ray] = 0
                    elif not table[at]:
                        keys[count, 0], keys[count, 1], keys[count, 2] = i, j, k
                        count += 1
                        table[at] = count
    return count, found_room


@kernel
def fuse(
    voxels: Voxels,
    table: Table,
    keys: Integers,
    changes: Integers,
    origins: Floats,
    hits: Floats,
    memory: float,
) -> None:
    """Gives each voxel that the rays touch one sample, and notes it in its chunk's `changes`."""
    touched = [0][:0]
    for ray in range(len(hits)):
        x, y, z = hits[ray, 0], hits[ray, 1], hits[ray, 2]
        u, v, w = origins[ray, 0] - x, origins[ray, 1] - y, origins[ray, 2] - z
        length = math.sqrt(u * u + v * v + w * w)
        if not length > 0:
            continue
        u, v, w = u / length, v / length, w / length
        _note_echo(voxels, table, keys, changes, x, y, z, memory)
        along, last = -_TRUNCATION, -1
        while along <= length:
            i = math.floor(x + along * u + 0.5)
            j = math.floor(y + along * v + 0.5)
            k = math.floor(z + along * w + 0.5)
            index, is_near = _index(table, keys, i, j, k), along <= _TRUNCATION
            along = along + 0.5 if is_near else max(along + 1, length - _CLEARED)
            if index < 0 or index == last:
                continue
            voxel, last = voxels[index], index
            if not (is_near or voxel["distance"] < 0):
                continue
            distance = (i - x) * u + (j - y) * v + (k - z) * w
            aside2 = (i - x) ** 2 + (j - y) ** 2 + (k - z) ** 2 - distance**2
            if not is_near:  # how far the rock is from here, this ray cannot tell
                if aside2 > _THROUGH**2:
                    continue
                distance = _JUST_WATER
            if not voxel["rays"]:
                touched.append(index)
            share = 1 / (1 + 2 * (aside2 / _RAY_WIDTH**2) ** 2)
            voxel["sum"] += share * distance
            voxel["rays"] += share
    for index in touched:
        voxel = voxels[index]
        weight = min(1.0, voxel["rays"] / _POINTS_IN_A_SAMPLE)
        total = min(voxel["weight"] + weight, memory)
        voxel["distance"] += (voxel["sum"] / voxel["rays"] - voxel["distance"]) * weight / total
        voxel["weight"], voxel["sum"], voxel["rays"] = total, 0.0, 0.0
        _note_change(changes, index)


@kernel
def _note_echo(
    voxels: Voxels,
    table: Table,
    keys: Integers,
    changes: Integers,
    x: float,
    y: float,
    z: float,
    memory: float,
) -> None:
    i, j, k = math.floor(x), math.floor(y), math.floor(z)
    index = _index(table, keys, i, j, k)
    voxel = voxels[index]
    voxel["echoes"] = min(voxel["echoes"] + 1, memory * _POINTS_IN_A_SAMPLE)
    echo = voxel["echo"]
    echo[0] += (x - i - echo[0]) / voxel["echoes"]
    echo[1] += (y - j - echo[1]) / voxel["echoes"]
    echo[2] += (z - k - echo[2]) / voxel["echoes"]
    _note_change(changes, index)


@kernel
def _note_change(changes: Integers, index: int) -> None:
    """Sets a bit for each of the 27 chunks around whose mesh depends on this voxel."""
    bits, stride = 1 << 13, 1
    for _ in range(3):
        index, at = divmod(index, CHUNK)
        if at < MARGIN:
            bits |= bits >> stride
        elif at >= CHUNK - MARGIN:
            bits |= bits << stride
        stride *= 3
    changes[index] |= bits
