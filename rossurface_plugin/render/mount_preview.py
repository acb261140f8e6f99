"""The mount preview, as lines in the body's frame: forward, right, down."""

import math
from dataclasses import dataclass

import numpy as np

from ..engine.sweeps import SensorView
from ..events import Triple
from ..kernel import Floats
from ..navigation.rotations import sensor_to_body
from ..settings.profiles import PROFILES

_RAYS = 25
_USUAL_FAN_RAD = math.radians(120)
_LEAST_CONE_RAD = math.radians(2)
_DIRECTIONS = (("forward", "aft"), ("to starboard", "to port"), ("down", "up"))
_PLANES = ("across the hull", "along the hull", "level")  # by the axis that a fan turns about
_ALIGNED_DEG = 5.0


@dataclass(frozen=True)
class MountPreview:
    sensor: Floats  # its position
    axes: Floats  # its x, y and z, a row each
    rays: Floats  # unit vectors
    is_outline: bool  # the rays' tips are in order round a fan or a cone
    caption: str

    @classmethod
    def of(
        cls, mount_deg: Triple, lever_frd: Triple, profile: str, view: SensorView
    ) -> "MountPreview":
        transform = sensor_to_body(mount_deg, lever_frd)
        axes, scan = transform[:, :3].T, view.sweeps[-1].scan if view.sweeps else None
        if scan is None and profile in PROFILES and not PROFILES[profile].is_sonar:
            caption = f"No data yet. The sensor's top faces {_towards(axes[2])}."
            return cls(transform[:, 3], axes, _usual_lidar() @ axes, False, caption)
        if scan and scan.cone_rad is not None:
            rays = _cone(max(scan.cone_rad, _LEAST_CONE_RAD)) @ axes
            caption = (
                f"A {math.degrees(scan.cone_rad):.0f}° cone along x looks {_towards(axes[0])}."
            )
        elif scan and not scan.is_fan:
            rays = np.concatenate([np.empty((0, 3)), *view.directions]) @ axes
            middle = rays.sum(axis=0) / max(len(rays), 1)
            side = f"mostly {_towards(middle)}" if np.linalg.norm(middle) > 0.1 else "all around"
            return cls(transform[:, 3], axes, rays, False, f"The last 10 s of returns lie {side}.")
        else:
            is_swath = scan.is_swath if scan else profile == "multibeam"
            if is_swath:  # its own frame is forward, right, down
                axes = axes * [[1], [-1], [-1]]
            ahead, aside, pivot = axes[::-1] if is_swath else axes
            first, last = _fan_limits(view)
            angles = np.linspace(first, last, _RAYS)
            rays = np.outer(np.cos(angles), ahead) + np.outer(np.sin(angles), aside)
            fan = f"A {math.degrees(last - first):.0f}° fan" if scan else "No data yet. A fan"
            plane = _PLANES[int(np.abs(pivot).argmax())]
            caption = f"{fan} looks {_towards(rays[_RAYS // 2])}, {plane}."
        return cls(transform[:, 3], axes, rays, True, caption)


def _towards(direction: Floats) -> str:
    axis = int(np.abs(direction).argmax())
    off_deg = math.degrees(math.acos(min(abs(direction[axis]) / np.linalg.norm(direction), 1)))
    text = _DIRECTIONS[axis][int(direction[axis] < 0)]
    return text if off_deg < _ALIGNED_DEG else f"{text} ({off_deg:.0f}° off)"


def _fan_limits(view: SensorView) -> tuple[float, float]:
    """Returns the fan's limits over all recent sweeps, as a sector sonar sends it in pieces."""
    ends = [
        sweep.scan.fan_rad[0] + sweep.scan.fan_rad[1] * beam
        for sweep in view.sweeps
        if sweep.scan.fan_rad
        for beam in (0, len(sweep.statuses) - 1)
    ]
    for scan in (sweep.scan for sweep in view.sweeps):
        if scan.is_swath and scan.angles_rad is not None:
            ends += scan.angles_rad[np.abs(scan.angles_rad) <= math.pi].tolist()
    return (min(ends), max(ends)) if ends else (-_USUAL_FAN_RAD / 2, _USUAL_FAN_RAD / 2)


def _cone(width_rad: float) -> Floats:
    turn, radius = np.linspace(0, math.tau, _RAYS), math.sin(width_rad / 2)
    along = np.full(_RAYS, math.cos(width_rad / 2))
    return np.column_stack([along, radius * np.cos(turn), radius * np.sin(turn)])


def _usual_lidar() -> Floats:
    """Returns the rays of a Livox Mid-360: all round, from 7° below to 52° above."""
    turn, rise = (each.ravel() for each in np.radians(np.mgrid[0:360:8, -7:53:14.75]))
    return np.column_stack([np.cos(rise) * np.cos(turn), np.cos(rise) * np.sin(turn), np.sin(rise)])
