"""A mesh as binary PLY."""

from collections.abc import Sequence

import numpy as np

from ..kernel import Floats, Integers


def ply_bytes(
    vertices: Floats, triangles: Integers, *properties: str, notes: Sequence[str] = ()
) -> bytes:
    """`properties` names the columns of the vertices that follow x, y and z."""
    head = header_bytes(len(vertices), len(triangles), properties, notes)
    return head + vertex_bytes(vertices) + face_bytes(triangles)


def header_bytes(
    vertices: int, triangles: int, properties: Sequence[str], notes: Sequence[str]
) -> bytes:
    lines = [
        "ply",
        "format binary_little_endian 1.0",
        *(f"comment {note}" for note in notes),
        f"element vertex {vertices}",
        # A float cannot hold a UTM northing.
        *(f"property double {name}" for name in (*"xyz", *properties)),
        f"element face {triangles}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    return "\n".join(lines).encode()


def vertex_bytes(vertices: Floats) -> bytes:
    return vertices.astype("<f8").tobytes()


def face_bytes(triangles: Integers) -> bytes:
    faces = np.empty(len(triangles), [("corners", "u1"), ("vertices", "<i4", 3)])
    faces["corners"], faces["vertices"] = 3, triangles
    return faces.tobytes()
