"""`rossurface compare`"""

from pathlib import Path
from typing import Any

import click

from ..errors import SettingError
from ..simulator import Scenario
from .options import FILE, declared_from, json_option, overwrite_option
from .output import print_outcome, say


@click.command()
@click.argument("surface", required=False, type=FILE)
@click.option("--scene", help="The true ground: a simulator's scene, or an elevation raster.")
@click.option(
    "--home", metavar="LATITUDE,LONGITUDE[,ALTITUDE]", help="The value given to `simulate`."
)
@click.option("--water-level", "water_level_m", metavar="N", help="The value given to `simulate`.")
@click.option("--reference", type=FILE, help="A DEM or an earlier survey, instead of a scene.")
@click.option("--map", "picture", type=FILE, help="Draws a map: .png, .jpg, .pdf or .svg.")
@click.option("--difference", is_flag=True, help="Maps the differences instead of the heights.")
@click.option(
    "--extent", "area", metavar="WEST,SOUTH,EAST,NORTH", help="The map's edges, in metres."
)
@click.option(
    "--resolution",
    "pixel_m",
    type=click.FloatRange(0, min_open=True),
    metavar="N",
    help="The map's pixel size, in metres.",
)
@overwrite_option
@json_option
def compare(
    surface: Path | None,
    reference: Path | None,
    picture: Path | None,
    difference: bool,
    pixel_m: float | None,
    overwrite: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Compare a surface with a scene or an earlier surface.

    If there is nothing to compare with, --map draws the surface or the scene alone.
    """
    compares = bool(surface and (flags["scene"] or reference))
    if not compares and (
        reference or difference or as_json or not (picture and (surface or flags["scene"]))
    ):
        raise SettingError("Give a surface with --scene or --reference, or give --map to draw one.")
    if difference and not picture:
        raise SettingError("--difference needs a map. Give --map too.")
    chosen = declared_from(Scenario, dict(flags))
    area = (chosen.area[0], chosen.area[1], chosen.area[2], chosen.area[3]) if chosen.area else None

    from ..batch.comparison import MapOptions, compare_surface
    from ..simulator import open_scene

    scene = flags["scene"] and open_scene(chosen.scene, chosen.home_place, chosen.water_level_m)
    wanted = MapOptions(picture, difference, area, pixel_m, overwrite) if picture else None
    print_outcome(compare_surface(surface, reference, scene or None, wanted), as_json)
    if picture:
        say(f"Wrote {picture}", err=as_json)
