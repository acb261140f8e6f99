"""`rossurface compare`"""

from pathlib import Path
from typing import Any

import click

from ..errors import SettingError
from ..simulator import Scenario
from .options import FILE, declared_from, json_option, overwrite_option
from .output import say, tell


@click.command()
@click.argument("surface", required=False, type=FILE)
@click.option("--scene", help="The simulator's scene, or an elevation raster, to take as true.")
@click.option(
    "--home", metavar="LATITUDE,LONGITUDE[,ALTITUDE]", help="As it was given to simulate."
)
@click.option("--water-level", "water_level_m", metavar="N", help="As it was given to simulate.")
@click.option("--reference", type=FILE, help="A DEM or an earlier survey, in place of a scene.")
@click.option("--map", "picture", type=FILE, help="Draws a map: .png, .jpg, .pdf or .svg.")
@click.option("--difference", is_flag=True, help="The map shows the difference, not the heights.")
@click.option(
    "--extent", "area", metavar="WEST,SOUTH,EAST,NORTH", help="The map's edges, in its metres."
)
@click.option(
    "--resolution",
    "pixel_m",
    type=click.FloatRange(0, min_open=True),
    metavar="N",
    help="The map's pixel, in metres.",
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
    """Set a surface against a scene or an earlier surface.

    With --map and nothing to compare, it draws the surface or the scene alone.
    """
    compares = bool(surface and (flags["scene"] or reference))
    if not compares and (
        reference or difference or as_json or not (picture and (surface or flags["scene"]))
    ):
        raise SettingError("Give a surface with --scene or --reference, or one alone with --map.")
    if difference and not picture:
        raise SettingError("--difference is a kind of map: give --map too.")
    chosen = declared_from(Scenario, dict(flags))
    area = (chosen.area[0], chosen.area[1], chosen.area[2], chosen.area[3]) if chosen.area else None

    from ..batch.comparison import MapOptions, compare_surface
    from ..simulator import open_scene

    scene = flags["scene"] and open_scene(chosen.scene, chosen.home_place, chosen.water_level_m)
    wanted = MapOptions(picture, difference, area, pixel_m, overwrite) if picture else None
    tell(compare_surface(surface, reference, scene or None, wanted), as_json)
    if picture:
        say(f"Wrote {picture}", err=as_json)
