"""What `process` and `live` write, as flags."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import ExportError
from ..export.writers import CAVE, FLOOR, SOUNDINGS, suffixes_text, writers_of
from ..settings.export import ExportSettings
from .areas import areas_from
from .options import FILE, declared_from, declared_options, overwrite_option

if TYPE_CHECKING:
    from ..batch.targets import Targets

_FORMATS = ", ".join(f"{each.labels[FLOOR]} ({each.suffixes[0]})" for each in writers_of(FLOOR))
_OPTIONS = (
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
        help="The shore, in an area file as `plan` takes them. Each --out is then of the lake map.",
    ),
    click.option(
        "--lake",
        metavar="NAME",
        multiple=True,
        help="Takes just this area of the shore's file. Repeatable.",
    ),
)
placed_points_option = click.option(
    "--placed-points",
    multiple=True,
    type=FILE,
    help=f"Also writes every sounding that is used, with its time: {suffixes_text(SOUNDINGS)}.",
)


def target_options(command: Callable[..., None]) -> Callable[..., None]:
    for decorate in reversed(_OPTIONS):
        command = decorate(command)
    return command


def targets_from(flags: dict[str, Any], read: Sequence[Path | None] = ()) -> Targets:
    """Takes its own flags out of `flags`."""
    choices, points = declared_from(ExportSettings, flags), flags.pop("placed_points", ())
    outs, shore_file, lakes = flags.pop("out"), flags.pop("shore"), flags.pop("lake")
    if lakes and not shore_file:
        raise ExportError("--lake names an area of the shore's file: give --shore too.")

    from ..batch.targets import Targets

    shore = partial(areas_from, shore_file, lakes) if shore_file else None
    return Targets(outs, choices, points, shore, [*read, shore_file], flags.pop("overwrite"))
