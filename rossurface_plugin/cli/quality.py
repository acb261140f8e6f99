"""`rossurface quality`, and the part that `report` shares with it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ..errors import SettingError
from ..settings.checking import CheckSettings
from ..settings.export import ExportSettings
from ..survey.settings import COVERAGE_SPECS
from .areas import area_option, areas_from, only_option
from .inputs import input_options, inputs_from
from .options import (
    FILE,
    Sectioned,
    combined,
    declared_from,
    declared_options,
    given_texts,
    json_option,
    overwrite_option,
)
from .output import print_outcome, progress_bar

_GAP = COVERAGE_SPECS["gap_m"]
quality_options = combined(
    area_option,
    only_option,
    click.option(f"--{_GAP.flag}", metavar="N", help=f"{_GAP.help}  [m; default: 3 cells]"),
    click.option("--objects", type=FILE, help="A .geojson or .csv file to write the objects to."),
    declared_options(ExportSettings, ["units"]),
    declared_options(CheckSettings),
    overwrite_option,
    input_options,
    json_option,
)


@click.command(cls=Sectioned)
@quality_options
def quality(**flags: Any) -> None:
    """Check an IHO order or ASPRS class, and list objects.

    INPUTS are the same as for `process`, or one exported GeoTIFF. A GeoTIFF has no cross-lines.
    """
    assess_and_print(**flags)


def assess_and_print(
    area: Path | None,
    only: tuple[str, ...],
    gap_size: str | None,
    objects: Path | None,
    overwrite: bool,
    as_json: bool,
    out: Path | None = None,
    title: str = "",
    volumes: dict[str, str] | None = None,
    **flags: Any,
) -> None:
    gap_m, units = _GAP.read(gap_size), declared_from(ExportSettings, flags).units
    checking = given_texts(CheckSettings, flags)
    if area is None and (only or gap_m):
        raise SettingError("--only and --gap-size need the planned areas. Give --area too.")
    inputs, areas = inputs_from(flags), areas_from(area, only) if area else []
    inputs = replace(inputs, also_read=[*inputs.also_read, area])

    from ..batch.quality import assess_survey

    with progress_bar("Checking") as progress:
        outcome = assess_survey(
            inputs,
            areas,
            gap_m,
            objects,
            out,
            title,
            progress,
            overwrite=overwrite,
            units=units,
            checking=checking,
            volumes=volumes,
        )
    print_outcome(outcome, as_json)
