"""The vehicle's end of a UDP link to a ground station on loopback."""

import socket
from collections.abc import Iterator
from contextlib import suppress

_HOST = "127.0.0.1"


class StationLink:
    def __init__(self, port: int) -> None:
        """With a port of 0, it sends to one that is free now."""
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind((_HOST, 0))
        self._socket.setblocking(False)
        if not port:
            with socket.socket(type=socket.SOCK_DGRAM) as probe:
                probe.bind((_HOST, 0))
                port = probe.getsockname()[1]
        self._station = _HOST, port
        self.address = f"udpin:{_HOST}:{port}"  # for the station to listen on

    def send(self, packet: bytes) -> None:
        with suppress(OSError):  # nobody listens yet
            self._socket.sendto(packet, self._station)

    def received(self) -> Iterator[bytes]:
        with suppress(OSError):
            while True:
                yield self._socket.recv(4096)

    def close(self) -> None:
        self._socket.close()
