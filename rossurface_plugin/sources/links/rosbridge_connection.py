"""One WebSocket connection to rosbridge: roslibpy's protocol, with CBOR and fragments added.

roslibpy's own factory is not used. It hides why a connection failed, cannot be given a certificate,
and keeps retrying on a thread that the whole process shares.
"""

import asyncio
import itertools
import os
import socket
import ssl
import struct
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from autobahn.asyncio.websocket import WebSocketClientFactory
from roslibpy.comm import RosBridgeException
from roslibpy.comm.comm_asyncio import AsyncioEventLoopManager, AsyncioRosBridgeProtocol

from ...errors import LinkError, MessageError
from ...events import SensorMessage, Skip, Skipped
from ...settings import Settings
from .event_queue import EventQueue
from .listening_clock import ListeningClock
from .rosbridge_frames import MAX_MESSAGE_BYTES, FrameReader
from .rosbridge_throttle import Pong

_OPEN_WAIT_S = 5.0
# Without pings, a frozen server looks connected. Any byte counts as the answer, since on a thin
# link the pong can wait a long time behind one cloud. That wait also measures the link's backlog.
_PING_S, _FROZEN_S = 0.25, 8
_PING = struct.Struct("<ddq")  # the time, the listening time and the bytes received so far
_TICK_S = 0.025
_FULL_READ_BYTES = 60_000  # so much gathers in a socket only if it is not read in time
# A message that is dated earlier than this would seem to have waited for the engine.
_LONGEST_TRANSFER_S = 1.0
_WINDOWS_REFUSED = 1225  # ERROR_CONNECTION_REFUSED


class _Protocol(AsyncioRosBridgeProtocol):
    def data_received(self, data: bytes) -> None:
        self.factory.note_read(len(data))
        super().data_received(data)

    def send_message(self, payload: bytes) -> None:
        if self.state == self.STATE_OPEN:  # or roslibpy logs a traceback
            self.sendMessage(payload)

    def onPong(self, payload: bytes) -> None:
        if len(payload) == _PING.size:
            pairs = zip(self.factory.readings(), _PING.unpack(payload), strict=True)
            self.factory.on_pong(Pong(*(now - then for now, then in pairs)))

    def onMessageBegin(self, isBinary: bool) -> None:
        self._first_byte_s = self.factory.event_queue.now()
        super().onMessageBegin(isBinary)

    def onMessage(self, payload: bytes, isBinary: bool) -> None:
        connection: Connection = self.factory
        # The last byte comes later the narrower the link is, and would misplace the points.
        arrival_s = max(self._first_byte_s, connection.event_queue.now() - _LONGEST_TRANSFER_S)
        try:
            operation = connection.frames.read(payload, isBinary) or {}
            if operation.get("op") == "publish":
                message = SensorMessage(arrival_s, str(operation["topic"]), operation["msg"])
                connection.on_publish(message, isBinary, len(payload))
            elif operation.get("op") == "service_response":
                self._handle_service_response({"values": {}} | operation)
        except (MessageError, KeyError, TypeError, ValueError, RosBridgeException):
            connection.event_queue.put(Skipped(arrival_s, Skip.MALFORMED_FRAME))


class Connection(WebSocketClientFactory):
    protocol = _Protocol

    def __init__(
        self,
        url: str,
        manager: AsyncioEventLoopManager,
        event_queue: EventQueue,
        on_publish: Callable[[SensorMessage, bool, int], None],
        on_pong: Callable[[Pong], None],
    ) -> None:
        super().__init__(url, loop=manager.loop)
        self.setProtocolOptions(
            maxMessagePayloadSize=MAX_MESSAGE_BYTES,
            utf8validateIncoming=False,  # so that one bad frame does not end the connection
        )
        self.manager, self.event_queue, self.on_publish = manager, event_queue, on_publish
        self.on_pong = on_pong
        self.frames = FrameReader()
        self.clock = ListeningClock(_TICK_S)
        self._heard_s, self._received_bytes, self._full_reads = 0.0, 0, 0
        self._calls = itertools.count()
        self.lost = asyncio.Event()
        self._settled = asyncio.Event()

    @asynccontextmanager
    async def opened(self, tls: ssl.SSLContext | None) -> AsyncIterator[None]:
        transport, tasks = None, []
        try:
            async with asyncio.timeout(_OPEN_WAIT_S):
                transport, self._protocol = await self.loop.create_connection(
                    self, self.host, self.port, ssl=tls
                )
                await self._settled.wait()
            if self.lost.is_set():
                raise ConnectionError("what answers there is no WebSocket server")
            tasks = [asyncio.ensure_future(each) for each in (self._tick(), self._keep_pinging())]
            yield
        finally:
            for task in tasks:
                task.cancel()
            if transport:
                transport.abort()
                await asyncio.sleep(0)  # the socket closes on the loop's next turn

    @property
    def is_alive(self) -> bool:
        return not self.lost.is_set() and self.clock.now() - self._heard_s < _FROZEN_S

    @property
    def is_receiving(self) -> bool:
        """Whether a message is on its way in."""
        return bool(self._protocol.inside_message)

    def send(self, operation: dict[str, Any]) -> None:
        self._protocol.send_ros_message(operation)

    def call(self, service: str) -> asyncio.Future[Any]:
        """The future holds the service's reply, or None if it failed."""
        reply: asyncio.Future[Any] = self.loop.create_future()
        call_id = f"call:{service}:{next(self._calls)}"
        self._protocol.send_ros_service_request(
            {"op": "call_service", "id": call_id, "service": service, "args": {}},
            reply.set_result,
            lambda _: reply.set_result(None),
        )
        return reply

    async def wait_for(self, reply: asyncio.Future[Any], seconds: float) -> None:
        """Waits until the reply has come, or we have listened for so long."""
        end_s = self.clock.now() + seconds
        while not reply.done() and (left_s := end_s - self.clock.now()) > 0:
            await asyncio.wait([reply], timeout=left_s)

    def note_read(self, size_bytes: int) -> None:
        self._heard_s = self.clock.now()
        self._received_bytes += size_bytes
        self._full_reads += size_bytes >= _FULL_READ_BYTES

    def readings(self) -> tuple[float, float, int]:
        """A ping carries these, and its pong brings them back."""
        return self.event_queue.now(), self.clock.now(), self._received_bytes

    async def _tick(self) -> None:
        while True:
            full_reads = self._full_reads
            for _ in range(2):  # the socket is read in each turn of the loop
                await asyncio.sleep(0)
            self.clock.tick(is_behind=self._full_reads > full_reads)
            await asyncio.sleep(_TICK_S)

    async def _keep_pinging(self) -> None:
        while not self.lost.is_set():
            self._protocol.sendPing(_PING.pack(*self.readings()))
            await asyncio.sleep(_PING_S)

    # roslibpy's protocol calls these two.
    def ready(self, _: _Protocol) -> None:
        self._settled.set()

    def connection_lost(self, _: _Protocol) -> None:
        self.lost.set()
        self._settled.set()


def verifying_context(settings: Settings) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=settings.ca_file)
    except OSError:
        raise LinkError(f"{settings.ca_file} cannot be read as a PEM certificate.") from None


def explain_failure(url: str, error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = str(error.verify_message).rstrip(".")
        problem = f"The certificate of {url} is not trusted ({cause})."
        return f"{problem} Give it as Certificate (--ca-file)."
    if isinstance(error, ssl.SSLError):
        return f"No TLS connection can be made to {url}. Try ws:// in place of wss://."
    if isinstance(error, socket.gaierror):
        cause = "the host's name is unknown"
    elif (
        isinstance(error, ConnectionRefusedError)
        or getattr(error, "winerror", 0) == _WINDOWS_REFUSED
    ):
        cause = "connection refused"  # on Windows its errno is 22, "invalid argument"
    elif isinstance(error, OSError) and hasattr(error, "winerror") and error.strerror:
        cause = error.strerror.rstrip(".").lower()
    elif isinstance(error, OSError) and error.errno:
        cause = os.strerror(error.errno).lower()
    else:
        cause = str(error)[:120] or "no answer"
    return f"Cannot reach {url} ({cause}). Check the address, the network and that rosbridge runs."
