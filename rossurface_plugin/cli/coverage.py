"""`rossurface coverage`"""

import json
from pathlib import Path
from typing import Any

import click

from ..survey.settings import CoverageSettings
from ..survey.words import counted, size_text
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
@click.argument("surface", type=click.Path(path_type=Path))
@area_argument
@only_option
@declared_options(CoverageSettings)
@click.option(
    "--out", type=click.Path(path_type=Path), help="A .geojson file to write the gaps to."
)
@json_option
def coverage(
    surface: Path, area: Path, only: tuple[str, ...], out: Path | None, as_json: bool, **flags: Any
) -> None:
    """Say how much of each area a surface covers, and find its gaps.

    SURFACE is a GeoTIFF of ours. AREA is any file that `plan` takes.
    """
    settings = declared_from(CoverageSettings, flags)

    from ..export.gaps import write_gaps
    from ..survey.coverage import Coverage
    from ..survey.gaps import whole_gaps
    from ..survey.surface_files import read_tally

    areas = areas_from(area, only)
    check_not_the_area(out, area)
    found = Coverage(areas, read_tally(surface, areas), settings)
    gaps = whole_gaps(found.gaps.pieces.values())
    if out:
        write_gaps(gaps, found.tally.crs, out)
    sizes_m2 = [gap.area for gap in gaps]
    if as_json:
        figures = {"count": len(gaps), "area_m2": sum(sizes_m2), "size_m": found.gap_m}
        click.echo(
            json.dumps({"areas": [each.as_json() for each in found.report()], "gaps": figures})
        )
        return
    for report in found.report():
        say(report.line)
    sizes = f": {size_text(sum(sizes_m2))}, the largest {size_text(sizes_m2[0])}" if gaps else ""
    say(f"{counted(len(gaps), 'gap')} of {found.gap_m:.3g} m or wider{sizes}")
