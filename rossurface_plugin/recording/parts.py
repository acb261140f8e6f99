"""One part of a recording: sensor messages as MCAP, and MAVLink packets as a .tlog.

A message's sequence number is how many of the part's packets came before it.
"""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from mcap.writer import CompressionType, Writer

from .. import __version__
from ..disk import atomic_write
from .mcap_reader import messages_from_start

TIME_BYTES, _LONGEST_RECORD = 8, 288
_VERSION_1, _VERSION_2, _SIGNED, _SIGNATURE_BYTES = 0xFE, 0xFD, 1, 13


@dataclass(frozen=True, slots=True)
class Packet:
    arrival_s: float
    data: bytes

    @property
    def message_id(self) -> int:
        return packet_header(self.data)[1]


@dataclass(frozen=True, slots=True)
class Message:
    arrival_s: float
    topic: str
    type_name: str
    definition: str
    data: bytes  # CDR


def packet_header(packet: bytes) -> tuple[int, int]:
    """Returns the packet's length and its message id."""
    if packet[0] == _VERSION_1:
        return packet[1] + 8, packet[5]
    signature = _SIGNATURE_BYTES if packet[2] & _SIGNED else 0
    return packet[1] + 12 + signature, int.from_bytes(packet[7:10], "little")


def paths_of(folder: Path, number: int) -> tuple[Path, Path]:
    return folder / f"{number:04}.mcap", folder / f"{number:04}.tlog"


class _McapWriter:
    def __init__(self, stream: IO[bytes], is_hurried: bool = False) -> None:
        quick, small = CompressionType.LZ4, CompressionType.ZSTD
        self.writer = Writer(stream, compression=quick if is_hurried else small)
        self.writer.start("ros2", f"ROS Surface {__version__}")
        self._channels: dict[tuple[str, str], int] = {}

    def add(self, message: Message, packets_before: int) -> None:
        writer, key = self.writer, (message.topic, message.type_name)
        if key not in self._channels:
            schema = writer.register_schema(key[1], "ros2msg", message.definition.encode())
            qos = {"offered_qos_profiles": ""}
            self._channels[key] = writer.register_channel(message.topic, "cdr", schema, qos)
        time_ns = round(message.arrival_s * 1e6) * 1000
        writer.add_message(self._channels[key], time_ns, message.data, time_ns, packets_before)


class PartWriter:
    def __init__(self, folder: Path, number: int, is_hurried: bool = False) -> None:
        self.number, self.packets, self.messages = number, 0, 0
        with ExitStack() as opened:
            self._files = [
                opened.enter_context(path.open("xb")) for path in paths_of(folder, number)
            ]
            self._mcap, self._tlog = _McapWriter(self._files[0], is_hurried), self._files[1]
            opened.pop_all()

    @property
    def size_bytes(self) -> int:
        return sum(each.tell() for each in self._files)

    def add(self, item: Packet | Message) -> None:
        if isinstance(item, Packet):
            self._tlog.write(round(item.arrival_s * 1e6).to_bytes(TIME_BYTES, "big") + item.data)
            self.packets += 1
        else:
            self._mcap.add(item, self.packets)
            self.messages += 1

    def flush(self, to_the_disk: bool) -> None:
        """A flush survives a crash of this program. Only `to_the_disk` survives a power cut."""
        self._tlog.flush()
        self._mcap.writer.flush()
        for each in self._files if to_the_disk else ():
            os.fsync(each.fileno())

    def close(self) -> None:
        self._mcap.writer.finish()
        for each in self._files:
            each.close()

    def abandon(self) -> None:
        for each in self._files:
            with suppress(OSError):
                each.close()


class PartReader:
    """Yields the whole packets and messages of a part, in their order of arrival."""

    def __init__(self, folder: Path, number: int) -> None:
        self.cut_short: dict[Path, int] = {}  # with how far each was read
        self._mcap_bytes = self._tlog_bytes = 0
        self._mcap, self._tlog = paths_of(folder, number)

    @property
    def read_bytes(self) -> int:
        return self._mcap_bytes + self._tlog_bytes

    def __iter__(self) -> Iterator[Packet | Message]:
        packets, given = self.packets(), 0
        for message, packets_before in self.messages():
            while given < packets_before and (packet := next(packets, None)):
                given += 1
                yield packet
            yield message
        yield from packets

    def messages(self) -> Iterator[tuple[Message, int]]:
        """Yields each message with the number of packets that came before it."""
        with ExitStack() as opened:
            stream = None
            try:
                stream = opened.enter_context(self._mcap.open("rb"))
                for schema, channel, record in messages_from_start(stream):
                    assert schema
                    arrival_s, self._mcap_bytes = record.log_time // 1000 / 1e6, stream.tell()
                    names = channel.topic, schema.name, schema.data.decode()
                    yield Message(arrival_s, *names, record.data), record.sequence
            except Exception:  # a cut or damage raises many kinds of error
                self.cut_short[self._mcap] = stream.tell() if stream else 0

    def packets(self) -> Iterator[Packet]:
        try:
            data, at = self._tlog.read_bytes(), 0
        except OSError:
            data, at = b"", -1
        while 0 <= at < len(data) - TIME_BYTES - 2:
            start = at + TIME_BYTES
            end = start + packet_header(data[start : start + 10].ljust(10, b"\0"))[0]
            if data[start] not in (_VERSION_1, _VERSION_2) or end > len(data):
                break
            yield Packet(int.from_bytes(data[at:start], "big") / 1e6, data[start:end])
            at = self._tlog_bytes = end
        if at != len(data):
            self.cut_short[self._tlog] = max(at, 0)


def seal(folder: Path, number: int) -> None:
    """Gives a part that was cut short the ending and the index that other tools expect.

    A file that is damaged in the middle is left alone, because the rest may still be recovered.
    """
    (path, tlog), reader = paths_of(folder, number), PartReader(folder, number)
    deque(reader.messages(), maxlen=0)
    if path in reader.cut_short and _ends_at(path, reader.cut_short[path], 0):
        with atomic_write(path) as draft, draft.open("wb") as stream:
            mcap = _McapWriter(stream)
            for message, packets_before in PartReader(folder, number).messages():
                mcap.add(message, packets_before)
            mcap.writer.finish()
    deque(reader.packets(), maxlen=0)
    if tlog in reader.cut_short and _ends_at(tlog, reader.cut_short[tlog], _LONGEST_RECORD):
        os.truncate(tlog, reader.cut_short[tlog])


def _ends_at(path: Path, at: int, slack: int) -> bool:
    """A power cut may leave zeros where the data was to go."""
    with path.open("rb") as stream:
        stream.seek(at + slack)
        return not stream.read().strip(b"\0")
