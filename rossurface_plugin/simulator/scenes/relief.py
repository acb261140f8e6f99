"""Functions from which invented ground is built."""

import numpy as np
from numpy.typing import ArrayLike

from ...kernel import Floats


def bump(east: Floats, north: Floats | float, radius_m: float) -> Floats:
    """A Gaussian that is 1 at the origin, and about a third at the radius."""
    return np.exp(-np.minimum((east * east + north * north) / radius_m**2, 50))


def rise(distance: ArrayLike, width_m: float) -> Floats:
    """A smooth step from 0 to 1, centred on a distance of 0."""
    share = np.clip(np.asarray(distance) / width_m + 0.5, 0, 1)
    return share * share * (3 - 2 * share)


class Roughness:
    """A sum of equally steep waves in all directions. Its RMS slope is 1."""

    def __init__(self, seed: int, shortest_m: float, longest_m: float, waves: int) -> None:
        # The golden angle and not a random generator, whose numbers may change with numpy.
        turns = (np.arange(waves) + seed * waves) * 2.399963
        numbers = 2 * np.pi / np.geomspace(shortest_m, longest_m, waves)
        heights = np.sqrt(2 / waves) / numbers
        self._waves = np.column_stack(
            [numbers * np.sin(turns), numbers * np.cos(turns), turns**2, heights]
        ).tolist()

    def __call__(self, east: Floats, north: Floats) -> Floats:
        total = np.zeros(len(east))
        for eastward, northward, phase, height in self._waves:
            total += height * np.sin(eastward * east + northward * north + phase)
        return total


def scatter(count: int, seed: int) -> Floats:
    """Returns rows of four pseudo-random numbers from 0 to 1, the same on every computer."""
    return np.modf(np.outer((np.arange(count) + 17 * seed + 1) ** 2, np.sqrt([2, 3, 5, 7])))[0]
