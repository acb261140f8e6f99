"""The speed of sound by depth, and the path of a beam through it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from ..kernel import Floats, kernel

_TOLERANCE_M_S = 0.05  # by which thinning may change a cast: 3 mm in 100 m
_LAYER_M_S = 2.0  # within so small a change, a ray is an arc at the mean speed
_FAR_M = 1e5


@dataclass(frozen=True, eq=False)
class Cast:
    """The speed is linear between the points, and constant above the first and below the last."""

    depths_m: Floats  # in increasing order
    speeds_m_s: Floats
    time_s: float = math.nan
    points: int = 0  # in its file, before those at one depth were merged

    def speed_at(self, depth_m: float) -> float:
        return float(np.interp(depth_m, self.depths_m, self.speeds_m_s))

    def trace(
        self, points: Floats, origins: Floats, water_m: float, assumed_m_s: float, scale: float = 1
    ) -> float:
        """Moves the ends of straight beams to where the sound went. Returns the greatest depth.

        `water_m` is the height of the water, and `scale` the grid's metres to one on the ground.
        """
        return _trace(points, origins, *self._layers, water_m, assumed_m_s, scale)

    @cached_property
    def _layers(self) -> tuple[Floats, Floats]:
        """Returns depths and speeds, thinned because each layer costs every beam a step."""
        depths = np.concatenate([[-_FAR_M], self.depths_m, [_FAR_M]])
        speeds = np.pad(self.speeds_m_s, 1, "edge")
        # With the depths stretched this much, the tolerance applies to the speed alone.
        line = shapely.linestrings(depths * 1024, speeds)
        thin = shapely.simplify(line, _TOLERANCE_M_S, preserve_topology=False)
        depths, speeds = (shapely.get_coordinates(thin) / [1024, 1]).T
        parts = np.maximum(np.ceil(np.abs(np.diff(speeds)) / _LAYER_M_S), 1)
        ends = np.append(0, np.cumsum(parts))
        steps = np.arange(ends[-1] + 1)
        return np.interp(steps, ends, depths), np.interp(steps, ends, speeds)


@kernel
def _trace(
    points: Floats,
    origins: Floats,
    depths: Floats,
    speeds: Floats,
    water_m: float,
    assumed_m_s: float,
    scale: float,
) -> float:
    deepest_m = -math.inf
    for at in range(len(points)):
        x, y = points[at, 0] - origins[at, 0], points[at, 1] - origins[at, 1]
        out, down = math.sqrt(x * x + y * y) / scale, origins[at, 2] - points[at, 2]
        distance = math.sqrt(out * out + down * down)
        if distance > 0:
            start_m, time_s = water_m - origins[at, 2], distance / assumed_m_s
            reach, depth = _ray(depths, speeds, start_m, out / distance, down / distance, time_s)
            stretch = reach / out if out > 0 else 0.0
            points[at, 0] = origins[at, 0] + x * stretch
            points[at, 1] = origins[at, 1] + y * stretch
            points[at, 2], deepest_m = water_m - depth, max(deepest_m, depth)
    return deepest_m


@kernel
def _ray(
    depths: Floats, speeds: Floats, depth: float, sine: float, cosine: float, time_s: float
) -> tuple[float, float]:
    """Returns a ray's horizontal reach and final depth. Its angle is from straight down."""
    last = len(depths) - 2
    layer = min(max(int(np.searchsorted(depths, depth)) - 1, 0), last)
    gradient = (speeds[layer + 1] - speeds[layer]) / (depths[layer + 1] - depths[layer])
    speed = speeds[layer] + gradient * (depth - depths[layer])
    snell, reach = sine / speed, 0.0
    while abs(cosine) > 1e-5:  # a level ray may lie on an edge, and turn there for ever
        edge = layer + (cosine > 0)
        next_sine = snell * speeds[edge]
        if next_sine < 1:
            next_cosine = math.copysign(math.sqrt(1 - next_sine * next_sine), cosine)
            fall, next_speed = depths[edge] - depth, speeds[edge]
            across = fall * (sine + next_sine) / (cosine + next_cosine)
            mean_speed = (speed + next_speed) / 2
        else:  # it turns within the layer, and comes back to this depth
            next_sine, next_cosine, fall, next_speed = sine, -cosine, 0.0, speed
            across = 2 * abs(cosine / (snell * gradient))
            mean_speed = (speed + 2 / snell) / 3
        turn_squared = (next_sine - sine) ** 2 + (next_cosine - cosine) ** 2
        arc = math.sqrt(across * across + fall * fall) * (1 + turn_squared / 24)
        step_s = arc / mean_speed
        next_layer = layer + (1 if cosine > 0 else -1) * (next_cosine * cosine > 0)
        if not (step_s < time_s and 0 <= next_layer <= last):
            break
        reach, depth, time_s, layer = reach + across, depth + fall, time_s - step_s, next_layer
        sine, cosine, speed = next_sine, next_cosine, next_speed
        gradient = (speeds[layer + 1] - speeds[layer]) / (depths[layer + 1] - depths[layer])
    half_turn = sine * gradient * time_s / 2 if abs(cosine) > 1e-5 else 0.0
    length = speed * time_s * (1 + gradient * time_s * (cosine / 2 - sine * half_turn / 3))
    length *= 1 - half_turn * half_turn * 2 / 3
    return reach + length * (sine + cosine * half_turn), depth + length * (
        cosine - sine * half_turn
    )
