"""UDP, TCP and serial ports behind one interface.

pymavlink's own connections are not used: they share a taken UDP port, which steals the pilot's
telemetry, spin on a closed TCP peer, and run a path as a program.
"""

import errno
import socket
import time
from contextlib import suppress
from typing import Any, Protocol

import serial
from serial.tools.list_ports import comports

from ...errors import LinkError
from ...settings.addresses import NetworkAddress, SerialAddress

READ_WAIT_S = 0.1
_CONNECT_WAIT_S = 2.0
_BREAK_S = 0.002
_BUFFER_BYTES = 4 * 2**20  # holds what arrives while this computer is too busy to read


class Port(Protocol):
    def read(self) -> tuple[bytes, Any]:
        """Returns bytes and their sender, or no bytes after a short wait. Raises OSError."""

    def write(self, data: bytes, peer: Any) -> None:
        """`peer` is None until someone has been heard."""

    def close(self) -> None: ...


def open_port(address: NetworkAddress | SerialAddress) -> Port:
    if isinstance(address, SerialAddress):
        return SerialPort(address)
    try:
        return _Tcp(address) if address.scheme == "tcp" else _Udp(address)
    except OSError as error:
        where = f"{address.host}:{address.port}"
        if error.errno == errno.EADDRINUSE:
            raise LinkError(
                f"UDP port {address.port} is taken, probably by a ground station. Have it forward "
                "its data to another port, and give that one."
            ) from None
        if error.errno == errno.EADDRNOTAVAIL and address.scheme == "udpin":
            raise LinkError(
                f"{address.host} is not this computer's address. Listen on 0.0.0.0, or use "
                f"udpout:{where} to call the vehicle."
            ) from None
        cause = error.strerror or error
        raise LinkError(f"Cannot reach {where} ({cause}). Check the address.") from None


def serial_ports() -> dict[str, str]:
    """Returns this computer's serial ports, each with its description. None is opened."""
    return {each.device: each.description.replace("n/a", "") for each in sorted(comports())}


class _Udp:
    def __init__(self, address: NetworkAddress) -> None:
        found = socket.getaddrinfo(address.host, address.port, type=socket.SOCK_DGRAM)
        family, *_, endpoint = min(found, key=lambda each: each[0] != socket.AF_INET)
        self._called = endpoint if address.scheme == "udpout" else None
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._socket.settimeout(READ_WAIT_S)
        with suppress(OSError):  # macOS refuses a size over its limit, and Linux lowers it
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
        try:
            if hasattr(socket, "SO_EXCLUSIVEADDRUSE"):  # Windows shares a port unless told not to
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
            if self._called:
                self._socket.connect(endpoint)
            else:
                self._socket.bind(endpoint)
        except OSError:
            self._socket.close()
            raise

    def read(self) -> tuple[bytes, Any]:
        try:
            return self._socket.recvfrom(65535)
        except (TimeoutError, ConnectionError):  # the latter: what we last sent found nobody
            return b"", None

    def write(self, data: bytes, peer: Any) -> None:
        with suppress(OSError):  # a datagram may always be lost
            if self._called:
                self._socket.send(data)
            elif peer:
                self._socket.sendto(data, peer)

    def close(self) -> None:
        self._socket.close()


class _Tcp:
    def __init__(self, address: NetworkAddress) -> None:
        self._socket = socket.create_connection((address.host, address.port), _CONNECT_WAIT_S)
        self._socket.settimeout(READ_WAIT_S)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def read(self) -> tuple[bytes, Any]:
        try:
            data = self._socket.recv(65535)
        except TimeoutError:
            return b"", None
        if not data:
            raise ConnectionError("the other end closed it")
        return data, None

    def write(self, data: bytes, peer: Any) -> None:
        self._socket.sendall(data)

    def close(self) -> None:
        self._socket.close()


class SerialPort:
    def __init__(self, address: SerialAddress) -> None:
        try:
            self._port = serial.Serial(
                address.device, address.baud, timeout=READ_WAIT_S, write_timeout=1, exclusive=True
            )
        except (OSError, ValueError):
            raise LinkError(
                f"Cannot open the serial port {address.device}. Check that it is plugged in, that "
                "you may use it, and that no other program has it open."
            ) from None
        if hasattr(self._port, "set_buffer_size"):  # on Windows, where it is only 4 KB
            self._port.set_buffer_size(rx_size=_BUFFER_BYTES // 16, tx_size=4096)

    def read(self) -> tuple[bytes, Any]:
        return self._port.read(self._port.in_waiting or 1), None

    def write(self, data: bytes, peer: Any) -> None:
        self._port.write(data)

    def show_baud(self) -> None:
        """A Ping sonar measures the baud rate from a break and the letter U."""
        with suppress(OSError):  # not every adapter can send a break
            self._port.break_condition = True
            time.sleep(_BREAK_S)
            self._port.break_condition = False
        self._port.write(b"U")

    def set_baud(self, baud: int) -> None:
        self._port.baudrate = baud

    def close(self) -> None:
        self._port.close()
