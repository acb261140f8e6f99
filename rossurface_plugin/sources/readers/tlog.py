"""A telemetry log: each MAVLink packet follows its time of arrival, in big-endian microseconds."""

import io
import math
from collections.abc import Iterator
from itertools import chain, pairwise, takewhile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from ... import events
from ...errors import InputError
from ...events import Event
from ...kernel import Records
from ...progress import Cancelled, never_cancelled
from ...settings import Settings
from .. import telemetry
from ..facts import log_facts
from ..logged_packets import LoggedPackets
from ..logs import EventBlock, Log, check_size
from ..telemetry import Sender
from ..tlog_records import DAMAGE, pieces
from . import Facts

_STEP_S = 2.0


def recognises(head: bytes) -> bool:
    """Each time begins with a zero byte, so text needs no closer look."""
    found = pieces(io.BytesIO(head)) if b"\0" in head else ()
    return any((records["message_id"] != DAMAGE).any() for _, records in found)


def read(path: Path, settings: Settings, cancelled: Cancelled = never_cancelled) -> Log:
    return read_tlog(path, settings.system_id, cancelled)


def describe(path: Path, settings: Settings) -> Facts:
    return log_facts(read(path, settings))


def read_tlog(path: Path, system_id: int = 0, cancelled: Cancelled = never_cancelled) -> Log:
    """Returns the vehicle's events in the order of the file, whose clock may step."""
    check_size(path)
    with path.open("rb") as stream:
        beats = _heartbeats(stream)
        beat = next((e for e in beats if cancelled() or telemetry.is_autopilot(e, system_id)), None)
        if beat is None:
            wanted = f" with system id {system_id}" if system_id else ""
            raise InputError(f"{path} holds no heartbeat of an autopilot{wanted}.")
        stream.seek(0)
        reader = _TlogReader(telemetry.sender(beat), system_id)
        log = Log()
        for block in reader.blocks(stream, cancelled):
            log.append(block)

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
        self._translator, self._parser = telemetry.Translator(), mavlink.MAVLink(None)

    def blocks(self, stream: BinaryIO, cancelled: Cancelled) -> Iterator[EventBlock]:
        """Drops each event whose time is far from both its neighbours' times.

        No checksum covers the times, and a wrong one would hold up all the events after it.
        """
        read = (
            self._packets_of(*each) for each in takewhile(lambda _: not cancelled(), pieces(stream))
        )
        before_s, kept_s = math.inf, -math.inf
        for packets, after in pairwise(chain(filter(None, read), [None])):
            assert packets
            times_s = np.r_[before_s, packets.times_s, after.times_s[0] if after else math.inf]
            is_near = np.abs(np.diff(times_s)) <= _STEP_S
            is_kept, before_s = is_near[:-1] | is_near[1:], times_s[-2]
            is_kept[-1] |= after is None and kept_s == -math.inf and not is_kept.any()
            self.malformed += int((~is_kept).sum())
            if is_kept.any():
                times_s = np.r_[kept_s, packets.times_s[is_kept]]
                self.steps_back |= bool((np.diff(times_s) < -_STEP_S).any())
                kept_s = times_s[-1]
                yield packets.only(is_kept).block()

    def _packets_of(self, data: bytes, records: Records) -> LoggedPackets:
        kinds, (system, component) = records["message_id"], self._followed
        is_motion = np.isin(kinds, list(telemetry.MOTIONS))
        self.malformed += int((kinds == DAMAGE).sum())
        others = np.full(len(records), None)
        rows = np.flatnonzero(~is_motion & (kinds != DAMAGE))
        others[rows] = [
            self._other(self._parser.decode(bytearray(data[start:end])), arrival_s)
            for arrival_s, start, end in records[["arrival_s", "start", "end"]][rows].tolist()
        ]
        is_followed = (records["system"] == system) & (records["component"] == component)
        return LoggedPackets(records, others).only((is_motion & is_followed) | others.astype(bool))

    def _other(self, message: Any, arrival_s: float) -> Event | None:
        sender = telemetry.sender(message)
        if telemetry.is_autopilot(message, self._system_id):
            self.systems.add(sender[0])
        if sender == self._followed:
            return self._translator.event(message, arrival_s)
        return telemetry.to_depth(message, arrival_s) if sender[0] == self._followed[0] else None


def _heartbeats(stream: BinaryIO) -> Iterator[Any]:
    parser = mavlink.MAVLink(None)
    for data, records in pieces(stream):
        for beat in records[records["message_id"] == mavlink.MAVLINK_MSG_ID_HEARTBEAT]:
            yield parser.decode(bytearray(data[beat["start"] : beat["end"]]))
