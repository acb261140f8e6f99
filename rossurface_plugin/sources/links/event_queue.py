"""The queue from the links' threads to the engine's thread and the recorder."""

import queue
import threading
import time
from collections.abc import Callable, Sequence

from ...events import Event, LinkChange, Notice, SensorMessage, Skip, Skipped, Tick, Topics
from ...navigation.static_transforms import StaticTransforms
from ...recording.journal import Entry, EntryKind
from ...recording.messages import as_recorded, link_bytes_record
from ...recording.parts import Message, Packet
from ...recording.recorder import Recorder
from ...sensors.channels import OfChannel
from ...sensors.poses import pose_type

_BACKLOG_BYTES = 256 * 2**20
_LATE_S = 2.0  # a hiccup shorter than this leaves the surface whole
_TICK_S = 0.1
_LINK_STATUS = LinkChange | Notice | Topics | StaticTransforms  # no recording holds these


class EventQueue:
    """The engine and the recorder get the same things in the same order, so a replay is exact.

    If the engine falls behind, it gets a `Skipped` in place of each scan that waited too long.
    """

    def __init__(self, recorder: Recorder | None = None) -> None:
        self._recorder = recorder
        self._events: queue.SimpleQueue[tuple[Event, int]] = queue.SimpleQueue()
        self._backlog_bytes = 0
        self._only_records = False
        self._excused_s = 0.0  # a further wait that is allowed until the engine has caught up
        self._lock = threading.Lock()
        self._epoch_s = time.time() - time.perf_counter()

    def now(self) -> float:
        """Unix time that never steps, in whole microseconds as a log holds it."""
        return round((self._epoch_s + time.perf_counter()) * 1e6) / 1e6

    def put(self, event: Event, size_bytes: int = 0) -> None:
        record = None
        if self._recorder and isinstance(event, SensorMessage):
            event, record = as_recorded(event)
        self._put(record, [event], size_bytes)

    def put_packet(self, arrival_s: float, data: bytes, event: Event | None) -> None:
        """Records a MAVLink packet, and queues its event."""
        self._put(Packet(arrival_s, data), [event] if event else [])

    def put_bytes(self, link: str, arrival_s: float, data: bytes, events: Sequence[Event]) -> None:
        """Records a link's raw bytes, and queues the events that were parsed from them."""
        self._put(link_bytes_record(link, arrival_s, data) if self._recorder else None, events)

    def note(self, kind: EntryKind, settings: dict[str, str]) -> None:
        """Adds an entry to the recording's journal."""
        if self._recorder:
            self._recorder.add(Entry(kind, self.now(), settings))

    def mark(self, kind: EntryKind, settings: dict[str, str]) -> list[Event]:
        """Adds an entry to the journal, and returns every event that came before it."""
        with self._lock:
            entry = Entry(kind, self.now(), settings)
            if self._recorder:
                self._recorder.add(entry)
            return [*map(self._unless_late, self._take_all()), Tick(entry.time_s)]

    def cut(self, only_records: bool) -> Callable[[], int]:
        """Ends the recording's part. With `only_records`, later data is recorded but not queued.

        Returns a function that waits until that part is on the disk, and returns its number.
        """
        assert self._recorder
        with self._lock:
            self._only_records = only_records
            for event in self._take_all() if only_records else ():
                self._queue(event)
            return self._recorder.cut()

    def excuse_wait(self, seconds: float) -> None:
        """The engine was held up for so long by something that will not happen again."""
        self._excused_s = 2 * seconds  # the first pings may need a few more kernels

    def is_empty(self) -> bool:
        return self._events.empty()

    def take(self) -> Event:
        """The next event, or a tick if none comes soon."""
        if self._excused_s and self._events.empty():
            self._excused_s = 0.0
        asked_s = self.now()
        try:
            event, size_bytes = self._events.get(timeout=_TICK_S)
        except queue.Empty:
            # After a pause of this computer, the links have yet to read what came meanwhile.
            return Tick(min(self.now(), asked_s + 2 * _TICK_S))
        with self._lock:
            self._backlog_bytes -= size_bytes
        return self._unless_late(event)

    def _put(
        self, record: Packet | Message | None, events: Sequence[Event], size_bytes: int = 0
    ) -> None:
        with self._lock:
            if self._recorder and record:
                self._recorder.add(record)
            for event in events:
                self._queue(event, size_bytes)

    def _unless_late(self, event: Event) -> Event:
        """Poses always go through: they cost little, and the scans that are kept need them all."""
        is_scan = isinstance(event, SensorMessage) and not pose_type(event.type_name)
        if is_scan and self.now() - event.arrival_s > _LATE_S + self._excused_s:
            return Skipped(event.arrival_s, Skip.BACKLOG)
        return event

    def _queue(self, event: Event, size_bytes: int = 0) -> None:
        inner = event.event if isinstance(event, OfChannel) else event
        if self._only_records and not isinstance(inner, _LINK_STATUS):
            return
        if size_bytes and self._backlog_bytes > _BACKLOG_BYTES:
            event, size_bytes = Skipped(event.arrival_s, Skip.BACKLOG), 0
        self._backlog_bytes += size_bytes
        self._events.put((event, size_bytes))

    def _take_all(self) -> list[Event]:
        self._backlog_bytes = 0
        return [self._events.get()[0] for _ in range(self._events.qsize())]
