"""Finds and checks the packets of a telemetry log, a piece of the file at a time."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from ..events import Event
from ..kernel import Bytes, Integers, Records, kernel
from .telemetry import MESSAGE_IDS, MOTIONS, Sender

DAMAGE = -1  # in place of a message's id, for a stretch that holds no valid packet
HEAD_BYTES = 28  # all of an attitude or a position
RECORD = np.dtype(
    [
        ("arrival_s", "f8"),
        *((name, "i4") for name in ("message_id", "system", "component", "start", "end")),
        ("head", "u1", HEAD_BYTES),  # of the payload, with the zeros that MAVLink 2 leaves out
    ]
)
_PIECE_BYTES, _MARGIN_BYTES = 2**18, 512  # the margin holds a record and the start of the next
_TIME_BYTES, _SIGNATURE_BYTES, _LEAST_BYTES = 8, 13, 16
_VERSION_1, _VERSION_2 = 0xFE, 0xFD

# Each checksum ends with a byte that belongs to the kind of message. Unused kinds have -1.
_CHECKSUM_ENDS = np.full(max(MESSAGE_IDS) + 1, -1)
_CHECKSUM_ENDS[list(MESSAGE_IDS)] = [mavlink.mavlink_map[n].crc_extra for n in MESSAGE_IDS]


def pieces(stream: BinaryIO) -> Iterator[tuple[bytes, Records]]:
    """Yields each piece with its useful packets. `start` and `end` are their places in it."""
    rest, in_step, has_more = b"", True, True
    while has_more:
        more = stream.read(_PIECE_BYTES)
        data, has_more = rest + more, bool(more)
        found = np.zeros(len(data) // _TIME_BYTES + 2, RECORD)
        end = len(data) - _MARGIN_BYTES if has_more else len(data)
        count, done, in_step = _find(np.frombuffer(data, "u1"), end, in_step, _CHECKSUM_ENDS, found)
        rest = data[done:]
        yield data, found[:count]


def motion_of(packet: bytes, arrival_s: float, sender: Sender | None) -> Event | None:
    """Returns the event of an undamaged attitude or position of this sender, or else None."""
    message_id, system, component, payload, checksum = _checked(packet, _CHECKSUM_ENDS)
    if message_id not in MOTIONS or (system, component) != sender:
        return None
    head = packet[payload:checksum].ljust(HEAD_BYTES, b"\0")
    return MOTIONS[message_id](
        arrival_s, mavlink.mavlink_map[message_id].unpacker.unpack_from(head)
    )


@kernel
def _checked(packet: Any, checksum_ends: Integers) -> tuple[int, int, int, int, int]:
    """Returns the message's id or DAMAGE, its sender, and where its payload begins and ends."""
    message_id, payload, checksum, end = _layout(packet, 0)
    if end != len(packet) or message_id >= len(checksum_ends):
        return DAMAGE, 0, 0, 0, 0
    stated = packet[checksum] + 256 * packet[checksum + 1]
    if stated != _checksum(packet, 1, checksum, checksum_ends[message_id]):
        return DAMAGE, 0, 0, 0, 0
    sender = 3 if packet[0] == _VERSION_1 else 5
    return message_id, packet[sender], packet[sender + 1], payload, checksum


@kernel
def _find(
    data: Bytes, limit: int, in_step: bool, checksum_ends: Integers, found: Records
) -> tuple[int, int, bool]:
    """Returns how many it found before the limit, where it stopped, and whether at a record."""
    count = at = 0
    while at < limit:
        start, end, message_id, is_valid = at + _TIME_BYTES, 0, 0, False
        if _is_record(data, at):
            message_id, payload, checksum, end = _layout(data, start)
            if message_id >= len(checksum_ends) or checksum_ends[message_id] < 0:
                if end == len(data) or _is_record(data, end):
                    at, in_step = end, True
                    continue
            elif end <= len(data):
                stated = data[checksum] + 256 * data[checksum + 1]
                is_valid = stated == _checksum(data, start + 1, checksum, checksum_ends[message_id])
        if not is_valid:
            found[count]["message_id"] = DAMAGE
            count, at, in_step = count + in_step, at + 1, False
            continue
        record, arrival_us = found[count], 0
        for byte in range(at, start):
            arrival_us = 256 * arrival_us + data[byte]
        sender = start + (3 if data[start] == _VERSION_1 else 5)
        record["arrival_s"], record["message_id"] = arrival_us / 1e6, message_id
        record["system"], record["component"] = data[sender], data[sender + 1]
        record["start"], record["end"] = start, end
        for byte in range(min(checksum - payload, HEAD_BYTES)):
            record["head"][byte] = data[payload + byte]
        count, at, in_step = count + 1, end, True
    return count, at, in_step


@kernel
def _is_record(data: Bytes, at: int) -> bool:
    """A record has a time before the year 2100, and then a MAVLink 1 or 2 packet."""
    if at + _LEAST_BYTES > len(data) or data[at] != 0 or data[at + 1] > 0x0E:
        return False
    return data[at + _TIME_BYTES] in (_VERSION_1, _VERSION_2)


@kernel
def _layout(data: Bytes, start: int) -> tuple[Any, Any, Any, Any]:
    """Returns the message's id, and where its payload, its checksum and the next record begin."""
    size = np.int64(data[start + 1])
    if data[start] == _VERSION_1:
        return np.int64(data[start + 5]), start + 6, start + 6 + size, start + 8 + size
    message_id = 0
    for byte in range(min(start + 9, len(data) - 1), start + 6, -1):
        message_id = 256 * message_id + data[byte]
    signature = _SIGNATURE_BYTES if data[start + 2] & 1 else 0
    return message_id, start + 10, start + 10 + size, start + 12 + size + signature


@kernel
def _checksum(data: Bytes, first: int, end: int, last_byte: int) -> int:
    """CRC-16/MCRF4XX, with the eight steps of a byte taken as one."""
    crc = 0xFFFF
    for at in range(first, end + 1):
        mixed = (crc ^ (last_byte if at == end else data[at])) & 0xFF
        mixed ^= (mixed << 4) & 0xFF
        crc = (crc >> 8) ^ (mixed << 8) ^ (mixed << 3) ^ (mixed >> 4)
    return crc
