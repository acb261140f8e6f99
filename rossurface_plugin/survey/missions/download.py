"""Downloads a vehicle's mission by MAVLink's mission protocol."""

import math
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from ...formatting import counted
from .dialects import from_held
from .mission import MissionItem
from .transfer import MISSION, RETRY_S, SILENCE_S, RemoteAutopilot, TransferResult, from_wire


class Download:
    def __init__(self, kind: int = MISSION) -> None:
        self._kind = kind
        self.outcome: TransferResult | None = None
        self.items: list[MissionItem] = []
        self._count: int | None = None
        self._outbox: list[Any] = []
        self._autopilot: RemoteAutopilot | None = None
        self._target = 0, 0
        self._asked_s = self._progress_s = math.inf

    @property
    def progress(self) -> float:
        return len(self.items) / (self._count or 1)

    def start(self, autopilot: RemoteAutopilot, now_s: float) -> None:
        self._autopilot, self._target = autopilot, (autopilot.system, autopilot.component)
        self._advance(now_s)

    def handle_event(self, message: Any, now_s: float) -> None:
        if self.outcome or getattr(message, "mission_type", None) != self._kind:
            return
        match message.get_type():
            case "MISSION_COUNT" if message.count != self._count:  # the first count, or a change
                self._count, self.items = message.count, []
                self._advance(now_s)
            case "MISSION_ITEM_INT" if self._count and message.seq == len(self.items):
                self.items.append(from_wire(message))
                self._advance(now_s)

    def due(self, now_s: float) -> list[Any]:
        if not self.outcome and now_s - self._progress_s > SILENCE_S:
            self.abandon("the vehicle does not answer")
        elif not self.outcome and now_s - self._asked_s >= RETRY_S:
            self._ask(now_s)
        messages, self._outbox = self._outbox, []
        return messages

    def abandon(self, why: str) -> TransferResult:
        failure = TransferResult(f"The mission could not be downloaded: {why}.")
        self.outcome = self.outcome or failure
        return self.outcome

    def _advance(self, now_s: float) -> None:
        self._progress_s = now_s
        if len(self.items) != self._count:
            self._ask(now_s)
            return
        self._outbox.append(mavlink.MAVLink_mission_ack_message(*self._target, 0, self._kind))
        assert self._autopilot
        mission = from_held(self.items, self._autopilot)
        held = counted(len(mission.waypoints), "waypoint")
        self.outcome = TransferResult(f"The vehicle's mission has {held}.", mission, succeeded=True)

    def _ask(self, now_s: float) -> None:
        self._asked_s, target, kind = now_s, self._target, self._kind
        if self._count is None:
            request = mavlink.MAVLink_mission_request_list_message(*target, kind)
        else:
            request = mavlink.MAVLink_mission_request_int_message(*target, len(self.items), kind)
        self._outbox.append(request)
