"""The `rossurface` command. Subcommands import their work late, so that --help is quick."""

import gc
import importlib
import os
import pkgutil
from collections.abc import Iterator
from typing import Any

import click

from .. import __version__
from ..dependencies.wheels import mend_proj_path
from ..errors import RosSurfaceError

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except RosSurfaceError as error:
            raise click.ClickException(str(error)) from None


def _subcommands() -> Iterator[click.Command]:
    """Yields the command of each module here that defines one with the module's name."""
    for _, name, _ in pkgutil.iter_modules(__path__):
        if not name.startswith("_"):
            command = getattr(importlib.import_module(f".{name}", __name__), name, None)
            if isinstance(command, click.Command):
                yield command


@click.group(cls=_Commands, commands=list(_subcommands()))
@click.version_option(__version__, prog_name="rossurface")
def main() -> None:
    """Build a surface from lidar or sonar data, live or from files."""
    os.environ.setdefault("GDAL_CACHEMAX", "256")  # MB; the default is 5 % of the memory
    # A batch holds many small objects for a while. Python's default would search them often.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    mend_proj_path()
