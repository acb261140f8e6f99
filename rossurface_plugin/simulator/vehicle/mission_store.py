"""The vehicle's side of MAVLink's mission protocol, as ArduPilot implements it."""

import math
from collections.abc import Callable
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from ...survey.missions.mission import Mission, MissionItem

MOST_ITEMS, MOST_FENCE_ITEMS = 2000, 84
_ASK_AGAIN_S, _GIVE_UP_S = 1.0, 8.0
_MAY_HAVE_NO_HEADING = 16, 21, 22, 84, 85  # a waypoint, the take-offs and the landings


class _Store:
    """Time-outs use the wall clock, or a fast simulation would leave no time to answer."""

    def __init__(self, link: Any, kind: int, room: int, items: list[MissionItem]) -> None:
        self._link, self._kind, self._room, self.items = link, kind, room, items
        self._uploader: tuple[int, int] | None = None
        self._wanted = self._count = 0
        self._received_s = self._asked_s = 0.0

    def _make_room(self, count: int) -> None:
        raise NotImplementedError

    def _store(self, number: int, item: MissionItem) -> None:
        raise NotImplementedError

    def _finish(self) -> None:
        raise NotImplementedError

    def handle_event(self, message: Any, now_s: float) -> None:
        sender, kind = (message.get_srcSystem(), message.get_srcComponent()), message.get_type()
        answer = None
        if message.mission_type != self._kind:  # rally points
            answer = None if kind == "MISSION_ACK" else mavlink.MAV_MISSION_UNSUPPORTED
        elif kind == "MISSION_COUNT":
            answer = self._begin(message.count, sender, now_s)
        elif kind in ("MISSION_ITEM_INT", "MISSION_ITEM"):
            answer = self._receive_item(message, sender, now_s)
        elif kind == "MISSION_CLEAR_ALL":
            answer = mavlink.MAV_MISSION_ERROR if self._uploader else self._begin(0, sender, now_s)
        elif kind in ("MISSION_REQUEST_LIST", "MISSION_REQUEST_INT", "MISSION_REQUEST"):
            answer = (
                mavlink.MAV_MISSION_DENIED
                if self._uploader
                else self._answer_request(message, sender)
            )
        if answer is not None:
            self._link.mission_ack_send(*sender, answer, message.mission_type)

    def keep_asking(self, now_s: float) -> None:
        if self._uploader and now_s - self._received_s > _GIVE_UP_S:
            cancelled = mavlink.MAV_MISSION_OPERATION_CANCELLED
            self._link.mission_ack_send(*self._uploader, cancelled, self._kind)
            self._uploader = None
        elif self._uploader and now_s - self._asked_s > _ASK_AGAIN_S:
            self._asked_s = now_s
            self._link.mission_request_send(*self._uploader, self._wanted, self._kind)

    def _begin(self, count: int, sender: tuple[int, int], now_s: float) -> Any:
        if self._uploader not in (None, sender):
            return mavlink.MAV_MISSION_DENIED
        if count > self._room:
            return mavlink.MAV_MISSION_NO_SPACE
        self._make_room(count)
        self._uploader, self._wanted, self._count = sender, 0, count
        return self._request_next(now_s)

    def _receive_item(self, message: Any, sender: tuple[int, int], now_s: float) -> Any:
        if not self._uploader:
            return mavlink.MAV_MISSION_ERROR
        if message.seq != self._wanted:
            return mavlink.MAV_MISSION_INVALID_SEQUENCE
        if sender != self._uploader:
            return mavlink.MAV_MISSION_DENIED
        scale = 1e7 if message.get_type() == "MISSION_ITEM_INT" else 1
        params = message.param1, message.param2, message.param3, message.param4
        place = message.x / scale, message.y / scale, round(message.z, 2)
        item = MissionItem(message.command, message.frame, params, *place)
        if not (abs(item.latitude) <= 90 and abs(item.longitude) <= 180):
            self._uploader = None
            return mavlink.MAV_MISSION_INVALID_PARAM5_X
        checked = params[:3] if item.command in _MAY_HAVE_NO_HEADING else params
        if bad := [n for n, each in enumerate(checked) if not math.isfinite(each)]:
            self._uploader = None
            return mavlink.MAV_MISSION_INVALID_PARAM1 + bad[0]
        self._store(message.seq, item)
        self._wanted += 1
        return self._request_next(now_s)

    def _request_next(self, now_s: float) -> Any:
        if self._wanted == self._count:
            self._uploader = None
            self._finish()
            return mavlink.MAV_MISSION_ACCEPTED
        self._received_s, self._asked_s = now_s, -_GIVE_UP_S
        self.keep_asking(now_s)
        return None

    def _answer_request(self, request: Any, sender: tuple[int, int]) -> Any:
        if request.get_type() == "MISSION_REQUEST_LIST":
            self._link.mission_count_send(*sender, len(self.items), self._kind)
            return None
        if request.seq >= len(self.items):
            return mavlink.MAV_MISSION_INVALID_SEQUENCE
        item = self.items[request.seq]
        frame = item.frame if item.global_frame is None else item.global_frame
        head = (*sender, request.seq, frame, item.command, 0, 1, *item.params)
        if request.get_type() == "MISSION_REQUEST":
            self._link.mission_item_send(
                *head, item.latitude, item.longitude, item.altitude_m, self._kind
            )
        else:
            degrees = round(item.latitude * 1e7), round(item.longitude * 1e7)
            self._link.mission_item_int_send(*head, *degrees, item.altitude_m, self._kind)
        return None


class MissionStore(_Store):
    def __init__(self, link: Any, mission: Mission, loaded: Callable[[Mission], None]) -> None:
        super().__init__(link, mavlink.MAV_MISSION_TYPE_MISSION, MOST_ITEMS, mission.numbered())
        self._loaded = loaded

    def replace(self, mission: Mission) -> None:
        self.items[1:] = mission.items
        self._loaded(mission)

    def _make_room(self, count: int) -> None:
        del self.items[max(count, 1) :]  # even if the upload then fails

    def _store(self, number: int, item: MissionItem) -> None:
        if number:  # item 0 stays the vehicle's own home
            self.items[number : number + 1] = [item]

    def _finish(self) -> None:
        self._loaded(Mission.from_numbered(self.items))


class FenceStore(_Store):
    """A fence is replaced only once all of it has come. It is held, and not enforced."""

    def __init__(self, link: Any) -> None:
        super().__init__(link, mavlink.MAV_MISSION_TYPE_FENCE, MOST_FENCE_ITEMS, [])
        self._coming: list[MissionItem] = []

    def _make_room(self, count: int) -> None:
        self._coming = []

    def _store(self, number: int, item: MissionItem) -> None:
        self._coming.append(item)

    def _finish(self) -> None:
        self.items = self._coming
