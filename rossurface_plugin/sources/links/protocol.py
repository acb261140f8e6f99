"""What every live link does, and the common base of those that read a socket or a serial port."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import closing
from typing import ClassVar, Protocol, Self

from ...errors import LinkError
from ...events import Event, LinkChange
from ...settings import Scope, Settings
from ...settings.addresses import NetworkAddress, SerialAddress, mavlink_address
from .event_queue import EventQueue
from .listening_clock import ListeningClock
from .ports import READ_WAIT_S, Port, open_port

RETRY_S = 2.0
_TCP_SILENCE_S = 10.0  # a peer that lost power never closes its end


class LiveLink(ABC):
    """Entering a link opens it, and it then puts events in the queue from a thread of its own.

    Entering raises LinkError for a fault on this computer. The link itself retries all others.
    """

    name: ClassVar[str]  # shown to the user and stored in recordings: letters and digits only
    reopened_by: ClassVar[Scope]  # a change of a setting in this scope needs a new connection

    def __init__(self, settings: Settings, event_queue: EventQueue) -> None:
        self._settings, self._event_queue = settings, event_queue

    @staticmethod
    @abstractmethod
    def is_wanted(settings: Settings) -> bool: ...

    @abstractmethod
    def __enter__(self) -> Self: ...

    @abstractmethod
    def __exit__(self, *_: object) -> None: ...

    def apply(self, settings: Settings) -> None:
        """Takes a change of settings that needs no new connection."""
        self._settings = settings

    def _report(self, up: bool, problem: str = "") -> None:
        self._event_queue.put(LinkChange(self._event_queue.now(), self.name, up, problem))


class PortLink(LiveLink):
    """A link over UDP, TCP or a serial port. It opens the port again whenever that is lost."""

    @property
    @abstractmethod
    def address(self) -> str:
        """As the user typed it, such as udpin:127.0.0.1:14550."""

    @abstractmethod
    def _listen(self, port: Port) -> None:
        """Runs once for each connection, and returns when `_read` ends."""

    def __enter__(self) -> Self:
        self._address = address = self._parsed_address()
        self._scheme = address.scheme if isinstance(address, NetworkAddress) else ""
        port = None if self._scheme in ("tcp", "udpout", "ws") else self._open_port()
        self._closing, self._clock = threading.Event(), ListeningClock(READ_WAIT_S)
        self._report(up=False)
        name = f"rossurface-{self.name.lower()}"
        self._thread = threading.Thread(target=self._run, args=(port,), name=name, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join(timeout=5)

    def _parsed_address(self) -> NetworkAddress | SerialAddress:
        return mavlink_address(self.address)

    def _open_port(self) -> Port:
        return open_port(self._address)

    def _run(self, port: Port | None) -> None:
        while True:
            try:
                with closing(port or self._open_port()) as opened:
                    self._report(up=True)
                    self._listen(opened)
            except LinkError as error:
                self._report(up=False, problem=str(error))
            except OSError as error:
                lost = f"The link {self.address} was lost ({error.strerror or error})."
                self._report(up=False, problem=f"{lost} Check the cable or the radio.")
            port = None
            if self._closing.wait(RETRY_S):
                return

    def _read(self, port: Port) -> Iterable[tuple[bytes, object, float]]:
        """Yields bytes, their sender and their arrival time. In silence the bytes are empty."""
        heard_s = self._clock.now()
        while not self._closing.is_set():
            data, peer = port.read()
            now_s = self._event_queue.now()
            self._clock.tick()
            if data:
                heard_s = self._clock.now()
            elif self._scheme == "tcp" and self._clock.now() - heard_s > _TCP_SILENCE_S:
                raise TimeoutError("it fell silent")
            yield data, peer, now_s


class StreamParser(Protocol):
    def parse(self, data: bytes, arrival_s: float) -> Iterable[Event]:
        """Takes the next bytes, which may end in mid-message. Bad bytes give a `Skipped`."""


class StreamLink(PortLink):
    """A link whose raw bytes are recorded, and replayed through the same parser."""

    parser: ClassVar[type[StreamParser]]  # each connection gets a new one

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        self._report(up=False)  # withdraws the warning of its last problem

    def _listen(self, port: Port) -> None:
        parser, is_first = self.parser(), True
        for data, _, now_s in self._read(port):
            if not data:
                continue
            if is_first:  # in a recording, no bytes stand for a new connection
                self._event_queue.put_bytes(self.name, now_s, b"", [])
                is_first = False
            self._event_queue.put_bytes(self.name, now_s, data, list(parser.parse(data, now_s)))
