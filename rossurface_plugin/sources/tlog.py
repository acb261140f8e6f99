"""A telemetry log: each MAVLink packet behind its arrival, in big-endian microseconds."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from .. import events
from ..errors import InputError
from ..events import Event
from ..recording.parts import TIME_BYTES, packet_header
from . import telemetry
from .telemetry import Sender

MAX_BYTES = 2**31  # over a day of a fast link

# A time before the year 2100, and then the first byte of a MAVLink 1 or 2 packet.
_RECORD = re.compile(rb"\x00[\x00-\x0e].{6}[\xfd\xfe].{7}", re.DOTALL)
_STEP_S = 2.0


def is_tlog(head: bytes) -> bool:
    """Whether a file's first bytes hold a sound packet behind a time."""
    return any(message for _, message in _records(head))


def read_tlog(path: Path, system_id: int = 0, cancelled: Callable[[], bool] = bool) -> list[Event]:
    """The vehicle's events in the order of the file, whose clock may step."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 2**30} GB: split the log.")
    heard: list[tuple[Sender, Event]] = []
    autopilots: Counter[Sender] = Counter()
    malformed = 0
    for arrival_s, message in _records(path.read_bytes()):
        if cancelled():
            break
        if message is None:
            malformed += 1
            continue
        if telemetry.is_autopilot(message, system_id):
            autopilots[telemetry.sender(message)] += 1
        if event := telemetry.to_event(message, arrival_s):
            heard.append((telemetry.sender(message), event))
    if not autopilots:
        wanted = f" with system id {system_id}" if system_id else ""
        raise InputError(f"{path} holds no heartbeat of an autopilot{wanted}.")
    followed = next(iter(autopilots))
    its_own = [
        event if sender == followed else replace(event, boot_ms=None)  # type: ignore[call-arg]
        for sender, event in heard
        if sender == followed or (sender[0] == followed[0] and isinstance(event, events.Depth))
    ]
    log = _without_lone_times(its_own)
    start_s, malformed = log[0].arrival_s, malformed + len(its_own) - len(log)
    remarks: list[Event] = [events.Skipped(start_s, events.Skip.MALFORMED_PACKET, malformed)]
    if len(systems := sorted({system for system, _ in autopilots})) > 1:
        text = f"{path.name} holds the vehicles {systems}; {followed[0]} was followed (--system)."
        remarks.append(events.Notice(start_s, text))
    if any(a.arrival_s - b.arrival_s > _STEP_S for a, b in pairwise(log)):
        text = f"The clock of {path.name} steps back: a time that it repeats is used only once."
        remarks.append(events.Notice(start_s, text))
    return remarks + log


def _records(data: bytes) -> Iterator[tuple[float, Any]]:
    """Each message that a survey needs with its arrival, and None for each damaged stretch."""
    parser = mavlink.MAVLink(None)
    at, in_step = 0, True
    while record := _RECORD.search(data, at):
        start = record.start() + TIME_BYTES
        length, message_id = packet_header(data[start : start + 10])
        end, message = start + length, None
        if message_id in telemetry.MESSAGE_IDS:
            try:
                message = parser.decode(bytearray(data[start:end]))
            except mavlink.MAVError:
                sound = False
            else:
                sound = True
        else:  # decoding the rest would take most of the time
            sound = end == len(data) or _RECORD.match(data, end) is not None
        if in_step and (not sound or record.start() > at):
            yield 0.0, None
        if message:
            yield int.from_bytes(data[record.start() : start], "big") / 1e6, message
        at, in_step = (end if sound else record.start() + 1), sound
    if in_step and at < len(data):
        yield 0.0, None


def _without_lone_times(log: list[Event]) -> list[Event]:
    """No checksum covers the times, and one that is wrong would hold up all that follows it."""

    def is_lone(at: int) -> bool:
        near = (log[other] for other in (at - 1, at + 1) if 0 <= other < len(log))
        return all(abs(other.arrival_s - log[at].arrival_s) > _STEP_S for other in near)

    return [event for at, event in enumerate(log) if not is_lone(at)] or log
