"""Ping Viewer's sensor log: a header, and then pairs of a time and some bytes from the sonar.

It holds no position and no date. The file's name gives the local time at which it began.
"""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ...errors import InputError
from ...progress import Cancelled, never_cancelled
from ...sensors.sonar_ping import SonarPing
from ...settings import Settings
from ...text.zones import zone_from
from ..logs import Log
from ..nmea.sentences import DAY_S
from ..ping.decoder import DEVICES
from ..ping.frames import FrameSplitter, PingFrame
from ..ping.logs import LogDecoder, PingLog, chosen_soundings
from . import Facts, reading

_TITLE = b"PingViewer sensor log file"
_NAME = re.compile(r"(\d{8})-(\d{6})(\d{3})?")
_CLOCK = re.compile(rb"(\d\d):(\d\d):(\d\d\.\d{3})")
_NO_BYTES, _MOST_BYTES = 0xFFFFFFFF, 2**20
_LATEST_START_S = 600.0  # a later first time is a time of day, and does not count from the start


def recognises(head: bytes) -> bool:
    return head[4:80].replace(b"\0", b"").startswith(_TITLE)


def read(path: Path, settings: Settings, cancelled: Cancelled = never_cancelled) -> PingLog | Log:
    try:
        return _PingViewerFile(path, cancelled).as_log(settings)
    except InputError:
        if cancelled():
            return Log()
        raise


def describe(path: Path, settings: Settings) -> Facts:
    return _PingViewerFile(path, never_cancelled).as_log(settings).facts()


class _PingViewerFile:
    def __init__(self, path: Path, cancelled: Cancelled) -> None:
        self._path, self._cancelled = path, cancelled
        self._ids: tuple[int, ...] = ()
        self._is_whole = True

    def as_log(self, settings: Settings) -> PingLog:
        ids = Counter(frame.message_id for _, frame in self._frames())
        self._ids, warnings = chosen_soundings(self._path, ids, settings.ping_device)
        decoder = LogDecoder(self._ids)
        ends_s = np.array([ping.ended_s for ping in self._pings(decoder)])
        warnings += decoder.warnings(self._path, len(ends_s))
        if not self._is_whole:
            warnings.append(f"{self._path.name} is cut short, so only its whole pings were read.")
        start = self._start().replace(tzinfo=zone_from(settings.table_zone or "UTC"))
        if ends_s[0] > _LATEST_START_S:
            start -= timedelta(hours=start.hour, minutes=start.minute, seconds=start.second)
            start = start.replace(microsecond=0)
        return PingLog(
            self._path,
            DEVICES[self._ids[0]],
            lambda: self._pings(LogDecoder(self._ids)),
            start.timestamp() + ends_s,
            warnings=warnings,
            is_local_time=not settings.table_zone,
        )

    def _start(self) -> datetime:
        if name := _NAME.search(self._path.name):
            try:
                start = datetime.strptime(name[1] + name[2], "%Y%m%d%H%M%S").replace(tzinfo=UTC)
            except ValueError:
                pass
            else:
                if 2000 < start.year < 2100:
                    return start + timedelta(milliseconds=int(name[3] or 0))
        raise InputError(
            f"{self._path} holds no date. Give it back the name that Ping Viewer gave it, such as "
            "20240517-143005123.bin, which is the time at which it began."
        )

    def _pings(self, decoder: LogDecoder) -> Iterator[SonarPing]:
        with reading(self._path):
            for time_s, frame in self._frames():
                yield from (each.ping for each in decoder.decode(frame, time_s))
        yield from (each.ping for each in decoder.end())

    def _frames(self) -> Iterator[tuple[float, PingFrame]]:
        splitter, last_s = FrameSplitter(), None
        with self._path.open("rb") as stream:
            self._skip_header(stream)
            while stream.peek(1) and not self._cancelled():
                clock = _CLOCK.fullmatch((_array(stream) or b"").replace(b"\0", b""))
                if not clock or (data := _array(stream)) is None:
                    self._is_whole = False
                    return
                time_s = int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3])
                if last_s is not None:  # it may pass midnight
                    time_s += DAY_S * round((last_s - time_s) / DAY_S)
                last_s = time_s
                yield from ((time_s, frame) for frame in splitter.split(data, time_s))

    def _skip_header(self, stream: BinaryIO) -> None:
        _array(stream)
        version = int.from_bytes(stream.read(4), "big")
        if version != 1 or None in [_array(stream) for _ in range(5)]:
            raise InputError(
                f"{self._path} is a Ping Viewer log whose header is not that of version 1."
            )
        stream.read(8)  # the family and the type of the sonar, which its frames tell too


def _array(stream: BinaryIO) -> bytes | None:
    """Returns None if the file ends within it, or if its length is absurd."""
    if len(stated := stream.read(4)) < 4:
        return None
    if (length := int.from_bytes(stated, "big")) == _NO_BYTES:
        return b""
    data = stream.read(min(length, _MOST_BYTES))
    return data if len(data) == length else None
