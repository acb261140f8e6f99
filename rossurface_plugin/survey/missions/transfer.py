"""The parts that uploads and downloads share.

A transfer has no socket or clock. The caller calls `start`, passes messages to `handle_event`, and
sends what `due` returns, until `outcome` is set. `abandon` ends a transfer early.
"""

from dataclasses import dataclass
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from .mission import AltitudeFrame, Mission, MissionItem

# ArduPilot asks again by itself after a second, and gives an upload up after eight.
RETRY_S, SILENCE_S = 0.7, 15.0
MISSION, FENCE = mavlink.MAV_MISSION_TYPE_MISSION, mavlink.MAV_MISSION_TYPE_FENCE
_NOT_AIRCRAFT = {
    mavlink.MAV_TYPE_GROUND_ROVER,
    mavlink.MAV_TYPE_SURFACE_BOAT,
    mavlink.MAV_TYPE_SUBMARINE,
}
_PLANES = {mavlink.MAV_TYPE_FIXED_WING, *range(19, 26)}  # with the kinds of VTOL
_ROVERS = {mavlink.MAV_TYPE_GROUND_ROVER, mavlink.MAV_TYPE_SURFACE_BOAT}
_AUTO_OF_ROVER_AND_PLANE, _AUTO_OF_COPTER_AND_SUB = 10, 3
_PX4_MISSION_MODE = 0x0404  # the sub-mode and the main mode, in the upper half of custom_mode
_AT_REST = {
    mavlink.MISSION_STATE_NO_MISSION,
    mavlink.MISSION_STATE_NOT_STARTED,
    mavlink.MISSION_STATE_COMPLETE,
}


@dataclass(frozen=True)
class RemoteAutopilot:
    system: int
    component: int
    keeps_home: bool  # as item 0, which ArduPilot does and PX4 does not
    flies: bool
    is_armed: bool = False
    is_in_auto: bool = False  # armed, and in the mode that runs missions
    is_running: bool = False  # a new mission would take effect at once

    @classmethod
    def of(cls, heartbeat: Any, mission_state: int | None = None) -> "RemoteAutopilot":
        """`mission_state` is from MISSION_CURRENT, if one has come in the present mode."""
        is_ardupilot = heartbeat.autopilot == mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA
        is_armed = bool(heartbeat.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED)
        is_in_auto = is_armed and _is_auto(heartbeat)
        # ArduPilot stays in Auto after a mission, and only its planes resume by themselves.
        is_at_rest = is_ardupilot and heartbeat.type not in _PLANES and mission_state in _AT_REST
        is_active = is_ardupilot and is_armed and mission_state == mavlink.MISSION_STATE_ACTIVE
        return cls(
            heartbeat.get_srcSystem(),
            heartbeat.get_srcComponent(),
            is_ardupilot,
            heartbeat.type not in _NOT_AIRCRAFT,
            is_armed,
            is_in_auto,
            is_active or (is_in_auto and not is_at_rest),
        )


def _is_auto(heartbeat: Any) -> bool:
    if heartbeat.autopilot == mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA:
        is_like_rover = heartbeat.type in _ROVERS | _PLANES
        auto = _AUTO_OF_ROVER_AND_PLANE if is_like_rover else _AUTO_OF_COPTER_AND_SUB
        return bool(heartbeat.custom_mode == auto)
    if heartbeat.autopilot == mavlink.MAV_AUTOPILOT_PX4:
        return bool(heartbeat.custom_mode >> 16 == _PX4_MISSION_MODE)
    return bool(heartbeat.base_mode & mavlink.MAV_MODE_FLAG_AUTO_ENABLED)


def request_for_current_item(target: tuple[int, int]) -> Any:
    """Not every vehicle streams MISSION_CURRENT."""
    asked = mavlink.MAV_CMD_REQUEST_MESSAGE, 0, mavlink.MAVLINK_MSG_ID_MISSION_CURRENT
    return mavlink.MAVLink_command_long_message(*target, *asked, *[0] * 6)


@dataclass(frozen=True)
class TransferResult:
    text: str
    mission: Mission = Mission(None, ())  # what the vehicle holds, if it is known
    succeeded: bool = False
    is_untouched: bool = False  # an upload ended before any of the mission was sent


def _scale(frame: int) -> float:
    """MAVLink sends degrees, plain numbers and local metres as integers, each at its own scale."""
    if frame == AltitudeFrame.NONE:
        return 1.0
    return 1e4 if MissionItem(0, frame).global_frame is None else 1e7


def to_wire(item: MissionItem, number: int, target: tuple[int, int], kind: int = MISSION) -> Any:
    x, y = (round(each * _scale(item.frame)) for each in (item.latitude, item.longitude))
    return mavlink.MAVLink_mission_item_int_message(
        *target, number, item.frame, item.command, 0, 1, *item.params, x, y, item.altitude_m, kind
    )


def from_wire(message: Any) -> MissionItem:
    params = message.param1, message.param2, message.param3, message.param4
    place = message.x / _scale(message.frame), message.y / _scale(message.frame), message.z
    return MissionItem(message.command, message.frame, params, *place)
