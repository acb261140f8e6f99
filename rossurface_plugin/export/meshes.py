"""A cave's mesh as PLY or OBJ."""

import json
from pathlib import Path

import numpy as np

from ..engine import Survey
from ..surface.cave import Shell
from .files import replacing
from .ply import ply_bytes
from .tags import tags_of

FORMAT_VERSION = 2


def write_ply(survey: Survey, path: Path) -> list[Path]:
    shell = _welded(survey)
    vertices = np.column_stack([shell.vertices, shell.roughness_deg])
    with replacing(path) as draft:
        draft.write_bytes(ply_bytes(vertices, shell.triangles, "roughness", notes=_notes(survey)))
    return [path]


def write_obj(survey: Survey, path: Path) -> list[Path]:
    shell = _welded(survey)
    with replacing(path) as draft, draft.open("w", encoding="ascii", newline="\n") as text:
        text.writelines(f"# {note}\n" for note in _notes(survey))
        np.savetxt(text, shell.vertices, "v %.4f %.4f %.4f")
        np.savetxt(text, shell.triangles + 1, "f %d %d %d")
    return [path]


def _welded(survey: Survey) -> Shell:
    return Shell.welded(shell for _, shell in sorted((survey.shells or {}).items()))


def _notes(survey: Survey) -> list[str]:
    """A name and its value each, in one line of ASCII."""
    tags = {"ROSSURFACE_MESH_FORMAT": str(FORMAT_VERSION)} | tags_of(survey)
    tags["crs"] = tags.pop("CRS")  # where QGIS looks for it
    return [f"{name}: {_ascii(value)}" for name, value in tags.items()]


def _ascii(text: str) -> str:
    return "".join(each if " " <= each <= "~" else json.dumps(each)[1:-1] for each in text)
