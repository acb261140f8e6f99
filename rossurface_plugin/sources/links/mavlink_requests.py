"""What we send a vehicle unasked: a heartbeat, and requests for missing telemetry."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from ..telemetry import Sender

# Not 255: a heartbeat from that id would hide the loss of the pilot's station from the failsafe.
OUR_ID = (253, mavlink.MAV_COMP_ID_USER1)
_SECOND_RECEIVER = mavlink.MAVLINK_MSG_ID_GPS2_RAW

# About 1.4 kB a second in all, which a 57,600 baud radio carries with room to spare.
_STREAMS_HZ = {
    mavlink.MAVLINK_MSG_ID_ATTITUDE: 20,
    mavlink.MAVLINK_MSG_ID_GLOBAL_POSITION_INT: 10,
    mavlink.MAVLINK_MSG_ID_GPS_RAW_INT: 1,
    mavlink.MAVLINK_MSG_ID_EKF_STATUS_REPORT: 1,
    mavlink.MAVLINK_MSG_ID_SYS_STATUS: 1,
    _SECOND_RECEIVER: 1,
}
_WITHOUT_GPS_HZ = {mavlink.MAVLINK_MSG_ID_LOCAL_POSITION_NED: 10}
_WORLD_FRAMES_HZ = {mavlink.MAVLINK_MSG_ID_LOCAL_POSITION_NED: 1}
_DEPTHS_HZ = {mavlink.MAVLINK_MSG_ID_DISTANCE_SENSOR: 10}
_RTK_HZ = {mavlink.MAVLINK_MSG_ID_GPS_RAW_INT: 5, _SECOND_RECEIVER: 5}
_TRIES_FOR_A_SECOND_RECEIVER = 3  # most vehicles have none
_ON_REQUEST = (
    mavlink.MAVLINK_MSG_ID_GPS_GLOBAL_ORIGIN,
    mavlink.MAVLINK_MSG_ID_HOME_POSITION,
    mavlink.MAVLINK_MSG_ID_SYSTEM_TIME,  # for the recording, as a tide usually comes afterwards
)
_FIRST_CHECK_S, _CHECK_S, _REFRESH_S = 0.5, 3.0, 30.0
_ENOUGH = 0.6  # of the wanted rate: asking a stream that runs faster would slow it down


class Requests:
    def __init__(
        self, is_relative: bool = False, wants_depths: bool = False, wants_rtk: bool = False
    ) -> None:
        self._streams_hz = _STREAMS_HZ | (_DEPTHS_HZ if wants_depths else _WORLD_FRAMES_HZ)
        if is_relative:
            self._streams_hz |= _WITHOUT_GPS_HZ
        if wants_rtk:
            self._streams_hz |= _RTK_HZ
        self._encoder = mavlink.MAVLink(None, *OUR_ID)
        self._counts: Counter[int] = Counter()
        self._boot_ms: dict[int, tuple[int, int]] = {}  # each stream's first and last in the count
        self._last_seen_s: dict[int, float] = {}
        self._heard_s = self._beat_s = -math.inf
        self._counted_from_s = self._check_s = math.inf
        self._checks = 0  # since the autopilot was first heard

    def handle_event(self, message_id: int, now_s: float, boot_ms: int | None = None) -> None:
        if now_s - self._heard_s > _CHECK_S:  # first contact, or it may have rebooted
            self._last_seen_s.clear()
            self._checks = 0
            self._count_again(now_s, _FIRST_CHECK_S)
        self._heard_s = self._last_seen_s[message_id] = now_s
        self._counts[message_id] += 1
        if boot_ms is not None and message_id in self._streams_hz:
            self._boot_ms[message_id] = self._boot_ms.get(message_id, (boot_ms,))[0], boot_ms

    def due(self, autopilot: Sender | None, now_s: float) -> list[bytes]:
        make, messages = self._encoder, []
        if now_s - self._beat_s >= 1:
            self._beat_s = now_s
            station = (mavlink.MAV_TYPE_GCS, mavlink.MAV_AUTOPILOT_INVALID)
            messages.append(make.heartbeat_encode(*station, 0, 0, mavlink.MAV_STATE_ACTIVE))
        if autopilot and now_s >= self._check_s:
            for command, message_id, value in self._missing_streams(now_s):
                arguments = (command, 0, message_id, value, 0, 0, 0, 0, 0)
                messages.append(make.command_long_encode(*autopilot, *arguments))
            self._count_again(now_s, _CHECK_S)
            self._checks += 1
        return self.packed(messages)

    def packed(self, messages: Iterable[Any]) -> list[bytes]:
        make, packets = self._encoder, []
        for message in messages:
            packets.append(message.pack(make))
            make.seq = (make.seq + 1) % 256
        return packets

    def _missing_streams(self, now_s: float) -> list[tuple[int, int, float]]:
        # Never REQUEST_DATA_STREAM: ArduPilot writes that into its parameters.
        # A simulated autopilot may run faster than the wall clock, and its rates go by its own.
        own_s = ((last - first) / 1000 for first, last in self._boot_ms.values())
        elapsed_s = max([now_s - self._counted_from_s, *own_s])
        has_one_receiver = (
            self._checks >= _TRIES_FOR_A_SECOND_RECEIVER
            and _SECOND_RECEIVER not in self._last_seen_s
        )
        return [
            (mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, message_id, 1e6 / rate_hz)
            for message_id, rate_hz in self._streams_hz.items()
            if self._counts[message_id] < _ENOUGH * rate_hz * elapsed_s
            and not (message_id == _SECOND_RECEIVER and has_one_receiver)
        ] + [
            (mavlink.MAV_CMD_REQUEST_MESSAGE, message_id, 0)
            for message_id in _ON_REQUEST
            if now_s - self._last_seen_s.get(message_id, -math.inf) > _REFRESH_S
        ]

    def _count_again(self, now_s: float, period_s: float) -> None:
        self._counts.clear()
        self._boot_ms.clear()
        self._counted_from_s, self._check_s = now_s, now_s + period_s
