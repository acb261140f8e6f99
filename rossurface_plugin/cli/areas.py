"""The flags that name areas."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from .options import FILE
from .output import warn

if TYPE_CHECKING:
    from ..survey.areas import Area

area_argument = click.argument("area", type=FILE)
area_option = click.option("--area", type=FILE, help="A file of planned areas, as for `plan`.")
only_option = click.option(
    "--only", metavar="NAME", multiple=True, help="Uses only this area of the file. Repeatable."
)


def areas_from(path: Path, only: tuple[str, ...] = ()) -> "list[Area]":
    from ..survey.area_files import read_areas
    from ..survey.areas import to_survey

    areas = to_survey(read_areas(path, only))
    for repair in dict.fromkeys(area.repair for area in areas if area.repair):
        warn(repair)
    return areas
