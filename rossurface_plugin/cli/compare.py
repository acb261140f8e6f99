"""`rossurface compare`"""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import SettingError
from ..simulator import Scenario
from .declared import declared_from
from .output import say

if TYPE_CHECKING:
    from ..comparison import Comparison, ObjectHeight

_FILE = click.Path(path_type=Path)


@click.command()
@click.argument("surface", required=False, type=_FILE)
@click.option("--scene", help="The simulator's scene, or an elevation raster, to take as true.")
@click.option("--home", metavar="LAT,LON[,ALT]", help="As it was given to simulate.")
@click.option("--water-level", "water_level_m", metavar="N", help="As it was given to simulate.")
@click.option("--against", "earlier", type=_FILE, help="An earlier surface, in place of a scene.")
@click.option("--map", "picture", type=_FILE, help="Draws a map: .png, .jpg, .pdf or .svg.")
@click.option("--difference", is_flag=True, help="The map shows the difference, not the heights.")
@click.option("--area", metavar="WEST,SOUTH,EAST,NORTH", help="The map's edges, in its metres.")
@click.option(
    "--resolution",
    "pixel_m",
    type=click.FloatRange(0, min_open=True),
    metavar="N",
    help="The map's pixel, in metres.",
)
@click.option("--json", "as_json", is_flag=True, help="Prints the figures as JSON, in metres.")
def compare(
    surface: Path | None,
    earlier: Path | None,
    picture: Path | None,
    difference: bool,
    pixel_m: float | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Set a surface against a scene or an earlier surface.

    With --map and nothing to compare, it draws the surface or the scene alone.
    """
    compares = bool(surface and (flags["scene"] or earlier))
    if not compares and (
        earlier or difference or as_json or not (picture and (surface or flags["scene"]))
    ):
        raise SettingError("Give a surface with --scene or --against, or either alone with --map.")
    if difference and not picture:
        raise SettingError("--difference is a kind of map: give --map too.")
    chosen = declared_from(Scenario, dict(flags))
    area = (chosen.area[0], chosen.area[1], chosen.area[2], chosen.area[3]) if chosen.area else None

    from ..comparison import Raster, against_scene, against_surface, object_heights
    from ..simulator import open_scene

    scene = flags["scene"] and open_scene(chosen.scene, chosen.home_place, chosen.water_level_m)
    raster, result = Raster(surface) if surface else None, None
    if raster and compares:
        result = (
            against_surface(raster, Raster(earlier)) if earlier else against_scene(raster, scene)
        )
        _report(result, object_heights(raster, scene) if scene else [], as_json)
    if picture:
        from ..comparison.drawing import draw_map
        from ..comparison.sheet import scene_sheet, surface_sheet

        if raster is None:
            sheet = scene_sheet(scene, area, pixel_m)
        elif result and difference:
            title = f"{raster.path.name} less {result.reference}"
            sheet = surface_sheet(raster, title, scene, area, pixel_m, result.differences)
        else:
            sheet = surface_sheet(raster, raster.path.name, scene, area, pixel_m)
        draw_map(sheet, picture)
        say(f"Wrote {picture}", err=as_json)


def _report(result: Comparison, objects: list[ObjectHeight], as_json: bool) -> None:
    if result.warning:
        say(f"Warning: {result.warning}", err=True)
    kinds = {"measured": result.measured, "filled": result.filled}
    if as_json:
        figures = {name: errors and asdict(errors) for name, errors in kinds.items()}
        say(json.dumps(figures | {"objects": [asdict(each) for each in objects]}))
        return
    say(f"{result.surface.path} less {result.reference}, in centimetres:")
    heads = ("bias", "RMS", "median", "80 %", "95 %", "99 %", "worst")
    say(f"{'cells':>20}" + "".join(f"{head:>8}" for head in heads))
    for name, errors in kinds.items():
        cells, *sizes = asdict(errors).values() if errors else [0]
        shown = (f"{100 * size:{'' if at else '+'}8.1f}" for at, size in enumerate(sizes))
        say(f"{name:<9}{cells:>11,}{''.join(shown)}")
    if objects:
        say("")
        say(f"{'Metres over the ground':<24}{'true':>6}{'mean':>8}{'highest':>9}")
    for each in objects:
        heights = f"{each.true_m:6.2f}{each.mean_m:8.2f}{each.highest_m:9.2f}"
        say(f"{each.number:>2} {each.name:<21}{heights}")
