"""`make accuracy`: prints the table of benchmarks/README.md. Arguments choose parts by name."""

import tempfile
from pathlib import Path

import click

from .parts import ALL

_PARTS = {part.__name__: part for part in ALL}
_VERDICTS = {True: "met", False: "**missed**", None: ""}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(_PARTS)))
@click.option("--quick", is_flag=True, help="The small surveys that the tests run.")
def main(names: tuple[str, ...], quick: bool) -> None:
    click.echo("| Row | Corv-GCS | Target | Ours | |\n|---|---|---|---|---|")
    for name in names or _PARTS:
        with tempfile.TemporaryDirectory() as folder:
            for row in _PARTS[name](Path(folder), quick):
                cells = row.name, row.manual, row.target, row.ours, _VERDICTS[row.met]
                click.echo(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
