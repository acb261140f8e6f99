"""How high a scene's objects stand on a surface."""

from dataclasses import dataclass

import numpy as np

from ..simulator.raster import Raster
from ..simulator.scenes import Scene
from ..simulator.scenes.solids import Solids
from .differences import centres_in

_PROBES = ((0, 0), (-0.4, -0.4), (-0.4, 0.4), (0.4, -0.4), (0.4, 0.4))  # in cells, from the centre


@dataclass(frozen=True)
class ObjectHeight:
    """Heights above the bare ground, at the highest measured cell that touches the object."""

    number: int
    name: str
    true_m: float
    mean_m: float
    highest_m: float


def object_heights(surface: Raster, scene: Scene) -> list[ObjectHeight]:
    """Leaves out objects that no measured cell touches."""
    east, north = centres_in(scene.site.crs, surface, surface.is_measured)
    bands = [band[surface.is_measured] for band in (surface.heights, surface.highest)]
    cell_m, found = surface.pixel_m, []
    for number, feature in enumerate(scene.features, 1):
        solids = Solids(feature.solids)
        near = np.flatnonzero(solids.may_cover(east, north, cell_m))
        tops = [solids.tops(east[near] + x * cell_m, north[near] + y * cell_m) for x, y in _PROBES]
        top = np.fmax.reduce(tops)
        cells, top = near[~np.isnan(top)], top[~np.isnan(top)]
        if len(cells):
            feet = scene.feet(feature, east[cells], north[cells])
            bare = feet + scene.site.zero.altitude_m
            mean_m, highest_m = (float(np.max(band[cells] - bare)) for band in bands)
            # A pipeline stands higher than its stated size where it spans a hollow.
            spans_m = float(np.max(top - feet)) if feature.is_draped else 0.0
            true_m = max(feature.proud_m, spans_m)
            found.append(ObjectHeight(number, feature.name, true_m, mean_m, highest_m))
    return found
