"""`rossurface quality`"""

from typing import Any

import click

from .options import Sectioned
from .quality_options import judge_and_tell, judging_options


@click.command(cls=Sectioned)
@judging_options
def quality(**flags: Any) -> None:
    """Say how much of a survey meets an IHO order, and find the objects on its bed.

    INPUTS are whatever `process` takes, or one GeoTIFF of ours, which shows no cross-lines.
    """
    judge_and_tell(**flags)
