"""Where the links' threads leave events for the engine's, and for the recorder's."""

import queue
import threading
import time
from collections.abc import Callable

from ...events import Event, LinkChange, Notice, SensorMessage, Skip, Skipped, Tick, Topics
from ...recording.journal import Entry, EntryKind
from ...recording.messages import as_recorded
from ...recording.parts import Packet
from ...recording.recorder import Recorder
from ...sensors.poses import pose_type

_BACKLOG_BYTES = 256 * 2**20
_LATE_S = 2.0  # a hiccup shorter than this leaves the surface whole
_TICK_S = 0.1
_NEWS = LinkChange | Notice | Topics  # of the links themselves, which no recording holds


class EventQueue:
    """The engine and the recorder get the same things in the same order, so a replay is exact.

    But an engine that falls behind is spared the scans that have waited too long, and told so.
    """

    def __init__(self, recorder: Recorder | None = None) -> None:
        self._recorder = recorder
        self._events: queue.SimpleQueue[tuple[Event, int]] = queue.SimpleQueue()
        self._backlog_bytes = 0
        self._only_records = False
        self._lock = threading.Lock()
        self._epoch_s = time.time() - time.perf_counter()

    def now(self) -> float:
        """The time of day in whole microseconds, as a log holds it, and never stepping."""
        return round((self._epoch_s + time.perf_counter()) * 1e6) / 1e6

    def put(self, event: Event, size_bytes: int = 0) -> None:
        recorder, record = self._recorder, None
        if recorder and isinstance(event, SensorMessage):
            event, record = as_recorded(event)
        with self._lock:
            if recorder and record:
                recorder.add(record)
            self._queue(event, size_bytes)

    def put_packet(self, arrival_s: float, data: bytes, event: Event | None) -> None:
        with self._lock:
            if self._recorder:
                self._recorder.add(Packet(arrival_s, data))
            if event:
                self._queue(event)

    def note(self, kind: EntryKind, settings: dict[str, str]) -> None:
        """In the recording's journal."""
        if self._recorder:
            self._recorder.add(Entry(kind, self.now(), settings))

    def mark(self, kind: EntryKind, settings: dict[str, str]) -> list[Event]:
        """As `note`, and hands over all that came before the entry."""
        with self._lock:
            entry = Entry(kind, self.now(), settings)
            if self._recorder:
                self._recorder.add(entry)
            return [*map(self._unless_late, self._take_all()), Tick(entry.time_s)]

    def cut(self, only_records: bool) -> Callable[[], int]:
        """End the recording's part here. From here on, data is only recorded, or also queued.

        Returns what waits for that part to be whole on the disk, and gives its number.
        """
        assert self._recorder
        with self._lock:
            self._only_records = only_records
            for event in self._take_all() if only_records else ():
                self._queue(event)
            return self._recorder.cut()

    def is_empty(self) -> bool:
        return self._events.empty()

    def take(self) -> Event:
        """The next event, or a tick if none comes soon."""
        try:
            event, size_bytes = self._events.get(timeout=_TICK_S)
        except queue.Empty:
            return Tick(self.now())
        with self._lock:
            self._backlog_bytes -= size_bytes
        return self._unless_late(event)

    def _unless_late(self, event: Event) -> Event:
        """Poses always go through: they cost little, and the scans that are kept need them all."""
        is_scan = isinstance(event, SensorMessage) and not pose_type(event.type_name)
        if is_scan and self.now() - event.arrival_s > _LATE_S:
            return Skipped(event.arrival_s, Skip.BACKLOG)
        return event

    def _queue(self, event: Event, size_bytes: int = 0) -> None:
        if self._only_records and not isinstance(event, _NEWS):
            return
        if size_bytes and self._backlog_bytes > _BACKLOG_BYTES:
            event, size_bytes = Skipped(event.arrival_s, Skip.BACKLOG), 0
        self._backlog_bytes += size_bytes
        self._events.put((event, size_bytes))

    def _take_all(self) -> list[Event]:
        self._backlog_bytes = 0
        return [self._events.get()[0] for _ in range(self._events.qsize())]
