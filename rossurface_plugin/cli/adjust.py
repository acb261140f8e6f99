"""`rossurface adjust`"""

from pathlib import Path
from typing import Any

import click

from .inputs import input_options, inputs_from
from .options import FILE, Sectioned, json_option
from .output import print_outcome, progress_bar


@click.command(cls=Sectioned)
@click.option(
    "--save-settings",
    type=FILE,
    help="Writes the mount, the latency and the compass's deviation into this set-up file.",
)
@input_options
@json_option
def adjust(save_settings: Path | None, as_json: bool, **flags: Any) -> None:
    """Find the navigation's errors from overlapping lines.

    It builds no surface. To build one with the corrections, give `process` the flag --adjust on.
    """
    inputs = inputs_from(flags)

    from ..batch.adjustment import adjust_survey

    with progress_bar("Adjusting") as progress:
        outcome = adjust_survey(inputs, save_settings, progress)
    print_outcome(outcome, as_json)
