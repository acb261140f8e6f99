"""Writing a recording on a thread of its own, so that no disk can hold up the survey."""

import queue
import shutil
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Self

from filelock import Timeout

from ..disk import DISK_FULL, cause_of
from ..errors import InputError
from .folder import Recording
from .journal import Entry, EntryKind
from .parts import Message, Packet, PartWriter

_FLUSH_S, _SYNC_S, _RETRY_S, _CLOSE_S = 0.25, 5.0, 5.0, 20.0
_PART_BYTES, _QUEUE_BYTES = 512 * 2**20, 2**30
_HURRY_BYTES = 32 * 2**20  # with this backlog, a compression five times as fast takes over
RESERVE_BYTES = 200 * 2**20  # left free, so that the surface can still be exported
_RATE_S = 60.0

_Item = Packet | Message | Entry | Future[int] | None


@dataclass(frozen=True)
class Health:
    size_bytes: int = 0
    time_left_s: float | None = None  # until the disk is full, at the last minute's rate
    behind_s: float = 0.0
    problem: str = ""  # why nothing is being written
    has_gaps: bool = False


class Recorder:
    """Entering it raises InputError if another program is writing this recording."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._health = Health()
        self._items: queue.SimpleQueue[tuple[_Item, float]] = queue.SimpleQueue()
        self._added_bytes = self._taken_bytes = 0  # each is counted by one side alone
        self._waiting_since_s: float | None = None
        self._part: PartWriter | None = None
        self._pending_entries: deque[Entry] = deque()
        self._sizes: deque[tuple[float, int]] = deque()
        self._has_lost = self._is_hurried = False
        self._retry_s = self._flushed_s = self._synced_s = 0.0

    def __enter__(self) -> Self:
        self._was_interrupted = self.recording.was_interrupted()
        with ExitStack() as opened:
            try:
                opened.enter_context(self.recording.lock())
            except Timeout:
                raise InputError(
                    f"Another survey is recording in {self.recording.folder}."
                ) from None
            self._number = max(self.recording.parts(), default=0)
            self._closed_bytes = self.recording.size_bytes()
            self._thread = threading.Thread(target=self._run, name="rossurface-recorder")
            self._thread.daemon = True
            self._thread.start()
            self._opened = opened.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        if self.has_data or not self._was_interrupted:  # a false start must leave it resumable
            self.add(Entry(EntryKind.END, time.time(), {}))
        self._items.put((None, time.monotonic()))
        taken_bytes = -1
        while self._thread.is_alive() and self._taken_bytes > taken_bytes:  # or the disk hangs
            taken_bytes = self._taken_bytes
            self._thread.join(_CLOSE_S)
        self._opened.close()

    @property
    def health(self) -> Health:
        since_s = self._waiting_since_s
        behind_s = time.monotonic() - since_s if since_s else 0.0
        has_gaps = self._health.has_gaps or self._has_lost
        return replace(self._health, behind_s=behind_s, has_gaps=has_gaps)

    @property
    def has_data(self) -> bool:
        return self._added_bytes > 0

    def add(self, item: Packet | Message | Entry) -> None:
        """Only one thread at a time may add packets and messages."""
        if not isinstance(item, Entry):
            if self._added_bytes - self._taken_bytes > _QUEUE_BYTES:
                self._has_lost = True
                return
            self._added_bytes += len(item.data)
        self._items.put((item, time.monotonic()))

    def cut(self) -> Callable[[], int]:
        """Returns a function that waits until this part is closed, and returns its number."""
        closed: Future[int] = Future()
        self._items.put((closed, time.monotonic()))
        return closed.result

    def _run(self) -> None:
        while True:
            try:
                item, self._waiting_since_s = self._items.get(timeout=_FLUSH_S / 2)
            except queue.Empty:
                self._waiting_since_s = time.monotonic()
                self._attempt(self._flush_if_due)
                continue
            if item is None or isinstance(item, Future):
                self._attempt(self._close_part)
                if item is None:
                    self._waiting_since_s = None
                    return
                item.set_result(self._number)
            elif isinstance(item, Entry):
                self._pending_entries.append(item)
                self._attempt(self._open_part)
            else:
                self._taken_bytes += len(item.data)
                self._attempt(lambda: self._write(item))  # noqa: B023 (it is called at once)

    def _attempt(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:  # the survey goes on, whatever happens to the recording
            if part := self._part:
                part.abandon()
            self._part, self._retry_s = None, time.monotonic() + _RETRY_S
            self._health = replace(self._health, problem=cause_of(error), time_left_s=None)
            self._has_lost = True

    def _write(self, item: Packet | Message) -> None:
        if not self._is_hurried and self._added_bytes - self._taken_bytes > _HURRY_BYTES:
            self._is_hurried = True
            self._close_part()
        self._open_part()
        if self._part:
            self._part.add(item)
            self._flush_if_due()
        else:
            self._has_lost = True

    def _open_part(self) -> None:
        if self._part is None and time.monotonic() >= self._retry_s:
            self._free_bytes()
            self._number += 1
            self._closed_bytes = self.recording.size_bytes()
            self._part = PartWriter(self.recording.folder, self._number, self._is_hurried)
            self._health = replace(self._health, problem="")
        if part := self._part:
            self._write_entries(part.number, part.packets, part.messages)

    def _write_entries(self, *place: int) -> None:
        if self._has_lost and self._added_bytes - self._taken_bytes < _QUEUE_BYTES / 2:
            self._pending_entries.appendleft(Entry(EntryKind.GAP, time.time(), {}))
            self._has_lost, self._health = False, replace(self._health, has_gaps=True)
        while self._pending_entries:
            entry = self._pending_entries[0]
            self.recording.note(Entry(entry.kind, entry.time_s, entry.settings, *place))
            self._pending_entries.popleft()

    def _flush_if_due(self) -> None:
        part, now_s = self._part, time.monotonic()
        if part is None or now_s < self._flushed_s + _FLUSH_S:
            return
        syncs = now_s >= self._synced_s + _SYNC_S
        self._flushed_s, self._synced_s = now_s, now_s if syncs else self._synced_s
        part.flush(syncs)
        size, sizes = self._closed_bytes + part.size_bytes, self._sizes
        sizes.append((now_s, size))
        while now_s - sizes[0][0] > _RATE_S:
            sizes.popleft()
        rate = (size - sizes[0][1]) / (now_s - sizes[0][0]) if now_s - sizes[0][0] > 1 else 0
        try:
            free_bytes = self._free_bytes()
        except OSError:
            self._close_part()  # properly, while there is room for its index
            raise
        left_s = free_bytes / rate if rate > 0 else None
        self._health = replace(self._health, size_bytes=size, time_left_s=left_s)
        if part.size_bytes > _PART_BYTES:
            self._close_part()

    def _close_part(self) -> None:
        if self._part:
            self._part.close()
            self._part = None
        self._write_entries(self._number + 1)  # the entries that came while no part was open
        self._health = replace(self._health, size_bytes=self.recording.size_bytes())

    def _free_bytes(self) -> int:
        free_bytes = shutil.disk_usage(self.recording.folder).free - RESERVE_BYTES
        if free_bytes <= 0:
            raise OSError(DISK_FULL)
        return free_bytes
