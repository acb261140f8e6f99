"""Making a mission's first item current. After an upload, an autopilot keeps its old number."""

import math
from collections.abc import Sequence
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from .mission import MissionItem
from .transfer import RETRY_S, SILENCE_S, RemoteAutopilot, TransferResult, request_for_current_item

_COMMAND = mavlink.MAV_CMD_DO_SET_MISSION_CURRENT
_MOST_COMMANDS = 8  # with no answer, before the older message is tried


class FirstItem:
    """`items` are numbered as the autopilot holds them."""

    def __init__(self, items: Sequence[MissionItem]) -> None:
        self.outcome: TransferResult | None = None
        self.is_accepted = False
        self._items, self._numbers, self._target = items, range(0), (0, 0)
        self._commands = 0
        self._uses_message = self._has_sent_message = False
        self._current: int | None = None
        self._sent_s, self._began_s = -math.inf, math.inf

    def start(self, autopilot: RemoteAutopilot, now_s: float) -> None:
        # ArduPilot reports the first item that moves the vehicle, and runs those before it too.
        first = int(autopilot.keeps_home)
        numbers = range(first, len(self._items))
        moves = (n for n in numbers if self._items[n].command <= mavlink.MAV_CMD_NAV_LAST)
        self._numbers = range(first, next(moves, first) + 1)
        self._target, self._began_s = (autopilot.system, autopilot.component), now_s

    def handle_event(self, message: Any, now_s: float) -> None:
        if self.outcome:
            return
        match message.get_type():
            case "COMMAND_ACK" if message.command == _COMMAND and not self.is_accepted:
                self.is_accepted = message.result == mavlink.MAV_RESULT_ACCEPTED
                self._uses_message = not self.is_accepted  # older autopilots refuse it
                self._sent_s = -math.inf
            case "MISSION_CURRENT" if self.is_accepted or self._has_sent_message:
                self._current = message.seq
                if message.seq in self._numbers:
                    self.outcome = TransferResult("The first item is current.", succeeded=True)

    def due(self, now_s: float) -> list[Any]:
        if not self.outcome and now_s - self._began_s > SILENCE_S:
            is_silent = self._current is None
            self.abandon("it does not answer" if is_silent else f"it stays at item {self._current}")
        if self.outcome or now_s - self._sent_s < RETRY_S:
            return []
        self._sent_s, first = now_s, self._numbers[0]
        if self.is_accepted:
            return [request_for_current_item(self._target)]
        if self._uses_message or self._commands >= _MOST_COMMANDS:
            self._has_sent_message = True
            message = mavlink.MAVLink_mission_set_current_message(*self._target, first)
            return [message, request_for_current_item(self._target)]
        self._commands += 1
        return [mavlink.MAVLink_command_long_message(*self._target, _COMMAND, 0, first, *[0] * 6)]

    def abandon(self, why: str) -> TransferResult:
        self.outcome = self.outcome or TransferResult(
            f"The vehicle has the mission, but its first item could not be made current: {why}. "
            "It may go straight to a later item: upload again, or restart the mission from its "
            "first item in your ground station."
        )
        return self.outcome
