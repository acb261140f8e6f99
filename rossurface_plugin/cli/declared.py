"""Any group of declared settings as flags, and the flags that name areas."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ..errors import ExportError
from ..settings.spec import Declared, specs_of
from .options import Decorator, _metavar
from .output import say

if TYPE_CHECKING:
    from ..survey.areas import Area

_Group = TypeVar("_Group", bound=Declared)

area_argument = click.argument("area", type=click.Path(path_type=Path))
only_option = click.option(
    "--only", metavar="NAME", multiple=True, help="Takes just this area of the file. Repeatable."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Prints the figures as JSON.")


def declared_options(group: type[Declared], names: Iterable[str] = ()) -> Decorator:
    specs = specs_of(group)

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for name in reversed(list(names or specs)):
            spec = specs[name]
            unit = f"{spec.unit}; " if spec.unit else ""
            text = f"{spec.help}  [{unit}default: {spec.show(getattr(group, name)) or spec.unset}]"
            option = click.option(f"--{spec.flag}", name, metavar=_metavar(spec), help=text)
            command = option(command)
        return command

    return decorate


def declared_from(group: type[_Group], flags: dict[str, Any]) -> _Group:
    """Takes the group's flags out of `flags`."""
    given = {name: flags.pop(name, None) for name in specs_of(group)}
    return group(**{name: text for name, text in given.items() if text is not None})


def areas_from(path: Path, only: tuple[str, ...]) -> "list[Area]":
    from ..survey.area_files import read_areas
    from ..survey.areas import to_survey

    areas = to_survey(read_areas(path, only))
    for repair in dict.fromkeys(area.repair for area in areas if area.repair):
        say(f"Warning: {repair}", err=True)
    return areas


def check_not_the_area(out: Path | None, area: Path) -> None:
    if out and out.exists() and out.samefile(area):
        raise ExportError(f"{out} holds the area: give --out another name.")
