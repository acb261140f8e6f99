"""Parallel survey lines and cross-lines over an area."""

import math
from collections.abc import Callable, Iterable

import numpy as np
import shapely

from ..shapes import Heading, Shape, Slicer, joined
from .depths import Depths, Line
from .navigable_water import NavigableWater
from .route import Purpose, Run, check_run_count

_SHORTEST = 0.1  # of the spacing: a shorter line is only a turn
_WIDER = "Increase Line spacing (--spacing), or plan a smaller area."


def parallel_lines(
    waters: NavigableWater, bearing_deg: float, spacing_m: float, depths: Depths | None = None
) -> list[Run]:
    """Returns the lines in order across each part of the area."""
    heading = Heading(bearing_deg)

    def lines_over(part: Shape, afloat: Shape) -> Iterable[Line]:
        if depths:
            return depths.lines(heading.aligned(part), heading)
        # The lines are centred and exactly the spacing apart. Only those that fit are kept.
        (low, high), (first, last) = _extent(part, heading), _extent(afloat, heading)
        count = min(math.ceil((high - low) / spacing_m - 1e-3), (last - first) // spacing_m + 1)
        check_run_count(count := max(count, 1), _WIDER)
        return _full((first + last) / 2 + (np.arange(count) - (count - 1) / 2) * spacing_m)

    return _clipped(waters, heading, lines_over, Purpose.LINE, spacing_m)


def cross_lines(
    waters: NavigableWater, bearing_deg: float, count: int, spacing_m: float
) -> list[Run]:
    """Spreads lines evenly over each part, at right angles to the bearing."""
    heading = Heading(bearing_deg + 90)

    def lines_over(_: Shape, afloat: Shape) -> Iterable[Line]:
        low, high = _extent(afloat, heading)
        return _full(low + (np.arange(count) + 0.5) * (high - low) / count)

    return _clipped(waters, heading, lines_over, Purpose.CROSS, spacing_m)


def _extent(shape: Shape, heading: Heading) -> tuple[float, float]:
    across = heading.from_plane(shapely.get_coordinates(shape))[:, 1]
    return float(across.min()), float(across.max())


def _full(offsets: Iterable[float]) -> list[Line]:
    return [(across, -math.inf, math.inf) for across in offsets]


def _clipped(
    waters: NavigableWater,
    heading: Heading,
    lines_over: Callable[[Shape, Shape], Iterable[Line]],
    purpose: Purpose,
    spacing_m: float,
) -> list[Run]:
    water, overshoot_m = Slicer(waters.water, heading), waters.overshoot_m
    runs = []
    for part, afloat in waters.parts:
        ground = Slicer(part, heading)
        for across, start, end in lines_over(part, afloat):
            spans = ground.spans(across, (start, end))
            for reach in joined([(a - overshoot_m, b + overshoot_m) for a, b in spans], 0):
                for low, high in water.spans(across, reach):
                    over_m = sum(max(min(high, b) - max(low, a), 0) for a, b in spans)
                    if over_m > _SHORTEST * spacing_m:
                        runs.append(Run(purpose, heading.to_plane([(low, across), (high, across)])))
            check_run_count(len(runs), _WIDER)
    return runs
