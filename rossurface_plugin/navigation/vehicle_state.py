"""What is known of the vehicle, grouped by how long it stays true. Each is replaced whole."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..events import GeodeticPosition, Heartbeat, Position
from ..kernel import Floats
from .clock import AutopilotClock, RestartDetector
from .drift import AltitudeDrift
from .jump_guard import JumpGuard
from .local_frame import LocalFrame
from .local_track import LocalTrack
from .motion import RecentMotion
from .projection import distance_at_most_m, distance_m
from .readiness import EkfReadiness
from .trajectory import Trajectory


class Fix(NamedTuple):
    """The vehicle's position in the grid."""

    x: float
    y: float
    altitude_m: float  # the autopilot's
    axes: Floats  # the matrix from true east and north to x and y


@dataclass
class LinkState:
    """Lasts until the link is opened again, the autopilot reboots or the vehicle changes."""

    clock: AutopilotClock = field(default_factory=AutopilotClock)
    trajectory: Trajectory = field(default_factory=Trajectory)
    local_frame: LocalFrame = field(default_factory=LocalFrame)
    readiness: EkfReadiness = field(default_factory=EkfReadiness)


@dataclass
class BootState:
    """Lasts until the autopilot reboots or the vehicle changes."""

    track: LocalTrack | None  # only in relative navigation
    home: GeodeticPosition | None = None
    origin: GeodeticPosition | None = None  # the EKF origin
    implied_home: GeodeticPosition | None = None  # from a position: only the altitude is home's
    home_as_origin: GeodeticPosition | None = None  # set when a world frame first needed an origin


def _apart_m(one: Position, other: Position) -> float:
    return distance_m(one.place, other.place)


def _at_most_apart_m(one: Position, other: Position) -> float:
    return distance_at_most_m(one.place, other.place)


@dataclass
class VehicleState:
    """Lasts until another vehicle answers, or another session begins."""

    heartbeat: Heartbeat | None = None
    utc_ahead_s: float = 0.0  # UTC minus our clock, if our clock is plainly wrong
    fix: Fix | None = None
    has_had_fix: bool = False
    restarts: RestartDetector = field(default_factory=RestartDetector)
    motion: RecentMotion = field(default_factory=RecentMotion)
    drift: AltitudeDrift = field(default_factory=AltitudeDrift)
    guard: JumpGuard[Position] = field(
        default_factory=lambda: JumpGuard(_apart_m, _at_most_apart_m)
    )


@dataclass
class Incidents:
    """What the diagnostics warn of. It lasts as long as the surface."""

    reboots: int = 0
    far_fixes: int = 0  # beyond the reach of the grid
    jumps: list[tuple[float, float]] = field(default_factory=list)  # arrival time, metres
    clock_steps: list[tuple[float, float]] = field(default_factory=list)  # arrival time, seconds
