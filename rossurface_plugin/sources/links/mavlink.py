"""The live MAVLink link. Its packets are recorded one by one, as a .tlog that other tools read."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from ...events import Link, Skip, Skipped
from ...recording.journal import EntryKind
from ...settings import Scope, Settings
from .. import telemetry
from ..autopilot_filter import AutopilotFilter
from .event_queue import EventQueue
from .mavlink_requests import Requests
from .mission_client import MissionClient
from .ports import Port
from .protocol import PortLink

_MOST_PEERS = 64


class MavlinkLink(PortLink):
    name = Link.MAVLINK
    reopened_by = Scope.MAVLINK

    def __init__(self, settings: Settings, event_queue: EventQueue) -> None:
        super().__init__(settings, event_queue)
        self.missions = MissionClient()
        self._requests = Requests(
            settings.is_relative,
            wants_depths=settings.links == "mavlink",
            wants_rtk=settings.vertical == "rtk",
        )
        self._autopilot_filter = AutopilotFilter(settings.system_id)
        self._peer: Any = None  # where the autopilot's packets come from

    @staticmethod
    def is_wanted(settings: Settings) -> bool:
        return settings.uses_mavlink

    @property
    def address(self) -> str:
        return self._settings.mavlink

    def _run(self, port: Port | None) -> None:
        self._event_queue.note(EntryKind.LINK, {"system_id": self._settings.as_text()["system_id"]})
        super()._run(port)

    def _listen(self, port: Port) -> None:
        parsers: dict[Any, Any] = {}  # a packet may be split over one peer's datagrams
        try:
            for data, peer, now_s in self._read(port):
                if data:
                    for message in _parser_for(peer, parsers).parse_buffer(data) or ():
                        self._handle_message(message, peer, now_s)
                packets = self._requests.due(self._autopilot_filter.autopilot, now_s)
                for packet in packets + self._requests.packed(self.missions.due(now_s)):
                    port.write(packet, self._peer)
        finally:
            self.missions.disconnect()

    def _handle_message(self, message: Any, peer: Any, now_s: float) -> None:
        if message.get_type() == "BAD_DATA":
            self._event_queue.put(Skipped(now_s, Skip.MALFORMED_PACKET))
            return
        event = self._autopilot_filter.handle_event(message, now_s)
        self._event_queue.put_packet(now_s, bytes(message.get_msgbuf()), event)
        if telemetry.sender(message) == self._autopilot_filter.autopilot:
            self._peer = peer
            boot_ms = getattr(message, "time_boot_ms", None)
            self._requests.handle_event(message.get_msgId(), now_s, boot_ms)
            self.missions.handle_event(message, event, now_s)


def _parser_for(peer: Any, parsers: dict[Any, Any]) -> Any:
    if peer not in parsers:
        if len(parsers) >= _MOST_PEERS:
            parsers.clear()
        parsers[peer] = mavlink.MAVLink(None)
        parsers[peer].robust_parsing = True
    return parsers[peer]


@contextmanager
def open_mission_client(settings: Settings) -> Iterator[MissionClient]:
    """Opens a link for missions alone. While a survey holds the port, use its `missions`."""
    with MavlinkLink(settings, EventQueue()) as link:
        yield link.missions
