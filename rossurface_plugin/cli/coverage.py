"""`rossurface coverage`"""

from pathlib import Path
from typing import Any

import click

from ..survey.settings import CoverageSettings
from .areas import area_argument, areas_from, only_option
from .options import FILE, declared_from, declared_options, json_option, overwrite_option
from .output import print_outcome


@click.command()
@click.argument("surface", type=FILE)
@area_argument
@only_option
@declared_options(CoverageSettings)
@click.option("--out", type=FILE, help="A .geojson file to write the gaps to.")
@overwrite_option
@json_option
def coverage(
    surface: Path,
    area: Path,
    only: tuple[str, ...],
    out: Path | None,
    overwrite: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Show a surface's coverage of each area, and its gaps.

    SURFACE is a GeoTIFF exported by ROS Surface. AREA is a file of areas, as for `plan`.
    """
    settings = declared_from(CoverageSettings, flags)

    from ..batch.areas import cover
    from ..export import check_target
    from ..export.gaps import write_gaps

    areas = areas_from(area, only)
    if out:
        check_target(out, overwrite, [area, surface])
    covered, outcome = cover(surface, areas, settings)
    if out:
        write_gaps(covered.gaps, covered.crs, out)
    print_outcome(outcome, as_json)
