"""What `quality` and `report` share."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ..errors import SettingError
from ..survey.settings import COVERAGE_SPECS
from .areas import area_option, areas_from, only_option
from .inputs import input_options, inputs_from
from .options import FILE, json_option, overwrite_option
from .output import progress_bar, tell

_GAP = COVERAGE_SPECS["gap_m"]
_OPTIONS = (
    area_option,
    only_option,
    click.option(f"--{_GAP.flag}", metavar="N", help=f"{_GAP.help}  [m; default: 3 cells]"),
    click.option("--objects", type=FILE, help="Writes the objects: a .geojson or a .csv."),
    overwrite_option,
    input_options,
    json_option,
)


def judging_options(command: Callable[..., None]) -> Callable[..., None]:
    for decorate in reversed(_OPTIONS):
        command = decorate(command)
    return command


def judge_and_tell(
    area: Path | None,
    only: tuple[str, ...],
    gap_size: str | None,
    objects: Path | None,
    overwrite: bool,
    as_json: bool,
    out: Path | None = None,
    title: str = "",
    **flags: Any,
) -> None:
    gap_m = _GAP.read(gap_size)
    if area is None and (only or gap_m):
        raise SettingError("--only and --gap-size are of the planned areas: give --area too.")
    inputs, areas = inputs_from(flags), areas_from(area, only) if area else []
    inputs = replace(inputs, also_read=[*inputs.also_read, area])

    from ..batch.quality import assess_survey

    with progress_bar("Checking") as progress:
        outcome = assess_survey(
            inputs, areas, gap_m, objects, out, title, progress, overwrite=overwrite
        )
    tell(outcome, as_json)
