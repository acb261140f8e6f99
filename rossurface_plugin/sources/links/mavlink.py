"""The live MAVLink link, on a thread of its own."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, Self

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from ...errors import LinkError
from ...events import Link, LinkChange, Skip, Skipped
from ...recording.journal import EntryKind
from ...settings import Settings
from ...settings.addresses import NetworkAddress, mavlink_address
from .. import telemetry
from ..autopilot_filter import AutopilotFilter
from .event_queue import EventQueue
from .mavlink_requests import Requests
from .mission_client import MissionClient
from .ports import Port, open_port

_RETRY_S = 2.0
_TCP_SILENCE_S = 10.0  # a peer that lost power never closes its end
_MOST_PEERS = 64


class MavlinkLink:
    """A port of this computer that cannot be opened is an error at once. All else is retried."""

    def __init__(
        self, settings: Settings, event_queue: EventQueue, missions: MissionClient | None = None
    ) -> None:
        self.missions = missions or MissionClient()
        self._settings, self._event_queue = settings, event_queue
        self._address = mavlink_address(settings.mavlink)
        self._scheme = self._address.scheme if isinstance(self._address, NetworkAddress) else ""
        self._requests = Requests(
            settings.is_relative,
            wants_depths=settings.links == "mavlink",
            wants_rtk=settings.vertical == "rtk",
        )
        self._autopilot_filter = AutopilotFilter(settings.system_id)
        self._peer: Any = None  # where the autopilot's packets come from
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        port = None if self._scheme in ("tcp", "udpout") else open_port(self._address)
        self._event_queue.note(EntryKind.LINK, {"system_id": self._settings.as_text()["system_id"]})
        self._report(up=False)
        self._thread = threading.Thread(target=self._run, args=(port,), name="rossurface-mavlink")
        self._thread.daemon = True
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join(timeout=5)

    def _run(self, port: Port | None) -> None:
        while True:
            try:
                with closing(port or open_port(self._address)) as opened:
                    self._report(up=True)
                    self._listen(opened)
            except LinkError as error:
                self._report(up=False, problem=str(error))
            except OSError as error:
                lost = f"The link {self._settings.mavlink} was lost ({error.strerror or error})"
                self._report(up=False, problem=f"{lost}: check the cable or the radio.")
            finally:
                self.missions.hang_up()
            port = None
            if self._closing.wait(_RETRY_S):
                return

    def _listen(self, port: Port) -> None:
        parsers: dict[Any, Any] = {}  # a packet may be split over one peer's datagrams
        heard_s = self._event_queue.now()
        while not self._closing.is_set():
            data, peer = port.read()
            now_s = self._event_queue.now()
            if data:
                heard_s = now_s
                if peer not in parsers:
                    if len(parsers) >= _MOST_PEERS:
                        parsers.clear()
                    parsers[peer] = mavlink.MAVLink(None)
                    parsers[peer].robust_parsing = True
                for message in parsers[peer].parse_buffer(data) or ():
                    self._handle_event(message, peer, now_s)
            elif self._scheme == "tcp" and now_s - heard_s > _TCP_SILENCE_S:
                raise TimeoutError("it fell silent")
            packets = self._requests.due(self._autopilot_filter.autopilot, now_s)
            for packet in packets + self._requests.packed(self.missions.due(now_s)):
                port.write(packet, self._peer)

    def _handle_event(self, message: Any, peer: Any, now_s: float) -> None:
        if message.get_type() == "BAD_DATA":
            self._event_queue.put(Skipped(now_s, Skip.MALFORMED_PACKET))
            return
        event = self._autopilot_filter.handle_event(message, now_s)
        self._event_queue.put_packet(now_s, bytes(message.get_msgbuf()), event)
        if telemetry.sender(message) == self._autopilot_filter.autopilot:
            self._peer = peer
            self._requests.handle_event(
                message.get_msgId(), now_s, getattr(message, "time_boot_ms", None)
            )
            self.missions.handle_event(message, event, now_s)

    def _report(self, up: bool, problem: str = "") -> None:
        self._event_queue.put(LinkChange(self._event_queue.now(), Link.MAVLINK, up, problem))


@contextmanager
def mission_line(settings: Settings) -> Iterator[MissionClient]:
    """A link for missions alone. While a survey holds the port, use its source's `missions`."""
    with MavlinkLink(settings, EventQueue()) as link:
        yield link.missions
