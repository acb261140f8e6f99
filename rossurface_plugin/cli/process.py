"""`rossurface process`"""

from pathlib import Path
from typing import Any

import click

from ..settings import SPECS
from .options import out_option, setting_options, settings_from, setup_option
from .output import check_targets, summarise


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=click.Path(path_type=Path))
@setup_option
@setting_options(name for name, spec in SPECS.items() if not spec.live_only)
@out_option
def process(inputs: tuple[Path, ...], out: tuple[Path, ...], **flags: Any) -> None:
    """Build a surface from ROS bags and their .tlog.

    INPUTS are ROS 1 bags, ROS 2 bag folders, MCAP files and telemetry logs, in any order.
    """
    settings = settings_from(flags)
    check_targets(out, settings)

    from rich.console import Console
    from rich.progress import Progress

    from ..engine import Engine
    from ..events import SensorMessage
    from ..export import write_survey
    from ..sources import FileSource

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        step = bar.add_task("Reading", total=None)
        source, engine = FileSource(inputs, settings), Engine(settings)
        bar.update(step, description="Placing", total=1.0)
        reported = 0
        for event in source:
            engine.feed(event)
            if isinstance(event, SensorMessage):
                bar.update(step, completed=source.progress)
                if bar.disable and int(source.progress * 4) > reported and engine.has_surface:
                    reported = int(source.progress * 4)
                    click.echo(f"{source.progress:.0%}", err=True)
        engine.finish()
        bar.update(step, description="Writing")
        survey = engine.survey()
        written = [path for each in out for path in write_survey(survey, each)]
    summarise(engine, written)
