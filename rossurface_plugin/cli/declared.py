"""Any group of declared settings as flags, and the flags that name areas."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from ..errors import ExportError
from ..settings.spec import Declared, specs_of
from .options import Decorator, _metavar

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


def declared_from(group: type[_Group], flags: Mapping[str, Any]) -> _Group:
    return group(**{name: flags[name] for name in specs_of(group) if flags.get(name) is not None})


def check_not_the_area(out: Path | None, area: Path) -> None:
    if out and out.exists() and out.samefile(area):
        raise ExportError(f"{out} holds the area: give --out another name.")
