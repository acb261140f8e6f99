"""Sending the items of a mission or of a fence by MAVLink's mission protocol."""

import math
from collections.abc import Sequence
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from .download import Download
from .mission import Command, MissionItem
from .transfer import FENCE, MISSION, RETRY_S, SILENCE_S, RemoteAutopilot, TransferResult, to_wire

_RESTARTS = 2
UNCHANGED = "The vehicle's mission is unchanged."
_MAYBE_INCOMPLETE = "The vehicle's mission may now be incomplete. Do not run it, and upload again."
_INCOMPLETE = "The vehicle's mission is now incomplete. Do not run it, and upload again."
_REFUSALS = {
    mavlink.MAV_MISSION_NO_SPACE: "it has no room for so many items",
    mavlink.MAV_MISSION_DENIED: "another ground station may be uploading",
}


class ItemUpload:
    """Uploads items and verifies them by reading them back. `kind` is MISSION or FENCE."""

    def __init__(self, items: Sequence[MissionItem], kind: int = MISSION) -> None:
        self.outcome: TransferResult | None = None
        self.size = len(items)
        self.held: list[MissionItem] = []  # as they were read back
        self._items, self._kind = items, kind
        self._outbox: list[Any] = []
        self._autopilot: RemoteAutopilot | None = None
        self._target = 0, 0
        self._wanted: int | None = None  # the item that the vehicle last asked for
        self._farthest = -1
        self._restarts = 0
        self._check: Download | None = None
        self._sent_s = self._progress_s = math.inf

    @property
    def progress(self) -> float:
        sent = (self._farthest + 1) / max(self.size, 1)
        return (sent + (self._check.progress if self._check else 0)) / 2

    def start(self, autopilot: RemoteAutopilot, now_s: float) -> None:
        self._autopilot, self._target = autopilot, (autopilot.system, autopilot.component)
        self._progress_s = now_s
        self._send(now_s)

    def handle_event(self, message: Any, now_s: float) -> None:
        if self.outcome or getattr(message, "mission_type", None) != self._kind:
            return
        match message.get_type():
            case "MISSION_REQUEST" | "MISSION_REQUEST_INT" if message.seq < self.size:
                if message.seq > self._farthest or self._wanted is None:
                    self._progress_s = now_s
                self._wanted, self._check = message.seq, None
                self._farthest = max(self._farthest, message.seq)
                self._send(now_s)
            case "MISSION_ACK" if message.type != mavlink.MAV_MISSION_INVALID_SEQUENCE:
                self._handle_ack(message.type, now_s)
            case _ if self._check:
                self._check.handle_event(message, now_s)

    def due(self, now_s: float) -> list[Any]:
        if self.outcome:
            pass
        elif self._check:
            self._outbox += self._check.due(now_s)
            if self._check.outcome:
                self._verify(self._check.outcome, self._check.items, now_s)
        elif now_s - self._progress_s > SILENCE_S:
            self.abandon("the vehicle does not answer")
        elif now_s - self._sent_s >= RETRY_S and self._has_sent_all:
            self._read_back(now_s)  # the ACK may be lost; if our item was, it asks again
        elif now_s - self._sent_s >= RETRY_S:
            self._send(now_s)
        messages, self._outbox = self._outbox, []
        return messages

    def abandon(self, why: str) -> TransferResult:
        # We cannot know whether the count, which truncates the old mission, or the last item
        # arrived.
        is_unknown = self._farthest < 0 or self._has_sent_all
        return self._fail(why, _MAYBE_INCOMPLETE if is_unknown else _INCOMPLETE)

    @property
    def _has_sent_all(self) -> bool:
        return self._wanted == self.size - 1

    def _fail(self, why: str, state: str = _INCOMPLETE) -> TransferResult:
        if self._kind == FENCE:
            state = "Its fence is unchanged." if state == UNCHANGED else "Check its fence."
        self.outcome = self.outcome or TransferResult(f"The upload failed: {why}. {state}")
        return self.outcome

    def _handle_ack(self, result: int, now_s: float) -> None:
        has_begun = self._farthest >= 0
        if result == mavlink.MAV_MISSION_OPERATION_CANCELLED and not self._check:
            self._start_again("the vehicle gave up waiting", now_s)
        elif result == mavlink.MAV_MISSION_ACCEPTED and self._has_sent_all and not self._check:
            self._read_back(now_s)
        elif result == mavlink.MAV_MISSION_ACCEPTED or self._check:
            pass  # a late ACK; the read-back decides
        elif result == mavlink.MAV_MISSION_DENIED and self._farthest == self.size - 1:
            pass  # this answers a read-back that began too early
        else:
            names = mavlink.enums["MAV_MISSION_RESULT"]
            answer = names[result].name if result in names else result
            why = _REFUSALS.get(result, f"it answered {answer}")
            what = "the mission" if self._wanted is None else f"item {self._wanted}"
            what = "the fence" if self._kind == FENCE else what
            why = f"the vehicle refused {what}: {why}"
            # This is also ArduPilot's answer to an item that comes after it has given up.
            if result == mavlink.MAV_MISSION_ERROR and has_begun:
                self._start_again(why, now_s)
            else:
                self._fail(why, _INCOMPLETE if has_begun else UNCHANGED)

    def _start_again(self, why: str, now_s: float) -> None:
        if self._wanted is None and self._restarts:
            return  # it has just restarted
        if self._restarts == _RESTARTS:
            self._fail(why)
            return
        self._restarts, self._wanted, self._check = self._restarts + 1, None, None
        self._farthest, self._progress_s = 0, now_s
        self._send(now_s)

    def _send(self, now_s: float) -> None:
        self._sent_s = now_s
        if self._wanted is None:
            message = mavlink.MAVLink_mission_count_message(*self._target, self.size, self._kind)
        else:
            message = to_wire(self._items[self._wanted], self._wanted, self._target, self._kind)
        self._outbox.append(message)

    def _read_back(self, now_s: float) -> None:
        if self._autopilot:
            self._check = Download(self._kind)
            self._check.start(self._autopilot, now_s)

    def _verify(self, read: TransferResult, held: list[MissionItem], now_s: float) -> None:
        # ArduPilot keeps its own home as item 0 of a mission.
        first = int(self._kind == MISSION and bool(self._autopilot and self._autopilot.keeps_home))
        sent = self._items
        wrong = [n for n in range(first, min(len(sent), len(held))) if _differ(sent[n], held[n])]
        if not read.succeeded:
            self.abandon("it was sent, but could not be read back")
        elif len(held) != len(sent):
            self._start_again(f"the vehicle holds {len(held):,} items of {len(sent):,}", now_s)
        elif wrong:
            self._start_again(f"item {wrong[0]} reads back differently", now_s)
        else:
            self.held, self.outcome = held, read


def _differ(sent: MissionItem, held: MissionItem) -> bool:
    """Compares only what steers the vehicle, because an autopilot drops unused parameters."""
    if sent.command != held.command:
        return True
    if sent.command in (Command.CHANGE_SPEED, Command.JUMP):
        return math.dist(sent.params[:2], held.params[:2]) > 0.01
    apart = math.dist((sent.latitude, sent.longitude), (held.latitude, held.longitude))
    if sent.command in (Command.FENCE_INCLUSION, Command.FENCE_EXCLUSION):
        return apart > 2e-7 or sent.params[0] != held.params[0]
    if not (sent.is_waypoint or sent.command == Command.TAKEOFF):
        return False
    climbs = abs(sent.altitude_m - held.altitude_m) > 0.02
    return apart > 2e-7 or climbs or sent.global_frame != held.global_frame
