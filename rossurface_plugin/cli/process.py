"""`rossurface process`"""

from typing import Any

import click

from ..sources.readers import FORMAT_NAMES
from .inputs import input_options, inputs_from
from .options import Sectioned, json_option
from .output import print_outcome, progress_bar
from .targets import placed_points_option, target_options, targets_from

_HELP = f"""Build a surface from recordings or files.

INPUTS may be in any order. Each is a recording's folder, or one of these: {FORMAT_NAMES}. A
recording has its own settings. Flags that are given here override them.
"""


@click.command(cls=Sectioned, help=_HELP)
@target_options
@placed_points_option
@input_options
@json_option
def process(as_json: bool, **flags: Any) -> None:
    targets, inputs = targets_from(flags), inputs_from(flags)

    from ..batch.surfaces import build_surface

    with progress_bar("Processing", logs=True) as progress:
        outcome = build_surface(inputs, targets, progress)
    print_outcome(outcome, as_json)
