"""The output flags of `process` and `live`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import ExportError
from ..export.writers import CAVE, FLOOR, SOUNDINGS, suffixes_text, writers_of
from ..settings.export import ExportSettings
from .areas import areas_from
from .options import FILE, combined, declared_from, declared_options, overwrite_option

if TYPE_CHECKING:
    from ..batch.targets import Targets

_FORMATS = ", ".join(f"{each.labels[FLOOR]} ({each.suffixes[0]})" for each in writers_of(FLOOR))
target_options = combined(
    click.option(
        "--out",
        required=True,
        multiple=True,
        type=FILE,
        help=f"A file to write: {_FORMATS}. A cave can be {suffixes_text(CAVE)}. Repeatable.",
    ),
    overwrite_option,
    declared_options(ExportSettings),
    click.option(
        "--shore",
        type=FILE,
        help="An area file with the lake's shore. Every --out is then a lake map.",
    ),
    click.option(
        "--lake",
        metavar="NAME",
        multiple=True,
        help="Uses only this area of the shore file. Repeatable.",
    ),
)
placed_points_option = click.option(
    "--placed-points",
    multiple=True,
    type=FILE,
    help=f"Also writes every sounding that is used, with its time: {suffixes_text(SOUNDINGS)}.",
)


def targets_from(flags: dict[str, Any], read: Sequence[Path | None] = ()) -> Targets:
    """Removes its flags from `flags`."""
    choices, points = declared_from(ExportSettings, flags), flags.pop("placed_points", ())
    outs, shore_file, lakes = flags.pop("out"), flags.pop("shore"), flags.pop("lake")
    if lakes and not shore_file:
        raise ExportError("--lake names an area of the shore file. Give --shore too.")

    from ..batch.targets import Targets

    shore = partial(areas_from, shore_file, lakes) if shore_file else None
    return Targets(outs, choices, points, shore, [*read, shore_file], flags.pop("overwrite"))
