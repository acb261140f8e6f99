"""`make bench`: prints the table of benchmarks/README.md. Arguments choose parts by name."""

import tempfile
from pathlib import Path

import click

from .adjustment import adjustment, long_adjustment
from .clouds import clouds, cube, laz
from .desktop import one_update, responsiveness, starts_and_reloads
from .editor import editor
from .engine_rows import engine_alone
from .first_start import first_start
from .ground import ground_filter
from .live import dense_clouds
from .long_table import long_table
from .memory import large_survey, large_survey_in_qgis, long_survey
from .pings import pings
from .reopening import reopening
from .scaling import scaling
from .start_up import start_up

_FROM_FILES = clouds, cube, laz, pings, long_table
_OF_THE_ENGINE = *_FROM_FILES, engine_alone, dense_clouds, start_up, reopening, scaling
_OF_THE_ENGINE += (first_start,)
_OF_THE_GROUND = (ground_filter,)
_OF_THE_DESKTOP = responsiveness, one_update, starts_and_reloads, editor
_OF_MEMORY = large_survey, large_survey_in_qgis, long_survey, adjustment, long_adjustment
_PARTS = {
    part.__name__: part
    for part in (*_OF_THE_ENGINE, *_OF_THE_GROUND, *_OF_THE_DESKTOP, *_OF_MEMORY)
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(_PARTS)))
def main(names: tuple[str, ...]) -> None:
    click.echo("| Work | Target | Ours | |\n|---|---|---|---|")
    for name in names or _PARTS:
        with tempfile.TemporaryDirectory() as folder:
            for figure in _PARTS[name](Path(folder)):
                click.echo(figure)


main()
