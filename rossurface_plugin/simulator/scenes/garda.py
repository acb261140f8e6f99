"""5 km² of Lake Garda with twelve objects, on plain ground or on difficult ground."""

import numpy as np

from ...events import GeodeticPosition
from ...kernel import Floats
from ..site import SceneFrame
from . import garda_bed, garda_objects
from .ground import Ground
from .relief import scatter
from .scene import Land, Scene
from .solids import Solid, box, ellipsoid

_SITE = SceneFrame(GeodeticPosition(45.4960, 10.6490, 65.0))
_BOUNDS, _OBJECT_FIELD = (0, 0, 2500, 2000), (160, 195, 540, 595)


def garda() -> Scene:
    return _scene("garda", Ground(garda_bed.lake(garda_objects.pins(_SITE))), [], pipe_span_m=0)


def garda_complex() -> Scene:
    ground = Ground(garda_bed.with_difficult_ground(garda_bed.lake(garda_objects.pins(_SITE))))
    field = scatter(45, 4) * (56, 48, 1, 1) + (222, 236, 0, 0)  # south of the wreck
    return _scene("garda-complex", ground, _boulders(ground, field, 1.8), pipe_span_m=14)


def _scene(name: str, ground: Ground, solids: list[Solid], pipe_span_m: float) -> Scene:
    features = garda_objects.features(_SITE, ground, pipe_span_m)
    on_moraine = scatter(60, 2) * (90, 900, 1, 1) + (205, 700, 0, 0)
    on_moraine[:, 0] += garda_bed.moraine_east(on_moraine[:, 1])
    erratics = scatter(25, 3) * (600, 750, 1, 1) + (120, 660, 0, 0)
    solids = solids + _boulders(ground, on_moraine, 2.5) + _boulders(ground, erratics, 3.0)
    solids += _large_wreck(ground) + [solid for feature in features for solid in feature.solids]
    return Scene(name, _SITE, Land(ground, solids), _BOUNDS, _OBJECT_FIELD, "boat", features)


def _boulders(ground: Ground, rows: Floats, tallest_m: float) -> list[Solid]:
    """Each row holds east, north, a share of the size and a share of a turn."""
    beds = ground.heights(rows[:, 0], rows[:, 1])
    return [
        ellipsoid(
            (east, north, bed),
            np.array([2.6, 2, 2]) * tallest_m * (0.25 + 0.75 * size**2),
            180 * turn,
        )
        for (east, north, size, turn), bed in zip(rows, beds, strict=True)
    ]


def _large_wreck(ground: Ground) -> list[Solid]:
    east, north = 1290.0, 300.0
    bed = ground.height(east, north)
    return [
        box((east, north, bed), (28, 6.5, 6), 10),
        box((east, north - 1, bed), (8, 4, 10.4), 10),
    ]
