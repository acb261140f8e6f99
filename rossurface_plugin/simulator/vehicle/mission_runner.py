"""The autopilot's mode and its current mission item, which behave as ArduRover's do."""

from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from ...survey.missions.mission import Mission
from ..run import SimulatedRun

_NO_MISSION = Mission(None, ())


class MissionRunner:
    """The vehicle is always armed, and either keeps station or is in Auto."""

    def __init__(self, simulation: SimulatedRun) -> None:
        self._vehicle, self._mission = simulation, simulation.mission
        self.is_running = self._is_auto = bool(simulation.mission.items)
        self._current, self._is_complete = int(self.is_running), False

    def update(self, time_s: float) -> int | None:
        """Returns the item that has just been reached."""
        if not self.is_running or (item := self._vehicle.track.item_at(time_s)) == self._current:
            return None
        reached, self._current = self._current, item
        if not item:  # it stays in Auto, and needs Hold and then Auto to run again
            self.is_running, self._is_complete = False, True
        return reached

    def load(self, mission: Mission, time_s: float) -> None:
        """The current item keeps its number, and a vehicle that is running turns to it at once."""
        self._mission = mission
        if self.is_running:
            self._run(time_s)

    def set_current(self, number: float, time_s: float) -> bool:
        items = self._mission.items
        if not (items and 0 <= number <= len(items)):
            return False
        numbers = range(max(int(number), 1), len(items) + 1)
        moves = (n for n in numbers if items[n - 1].command <= mavlink.MAV_CMD_NAV_LAST)
        self._current, self._is_complete = next(moves, numbers[0]), False
        if self.is_running:
            self._run(time_s)
        return True

    def set_mode(self, mode: float, time_s: float) -> bool:
        hold, auto = self._vehicle.kind.modes
        if mode == hold:
            if self.is_running:
                self._vehicle.follow(_NO_MISSION, time_s)
            self._is_auto = self.is_running = False
        elif mode != auto or not self._mission.items:
            return False
        elif not self._is_auto:
            self._is_auto, self._is_complete = True, False
            self._run(time_s)
        return True

    def heartbeat(self) -> tuple[Any, ...]:
        kind = self._vehicle.kind
        flags = mavlink.MAV_MODE_FLAG_SAFETY_ARMED | mavlink.MAV_MODE_FLAG_CUSTOM_MODE_ENABLED
        mode = flags, kind.modes[self._is_auto], mavlink.MAV_STATE_ACTIVE
        return kind.mav_type, mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA, *mode

    def mission_current(self) -> tuple[Any, ...]:
        state = mavlink.MISSION_STATE_NOT_STARTED
        if not self._mission.items:
            state = mavlink.MISSION_STATE_NO_MISSION
        elif self.is_running:
            state = mavlink.MISSION_STATE_ACTIVE
        elif self._is_complete:
            state = mavlink.MISSION_STATE_COMPLETE
        return self._current, len(self._mission.items), state, int(self._is_auto)

    def _run(self, time_s: float) -> None:
        """Runs from the current item, with the commands that lead up to it."""
        items, first = self._mission.items, max(self._current, 1)
        while 1 < first <= len(items) and items[first - 2].command > mavlink.MAV_CMD_NAV_LAST:
            if items[first - 2].command == mavlink.MAV_CMD_DO_JUMP:
                break
            first -= 1
        self._vehicle.follow(self._mission, time_s, first)
        self._current = self._vehicle.track.item_at(time_s)
        self.is_running, self._is_complete = bool(self._current), not self._current
