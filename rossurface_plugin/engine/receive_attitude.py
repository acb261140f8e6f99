"""Finds out whether a multibeam's angles belong to the attitude at reception or at transmission.

A real array measures at reception. A simulator in which sound takes no time does not, and neither
does a driver that removes the motion itself. The wrong choice ripples the outer beams in step with
the rate of roll. So the first seconds in which that matters are placed both ways, and compared.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..georeference import Soundings
from ..kernel import Floats
from ..navigation import TimedScan

_TRIAL_S = 9.6  # a few rolls of a small boat
_MATTERS_M = 0.04  # how far the two ways must put the outermost beam apart
_LEAST_BEAMS = 32
_STRIPS, _PLACES_A_STRIP, _ROW_S = 24, 4, 0.4  # heights are averaged across and along the track
_EARLIER_ROWS, _LEAST_ROWS = 4, 16
_SHARES = np.arange(-2, 3.01, 0.05)
_NEAR_ONE, _MOST_ERROR = 0.5, 0.15


class _HeldPing(NamedTuple):
    soundings: Soundings  # as placed with the attitude at reception
    other_xyz: Floats  # and with that at transmission


class ReceiveAttitudeTrial:
    """It holds pings back once. Only their own times end the trial, so a replay is exact."""

    def __init__(self) -> None:
        self.is_at_transmission = self._is_over = False
        self._held: list[_HeldPing] = []
        self.end_s = math.inf

    @property
    def is_holding(self) -> bool:
        return bool(self._held)

    def wants(self, timed: TimedScan, tilt_rad_s: float) -> bool:
        """Whether this ping may belong to the trial. Any other need not be added."""
        return bool(self._held) or (not self._is_over and _matters(timed, tilt_rad_s))

    def add(
        self, soundings: Soundings, tilt_rad_s: float, at_transmission: Callable[[], Floats]
    ) -> Iterator[Soundings]:
        """Takes one ping that was placed at reception, and yields those that may go on."""
        (ping,) = soundings.messages
        timed = ping.timed
        angles_rad = np.asarray(timed.scan.angles_rad)
        if self._held and not np.array_equal(angles_rad, self._angles_rad()):
            yield from self._release()  # only a real array steers its beams from ping to ping
        yield from self.due(timed.deadline_s)
        if not (self._held or self._is_over) and _matters(timed, tilt_rad_s):
            self.end_s = timed.deadline_s + _TRIAL_S
        if self.end_s < math.inf:
            self._held.append(_HeldPing(soundings, at_transmission()))
            return
        if self.is_at_transmission and timed.is_at_reception:  # the ping that ended the trial
            soundings.xyz = at_transmission()
        yield soundings

    def due(self, now_s: float) -> Iterator[Soundings]:
        if self._held and now_s >= self.end_s:
            self.is_at_transmission = _is_smoother_at_transmission(self._held)
            yield from self._release()

    def _angles_rad(self) -> Floats:
        return np.asarray(self._held[0].soundings.messages[0].timed.scan.angles_rad)

    def _release(self) -> Iterator[Soundings]:
        held, self._held, self.end_s, self._is_over = self._held, [], math.inf, True
        for soundings, other_xyz in held:
            if self.is_at_transmission:
                soundings.xyz = other_xyz
            yield soundings


def _matters(timed: TimedScan, tilt_rad_s: float) -> bool:
    scan, travel_s = timed.scan, timed.span_s[1] - timed.span_s[0]
    if not (scan.sound_speed_m_s and timed.is_at_reception):
        return False
    apart_m = tilt_rad_s * travel_s * travel_s * scan.sound_speed_m_s / 2
    return apart_m > _MATTERS_M and scan.kept >= _LEAST_BEAMS


def _is_smoother_at_transmission(held: list[_HeldPing]) -> bool:
    if (strips := _strips(held)) is None:
        return False
    heights, others = strips
    share, error = _ripple_share(heights, heights - others)
    return abs(share - 1) < _NEAR_ONE and error < _MOST_ERROR


def _strips(held: list[_HeldPing]) -> tuple[Floats, Floats] | None:
    """Returns both ways' mean heights, in rows along the track and strips beside it."""
    profiles, times_s = [], []
    for soundings, other_xyz in held:
        sensor = soundings.messages[0].sensor
        kept = soundings.kept & np.isfinite(other_xyz[:, 2])
        if sensor and kept.sum() >= _LEAST_BEAMS:
            profiles.append([_profile(xyz[kept], sensor[:2]) for xyz in (soundings.xyz, other_xyz)])
            times_s.append(soundings.times_s[0])
    if len(profiles) < _LEAST_ROWS:
        return None
    pings_a_row = max(round(_ROW_S / max(float(np.median(np.diff(times_s))), 1e-3)), 1)
    if (rows := len(profiles) // pings_a_row) < _LEAST_ROWS:
        return None
    edges_m = np.array([across_m[[0, -1]] for (across_m, _), _ in profiles])
    limits_m = np.percentile(edges_m[:, 0], 95), np.percentile(edges_m[:, 1], 5)
    places_m = np.linspace(*limits_m, _STRIPS * _PLACES_A_STRIP)
    heights = np.array([[np.interp(places_m, *way) for way in ping] for ping in profiles])
    shape = rows, pings_a_row, 2, _STRIPS, _PLACES_A_STRIP
    means = heights[: rows * pings_a_row].reshape(shape).mean(axis=(1, 4))
    means -= means.mean(axis=0)
    return means[:, 0], means[:, 1]


def _profile(xyz: Floats, sensor: tuple[float, float]) -> tuple[Floats, Floats]:
    """Returns the distances across the track, in order, and the heights there."""
    east, north = xyz[-1, :2] - xyz[0, :2]
    bearing = math.atan2(east, north)
    across_m = (xyz[:, :2] - sensor) @ (math.sin(bearing), math.cos(bearing))
    order = np.argsort(across_m)
    return across_m[order], xyz[order, 2]


def _ripple_share(heights: Floats, differences: Floats) -> tuple[float, float]:
    """Returns how much of the differences the heights hold, and the standard error of that.

    The bed is what a strip's earlier rows predict (an autoregression), and the share is the one
    that leaves the least unpredicted. A strip with a rock in it counts for less.
    """
    height_runs, difference_runs = (
        np.lib.stride_tricks.sliding_window_view(each, _EARLIER_ROWS + 1, axis=0)[..., ::-1]
        for each in (heights, differences)
    )
    weights = np.ones((_STRIPS, 1))
    for _ in range(3):
        beds = (height_runs - _SHARES[:, None, None, None] * difference_runs) * weights
        products = np.einsum("srpi,srpj->sij", beds, beds) + 1e-9 * np.eye(_EARLIER_ROWS + 1)
        filters = np.linalg.inv(products)[:, 0]
        best = int(filters[:, 0].argmax())  # this is 1 over the sum of the squared misses
        taps = filters[best] / filters[best, 0]
        misses, ripples = beds[best] @ taps, (difference_runs * weights) @ taps
        weights = weights / (np.sqrt(np.mean(misses**2, axis=0))[:, None] + 1e-6)
        weights /= np.median(weights)
    error = np.linalg.norm((misses * ripples).sum(axis=0)) / ((ripples**2).sum() + 1e-12)
    return float(_SHARES[best]), float(error)
