"""Fits the boresight angles, the latency and the navigation's drift to the overlaps."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import block_diag, cho_factor, cho_solve

from ..errors import InputError
from ..kernel import Floats
from ..progress import Progress
from .drift import DRIFT_RATES_M, NavigationDrift
from .overlaps import Overlaps, cell_for, find_overlaps
from .sampler import LONGEST_LAG_S
from .soundings import BeamSample
from .uncertainty import PRIOR_DEVIATIONS, Equations, deviations, mean_attitude_error

_LEAST_OVERLAPS = 12
_ROUGH_SOUNDINGS = 20_000
_MOST_ITERATIONS = 12
_LAG_STEP_S = 0.25
_CONVERGED = np.array([*np.radians([0.003] * 3), 0.0003])


class NoOverlapError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "No two survey lines overlap enough. Run one line out and back over a slope, and a "
            "second line half a swath beside it. With a single beam, come back along the same "
            "line, or run lines that cross."
        )


@dataclass(frozen=True)
class Adjustment:
    values: Floats  # the correction, then the drift
    deviations: Floats  # the correction's standard deviations
    overlaps: int
    rest_m: float  # the mismatch after both the correction and the drift are applied

    @property
    def correction(self) -> Floats:
        """Roll, pitch and yaw in radians, and latency in seconds."""
        return self.values[:4]


class Adjuster:
    def __init__(self, soundings: BeamSample, drift: NavigationDrift) -> None:
        self._soundings, self._drift = soundings, drift
        self._cell_m = cell_for(soundings.rows["placed"], soundings.times_s, soundings.range_m)
        self._is_sparse = soundings.is_single_beam or self._cell_m > 0.3 * soundings.range_m
        self.is_held = np.zeros(4, bool)  # values that are fixed at zero
        self.is_given = np.zeros(4, bool)  # held values that are also assumed to be exact
        self._drift_rates_m = DRIFT_RATES_M[0], DRIFT_RATES_M[0]

    def overlaps(self, values: Floats) -> Overlaps:
        """`values` holds the correction, optionally followed by the drift."""
        soundings = self._soundings
        points = soundings.georeferenced(values[:4])
        if len(values) > 4:
            points += self._drift.at(values[4:], soundings.times_s)
        found = find_overlaps(points, soundings.times_s, self._cell_m, self._is_sparse)
        if len(found.steps_m) < _LEAST_OVERLAPS:
            raise NoOverlapError
        return found

    def better_lag_s(self, correction: Floats) -> float | None:
        """Searches all latencies, because waves repeat and the fit may be one period off."""

        def mismatch_m(lag_s: float) -> float:
            try:
                return self.overlaps(np.append(correction[:3], lag_s)).mismatch_m
            except NoOverlapError:
                return np.inf

        best_s = min(np.arange(-LONGEST_LAG_S, LONGEST_LAG_S + 0.01, _LAG_STEP_S), key=mismatch_m)
        return float(best_s) if mismatch_m(best_s) < 0.85 * mismatch_m(correction[3]) else None

    def settle(self, values: Floats, iterations: int, progress: Progress) -> Adjustment:
        for number in range(iterations):
            progress(number / iterations)
            overlaps, before = self.overlaps(values), values
            values, equations = self._improve(values, overlaps)
            spread = deviations(equations, last_step := (values - before)[:4])
            small = np.max(
                [_CONVERGED, spread.formal / 3, spread.realistic / 15 * (number > 2)], axis=0
            )
            if number and np.all(np.abs(last_step) < small):
                break
        # A tilt lifts a sounding by its distance to the side, which is about half its range.
        attitude_error_rad = overlaps.mismatch_m / (self._soundings.range_m / 2)
        realistic = np.maximum(
            spread.realistic, mean_attitude_error(attitude_error_rad, overlaps.times_s)
        )
        return Adjustment(values, realistic, len(overlaps.steps_m), overlaps.mismatch_m)

    def _improve(self, values: Floats, overlaps: Overlaps) -> tuple[Floats, Equations]:
        """Takes a Gauss-Newton step."""
        used, members = np.unique(overlaps.members, return_inverse=True)
        motions = self._soundings.only(used).motion(values[:4])[members.ravel()]
        motions = overlaps.shares[:, None] @ motions.reshape(*overlaps.shares.shape, -1)
        earlier, later = (motions.reshape(-1, 3, 5)[..., [0, 1, 2, lag]] for lag in (3, 4))
        roots = np.sqrt(_weights(overlaps))[:, None]

        def effects(motion: Floats, slopes: Floats) -> Floats:
            rises = motion[:, 2] - np.einsum("na,nav->nv", slopes, motion[:, :2])
            return roots * rises * ~self.is_given

        drift_columns = roots * self._drift.effects(overlaps.times_s, overlaps.slopes)
        design = np.hstack([effects((earlier + later) / 2, overlaps.slopes), drift_columns])
        wanted = design @ values - roots[:, 0] * overlaps.steps_m
        free = design * np.append(~self.is_held, np.ones(self._drift.size))
        better, precision = self._solve(free.T @ free, free.T @ wanted)
        one, other = map(effects, (earlier, later), overlaps.slopes_by_halves)
        residuals = design @ better - wanted
        return better, Equations(design, precision, (one, other), residuals, overlaps.times_s)

    def _solve(self, normal: Floats, target: Floats) -> tuple[Floats, Floats]:
        """Solves with the drift rates that make the observed steps most likely."""

        def solution(rates_m: tuple[float, float]) -> tuple[float, Floats, Floats]:
            precision = block_diag(np.diag(PRIOR_DEVIATIONS**-2), self._drift.precision(*rates_m))
            factor = cho_factor(normal + precision)
            values = cho_solve(factor, target)
            spreads = np.diag(factor[0]) / np.diag(cho_factor(precision)[0])
            return target @ values / 2 - np.log(spreads).sum(), values, precision

        level_m, height_m = self._drift_rates_m
        height_m = max(DRIFT_RATES_M, key=lambda each: solution((level_m, each))[0])
        level_m = max(DRIFT_RATES_M, key=lambda each: solution((each, height_m))[0])
        self._drift_rates_m = level_m, height_m
        return solution(self._drift_rates_m)[1:]


def adjust(soundings: BeamSample, progress: Progress) -> tuple[Adjustment, Adjuster]:
    """Fits a few soundings in large cells, which tolerate large errors, and then all of them."""
    drift, count = NavigationDrift(soundings.times_s), len(soundings.rows)
    few = np.random.default_rng(0).random(count) * count < _ROUGH_SOUNDINGS
    rough, fine = Adjuster(soundings.only(few), drift), Adjuster(soundings, drift)
    found = rough.settle(
        np.zeros(4 + drift.size), _MOST_ITERATIONS, lambda share: progress(share / 5)
    )
    if (lag_s := rough.better_lag_s(found.correction)) is not None:
        values = np.concatenate([found.correction[:3], [lag_s], np.zeros(drift.size)])
        found = rough.settle(values, _MOST_ITERATIONS, lambda share: progress((1 + share) / 5))
    found = fine.settle(
        found.values, _MOST_ITERATIONS, lambda share: progress((4 + 4 * share) / 10)
    )
    # A value that the ground does not constrain only follows the noise, and biases the others.
    fine.is_held = found.deviations > 0.7 * PRIOR_DEVIATIONS
    if fine.is_held.any():
        values = np.append(found.correction * ~fine.is_held, found.values[4:])
        found = fine.settle(values, _MOST_ITERATIONS, lambda share: progress((4 + share) / 5))
    return found, fine


def with_angles_given(
    found: Adjustment, adjuster: Adjuster, is_given: Any, progress: Progress
) -> Adjustment:
    """Fits again, assuming that the angles marked in `is_given` are right as entered."""
    adjuster.is_held = adjuster.is_given = np.append(is_given, False)
    correction = found.correction * ~adjuster.is_given
    if (lag_s := adjuster.better_lag_s(correction)) is not None:
        correction[3] = lag_s
    return adjuster.settle(np.append(correction, 0 * found.values[4:]), _MOST_ITERATIONS, progress)


def _weights(overlaps: Overlaps) -> Floats:
    """Weights the steps robustly: rough cells and outliers count for less."""
    variances = overlaps.variances + np.median(overlaps.variances) / 2
    squares = overlaps.steps_m**2 / variances
    scale = max(float(np.median(squares)) / 0.455, 0.25)  # χ²'s median, 1 degree of freedom
    return 1 / (scale * variances * (1 + squares / (9 * scale)))
