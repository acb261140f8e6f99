"""`rossurface plan`"""

import json
from pathlib import Path
from typing import Any

import click

from ..survey.settings import POSITION, CoverageSettings, PlanSettings
from .declared import (
    area_argument,
    areas_from,
    check_not_the_area,
    declared_from,
    declared_options,
    json_option,
    only_option,
)
from .output import say


@click.command()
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
    "--gaps",
    "surface",
    metavar="SURFACE",
    type=click.Path(path_type=Path),
    help="Plans only the infill of this surface's gaps.",
)
@declared_options(CoverageSettings, ["gap_m"])
@click.option(
    "--out",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A .waypoints, .plan or .gpx file to write. Repeatable.",
)
@json_option
def plan(
    area: Path,
    only: tuple[str, ...],
    start: str | None,
    surface: Path | None,
    out: tuple[Path, ...],
    as_json: bool,
    **flags: Any,
) -> None:
    """Plan the lanes over an area, or the infill of its gaps.

    AREA is GeoJSON, a GeoPackage, a Shapefile, KML, KMZ, a .poly or a .plan.
    """
    settings, position = declared_from(PlanSettings, flags), POSITION.read(start)
    coverage_settings = declared_from(CoverageSettings, flags)

    from ..export.mission import check_mission_target, write_mission
    from ..survey.coverage import Coverage
    from ..survey.gaps import whole_gaps
    from ..survey.infill import plan_infill
    from ..survey.planner import plan_survey
    from ..survey.surface_files import read_tally

    areas = areas_from(area, only)
    for path in out:
        check_mission_target(path)
        check_not_the_area(path, area)
    if surface:
        tally = read_tally(surface, areas)
        gaps = whole_gaps(Coverage(areas, tally, coverage_settings).gaps.pieces.values())
        planned = plan_infill(areas, gaps, tally.crs, settings, position)
    else:
        planned = plan_survey(areas, settings, position)
    for path in out:
        write_mission(planned.mission, path)
    for warning in planned.warnings:
        say(f"Warning: {warning}", err=True)
    if as_json:
        click.echo(json.dumps({"areas": [each.name for each in areas]} | planned.as_json()))
        return
    say(f"{', '.join(each.name for each in areas[:10])}: {planned.headline} · {planned.detail}")
    say(f"Wrote {', '.join(map(str, out))}" if out else "Nothing was written: give --out.")
