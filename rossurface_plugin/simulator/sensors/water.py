"""What gets between a sonar and the bed: bubbles under the hull, and fish."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ...kernel import Bytes, Floats
from .rig import Echo, Rig

_BUBBLES_M = (0.5, 4.5)
_FISH_SHARES = (0.2, 0.95)  # of the way to the bed
_SLOT_S, _LONGEST_S = 0.25, 1.25
_PLUME_THICKNESS_M, _PLUME_DENSITY = 0.15, 0.85
LIVELY: dict[str, Any] = {"lone_fish": 0.002, "plumes_hz": 0.3, "fish_hz": 0.15}
# A hull that turns or heaves this fast counts as 1 of agitation.
_TILTING_RAD_S, _HEAVING_M_S = math.radians(10), 0.3


@dataclass(frozen=True)
class Disturbances:
    noise_m: float
    noise_share: float = 0.0  # of the range
    bins: int = 0
    dropouts: float = 0.0  # the share of the beams, as are the next two
    lone_fish: float = 0.0
    lone_bubbles: float = 0.0  # at an agitation of 1
    plumes_hz: float = 0.0  # likewise
    fish_hz: float = 0.0


MULTIBEAM = Disturbances(0.02, dropouts=0.005, lone_bubbles=0.01)


@dataclass(frozen=True)
class _Scatterer:
    """A plume of bubbles or a fish, which stays in some of the beams for a while."""

    echo: Echo
    start_s: float
    end_s: float
    angle_rad: float
    width: float  # a plume's in radians, and a fish's in metres
    distance: float  # a plume's in metres, and a fish's as a share of the way to the bed


class Water:
    def __init__(self, rig: Rig, disturbances: Disturbances, swath_deg: float) -> None:
        self._rig, self._levels = rig, disturbances
        if rig.scenario.fish:
            self._levels = replace(disturbances, **LIVELY)
        self._half_swath_rad = math.radians(swath_deg) / 2
        self._scatterers = lru_cache(64)(self._scatterers_in)

    def disturb(
        self,
        clear: Floats,
        times_s: Floats,
        angles_rad: Floats,
        reach_m: float,
        random: np.random.Generator,
    ) -> tuple[Floats, Bytes]:
        levels, count = self._levels, len(clear)
        echoes = np.where(np.isfinite(clear), Echo.GROUND, Echo.NOTHING).astype(np.uint8)
        if self._rig.scenario.clean:
            return clear, echoes
        ranges, bed = clear.copy(), np.minimum(clear, reach_m)

        def hide(where: np.ndarray, nearer: Floats, echo: Echo) -> None:
            where = where & (nearer < ranges)
            ranges[where], echoes[where] = nearer[where], echo

        draws = random.random((4, count))
        hide(draws[0] < levels.lone_fish, bed * random.uniform(*_FISH_SHARES, count), Echo.FISH)
        bubbles = levels.lone_bubbles * self.agitation(times_s[0])
        hide(draws[1] < bubbles, random.uniform(*_BUBBLES_M, count), Echo.BUBBLE)
        for each in self._scatterers_between(times_s[0], times_s[-1]):
            present = (each.start_s <= times_s) & (times_s < each.end_s)
            off_rad = np.abs(angles_rad - each.angle_rad)
            if each.echo is Echo.FISH:
                at_m = bed * each.distance
                hide(present & (off_rad * at_m < each.width / 2), at_m, Echo.FISH)
            else:
                at_m = random.normal(each.distance, _PLUME_THICKNESS_M, count)
                inside = (off_rad < each.width / 2) & (draws[2] < _PLUME_DENSITY)
                hide(present & inside, at_m, Echo.BUBBLE)

        ranges += random.normal(0, 1, count) * (
            levels.noise_m + levels.noise_share * np.minimum(ranges, reach_m)
        )
        if levels.bins:
            ranges = np.round(ranges / reach_m * levels.bins) * reach_m / levels.bins
        lost = draws[3] < levels.dropouts
        ranges[lost], echoes[lost] = np.inf, Echo.NOTHING
        return ranges, echoes

    def agitation(self, time_s: float) -> float:
        """Returns how strongly the hull mixes air into the water. It is 0 when submerged."""
        if not self._rig.is_afloat:
            return 0.0
        before, now = self._rig.mover.poses(np.array([time_s - 0.05, time_s]))
        east, north, up, roll, pitch, _ = ((now - before) / 0.05).tolist()
        making_way = math.hypot(east, north) / 10
        return making_way + math.hypot(roll, pitch) / _TILTING_RAD_S + abs(up) / _HEAVING_M_S

    def _scatterers_between(self, first_s: float, last_s: float) -> list[_Scatterer]:
        if not (self._levels.plumes_hz or self._levels.fish_hz):
            return []
        slots = range(max(int((first_s - _LONGEST_S) / _SLOT_S), 0), int(last_s / _SLOT_S) + 1)
        return [each for slot in slots for each in self._scatterers(slot)]

    def _scatterers_in(self, slot: int) -> list[_Scatterer]:
        random = np.random.default_rng([self._rig.scenario.seed, 2, slot])
        start_s, found = slot * _SLOT_S, []
        for echo, rate_hz, widths, distances in (
            (Echo.BUBBLE, self._levels.plumes_hz * self.agitation(start_s), (0.1, 0.7), _BUBBLES_M),
            (Echo.FISH, self._levels.fish_hz, (0.2, 0.6), _FISH_SHARES),
        ):
            for _ in range(random.poisson(rate_hz * _SLOT_S)):
                end_s = start_s + random.uniform(0.15, _LONGEST_S)
                angle = random.triangular(-1, 0, 1) * self._half_swath_rad
                size = random.uniform(*widths), random.uniform(*distances)
                found.append(_Scatterer(echo, start_s, end_s, angle, *size))
        return found
