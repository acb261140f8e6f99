"""`rossurface mission upload` and `rossurface mission download`"""

from pathlib import Path
from typing import Any

import click

from ..words import counted, length_text
from .options import FILE, overwrite_option, setting_options, settings_from, setup_option
from .output import say, stop_signals

_link_options = setting_options(["mavlink", "system_id"])


@click.group()
def mission() -> None:
    """Send a mission to the vehicle, or fetch the one that it holds."""


@mission.command()
@click.argument("file", type=FILE)
@setup_option
@_link_options
@click.option("--yes", is_flag=True, help="Does not ask first.")
def upload(file: Path, yes: bool, **flags: Any) -> None:
    """Replace the vehicle's mission with a .waypoints or .plan FILE, and read it back."""
    settings = settings_from(flags)

    from ..sources.mavlink_link import mission_line
    from ..survey.missions.files import read_mission
    from ..survey.missions.upload import Upload, approach_m

    planned = read_mission(file)
    transfer = Upload(planned)
    with mission_line(settings) as line:
        position = line.find_vehicle().position
        say(f"{file} has {counted(len(planned.waypoints), 'waypoint')}.", err=True)
        if position:
            away = length_text(approach_m(planned, position))
            say(f"The vehicle will go straight to the first, which is {away} away.", err=True)
        if not yes:
            click.confirm("Replace the vehicle's mission?", abort=True, err=True)
        with stop_signals() as stop:
            say(line.carry(transfer, stop.is_set).text)


@mission.command()
@setup_option
@_link_options
@click.option("--out", required=True, type=FILE, help="A .waypoints, .plan or .gpx file.")
@overwrite_option
def download(out: Path, overwrite: bool, **flags: Any) -> None:
    """Save the vehicle's mission."""
    settings = settings_from(flags)

    from ..export import check_target
    from ..export.mission import check_mission_target, write_mission
    from ..sources.mavlink_link import mission_line
    from ..survey.missions.download import Download

    check_mission_target(out)
    check_target(out, overwrite)
    with mission_line(settings) as line:
        outcome = line.carry(Download())
    write_mission(outcome.mission, out)
    say(f"{outcome.text} Wrote {out}")
