"""`rossurface angular-response`"""

from pathlib import Path
from typing import Any

import click

from ..settings.setups import given_values
from .options import FILE, inputs_argument, overwrite_option, setting_options, setup_option
from .output import tell

_SETTINGS = ["topic", "profile", "mount_deg", "range_m", "spikes"]


@click.command("angular-response")
@inputs_argument
@click.option("--out", required=True, type=FILE, help="The .csv file to write.")
@click.option("--plot", type=FILE, help="Also draws it: .png, .svg or .pdf.")
@overwrite_option
@setup_option
@setting_options(_SETTINGS)
def angular_response(
    inputs: tuple[Path, ...], out: Path, plot: Path | None, overwrite: bool, **flags: Any
) -> None:
    """Measure how backscatter falls off with the beam's angle.

    INPUTS are bags or recordings. Give the curve to --backscatter-curve, with
    --backscatter-correction empirical. For a bag, the profile is multibeam if the topic is a
    SonarDetections, and else sea-bed.
    """
    values = {name: text for name, text in given_values(flags).items() if name in _SETTINGS}

    from ..batch.backscatter import measure_curve

    tell(measure_curve(inputs, values, out, plot, overwrite))
