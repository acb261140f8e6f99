"""The live NMEA link, which listens on one port or several, and sends nothing."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import cycle
from typing import Self

from ...events import Event, Link, LinkChange, Notice
from ...settings import Scope, Settings
from ...settings.addresses import NetworkAddress, SerialAddress, nmea_address, nmea_ports
from ..nmea.sentences import has_sentence
from ..nmea.telemetry import NmeaTelemetry
from .event_queue import EventQueue
from .ports import Port, SerialPort
from .protocol import PortLink, StreamLink

_BAUDS = (4800, 9600, 38400, 115200, 19200, 57600)
_BAUD_TRIAL_S, _BAUD_KEPT_S = 1.4, 5.0
_LONGEST_PIECE = 512
_MOST_SENDERS = 16


class NumberedPorts:
    """Each recorded piece starts with two bytes: the numbers of its port and of its sender."""

    def __init__(self) -> None:
        self._telemetry = NmeaTelemetry()

    def parse(self, data: bytes, arrival_s: float) -> Iterable[Event]:
        if len(data) < 2:
            return []
        return self._telemetry.parse(data[2:], arrival_s, port=data[0], sender=data[1])


class NmeaLink(StreamLink):
    """Each port has a thread of its own. They share one parser, because there is one boat."""

    name = Link.NMEA
    reopened_by = Scope.NMEA
    parser = NumberedPorts

    @staticmethod
    def is_wanted(settings: Settings) -> bool:
        return settings.uses_nmea

    @property
    def address(self) -> str:
        return self._settings.nmea

    def __enter__(self) -> Self:
        self._parser, self._lock = self.parser(), threading.Lock()
        self._states = dict.fromkeys(range(len(nmea_ports(self.address))), (False, ""))
        self._event_queue.put_bytes(self.name, self._event_queue.now(), b"", [])
        with ExitStack() as opened:
            for number in self._states:
                opened.enter_context(_NmeaPort(self, number, self._settings, self._event_queue))
            self._opened = opened.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()
        self._event_queue.put(Notice(self._event_queue.now(), "", "NMEA port"))
        self._report(up=False)

    def put(self, port: int, sender: int, data: bytes) -> None:
        with self._lock:
            piece, now_s = bytes([port, sender]) + data, self._event_queue.now()
            found = list(self._parser.parse(piece, now_s))
            self._event_queue.put_bytes(self.name, now_s, piece, found)

    def report_port(self, port: int, up: bool, problem: str) -> None:
        with self._lock:
            self._states[port], now_s = (up, problem), self._event_queue.now()
            ups, problems = zip(*self._states.values(), strict=True)
            problem = " ".join(filter(None, problems))
            self._event_queue.put(LinkChange(now_s, self.name, all(ups), problem))
            self._event_queue.put(Notice(now_s, problem if any(ups) else "", "NMEA port"))


class _NmeaPort(PortLink):
    name = Link.NMEA

    def __init__(
        self, link: NmeaLink, number: int, settings: Settings, event_queue: EventQueue
    ) -> None:
        super().__init__(settings, event_queue)
        self._link, self._number = link, number

    is_wanted = staticmethod(NmeaLink.is_wanted)

    @property
    def address(self) -> str:
        return nmea_ports(self._settings.nmea)[self._number]

    def _parsed_address(self) -> NetworkAddress | SerialAddress:
        address = nmea_address(self.address)
        if isinstance(address, SerialAddress):
            return SerialAddress(address.device, address.baud or _BAUDS[0])
        return address

    def _report(self, up: bool, problem: str = "") -> None:
        self._link.report_port(self._number, up, problem)

    def _listen(self, port: Port) -> None:
        self._link.put(self._number, 0, b"")
        if isinstance(port, SerialPort):
            for data in self._serial_lines(port):
                self._link.put(self._number, 0, data)
            return
        senders: dict[object, int] = {}  # a sentence may be split over one host's datagrams
        for data, peer, _ in self._read(port):
            if data:
                host = peer[0] if isinstance(peer, tuple) else None
                if host not in senders and len(senders) < _MOST_SENDERS:
                    senders[host] = len(senders)
                self._link.put(self._number, senders.get(host, _MOST_SENDERS), data)

    def _serial_lines(self, port: SerialPort) -> Iterator[bytes]:
        """Joins the single bytes of a slow port. With no baud rate typed, it tries each in turn."""
        typed = nmea_address(self.address)
        bauds = None if isinstance(typed, SerialAddress) and typed.baud else cycle(_BAUDS)
        held, change_s = b"", 0.0
        for data, _, _ in self._read(port):
            held, now_s = held + data, self._clock.now()
            end = held.rfind(b"\n") + 1 if data and len(held) < _LONGEST_PIECE else len(held)
            if end:
                piece, held = held[:end], held[end:]
                change_s = now_s + _BAUD_KEPT_S if has_sentence(piece) else change_s
                yield piece
            if bauds and now_s >= change_s:
                port.set_baud(next(bauds))
                change_s = now_s + _BAUD_TRIAL_S
