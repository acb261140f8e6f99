"""Compares a surface with a reference or a scene, as a table and a map."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..comparison import (
    Comparison,
    ObjectHeight,
    Raster,
    against_scene,
    against_surface,
    object_heights,
)
from ..export import check_target
from ..progress import Progress, ignore_progress, part
from ..simulator.scenes import Box, Scene
from .outcome import Outcome


@dataclass(frozen=True)
class MapOptions:
    path: Path
    of_difference: bool = False
    extent: Box | None = None
    pixel_m: float | None = None
    overwrite: bool = False


def compare_surface(
    surface: Path | None,
    reference: Path | None,
    scene: Scene | None,
    picture: MapOptions | None,
    progress: Progress = ignore_progress,
) -> Outcome:
    """With nothing to compare, it only draws the surface or the scene."""
    if picture:
        from ..comparison.drawing import check_picture_name  # matplotlib is slow to import

        check_picture_name(picture.path)
        check_target(picture.path, picture.overwrite, [surface, reference])
    raster, result, outcome = Raster(surface) if surface else None, None, Outcome([])
    progress(0.1)
    comparing = part(progress, 0.2, 0.7)
    if raster and reference:
        result = against_surface(raster, Raster(reference), comparing)
    elif raster and scene:
        result = against_scene(raster, scene, comparing)
    progress(0.7)
    if result:
        outcome = _outcome(result, object_heights(result.surface, scene) if scene else [])
    progress(0.8)
    if picture:
        _draw(picture, raster, scene, result, part(progress, 0.8, 1))
    return outcome


def _draw(
    picture: MapOptions,
    raster: Raster | None,
    scene: Scene | None,
    result: Comparison | None,
    progress: Progress,
) -> None:
    from ..comparison.drawing import draw_map  # matplotlib is slow to import
    from ..comparison.map_image import scene_image, surface_image

    extent, pixel_m = picture.extent, picture.pixel_m
    if raster is None:
        assert scene
        image = scene_image(scene, extent, pixel_m)
    elif result and picture.of_difference:
        title = f"{raster.path.name} minus {result.reference}"
        image = surface_image(raster, title, scene, extent, pixel_m, result.differences)
    else:
        image = surface_image(raster, raster.path.name, scene, extent, pixel_m)
    progress(0.4)
    draw_map(image, picture.path)


def _outcome(result: Comparison, objects: list[ObjectHeight]) -> Outcome:
    kinds = {"measured": result.measured, "filled": result.filled}
    heads = ("bias", "RMS", "median", "80 %", "95 %", "99 %", "worst")
    lines = [
        f"{result.surface.path} minus {result.reference}, in centimetres:",
        f"{'cells':>20}" + "".join(f"{head:>8}" for head in heads),
    ]
    for name, errors in kinds.items():
        cells, *sizes = asdict(errors).values() if errors else [0]
        shown = (f"{100 * size:{'' if at else '+'}8.1f}" for at, size in enumerate(sizes))
        lines.append(f"{name:<9}{cells:>11,}{''.join(shown)}")
    if objects:
        lines += ["", f"{'Metres over the ground':<24}{'true':>6}{'mean':>8}{'highest':>9}"]
    for each in objects:
        heights = f"{each.true_m:6.2f}{each.mean_m:8.2f}{each.highest_m:9.2f}"
        lines.append(f"{each.number:>2} {each.name:<21}{heights}")
    figures = {name: errors and _with_units(asdict(errors)) for name, errors in kinds.items()}
    warnings = [result.warning] if result.warning else []
    return Outcome(lines, warnings, figures | {"objects": [asdict(each) for each in objects]})


def _with_units(errors: dict[str, Any]) -> dict[str, Any]:
    return {name if name == "cells" else f"{name}_m": value for name, value in errors.items()}
