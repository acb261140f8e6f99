"""Keeps out the positions and the home that ArduPilot reports before its EKF is ready.

For about 30 s after each boot it has a GPS fix, but counts its altitude and home from 0 m. Then
the altitude steps to the true one. Home follows some seconds later, or never if it was armed.
"""

from enum import Enum, auto

from ..events import Heartbeat, Position

TimedPosition = tuple[float, Position]  # the uptime comes first

_NEAR_ZERO_M = 5.0  # more than a barometer drifts in the first minutes
_STATUS_WAIT_S = 1.2  # the EKF's status comes once a second
_OFF_THE_RECEIVER_M = 10.0
_LONGEST_START_S = 300.0
_HIGHEST_BOAT_M = 25.0  # above its home, and more than a barometer drifts in a day


class _State(Enum):
    UNKNOWN = auto()
    STARTING = auto()  # as the EKF's status says
    SEEMS_STARTING = auto()  # with no such status, as the receiver's altitude shows
    SEEMS_READY = auto()
    READY = auto()


class EkfReadiness:
    def __init__(self) -> None:
        self.receiver_altitude_m: float | None = None
        self._state = _State.UNKNOWN
        self._held: list[TimedPosition] = []
        self._early_home_m: float | None = None  # until a true home has replaced it
        self._first_altitude_m: float | None = None  # of the accepted positions

    @property
    def is_starting(self) -> bool:
        return self._state in (_State.STARTING, _State.SEEMS_STARTING)

    @property
    def is_waiting(self) -> bool:
        """Whether positions are waiting for the EKF's status."""
        return bool(self._held)

    def observe_status(self, has_position: bool) -> None:
        """An EKF that has been ready keeps its origin, even if it loses its position later."""
        if has_position:
            self._state = _State.READY
        elif self._state is not _State.READY:
            self._state, self._first_altitude_m = _State.STARTING, None
        self._held = []

    def admit(self, timed: TimedPosition, heartbeat: Heartbeat | None) -> list[TimedPosition]:
        """Returns the positions that are now accepted, oldest first."""
        uptime_s, position = timed
        altitude_m = position.place.altitude_m
        if self._state in (_State.UNKNOWN, _State.SEEMS_STARTING):
            # A sub's altitude is its depth, which is near 0 m at any lake.
            if not _looks_early(position) or (heartbeat and heartbeat.is_sub):
                self._state, self._held = _State.SEEMS_READY, []
            elif uptime_s < _LONGEST_START_S and self._is_off_the_receiver(altitude_m):
                self._state, self._held = _State.SEEMS_STARTING, []
            elif not self._held or uptime_s - self._held[0][0] < _STATUS_WAIT_S:
                self._held.append(timed)
                return []
            else:
                self._state = _State.SEEMS_READY
        if self.is_starting:
            self._early_home_m = altitude_m - (position.over_home_m or 0.0)
            return []
        if self._first_altitude_m is None:
            self._first_altitude_m = altitude_m
            if heartbeat and heartbeat.is_boat and _has_kept_early_home(position):
                self._early_home_m = altitude_m - (position.over_home_m or 0.0)
        held, self._held = self._held, []
        return [*held, timed]

    def is_early_home(self, home_m: float) -> bool:
        """Whether a home of this height was set before the EKF was ready."""
        if self.is_starting:
            return True
        if self._early_home_m is None:
            return False
        if self._first_altitude_m is None:
            return abs(home_m - self._early_home_m) < _NEAR_ZERO_M
        return abs(home_m - self._early_home_m) < abs(home_m - self._first_altitude_m)

    def home_height_m(self, position: Position) -> float | None:
        """Returns the height of home, or the first accepted altitude if home was set early."""
        if position.over_home_m is None:
            return None if self._early_home_m is None else self._first_altitude_m
        home_m = position.place.altitude_m - position.over_home_m
        if self.is_early_home(home_m):
            return self._first_altitude_m
        self._early_home_m = None
        return home_m

    def _is_off_the_receiver(self, altitude_m: float) -> bool:
        receiver_m = self.receiver_altitude_m
        return receiver_m is not None and abs(receiver_m - altitude_m) > _OFF_THE_RECEIVER_M


def _looks_early(position: Position) -> bool:
    """This is also true for a vehicle that really is at sea level."""
    altitude_m, over_home_m = position.place.altitude_m, position.over_home_m
    return over_home_m is not None and max(abs(altitude_m), abs(over_home_m)) < _NEAR_ZERO_M


def _has_kept_early_home(boat: Position) -> bool:
    over_home_m = boat.over_home_m or 0.0
    is_home_at_zero = abs(boat.place.altitude_m - over_home_m) < _NEAR_ZERO_M
    return is_home_at_zero and abs(over_home_m) > _HIGHEST_BOAT_M
