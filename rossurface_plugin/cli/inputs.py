"""The input flags of `process`, `calibrate`, `quality` and `report`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ..settings import SPECS
from ..settings.setups import given_values
from .areas import areas_from
from .options import FILE, combined, inputs_argument, setting_options, setup_option

if TYPE_CHECKING:
    from ..batch.inputs import Inputs

input_options = combined(
    inputs_argument,
    setup_option,
    setting_options(name for name, spec in SPECS.items() if not spec.live_only),
    click.option(
        "--reject",
        multiple=True,
        type=FILE,
        help="Leaves out the soundings within this file's polygons. Repeatable.",
    ),
    click.option(
        "--reject-time",
        metavar="FROM/TO",
        multiple=True,
        help="Leaves out the soundings between two times, such as 2026-06-01T14:02/14:05:30. "
        "Times are local unless they end in Z or an offset. Repeatable.",
    ),
    click.option(
        "--with-cleared", is_flag=True, help="Also uses the data recorded before a Clear."
    ),
)


def inputs_from(flags: dict[str, Any]) -> Inputs:
    """Remove all other flags from `flags` first: what remains is read as settings."""
    from ..batch.inputs import Inputs, rejections_of

    paths, area_files, times, with_cleared = (
        flags.pop(name) for name in ("inputs", "reject", "reject_time", "with_cleared")
    )
    rejections = rejections_of([area for path in area_files for area in areas_from(path)], times)
    return Inputs(paths, given_values(flags), rejections, with_cleared, area_files)
