"""A mesh as binary PLY."""

from collections.abc import Sequence

import numpy as np

from ..kernel import Floats, Integers


def ply_bytes(
    vertices: Floats, triangles: Integers, *properties: str, notes: Sequence[str] = ()
) -> bytes:
    """`properties` names the columns of the vertices that follow x, y and z."""
    header = [
        "ply",
        "format binary_little_endian 1.0",
        *(f"comment {note}" for note in notes),
        f"element vertex {len(vertices)}",
        # A float cannot hold a UTM northing.
        *(f"property double {name}" for name in (*"xyz", *properties)),
        f"element face {len(triangles)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    faces = np.empty(len(triangles), [("corners", "u1"), ("vertices", "<i4", 3)])
    faces["corners"], faces["vertices"] = 3, triangles
    return "\n".join(header).encode() + vertices.astype("<f8").tobytes() + faces.tobytes()
