"""How high a scene's objects stand on a surface."""

from dataclasses import dataclass

import numpy as np

from ..simulator.scenes import Scene
from ..simulator.scenes.raster import Raster
from ..simulator.scenes.solids import Solids
from .differences import centres_in

_PROBES = ((0, 0), (-0.4, -0.4), (-0.4, 0.4), (0.4, -0.4), (0.4, 0.4))  # in cells, from the centre


@dataclass(frozen=True)
class ObjectHeight:
    """In metres over the bare ground, at the highest of the measured cells that touch it."""

    number: int
    name: str
    true_m: float
    mean_m: float
    highest_m: float


def object_heights(surface: Raster, scene: Scene) -> list[ObjectHeight]:
    """Of those objects that a measured cell touches."""
    east, north = centres_in(scene.site.crs, surface, surface.is_measured)
    bands = [band[surface.is_measured] for band in (surface.heights, surface.highest)]
    cell_m, found = surface.pixel_m, []
    for number, feature in enumerate(scene.features, 1):
        solids = Solids(feature.solids)
        near = np.flatnonzero(solids.may_cover(east, north, cell_m))
        tops = [solids.tops(east[near] + x * cell_m, north[near] + y * cell_m) for x, y in _PROBES]
        cells = near[~np.isnan(tops).all(axis=0)]
        if len(cells):
            bare = scene.feet(feature, east[cells], north[cells]) + scene.site.zero.altitude_m
            mean_m, highest_m = (float(np.max(band[cells] - bare)) for band in bands)
            found.append(ObjectHeight(number, feature.name, feature.proud_m, mean_m, highest_m))
    return found
