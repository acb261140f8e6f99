"""`rossurface calibrate`"""

from pathlib import Path
from typing import Any

import click

from .inputs import input_options, inputs_from
from .options import FILE, Sectioned, json_option
from .output import progress_bar, tell


@click.command(cls=Sectioned)
@click.option(
    "--apply", is_flag=True, help="Corrects the recordings among the inputs by what is found."
)
@click.option(
    "--save-settings",
    type=FILE,
    help="Writes what is found into this set-up file, or into a new one.",
)
@input_options
@json_option
def calibrate(apply: bool, save_settings: Path | None, as_json: bool, **flags: Any) -> None:
    """Find the mount's roll, pitch and yaw, and the lag, from lanes that overlap.

    INPUTS are recordings, bags and logs, as `process` takes them. The mount must be right to about
    ten degrees, and the lever arm measured. Uncertainties are at 95 %.
    """
    inputs = inputs_from(flags)

    from ..batch.calibration import calibrate_survey

    with progress_bar("Calibrating") as progress:
        outcome = calibrate_survey(inputs, apply, save_settings, progress)
    tell(outcome, as_json)
