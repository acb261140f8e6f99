"""A cave's mesh as PLY or OBJ."""

from pathlib import Path

import numpy as np

from ..engine import Survey
from ..kernel import Floats, Integers
from ..surface.cave import TriangleMesh
from .contents import Contents
from .files import replacing
from .ply import ply_bytes
from .tags import as_comments

FORMAT_VERSION = 2


def write_ply(contents: Contents, path: Path) -> list[Path]:
    with replacing(path) as draft:
        draft.write_bytes(ply_bytes(*_projected(contents), "roughness", notes=_notes(contents)))
    return [path]


def write_obj(contents: Contents, path: Path) -> list[Path]:
    (vertices, triangles), decimals = _projected(contents), contents.projection.decimals + 1
    with replacing(path) as draft, draft.open("w", encoding="ascii", newline="\n") as text:
        text.writelines(f"# {note}\n" for note in _notes(contents))
        np.savetxt(text, vertices[:, :3], f"v %.{decimals}f %.{decimals}f %.4f")
        np.savetxt(text, triangles + 1, "f %d %d %d")
    return [path]


def welded(survey: Survey) -> TriangleMesh:
    return TriangleMesh.welded(mesh for _, mesh in sorted((survey.shells or {}).items()))


def _projected(contents: Contents) -> tuple[Floats, Integers]:
    """Each vertex has x, y, height and roughness."""
    mesh = welded(contents.survey)
    vertices = contents.projection.forward(np.column_stack([mesh.vertices, mesh.roughness_deg]))
    return vertices, contents.projection.rewound(mesh.triangles)


def _notes(contents: Contents) -> list[str]:
    return as_comments({"ROSSURFACE_MESH_FORMAT": str(FORMAT_VERSION)} | contents.tags)
