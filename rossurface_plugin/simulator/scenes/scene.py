"""A scene: a shape for rays to hit, its place on the Earth, and its default survey."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ...events import GeodeticPosition, Triple
from ...kernel import Floats
from ..site import SceneFrame
from .ground import Ground
from .solids import Solid, Solids

Box = tuple[float, float, float, float]  # west, south, east, north
_OUTSKIRTS_M = 10_000.0


class Shape(Protocol):
    def shorten(self, origins: Floats, directions: Floats, ranges: Floats) -> None:
        """Cut each range back to where its ray first meets the shape."""

    def heights(self, east: Floats, north: Floats) -> Floats:
        """Returns the highest surface at each place, or NaN where there is none."""


@dataclass(frozen=True)
class Feature:
    """An object that a survey ought to find. A scene numbers them from 1."""

    name: str
    east: float
    north: float
    proud_m: float
    solids: Sequence[Solid]
    is_draped: bool = False  # it follows the ground, where others stand on their middle


class Land:
    """Ground, and solids on it."""

    def __init__(self, ground: Ground, solids: Sequence[Solid] = ()) -> None:
        self.ground, self._solids = ground, Solids(solids)

    def shorten(self, origins: Floats, directions: Floats, ranges: Floats) -> None:
        self.ground.shorten(origins, directions, ranges)
        self._solids.shorten(origins, directions, ranges)

    def heights(self, east: Floats, north: Floats) -> Floats:
        return np.fmax(self.ground.heights(east, north), self._solids.tops(east, north))


@dataclass(frozen=True)
class Scene:
    """All coordinates are in the frame of `site`. Any water is at a height of 0."""

    name: str
    site: SceneFrame
    shape: Shape
    bounds: Box  # of what is worth drawing
    survey: Box  # what the scene's own survey lines cover, starting in the south-west
    vehicle: str  # the kind that suits it
    features: Sequence[Feature] = ()
    route: Sequence[Triple] = ()  # used in place of survey lines, in a cave

    @property
    def has_water(self) -> bool:
        return self.vehicle != "copter"

    @property
    def home(self) -> Triple:
        """Where a vehicle starts, on the water or the ground."""
        east, north = (self.route[0] if self.route else self.survey)[:2]
        return east, north, self.top(east, north)

    def holds(self, place: GeodeticPosition) -> bool:
        east, north, _ = self.site.local(place)
        return (
            self.bounds[0] <= east <= self.bounds[2] and self.bounds[1] <= north <= self.bounds[3]
        )

    def top(self, east: float, north: float) -> float:
        """Returns the height at which a vehicle rests: the water, or else the ground."""
        return 0.0 if self.has_water else float(np.nan_to_num(self.height(east, north)))

    def moved_to(self, home: GeodeticPosition) -> "Scene":
        return replace(self, site=SceneFrame.with_point_at(*self.home, home))

    def heights(self, east: Floats, north: Floats) -> Floats:
        return self.shape.heights(np.asarray(east, float), np.asarray(north, float))

    def bare_heights(self, east: Floats, north: Floats) -> Floats:
        return (self.shape.ground if isinstance(self.shape, Land) else self).heights(east, north)

    def feet(self, feature: Feature, east: Floats, north: Floats) -> Floats:
        """Returns the ground level from which an object's height is measured, at each place."""
        if not feature.is_draped:
            east, north = np.full_like(east, feature.east), np.full_like(east, feature.north)
        return self.bare_heights(east, north)

    def is_near(self, east: Floats, north: Floats) -> NDArray[np.bool_]:
        """Invented ground is endless, so this tests whether places belong to the scene."""
        west, south, *far = self.bounds
        beyond = np.maximum.reduce([west - east, south - north, east - far[0], north - far[1]])
        return np.asarray(beyond < _OUTSKIRTS_M)

    def height(self, east: float, north: float) -> float:
        return float(self.heights(np.array([east]), np.array([north]))[0])

    def cast(self, origins: Floats, directions: Floats, reach_m: float) -> Floats:
        """Returns the range along each unit ray, or infinity if it hits nothing within reach."""
        directions = np.ascontiguousarray(directions, float)
        origins = np.array(np.broadcast_to(origins, directions.shape), float, order="C")
        ranges = np.full(len(directions), float(reach_m))
        self.shape.shorten(origins, directions, ranges)
        ranges[ranges >= reach_m] = np.inf
        return ranges
