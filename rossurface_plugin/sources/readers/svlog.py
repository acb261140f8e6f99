"""SonarView's log: Ping frames with no times, among which are the vehicle's. A .svlz is gzipped.

Only the order in the file ties the sonar's clock to the telemetry's. Each ping lies between two
messages of the telemetry, and the mean over many pings gives the offset.
"""

import gzip
import math
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import numpy as np

from ... import events
from ...errors import InputError
from ...formatting import counted
from ...kernel import Floats
from ...progress import Cancelled, never_cancelled
from ...sensors.sonar_ping import SonarPing
from ...settings import Settings
from ..facts import log_facts
from ..logs import Log
from ..ping.decoder import DEVICES, DecodedPing, json_in
from ..ping.frames import FrameSplitter, PingFrame
from ..ping.frames import PingMessageId as Id
from ..ping.heads import Head
from ..ping.logs import LogDecoder, PingLog, chosen_soundings
from ..ping.wrapped import BOOT_WRAP_S, Timeline, WrappedMavlink, WrappedNmea
from . import Facts, reading

_GZIP, _PIECE_BYTES, _HEAD_BYTES = b"\x1f\x8b", 2**20, 2**17
_SURE_FRAMES = 8
_STRETCH_S = 60.0  # in which two clocks drift apart by a few milliseconds at most
_LONGEST_GAP_S = 2.5  # in the telemetry, about a ping that helps to tie the clocks
_NO_DATE_S = 1e6  # where a log with no date starts


def recognises(head: bytes) -> bool:
    if head.startswith(_GZIP):
        try:
            head = zlib.decompressobj(wbits=31).decompress(head, _HEAD_BYTES)
        except zlib.error:
            return False
    splitter = FrameSplitter()
    frames = splitter.split(head) + splitter.split(b"", math.inf)
    return len(frames) >= (1 if head.startswith(b"BR") else _SURE_FRAMES)


def read(path: Path, settings: Settings, cancelled: Cancelled = never_cancelled) -> PingLog | Log:
    file = _SvlogFile(path, settings, cancelled)
    try:
        return file.as_log()
    except InputError:
        if cancelled():
            return Log()
        raise


def describe(path: Path, settings: Settings) -> Facts:
    log = _SvlogFile(path, settings, never_cancelled).as_log()
    return (log_facts(log.telemetry) if log.telemetry else {}) | log.facts()


class _SvlogFile:
    def __init__(self, path: Path, settings: Settings, cancelled: Cancelled) -> None:
        self._path, self._settings, self._cancelled = path, settings, cancelled
        self._losses: list[str] = []
        self._ids: tuple[int, ...] = ()
        self._start_s, self._pose_id = math.nan, 0
        self._times_s, self._before_s, self._after_s = array("d"), array("d"), array("d")
        self._own_s: dict[Head, tuple[array[int], array[float]]] = defaultdict(
            lambda: (array("q"), array("d"))
        )

    def as_log(self) -> PingLog:
        warnings = self._take_stock()
        decoder, wrapped = LogDecoder(self._ids), self._wrapped()
        telemetry = Log(self._telemetry(decoder, wrapped))
        warnings += self._losses + decoder.warnings(self._path, len(self._times_s))
        device = DEVICES[self._ids[0]]
        if not (wrapped and wrapped.timeline.readings_s):
            return PingLog(self._path, device, self._pings, self._by_own_clock(), None, warnings)
        boot_s = wrapped.timeline.readings_s
        log = PingLog(self._path, device, self._pings, self._tied(), telemetry, warnings, boot_s)
        offsets_s = [e.unix_s - e.arrival_s for e in telemetry if isinstance(e, events.SystemTime)]
        if offsets_s and 0 < self._start_s + (offset_s := float(np.median(offsets_s))) < 2**32:
            return log.shifted(offset_s)
        if self._start_s == _NO_DATE_S:
            warnings.append(f"{self._path.name} has no date, so no tide can be applied to it.")
        return log

    def _take_stock(self) -> list[str]:
        """Finds the sonar, the kind of telemetry and the start, and returns any warnings."""
        ids: Counter[int] = Counter()
        for frame in self._frames():
            ids[frame.message_id] += 1
            if frame.message_id == Id.SESSION and math.isnan(self._start_s):
                self._start_s = _session_start_s(frame)
            elif frame.message_id == Id.MAVLINK_JSON and b"POSITION_" in frame.payload:
                self._pose_id = Id.MAVLINK_JSON
        self._pose_id = self._pose_id or (Id.NMEA if ids[Id.NMEA] else 0)
        self._start_s = _NO_DATE_S if math.isnan(self._start_s) else self._start_s
        self._ids, warnings = chosen_soundings(self._path, ids, self._settings.ping_device)
        return warnings

    def _wrapped(self) -> WrappedMavlink | WrappedNmea | None:
        if self._pose_id == Id.MAVLINK_JSON:
            return WrappedMavlink(self._start_s, self._settings.system_id)
        return WrappedNmea(self._start_s) if self._pose_id else None

    def _items(
        self, decoder: LogDecoder, wrapped: WrappedMavlink | WrappedNmea | None
    ) -> Iterator[events.Event | DecodedPing]:
        for frame in self._frames():
            if wrapped and frame.message_id == Id.SESSION:
                wrapped.timeline.start_session(_session_start_s(frame))
            yield from wrapped.events(frame) if wrapped else ()
            yield from decoder.decode(frame, wrapped.timeline.now_s if wrapped else 0.0)
        yield from decoder.end()

    def _pings(self) -> Iterator[SonarPing]:
        is_timed_by_telemetry = DEVICES[self._ids[0]] == "ping360"
        with reading(self._path):
            wrapped = self._wrapped() if is_timed_by_telemetry else None
            for item in self._items(LogDecoder(self._ids), wrapped):
                if isinstance(item, DecodedPing):
                    yield item.ping

    def _telemetry(
        self, decoder: LogDecoder, wrapped: WrappedMavlink | WrappedNmea | None
    ) -> Iterator[events.Event]:
        """Notes on the way where each ping lies among the telemetry."""
        before_s, after_s = self._before_s, self._after_s
        for item in self._items(decoder, wrapped):
            if isinstance(item, DecodedPing):
                if not math.isnan(item.own_s):
                    self._own_s[item.head][0].append(len(before_s))
                    self._own_s[item.head][1].append(item.own_s)
                has_begun = wrapped and wrapped.timeline.readings_s
                before_s.append(item.ping.arrival_s if has_begun else -math.inf)
                self._times_s.append(item.ping.ended_s)
                continue
            while len(after_s) < len(before_s) and item.arrival_s > before_s[len(after_s)]:
                after_s.append(item.arrival_s)
            yield item
        after_s.extend([math.inf] * (len(before_s) - len(after_s)))

    def _tied(self) -> Floats:
        gaps_s = np.subtract(self._after_s, self._before_s)
        is_tied = gaps_s <= _LONGEST_GAP_S
        ends_s = np.array(self._times_s) + np.where(is_tied, gaps_s / 2, 0)
        for numbers, own_s in (map(np.array, each) for each in self._own_s.values()):
            apart_s = np.abs(np.diff(own_s) - np.diff(ends_s[numbers]))
            is_restart = (np.diff(own_s) < -_LONGEST_GAP_S) | (apart_s > 2 * _LONGEST_GAP_S)
            for start, end in pairwise([0, *(np.flatnonzero(is_restart) + 1), len(own_s)]):
                rows, run_s = numbers[start:end], own_s[start:end]
                if (good := is_tied[rows]).any():
                    ends_s[rows] = run_s + _offsets_s(run_s, run_s[good], ends_s[rows][good])
        return ends_s

    def _by_own_clock(self) -> Floats:
        if self._start_s == _NO_DATE_S or not self._own_s:
            raise InputError(f"{self._path} has neither positions nor times, so it cannot be used.")
        ends_s = np.zeros(len(self._times_s))
        for numbers, own_s in self._own_s.values():
            timeline = Timeline(self._start_s, BOOT_WRAP_S)
            for number, reading_s in zip(numbers, own_s, strict=True):
                timeline.advance(reading_s)
                ends_s[number] = timeline.now_s
        return ends_s

    def _frames(self) -> Iterator[PingFrame]:
        splitter, is_cut = FrameSplitter(), False
        with self._path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
            try:
                while not self._cancelled() and (data := stream.read1(_PIECE_BYTES)):
                    yield from splitter.split(data)
            except (EOFError, zlib.error, gzip.BadGzipFile):
                is_cut = True
        name, damaged = self._path.name, splitter.damaged
        self._losses = []
        if is_cut or splitter.is_in_mid_frame:
            self._losses.append(f"{name} is cut short, so only its whole pings were read.")
        if damaged:
            self._losses.append(f"{name} is damaged in {counted(damaged, 'place')}.")
        yield from splitter.split(b"", math.inf)


def _offsets_s(wanted_s: Floats, own_s: Floats, seen_s: Floats) -> Floats:
    """Returns the telemetry's clock less the sonar's. A delayed ping counts for nothing."""
    stretches = min(max(round(float(np.ptp(own_s)) / _STRETCH_S), 1), len(own_s))
    middles_s, means_s = [], []
    for rows in np.array_split(np.arange(len(own_s)), stretches):
        offsets_s = np.sort(seen_s[rows] - own_s[rows])
        trimmed = len(rows) // 10
        middles_s.append(own_s[rows].mean())
        means_s.append(offsets_s[trimmed : len(rows) - trimmed].mean())
    return np.interp(wanted_s, middles_s, means_s)


def _session_start_s(frame: PingFrame) -> float:
    try:
        start = datetime.fromisoformat(json_in(frame.payload)["timestamp"])
        start_s = start.replace(tzinfo=start.tzinfo or UTC).timestamp()
    except (KeyError, TypeError, ValueError):
        return math.nan
    return start_s if _NO_DATE_S < start_s < 2**32 else math.nan
