"""The water that keeps a margin from the land, and the router over it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import shapely

from ...errors import InputError
from ...navigation.projection import REACH_M
from ..shapes import NOTHING, Shape, grown, merged
from .router import Router

ROUNDING_M = 0.05  # MAVLink rounds a place by up to a centimetre
_MOST_CORNERS = 2000  # a more detailed shore is simplified, with extra clearance
_DENT_M = 1.0  # a shallower bend in an outline is inexact drawing, not a headland


@dataclass(frozen=True)
class Clearance:
    """A vehicle stays within `bounds` and off `land`. A shore needs the margin, as land does."""

    bounds: Shape
    land: Shape
    has_shore: bool
    _waters: dict[float, Shape] = field(default_factory=dict, init=False)

    def water(self, margin_m: float) -> Shape:
        """Returns simplified water that nowhere comes within the margin."""
        if margin_m not in self._waters:
            self._waters[margin_m] = self._clear_by(margin_m)
        return self._waters[margin_m]

    def router(
        self,
        margin_m: float,
        water: Shape | None = None,
        beyond: Callable[[], Router] | None = None,
    ) -> Router:
        """In narrows, the router reduces the margin to a half, then a quarter, then to nothing.

        `beyond` gives the router for places that this water does not join at all.
        """

        def at(share: float, over: Shape | None = None) -> Router:
            over = self.water(share * margin_m) if over is None else over
            if not share * margin_m:
                return Router(over, beyond)
            less = share / 2 if share > 1 / 3 else 0.0
            slack_m = 1.01 * (share - less) * margin_m + ROUNDING_M / 2
            return Router(over, lambda: at(less), slack_m)

        share = next((n for n in (1, 0.5, 0.25) if not self.water(n * margin_m).is_empty), 0)
        return at(share, water)

    def _clear_by(self, margin_m: float) -> Shape:
        exact = self.bounds, self.land
        tolerance_m = max(ROUNDING_M / 2, margin_m / 8)
        while True:
            coarse = [each.simplify(tolerance_m) for each in exact]
            if shapely.get_num_coordinates(coarse).sum() <= _MOST_CORNERS:
                break
            if tolerance_m > REACH_M:
                raise InputError("The shore is too detailed to route along. Simplify it.")
            tolerance_m *= 1.5
        # The error of simplifying is measured, so that a plain rectangle loses no water.
        moved_m = [_moved_m(*pair, tolerance_m) for pair in zip(exact, coarse, strict=True)]
        off_m = 1.01 * margin_m + ROUNDING_M  # GEOS buffers to within a hundredth
        inner = grown(coarse[0], -moved_m[0] - (off_m if self.has_shore else ROUNDING_M))
        return merged([inner - grown(coarse[1], moved_m[1] + off_m)])


def headlands(outline: Shape, reach_m: float) -> Shape:
    """Returns the land that reaches into an outline or between its parts, and `reach_m` behind."""
    hull = outline.convex_hull
    outside = merged([hull - outline])
    deep = merged([outside & grown(hull, -_DENT_M)])
    found = merged([outside & deep.buffer(3 * _DENT_M, quad_segs=2)])  # without slivers
    if found.is_empty:
        return NOTHING
    # The reach is taken from where the land leaves the hull, so a spit's root is land too.
    roots = (found & hull.boundary.buffer(ROUNDING_M)).buffer(reach_m, quad_segs=4)
    return merged([found, roots - outline])


def _moved_m(shape: Shape, simplified: Shape, tolerance_m: float) -> float:
    """Returns an upper bound on the distance from a corner to the simplified outline."""
    if shape.is_empty:
        return 0.0
    outline = simplified.boundary
    shapely.prepare(outline)
    corners = shapely.points(shapely.get_coordinates(shape))
    steps = (tolerance_m * share for share in (0.1, 0.5, 1.001, 2))
    return next((m for m in steps if shapely.dwithin(outline, corners, m).all()), 4 * tolerance_m)
