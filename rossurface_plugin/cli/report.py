"""`rossurface report`"""

from typing import Any

import click

from .options import FILE, Sectioned
from .quality_options import judge_and_tell, judging_options


@click.command(cls=Sectioned)
@click.option("--out", required=True, type=FILE, help="The .html file to write.")
@click.option("--title", default="", help="The page's heading, such as the site and the client.")
@judging_options
def report(**flags: Any) -> None:
    """Write a survey's report: one page of HTML, to send or to print.

    INPUTS are whatever `process` takes, or one GeoTIFF of ours, which shows no cross-lines.
    """
    judge_and_tell(**flags)
