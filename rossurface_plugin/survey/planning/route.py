"""Runs, and the route that joins them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from ...errors import SettingError
from ...kernel import Floats
from ...progress import Progress, ignore_progress, part, staged, stepping
from ..shapes import length_of
from .router import Router
from .tour import shortest_tour

MOST_RUNS = 2000
QUICK, THOROUGH = 0.0, 2e6  # efforts of the search for a tour
_SAME_PLACE_M = 0.01
_FORBIDDEN_M = 1e7


class Purpose(Enum):
    """The values are stored in the `purpose` field of route layers, so they must not change."""

    LINE = "lane"
    EDGE = "shore run"  # covers what the survey lines miss along a shore
    CROSS = "cross-line"
    INFILL = "infill run"
    TRANSIT = "transit"

    @property
    def label(self) -> str:
        return "survey line" if self is Purpose.LINE else self.value


@dataclass(frozen=True, eq=False)
class Run:
    purpose: Purpose
    points: Floats


def check_run_count(count: float, remedy: str) -> None:
    if count > MOST_RUNS:
        raise SettingError(
            f"The plan needs {count:,.0f} survey lines or more, and the limit is {MOST_RUNS:,}. "
            f"{remedy}"
        )


def join(
    stages: Sequence[Sequence[Run]],
    router: Router,
    start: Floats | None,
    finish: Floats | None,
    effort: float,
    first: Floats | None = None,
    progress: Progress = ignore_progress,
) -> list[Run]:
    """Orders each stage's runs and adds the transits. The first run begins at `first`."""
    stages = [runs for runs in stages if runs]
    ordered: list[Run] = []
    for runs, own in staged(stages, part(progress, 0, 0.8)):
        here = ordered[-1].points[-1] if ordered else start
        goal = finish if runs is stages[-1] else None
        ordered += _ordered(runs, router, here, goal, effort, None if ordered else first, own)
    return link(ordered, router, start, finish, part(progress, 0.8, 1))


def link(
    runs: Sequence[Run],
    router: Router,
    start: Floats | None,
    finish: Floats | None,
    progress: Progress = ignore_progress,
) -> list[Run]:
    """Keeps the order of the runs, and adds a transit before each and one to the finish."""
    route: list[Run] = []
    here = start
    for run in stepping(runs, progress):
        if here is not None:
            route.append(Run(Purpose.TRANSIT, router.way(here, run.points[0])))
        route.append(run)
        here = run.points[-1]
    if here is not None and finish is not None:
        route.append(Run(Purpose.TRANSIT, router.way(here, finish)))
    return route


def points_of(route: Sequence[Run]) -> Floats:
    """Leaves out repeated points, because an autopilot has no heading for a leg of no length."""
    first, *rest = np.vstack([run.points for run in route])
    kept = [first]
    for point in rest:
        if np.hypot(*(point - kept[-1])) > _SAME_PLACE_M:
            kept.append(point)
    return np.array(kept)


def cost_m(route: Sequence[Run], turn_m: float) -> float:
    points = points_of(route)
    return length_of(points) + turn_m * len(points)


def _ordered(
    runs: Sequence[Run],
    router: Router,
    start: Floats | None,
    finish: Floats | None,
    effort: float,
    first: Floats | None,
    progress: Progress,
) -> list[Run]:
    progress(0)
    ends = [end for run in runs for end in run.points[[0, -1]]]
    terminals = [ends[0] if each is None else each for each in (start, finish)]
    ways_m = router.distances(np.array(ends + terminals))
    for index, terminal in ((-2, start), (-1, finish)):
        if terminal is None:
            ways_m[index] = ways_m[:, index] = 0
    progress(0.5)
    if first is not None:
        chosen = np.hypot(*(np.array(ends) - first).T).argmin()
        ways_m[-2] = ways_m[:, -2] = np.where(np.arange(len(ways_m)) == chosen, 0, _FORBIDDEN_M)
    return [
        Run(runs[end // 2].purpose, runs[end // 2].points[:: -1 if end % 2 else 1])
        for end in shortest_tour(ways_m, effort, part(progress, 0.5, 1))
    ]
