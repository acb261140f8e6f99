"""A socket whose outgoing bytes wait their turn on a link of limited bandwidth."""

import socket
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_PIECE_S = 0.01
_POLL_S = 0.002


class NarrowSocket:
    """Sending never blocks, and the backlog has no limit, as with rosbridge on ROS 2."""

    def __init__(self, wrapped: socket.socket, bytes_per_s: Callable[[], float]) -> None:
        self._socket, self._bytes_per_s = wrapped, bytes_per_s
        self._waiting: deque[bytes] = deque()
        self._added_bytes = self._sent_bytes = 0  # only one thread writes each
        self._wake, self._is_closed = threading.Event(), False
        threading.Thread(target=self._send_until_closed, daemon=True).start()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._socket, name)

    def sendall(self, data: bytes) -> None:
        self._added_bytes += len(data)
        self._waiting.append(data)
        self._wake.set()

    def close(self) -> None:
        self._is_closed = True
        self._wake.set()
        self._socket.close()

    def wait_for_room(self, buffer_bytes: int) -> None:
        while self._added_bytes - self._sent_bytes > buffer_bytes and not self._is_closed:
            time.sleep(_POLL_S)

    def _send_until_closed(self) -> None:
        with suppress(OSError):
            while self._wake.wait() and not self._is_closed:
                self._wake.clear()
                due_s = time.monotonic()
                while self._waiting:
                    due_s = self._send(memoryview(self._waiting.popleft()), due_s)
        self._is_closed = True

    def _send(self, data: memoryview, due_s: float) -> float:
        while data:
            bytes_per_s = self._bytes_per_s()
            piece = data[: max(int(bytes_per_s * _PIECE_S), 1)]
            due_s += len(piece) / bytes_per_s
            time.sleep(max(due_s - time.monotonic(), 0))
            self._socket.sendall(piece)
            self._sent_bytes += len(piece)
            data = data[len(piece) :]
        return due_s
