"""The shortest way between two places that keeps to the water."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import shapely
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist
from shapely.geometry.polygon import orient
from shapely.ops import substring

from ...kernel import Floats, Integers
from ..shapes import Shape, edges_of, grown, nearest_point, polygons
from . import visibility

# Lines and transits touch the water's edge, so the walls are set this far behind it.
_LEEWAY_M = 0.005
_TOUCHING_M = 1e-6  # scipy reads a length of 0 as no edge
_CROSSING_M = 10_000.0  # makes a tour finish one pool before it crosses to another


class Pool:
    """One connected piece of water."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.reach = grown(shape, _LEEWAY_M / 2)
        shapely.prepare(self.reach)

    @cached_property
    def _walls(self) -> Floats:
        return visibility.walls_of(edges_of(grown(self.shape, _LEEWAY_M)))

    @cached_property
    def _corners(self) -> Floats:
        found = []
        for ring in shapely.get_rings(orient(self.shape)):  # the water is on the left of each
            here = shapely.get_coordinates(ring)[:-1]
            sides = [np.roll(here, shift, axis=0) - here for shift in (1, -1)]
            back, on = (each / np.hypot(*each.T)[:, None] for each in sides)
            is_reflex = back[:, 0] * on[:, 1] > back[:, 1] * on[:, 0]
            found.append(np.hstack([here, here + back, here + on])[is_reflex])
        return np.vstack(found)

    @cached_property
    def _ways(self) -> tuple[Floats, Integers]:
        """For each pair of corners, holds the path's length and its last corner but one."""
        if not len(self._corners):
            return np.zeros((0, 0)), np.zeros((0, 0), np.int64)
        seen = self._seen_from(self._corners[:, :2])
        both_ways = np.maximum(np.maximum(seen, seen.T), _TOUCHING_M)
        lengths, previous = shortest_path(both_ways, "D", return_predecessors=True)
        return lengths, previous

    def _seen_from(self, points: Floats) -> Floats:
        return visibility.to_corners(np.ascontiguousarray(points), self._corners, self._walls)

    def distances(self, points: Floats) -> Floats:
        return visibility.between(points, self._seen_from(points), self._ways[0], self._walls)

    def way(self, start: Floats, end: Floats) -> Floats:
        ends = np.array([start, end])
        if visibility.in_sight(ends[0], ends[1], self._walls):
            return ends
        lengths, previous = self._ways
        out, back = self._seen_from(ends)
        firsts, lasts = np.flatnonzero(np.isfinite(out)), np.flatnonzero(np.isfinite(back))
        totals = out[firsts, None] + lengths[np.ix_(firsts, lasts)] + back[lasts]
        if not np.isfinite(totals).any():
            return ends  # `NavigableWater.hazards` checks every leg afterwards
        row, column = np.unravel_index(totals.argmin(), totals.shape)
        bends = [lasts[column]]
        while bends[-1] != firsts[row]:
            bends.append(previous[firsts[row], bends[-1]])
        return np.vstack([start, self._corners[bends[::-1], :2], end])

    def nearest(self, point: Floats) -> Floats:
        is_inside = shapely.intersects_xy(self.reach, *point)
        return point if is_inside else nearest_point(self.shape, point)


class Router:
    """Finds paths in the water, and uses the `wider` router only between separate pools.

    The wider router has the same water with `slack_m` less margin, or else includes the land.
    """

    def __init__(
        self, water: Shape, wider: Callable[[], "Router"] | None = None, slack_m: float = 0.0
    ) -> None:
        self._slack_m = slack_m
        self._near: dict[Pool, Shape] = {}
        self._pools = [Pool(part) for part in polygons(water)]
        self._tree = shapely.STRtree([pool.shape for pool in self._pools])
        self._make_wider = wider

    @cached_property
    def _wider(self) -> "Router | None":
        return self._make_wider() if self._make_wider else None

    def pool_near(self, shape: Shape) -> Pool:
        return self._pools[self._tree.nearest(shape)]

    def distances(self, points: Floats) -> Floats:
        """Returns the path length between each pair of points, estimated between pools."""
        owners = self._tree.nearest(shapely.points(points))
        afloat = np.array(
            [self._pools[n].nearest(xy) for n, xy in zip(owners, points, strict=True)]
        )
        lengths = cdist(afloat, afloat) + _CROSSING_M
        for owner in np.unique(owners):
            members = np.flatnonzero(owners == owner)
            block = np.ix_(members, members)
            lengths[block] = np.minimum(
                self._pools[owner].distances(afloat[members]), 10 * lengths[block]
            )
        return np.asarray(lengths)

    def way(self, start: Floats, end: Floats) -> Floats:
        """Includes `start` and `end`."""
        first, last = (self.pool_near(shapely.Point(each)) for each in (start, end))
        enter, leave = first.nearest(start), last.nearest(end)
        if first is not last and self._slack_m:
            middle = self._across(enter, leave)
        else:
            middle = self._overland(enter, leave, first, last)
        return np.vstack([self._beyond(start, enter), middle, self._beyond(leave, end)])

    def _beyond(self, start: Floats, end: Floats) -> Floats:
        if np.array_equal(start, end) or self._wider is None:
            return np.array([start, end])
        return self._wider.way(start, end)

    def _across(self, start: Floats, end: Floats) -> Floats:
        """Follows the wider router's path, but keeps the full margin inside each pool."""
        guide = shapely.LineString(self._beyond(start, end))
        visits = []
        for index in self._tree.query(guide, "dwithin", self._slack_m):
            pool = self._pools[index]
            if pool not in self._near:
                self._near[pool] = pool.shape.buffer(self._slack_m)
            touches = shapely.points(shapely.get_coordinates(guide & self._near[pool]))
            if len(along := shapely.line_locate_point(guide, touches)):
                visits.append((along.min(), along.max(), pool))
        legs, done_m = [start[None]], 0.0
        for enter_m, leave_m, pool in sorted(visits, key=lambda visit: visit[0]):
            if leave_m > done_m:
                enter_m = max(enter_m, done_m)
                ends = shapely.get_coordinates(guide.interpolate([enter_m, leave_m]))
                legs.append(shapely.get_coordinates(substring(guide, done_m, enter_m)))
                legs.append(pool.way(pool.nearest(ends[0]), pool.nearest(ends[1])))
                done_m = leave_m
        return np.vstack([*legs, shapely.get_coordinates(substring(guide, done_m, guide.length))])

    def _overland(self, start: Floats, end: Floats, first: Pool, last: Pool) -> Floats:
        """Goes from pool to pool, by the least distance outside them."""
        legs, here, target = [], start, self._pools.index(last)
        index = self._pools.index(first)
        while index != target:
            pool, index = self._pools[index], self._next_pools[target, index]
            crossing = shapely.shortest_line(pool.shape, self._pools[index].shape)
            leave, enter = shapely.get_coordinates(crossing)
            legs += [pool.way(here, leave), self._beyond(leave, enter)]
            here = enter
        return np.vstack([*legs, last.way(here, end)])

    @cached_property
    def _next_pools(self) -> Integers:
        shapes = self._tree.geometries
        apart_m = np.maximum(shapely.distance(shapes[:, None], shapes), _TOUCHING_M)
        return np.asarray(shortest_path(apart_m, "D", return_predecessors=True)[1])
