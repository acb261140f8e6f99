"""`rossurface process`"""

from pathlib import Path
from typing import Any

import click

from ..sources.readers import FORMAT_NAMES
from .inputs import input_options, inputs_from
from .options import Sectioned, json_option, save_job_option
from .output import print_outcome, progress_bar
from .targets import placed_points_option, target_options, targets_from

_HELP = f"""Build a surface from recordings or files.

INPUTS may be in any order. Each is a job (.rsjob), a recording's folder, or one of these:
{FORMAT_NAMES}. A job and a recording have their own settings. Flags that are given here
override them.
"""


@click.command(cls=Sectioned, help=_HELP)
@target_options
@placed_points_option
@save_job_option
@input_options
@json_option
def process(as_json: bool, save_job: Path | None, **flags: Any) -> None:
    targets, inputs = targets_from(flags), inputs_from(flags)

    from ..batch.surfaces import build_surface
    from ._compiling import tell_of_compiling

    tell_of_compiling()
    with progress_bar("Processing", logs=True) as progress:
        outcome = build_surface(inputs, targets, progress, job=save_job)
    print_outcome(outcome, as_json)
