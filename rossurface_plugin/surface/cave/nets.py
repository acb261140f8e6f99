"""Surface nets: a vertex in each cube where the sign changes, and a quad across each such edge.

A chunk is meshed with a margin of its neighbours' voxels, so both sides of a border work out the
same vertices. Lengths are in voxels.
"""

import math

import numpy as np

from ...kernel import Floats, Heights, Integers, kernel
from .voxels import Voxels

_FARTHEST_PULL = 0.75


@kernel
def gather(voxels: Voxels, slots: Integers, side: int, margin: int, least: float) -> Heights:
    """Returns a chunk and its margin, from the 3 × 3 × 3 `slots` around it.

    Each voxel has its distance and its cube's echo, both NaN where too little is known.
    """
    size = side + 2 * margin
    block = np.full((size, size, size, 4), np.nan, np.float32)
    for x in range(size):
        i, a = divmod(x - margin + side, side)
        for y in range(size):
            j, b = divmod(y - margin + side, side)
            for k in range(3):
                if slots[i, j, k] < 0:
                    continue
                first, row = margin + (k - 1) * side, (slots[i, j, k] * side + a) * side + b
                for z in range(max(first, 0), min(first + side, size)):
                    voxel = voxels[row * side + z - first]
                    if voxel["weight"] >= least:
                        block[x, y, z, 0] = voxel["distance"]
                    if voxel["echoes"]:
                        for axis in range(3):
                            block[x, y, z, 1 + axis] = voxel["echo"][axis]
    return block


@kernel
def net(block: Heights, margin: int) -> tuple[Integers, Floats, Floats, Integers]:
    """Returns each vertex's cube, its place in that cube and its roughness, and the triangles.

    Seen from the water, a triangle's corners run anticlockwise.
    """
    size = len(block)
    edges = _crossed_edges(block)
    numbers = np.full((size, size, size), -1, np.int64)
    cubes, places = np.empty((4 * len(edges), 3), np.int64), np.empty((4 * len(edges), 3))
    normals = np.zeros((4 * len(edges), 4))  # the sum of its faces' normals, and of their areas
    triangles, is_used = np.empty((2 * len(edges), 3), np.int64), np.zeros(len(cubes), np.bool_)
    quad, cube, slope = np.empty(4, np.int64), np.empty(3, np.int64), np.empty((2, 3))
    vertices = count = 0
    for x, y, z, axis in edges:
        faces_back = block[x, y, z, 0] >= 0
        for corner in range(4):
            cube[0], cube[1], cube[2] = x, y, z
            cube[(axis + 1) % 3] -= corner == 0 or corner == 3
            cube[(axis + 2) % 3] -= corner < 2
            if numbers[cube[0], cube[1], cube[2]] < 0:
                numbers[cube[0], cube[1], cube[2]] = vertices
                for each in range(3):
                    cubes[vertices, each] = cube[each] - margin
                _place(block, cube[0], cube[1], cube[2], places[vertices], slope)
                vertices += 1
            quad[3 - corner if faces_back else corner] = numbers[cube[0], cube[1], cube[2]]
        # The shorter diagonal follows a curved wall more closely.
        turn = int(
            _apart(cubes, places, quad[0], quad[2]) > _apart(cubes, places, quad[1], quad[3])
        )
        is_own = margin <= min(x, y, z) and max(x, y, z) < size - margin
        for half in (1, 2):
            a, b, c = quad[turn], quad[(turn + half) % 4], quad[(turn + half + 1) % 4]
            _add_face(cubes, places, a, b, c, normals)
            if is_own:
                triangles[count, 0], triangles[count, 1], triangles[count, 2] = a, b, c
                is_used[a] = is_used[b] = is_used[c] = True
                count += 1
    roughness, renumbered, kept = np.empty(vertices), np.empty(vertices, np.int64), 0
    for vertex in range(vertices):
        if is_used[vertex]:
            total = normals[vertex]
            agreement = math.sqrt(total[0] ** 2 + total[1] ** 2 + total[2] ** 2) / total[3]
            roughness[kept] = math.degrees(math.acos(agreement)) if agreement < 1 else 0.0
            for each in range(3):
                cubes[kept, each], places[kept, each] = cubes[vertex, each], places[vertex, each]
            renumbered[vertex] = kept
            kept += 1
    for triangle in range(count):
        for corner in range(3):
            triangles[triangle, corner] = renumbered[triangles[triangle, corner]]
    return cubes[:kept], places[:kept], roughness[:kept], triangles[:count]


@kernel
def _crossed_edges(block: Heights) -> list[tuple[int, int, int, int]]:
    """Returns each crossed edge's lower end and axis. Both ends must be known."""
    edges = [(0, 0, 0, 0)][:0]
    for x in range(1, len(block) - 1):
        for y in range(1, len(block) - 1):
            for z in range(1, len(block) - 1):
                here = block[x, y, z, 0]
                if math.isnan(here):
                    continue
                for axis in range(3):
                    there = block[x + (axis == 0), y + (axis == 1), z + (axis == 2), 0]
                    if here < 0 <= there or there < 0 <= here:
                        edges.append((x, y, z, axis))
    return edges


@kernel
def _place(block: Heights, x: int, y: int, z: int, place: Floats, slope: Floats) -> None:
    """Returns the mean of the cube's crossings, moved along the normal to its returns.

    Distances along slanting rays get the side of the wall right, but not its place.
    """
    place[:], slope[:], crossings = 0.0, 0.0, 0
    for corner in range(8):
        i, j, k = corner & 1, corner >> 1 & 1, corner >> 2
        here = block[x + i, y + j, z + k, 0]
        for axis in range(3):
            if corner >> axis & 1:
                continue
            there = block[x + i + (axis == 0), y + j + (axis == 1), z + k + (axis == 2), 0]
            if math.isnan(there - here):
                continue
            slope[0, axis] += there - here
            slope[1, axis] += 1
            if (here < 0) != (there < 0):
                place[0], place[1], place[2] = place[0] + i, place[1] + j, place[2] + k
                place[axis] += here / (here - there)
                crossings += 1
    steepness = off = 0.0
    for axis in range(3):
        place[axis] /= crossings
        slope[0, axis] /= max(slope[1, axis], 1)
        steepness += slope[0, axis] ** 2
        off += (block[x, y, z, 1 + axis] - place[axis]) * slope[0, axis]
    if abs(off) < _FARTHEST_PULL * math.sqrt(steepness):  # never so in a cube with no returns
        for axis in range(3):
            place[axis] += slope[0, axis] * off / steepness


@kernel
def _step(cubes: Integers, places: Floats, start: int, end: int) -> tuple[float, float, float]:
    return (
        cubes[end, 0] - cubes[start, 0] + (places[end, 0] - places[start, 0]),
        cubes[end, 1] - cubes[start, 1] + (places[end, 1] - places[start, 1]),
        cubes[end, 2] - cubes[start, 2] + (places[end, 2] - places[start, 2]),
    )


@kernel
def _apart(cubes: Integers, places: Floats, start: int, end: int) -> float:
    x, y, z = _step(cubes, places, start, end)
    return x * x + y * y + z * z


@kernel
def _add_face(cubes: Integers, places: Floats, a: int, b: int, c: int, normals: Floats) -> None:
    one, two = _step(cubes, places, a, b), _step(cubes, places, a, c)
    x = one[1] * two[2] - one[2] * two[1]
    y = one[2] * two[0] - one[0] * two[2]
    z = one[0] * two[1] - one[1] * two[0]
    for vertex in (a, b, c):
        normals[vertex, 0] += x
        normals[vertex, 1] += y
        normals[vertex, 2] += z
        normals[vertex, 3] += math.sqrt(x * x + y * y + z * z)
