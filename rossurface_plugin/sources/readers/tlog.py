"""A telemetry log: each MAVLink packet follows its time of arrival, in big-endian microseconds."""

import io
import math
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, BinaryIO

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from ... import events
from ...errors import InputError
from ...events import Event
from ...progress import Cancelled, never_cancelled
from ...recording.parts import TIME_BYTES, packet_header
from ...settings import Settings
from .. import telemetry
from ..facts import log_facts
from ..logs import Log, check_size
from ..telemetry import Sender
from . import Facts

# A time before the year 2100, and then the first byte of a MAVLink 1 or 2 packet.
_RECORD = re.compile(rb"\x00[\x00-\x0e].{6}[\xfd\xfe].{7}", re.DOTALL)
_STEP_S = 2.0
_PIECE_BYTES, _MARGIN_BYTES = 2**20, 512  # the margin holds a record and the start of the next


def recognises(head: bytes) -> bool:
    return any(message for _, message in _records(io.BytesIO(head)))


def read(path: Path, settings: Settings, cancelled: Cancelled = never_cancelled) -> Log:
    return read_tlog(path, settings.system_id, cancelled)


def describe(path: Path, settings: Settings) -> Facts:
    return log_facts(read(path, settings))


def read_tlog(path: Path, system_id: int = 0, cancelled: Cancelled = never_cancelled) -> Log:
    """Returns the vehicle's events in the order of the file, whose clock may step."""
    check_size(path)
    with path.open("rb") as stream:
        messages = (each for _, each in _records(stream) if each)
        beat = next(
            (e for e in messages if cancelled() or telemetry.is_autopilot(e, system_id)), None
        )
        if beat is None:
            wanted = f" with system id {system_id}" if system_id else ""
            raise InputError(f"{path} holds no heartbeat of an autopilot{wanted}.")
        stream.seek(0)
        reader = _TlogReader(telemetry.sender(beat), system_id)
        log = Log(reader.without_wrong_times(reader.events(stream, cancelled)))

    first = next(iter(log), None)
    start_s = first.arrival_s if first else 0.0
    opening: list[Event] = [events.Skipped(start_s, events.Skip.MALFORMED_PACKET, reader.malformed)]
    if len(systems := sorted(reader.systems)) > 1:
        followed = beat.get_srcSystem()
        text = f"{path.name} holds the vehicles {systems}; {followed} was followed (--system)."
        opening.append(events.Notice(start_s, text))
    if reader.steps_back:
        text = f"The clock of {path.name} steps back. A time that it repeats is used only once."
        opening.append(events.Notice(start_s, text))
    # The vehicle's type must be known before its first depth.
    if not isinstance(first, events.Heartbeat) and (heartbeat := telemetry.to_event(beat, start_s)):
        opening.append(heartbeat)
    log = log.changed(lambda rest: chain(opening, rest))
    if any(name.startswith("WATER_DEPTH") for name in log.depths):
        return log.changed(lambda old: map(_with_water_depth, old))
    return log


def _with_water_depth(event: Event) -> Event:
    return telemetry.with_water_depth(event) if isinstance(event, events.Heartbeat) else event


class _TlogReader:
    def __init__(self, followed: Sender, system_id: int) -> None:
        self.systems: set[int] = set()
        self.malformed, self.steps_back = 0, False
        self._followed, self._system_id = followed, system_id
        self._translator = telemetry.Translator()

    def events(self, stream: BinaryIO, cancelled: Cancelled) -> Iterator[Event]:
        for arrival_s, message in _records(stream):
            if cancelled():
                return
            if message is None:
                self.malformed += 1
                continue
            sender, event = telemetry.sender(message), None
            if telemetry.is_autopilot(message, self._system_id):
                self.systems.add(sender[0])
            if sender == self._followed:
                event = self._translator.event(message, arrival_s)
            elif sender[0] == self._followed[0]:
                event = telemetry.to_depth(message, arrival_s)
            if event:
                yield event

    def without_wrong_times(self, stamped: Iterator[Event]) -> Iterator[Event]:
        """Drops each event whose time is far from both its neighbours' times.

        No checksum covers the times, and a wrong one would hold up all the events after it.
        """
        kept_s, follows = -math.inf, False
        for event, after in pairwise(chain(stamped, [None])):
            assert event
            leads = after is not None and abs(after.arrival_s - event.arrival_s) <= _STEP_S
            if follows or leads or (after is None and kept_s == -math.inf):
                self.steps_back |= kept_s - event.arrival_s > _STEP_S
                kept_s = event.arrival_s
                yield event
            else:
                self.malformed += 1
            follows = leads


def _records(stream: BinaryIO) -> Iterator[tuple[float, Any]]:
    """Yields each useful message with its arrival, and None for each damaged stretch."""
    parser = mavlink.MAVLink(None)
    data, at, in_step, has_more = b"", 0, True, True
    while True:
        record = _RECORD.search(data, at)
        if has_more and (record is None or record.start() > len(data) - _MARGIN_BYTES):
            keep = max(at, len(data) - _MARGIN_BYTES)
            if in_step and keep > at:
                in_step = False
                yield 0.0, None
            more = stream.read(_PIECE_BYTES)
            data, at, has_more = data[keep:] + more, 0, bool(more)
            continue
        if record is None:
            break
        start = record.start() + TIME_BYTES
        length, message_id = packet_header(data[start : start + 10])
        end, message = start + length, None
        if message_id in telemetry.MESSAGE_IDS:
            try:
                message = parser.decode(bytearray(data[start:end]))
            except mavlink.MAVError:
                is_valid = False
            else:
                is_valid = True
        else:  # decoding the rest would take most of the time
            is_valid = end == len(data) or _RECORD.match(data, end) is not None
        if in_step and (not is_valid or record.start() > at):
            yield 0.0, None
        if message:
            yield int.from_bytes(data[record.start() : start], "big") / 1e6, message
        at, in_step = (end if is_valid else record.start() + 1), is_valid
    if in_step and at < len(data):
        yield 0.0, None
