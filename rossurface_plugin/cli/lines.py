"""`rossurface lines`"""

from pathlib import Path
from typing import Any

import click

from .inputs import input_options, inputs_from
from .options import Sectioned, json_option, overwrite_option, save_job_option
from .output import print_outcome, progress_bar


@click.command(cls=Sectioned)
@click.option(
    "--off",
    metavar="LINES",
    multiple=True,
    help="Switches these lines off in the job, such as 3,5-8,turns.",
)
@click.option(
    "--on", metavar="LINES", multiple=True, help="Switches these lines on again, or all of them."
)
@click.option("--doubtful", is_flag=True, help="Also lists the places that need a look.")
@save_job_option
@overwrite_option
@input_options
@json_option
def lines(
    off: tuple[str, ...],
    on: tuple[str, ...],
    doubtful: bool,
    save_job: Path | None,
    overwrite: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """List the survey lines, and switch them off or on.

    INPUTS are the same as for `process`. A switch is saved in the job among them, or in the one
    that --save-job names. Then `process` that job.
    """
    inputs = inputs_from(flags)

    from ..batch.lines import list_lines

    with progress_bar("Reading") as progress:
        outcome = list_lines(inputs, off, on, save_job, doubtful, overwrite, progress)
    print_outcome(outcome, as_json)
