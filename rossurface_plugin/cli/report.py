"""`rossurface report`"""

from typing import Any

import click

from .options import FILE, Sectioned
from .quality import assess_and_print, quality_options


@click.command(cls=Sectioned)
@click.option("--out", required=True, type=FILE, help="The .html file to write.")
@click.option("--title", default="", help="The page's heading, such as the site and the client.")
@quality_options
def report(**flags: Any) -> None:
    """Write a survey's report as one HTML page.

    INPUTS are the same as for `process`, or one exported GeoTIFF. A GeoTIFF has no cross-lines.
    """
    assess_and_print(**flags)
