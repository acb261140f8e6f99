"""Chooses the order and direction of the runs, so that the transits are short.

Run n has the ends 2n and 2n + 1. The last two ends are the start and the finish. A tour lists the
end by which each run is entered, and it is left by the other: `end ^ 1`.
"""

import numpy as np

from ...kernel import Floats, Integers, kernel
from ...progress import Progress, ignore_progress, stepping

_GAIN_M = 1e-6
_LONGEST_MOVE = 3  # runs


def shortest_tour(ways_m: Floats, effort: float, progress: Progress = ignore_progress) -> Integers:
    """Searches locally from two simple tours, and then from shuffles of the best one so far.

    `effort` is roughly how many pairs of runs those shuffles may look at.
    """
    runs = len(ways_m) // 2 - 1
    start, finish = 2 * runs, 2 * runs + 1
    random = np.random.default_rng(0)  # seeded, so that the same settings give the same plan

    def improved(tour: Integers) -> tuple[float, Integers]:
        _improve(tour, ways_m)
        return float(ways_m[tour[:-1] ^ 1, tour[1:]].sum()), tour

    to_and_fro = 2 * np.arange(runs) + np.arange(runs) % 2
    simple = [to_and_fro, to_and_fro ^ 1, _nearest_first(ways_m)]
    tours = (improved(np.concatenate([[start ^ 1], each, [finish]])) for each in simple)
    best_m, best = min(tours, key=lambda found: found[0])
    shuffles = min(int(effort / runs**2), 10 * runs) if runs > 2 else 0
    for _ in stepping(range(shuffles), progress):
        a, b, c = np.sort(random.choice(runs + 1, 3, replace=False)) + 1
        moved = best[a:b] ^ random.integers(2)
        length_m, tour = improved(np.concatenate([best[:a], best[b:c], moved, best[c:]]))
        if length_m < best_m - _GAIN_M:
            best_m, best = length_m, tour
    return best[1:-1]


@kernel
def _nearest_first(ways_m: Floats) -> Integers:
    runs = len(ways_m) // 2 - 1
    tour, taken, here = np.empty(runs, np.int64), np.zeros(runs, np.bool_), 2 * runs
    for place in range(runs):
        best = -1
        for end in range(2 * runs):
            if not taken[end // 2] and (best < 0 or ways_m[here, end] < ways_m[here, best]):
                best = end
        tour[place], taken[best // 2], here = best, True, best ^ 1
    return tour


@kernel
def _reverse(tour: Integers, first: int, last: int) -> None:
    while first <= last:
        tour[first], tour[last] = tour[last] ^ 1, tour[first] ^ 1
        first, last = first + 1, last - 1


@kernel
def _improve(tour: Integers, ways_m: Floats) -> None:
    """Applies 2-opt and Or-opt in place until neither gains. The two end entries stay."""
    gained = True
    while gained:
        gained = False
        for first in range(1, len(tour) - 1):
            for last in range(first, len(tour) - 1):
                before, enter = tour[first - 1] ^ 1, tour[first]
                leave, after = tour[last] ^ 1, tour[last + 1]
                now_m = ways_m[before, enter] + ways_m[leave, after]
                if ways_m[before, leave] + ways_m[enter, after] < now_m - _GAIN_M:
                    _reverse(tour, first, last)
                    gained = True
                elif last - first < _LONGEST_MOVE:
                    gained |= _move(tour, ways_m, first, last, now_m - ways_m[before, after])


@kernel
def _move(tour: Integers, ways_m: Floats, first: int, last: int, saved_m: float) -> bool:
    """Moves these runs to the first other place that costs less, reversed if that is shorter."""
    enter, leave, size = tour[first], tour[last] ^ 1, last - first + 1
    for slot in range(1, len(tour)):
        if first <= slot <= last + 1:
            continue
        before, after = tour[slot - 1] ^ 1, tour[slot]
        onward_m = ways_m[enter, before] + ways_m[leave, after]
        backward_m = ways_m[leave, before] + ways_m[enter, after]
        if min(onward_m, backward_m) - ways_m[before, after] < saved_m - _GAIN_M:
            if slot < first:
                _reverse(tour, slot, last)
                _reverse(tour, slot + size, last)
                at = slot
            else:
                _reverse(tour, first, slot - 1)
                _reverse(tour, first, slot - 1 - size)
                at = slot - size
            if onward_m <= backward_m:
                _reverse(tour, at, at + size - 1)
            return True
    return False
