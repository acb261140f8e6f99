"""`rossurface plan`"""

from pathlib import Path
from typing import Any

import click

from ..survey.settings import POSITION, CoverageSettings, PlanSettings
from .areas import area_argument, areas_from, only_option
from .options import FILE, Sectioned, declared_from, declared_options, json_option, overwrite_option
from .output import print_outcome, say


@click.command(cls=Sectioned)
@area_argument
@only_option
@declared_options(PlanSettings)
@click.option(
    "--from",
    "start",
    metavar="LATITUDE,LONGITUDE",
    help="Where the vehicle is.  [default: the launch point]",
)
@click.option(
    "--infill",
    "surface",
    metavar="SURFACE",
    type=FILE,
    help="Plans only the lines that fill this surface's gaps.",
)
@declared_options(CoverageSettings, ["gap_m"])
@click.option(
    "--out",
    multiple=True,
    type=FILE,
    help="A .waypoints, .plan or .gpx file to write. Repeatable.",
)
@overwrite_option
@json_option
def plan(
    area: Path,
    only: tuple[str, ...],
    start: str | None,
    surface: Path | None,
    out: tuple[Path, ...],
    overwrite: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Plan survey lines over an area, or over its gaps.

    AREA is GeoJSON, a GeoPackage, a Shapefile, KML, KMZ, a .poly or a .plan.
    """
    settings, position = declared_from(PlanSettings, flags), POSITION.read(start)
    coverage_settings = declared_from(CoverageSettings, flags)

    from ..batch.areas import cover, plan_missions
    from ..export import check_target

    areas = areas_from(area, only)
    for path in out:
        check_target(path, overwrite, [area])
    covered = cover(surface, areas, coverage_settings)[0] if surface else None
    print_outcome(plan_missions(areas, settings, out, position, covered)[1], as_json)
    if not (out or as_json):
        say("Nothing was written. To save the mission, give --out.")
