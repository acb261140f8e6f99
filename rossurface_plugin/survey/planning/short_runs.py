"""Short runs that cover gaps, or the ground that the survey lines miss along a shore."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from ...kernel import Floats
from ...progress import Progress, ignore_progress, part, stepping
from ..shapes import (
    Heading,
    Shape,
    Slicer,
    joined,
    length_of,
    main_bearings,
    merged,
    path_shape,
    polygons,
)
from .depths import Depths
from .navigable_water import NavigableWater
from .route import Purpose, Run, check_run_count
from .swath import Swath

_ROUNDS = 6
_BEARINGS = tuple(range(0, 180, 15))
_FEWER = "Increase Line spacing (--spacing). For an infill, increase Gap size (--gap-size)."


def seen_from(runs: Sequence[Run], swath: Swath, depths: Depths | None = None) -> Shape:
    """Returns the ground that the runs cover. The ends are round, as the vehicle turns there."""
    paths, widths_m = [path_shape(run.points) for run in runs], np.array(swath.width_m)
    if depths and runs:
        points = [shapely.get_coordinates(path.segmentize(2 * swath.spacing_m)) for path in paths]
        steps = np.vstack([np.stack([xy, np.vstack([xy[1:], xy[-1:]])], axis=1) for xy in points])
        paths = shapely.linestrings(steps)
        widths_m = widths_m * depths.needed_m(steps.mean(axis=1)) / swath.spacing_m
    return merged(shapely.buffer(paths, widths_m / 2 + 0.01, quad_segs=6))


def within_reach(ground: Shape, waters: NavigableWater, width_m: float) -> Shape:
    return merged([ground & waters.water.buffer(0.49 * width_m, quad_segs=4)])


@dataclass(frozen=True)
class ShortRuns:
    waters: NavigableWater
    swath: Swath
    purpose: Purpose
    least_m2: float  # a smaller piece is not worth a run
    run_in_m: float = 0.0  # before and after the piece, for the vehicle to steady itself
    depths: Depths | None = None

    def cover(self, groups: Sequence[Shape], progress: Progress = ignore_progress) -> list[Run]:
        """Gives each group its own runs and bearing, and adds runs over what those miss."""
        runs: list[Run] = []
        left = merged(groups)
        for attempt in range(_ROUNDS):
            check_run_count(len(runs) + len(groups), _FEWER)
            added: list[Run] = []
            seen: list[Shape] = []
            own = part(progress, 1 - 0.5**attempt, 1 - 0.5 ** (attempt + 1))  # each has less to do
            for group in stepping(sorted(groups, key=lambda each: -each.area), own):
                near = [each for each in seen if each.intersects(group)]
                rest = self._large_pieces(group - merged(near)) if near else [group]
                if rest:
                    new = self._runs_over(merged(rest), is_last_resort=attempt > 1)
                    added += new
                    seen.append(self._seen_from(new))
            runs += added
            left = left - merged(seen)
            if not (groups := self._large_pieces(left)):
                break
        check_run_count(len(runs), _FEWER)
        return runs

    def _seen_from(self, runs: Sequence[Run]) -> Shape:
        """A gap beyond a run's end needs its own run: the vehicle may stop there, or turn away."""
        seen = seen_from(runs, self.swath, self.depths)
        if self.purpose is not Purpose.INFILL:
            return seen
        paths, half_m = (path_shape(run.points) for run in runs), self.swath.width_m / 2
        abeam = merged(
            path.buffer(half_m, cap_style="flat" if path.length else "round") for path in paths
        )
        # Within the margin of the shore no run can end, so turning there is all that can be done.
        return merged([seen & merged([abeam, seen - self.waters.water]).buffer(0.01)])

    def _large_pieces(self, ground: Shape) -> list[Shape]:
        return [piece for piece in polygons(ground) if piece.area >= self.least_m2]

    def _runs_over(self, group: Shape, is_last_resort: bool) -> list[Run]:
        spacing_m = self.swath.spacing_m
        if self.depths:
            needed_m = self.depths.needed_m(shapely.get_coordinates(group))
            spacing_m = float(np.quantile(needed_m, 0.2))
        bearings = main_bearings(group, 2)
        hull = group.convex_hull
        if hull.area > spacing_m * hull.length / 8:  # a thin group is run lengthwise
            bearings += _BEARINGS
        check_run_count(math.sqrt(group.area) / spacing_m, _FEWER)
        tried = {way: self._lines(way.aligned(group), spacing_m) for way in map(Heading, bearings)}
        heading = min(tried, key=lambda each: sum(length_of(n) + spacing_m for n in tried[each]))
        water = Slicer(self.waters.water, heading)
        paths: list[Floats] = []
        for line in tried[heading]:
            (start, across), (end, _) = line
            afloat = [] if is_last_resort else water.spans(across, (start, end))
            if sum(high - low for low, high in afloat) > (end - start) / 2:
                paths += (heading.to_plane([(low, across), (high, across)]) for low, high in afloat)
            else:
                paths += self._alongside(heading.to_plane(line), spacing_m)
        if is_last_resort:
            paths += [self._nearest_to(piece) for piece in polygons(group)]
        return [Run(self.purpose, path) for path in paths]

    def _lines(self, group: Shape, spacing_m: float) -> list[Floats]:
        """Returns lines along x, through the middle of the ground in each strip."""
        west, low, east, high = group.bounds
        edges = np.linspace(low, high, max(math.ceil((high - low) / spacing_m), 1) + 1)
        strips = shapely.box(west, edges[:-1], east, edges[1:])
        found = []
        for held in [group] if len(strips) == 1 else shapely.intersection(group, strips):
            boxes = shapely.bounds(polygons(held)).reshape(-1, 4)
            for start, end in joined([(a, b) for a, _, b, _ in boxes], spacing_m):
                mine = boxes[(boxes[:, 0] >= start) & (boxes[:, 2] <= end)]
                middle = (mine[:, 1].min() + mine[:, 3].max()) / 2
                ends = start - self.run_in_m, end + self.run_in_m
                found.append(np.array([(x, middle) for x in ends]))
        return found

    def _alongside(self, line: Floats, spacing_m: float) -> list[Floats]:
        """Returns the paths on the water that are nearest to a line that is mostly ashore."""
        steps = np.linspace(line[0], line[1], math.ceil(length_of(line) / (2 * spacing_m)) + 1)
        router = self.waters.router
        pools = [router.pool_near(shapely.Point(step)) for step in steps]
        paths = [pools[0].nearest(steps[0])[None]]
        for pool, before, step in zip(pools[1:], pools, steps[1:], strict=False):
            afloat = pool.nearest(step)
            way = pool.way(paths[-1][-1], afloat) if pool is before else None
            if way is not None and length_of(way) < 4 * spacing_m:
                paths[-1] = np.vstack([paths[-1], way[1:]])
            else:  # the other side of a spit
                paths.append(afloat[None])
        return [shapely.get_coordinates(path_shape(path).simplify(0.001)) for path in paths]

    def _nearest_to(self, piece: Shape) -> Floats:
        point = piece.point_on_surface()
        return self.waters.router.pool_near(point).nearest(shapely.get_coordinates(point)[0])[None]
