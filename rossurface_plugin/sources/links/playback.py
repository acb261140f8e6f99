"""Turning what a recording holds back into the events that the live links made of it."""

import re
from collections.abc import Iterable

from pymavlink.dialects.v20 import ardupilotmega as mavlink
from rosbags.serde import SerdeError

from ...events import Event, Link, Notice, Skip, Skipped
from ...recording.messages import as_event, read_link_bytes
from ...recording.parts import Message, Packet
from ...sensors.channels import on_channel
from .. import telemetry
from ..autopilot_filter import AutopilotFilter
from ..tlog_records import motion_of
from .protocol import StreamLink, StreamParser
from .registry import LINKS

_LISTED_SONAR = re.compile(rf"{Link.PING}\d\d?")


class LinkPlayback:
    def __init__(self) -> None:
        self._mavlink = mavlink.MAVLink(None)
        self._autopilot_filter = AutopilotFilter(0)
        self._parsers: dict[str, StreamParser] = {}

    def reopen_mavlink(self, system_id: int) -> None:
        self._autopilot_filter = AutopilotFilter(system_id)

    def events_of(self, item: Packet | Message) -> Iterable[Event]:
        if isinstance(item, Packet):
            return self._decode(item)
        try:
            if (link_bytes := read_link_bytes(item)) is None:
                return [as_event(item)]
        except (SerdeError, AssertionError, KeyError, ValueError, IndexError):
            return [Skipped(item.arrival_s, Skip.MALFORMED_MESSAGE)]
        return self._parse(*link_bytes, item.arrival_s)

    def _decode(self, packet: Packet) -> Iterable[Event]:
        if motion := motion_of(packet.data, packet.arrival_s, self._autopilot_filter.autopilot):
            return [motion]  # most packets, for which pymavlink takes ten times as long
        if packet.message_id not in telemetry.MESSAGE_IDS:
            return []
        try:
            message = self._mavlink.decode(bytearray(packet.data))
        except mavlink.MAVError:
            return [Skipped(packet.arrival_s, Skip.MALFORMED_PACKET)]
        event = self._autopilot_filter.handle_event(message, packet.arrival_s)
        return [event] if event else []

    def _parse(self, name: str, data: bytes, arrival_s: float) -> Iterable[Event]:
        is_listed = bool(_LISTED_SONAR.fullmatch(name))
        if not data or name not in self._parsers:
            kind = Link.PING if is_listed else name
            link = next((each for each in LINKS if each.name == kind), None)
            if not (link and issubclass(link, StreamLink)):
                problem = f"The recording holds data from an unknown link, {name[:40]!r}."
                return [Notice(arrival_s, f"{problem} Update ROS Surface to use it.")]
            self._parsers[name] = link.parser()
        found = self._parsers[name].parse(data, arrival_s) if data else []
        return [on_channel(each, name) for each in found] if is_listed else found
