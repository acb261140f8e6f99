"""The contents of a map, resampled to pixels that are aligned with true north."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pyproj import Transformer

from ..errors import SettingError
from ..kernel import Floats
from ..simulator.raster import Raster
from ..simulator.scenes import Box, Feature, Scene
from ..simulator.site import SceneFrame
from .differences import centres_in

_USUAL_PIXELS, MOST_PIXELS = 1400, 4000  # along the longer side


@dataclass(frozen=True)
class MapImage:
    """The southern row comes first."""

    title: str
    site: SceneFrame
    box: Box
    heights: Floats
    water_level_m: float | None
    features: Sequence[Feature]
    differences: Floats | None = None

    @property
    def pixel_m(self) -> float:
        return float((self.box[2] - self.box[0]) / self.heights.shape[1])


def scene_image(scene: Scene, extent: Box | None = None, pixel_m: float | None = None) -> MapImage:
    box, east, north = _pixels(extent or scene.bounds, pixel_m, finest_m=0.1)
    zero_m = scene.site.zero.altitude_m
    heights = scene.heights(east.ravel(), north.ravel()).reshape(east.shape) + zero_m
    level_m = zero_m if scene.has_water else None
    return MapImage(f"The scene {scene.name}", scene.site, box, heights, level_m, scene.features)


def surface_image(
    surface: Raster,
    title: str,
    scene: Scene | None = None,
    extent: Box | None = None,
    pixel_m: float | None = None,
    differences: Floats | None = None,
) -> MapImage:
    """Without a scene, the map is centred on the surface."""
    known = ~np.isnan(surface.heights)
    outline = np.zeros_like(known)
    for edge in (known.argmax(axis=1), -1 - known[:, ::-1].argmax(axis=1)):
        outline[np.arange(len(known)), edge] = True
    middle = [(line.min() + line.max()) / 2 for line in np.nonzero(outline & known)]
    site = scene.site if scene else SceneFrame(surface.place(*middle))
    east, north = centres_in(site.crs, surface, outline & known)
    margin_m = surface.pixel_m + 0.03 * max(np.ptp(east), np.ptp(north))
    around = (
        east.min() - margin_m,
        north.min() - margin_m,
        east.max() + margin_m,
        north.max() + margin_m,
    )
    box, east, north = _pixels(extent or around, pixel_m, finest_m=surface.pixel_m / 2)
    transformer = Transformer.from_crs(site.crs, surface.crs, always_xy=True)
    x, y = transformer.transform(east.ravel(), north.ravel())
    heights = surface.sample(x, y).reshape(east.shape)
    if differences is not None:
        differences = surface.sample(x, y, differences).reshape(east.shape)
    features = scene.features if scene else ()
    return MapImage(title, site, box, heights, surface.water_level_m, features, differences)


def _pixels(box: Box, pixel_m: float | None, finest_m: float) -> tuple[Box, Floats, Floats]:
    west, south, east, north = box
    longest_m = max(east - west, north - south)
    usual_m = max(longest_m / _USUAL_PIXELS, finest_m)
    pixel_m = pixel_m or (math.ceil(usual_m) if usual_m > 1 else usual_m)
    if not 1 < longest_m / pixel_m <= MOST_PIXELS:
        raise SettingError(
            f"A map must be 2 to {MOST_PIXELS:,} pixels long, and this one covers "
            f"{longest_m:,.0f} m. Change the pixel size (--resolution) or the extent (--extent)."
        )
    columns, rows = (max(math.ceil(side / pixel_m), 2) for side in (east - west, north - south))
    easts, norths = np.meshgrid(
        west + (np.arange(columns) + 0.5) * pixel_m, south + (np.arange(rows) + 0.5) * pixel_m
    )
    return (west, south, west + columns * pixel_m, south + rows * pixel_m), easts, norths
