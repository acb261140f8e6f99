"""`rossurface topics`"""

from typing import Any

import click

from .options import setting_options, settings_from, setup_option
from .output import say, warn


@click.command()
@setup_option
@setting_options(["ros_url", "ca_file"])
def topics(**flags: Any) -> None:
    """List the sensor topics that rosbridge offers."""
    settings = settings_from(flags)

    from ..sources import list_topics

    for name, short_type in list_topics(settings, warn=warn).items():
        say(f"{name}  {short_type}")
