"""`rossurface process`"""

from pathlib import Path
from typing import Any

import click

from ..settings import SPECS
from . import rejections
from .options import given_values, out_option, setting_options, settings_from, setup_option
from .output import say, summarise
from .targets import Targets, export_options, placed_points_option


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=click.Path(path_type=Path))
@setup_option
@setting_options(name for name, spec in SPECS.items() if not spec.live_only)
@rejections.area_option
@rejections.time_option
@click.option(
    "--with-cleared", is_flag=True, help="Also uses what a recording held before a Clear."
)
@out_option
@export_options
@placed_points_option
def process(
    inputs: tuple[Path, ...],
    out: tuple[Path, ...],
    rejected_areas: tuple[Path, ...],
    rejected_times: tuple[str, ...],
    with_cleared: bool,
    **flags: Any,
) -> None:
    """Build a surface from recordings, bags, logs or tables of soundings.

    INPUTS are recordings' folders, ROS 1 and 2 bags, MCAP files, .tlog and DataFlash logs, CSV and
    XYZ tables and NMEA logs, in any order. A recording has its own settings, and those that are
    given here correct them.
    """
    targets = Targets(out, flags)
    settings = settings_from(flags)

    from rich.console import Console
    from rich.progress import Progress

    from ..engine import Engine
    from ..events import SensorMessage
    from ..logbook import Logbook
    from ..sensors import Verdict

    logbook = Logbook(inputs, given_values(flags), with_cleared)
    logbook.rejections += rejections.rejections_from(rejected_areas, rejected_times)
    settings = logbook.settings(settings)
    targets.check(settings, [*inputs, *rejected_areas])

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        step, engine, reported = bar.add_task("Placing", total=1.0), Engine(settings), 0
        with targets.writing_points(engine):
            for event in logbook.play(engine):
                engine.feed(event)
                if isinstance(event, SensorMessage):
                    bar.update(step, completed=logbook.progress)
                    if bar.disable and int(logbook.progress * 4) > reported and engine.has_surface:
                        reported = int(logbook.progress * 4)
                        click.echo(f"{logbook.progress:.0%}", err=True)
        bar.update(step, description="Writing")
        written = targets.write(engine.survey())
    targets.report()
    if (rejected_areas or rejected_times) and not engine.status().points[Verdict.REJECTED]:
        say("Warning: Nothing was rejected: check the places, the day and the time zone.", err=True)
    summarise(engine, written)
