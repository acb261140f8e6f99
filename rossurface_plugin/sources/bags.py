"""ROS 1 bags, ROS 2 bags (SQLite and MCAP) and MCAP in the ros1 profile, with one interface."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from mcap.reader import make_reader
from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError
from rosbags.typesys import Stores

from ..errors import InputError
from ..events import Event, Notice, SensorMessage, Skip, Skipped
from ..recording.mcap_reader import (
    ChunkTooLargeError,
    McapMessage,
    messages_by_index,
    messages_from_start,
    unpacked,
)
from ..recording.messages import as_fields
from ..recording.ros_types import typestore
from ..sensors.poses import full_type
from . import salvage
from .salvage import Record

_ROS_ENCODINGS = ("ros1", "cdr")
_AHEAD_BYTES, _AHEAD_MESSAGES = 2**19, 200


class Bag:
    """A ROS 2 bag, and the base of the other kinds. Its files are open only while it is read."""

    _remedy = "Repair its files with 'mcap recover' or SQLite's '.recover', then 'ros2 bag reindex'"

    def __init__(self, path: Path) -> None:
        self.path = path
        self.types: dict[str, str] = {}  # of every topic
        self.counts: Counter[str] = Counter()
        self.span_s = (0.0, 0.0)
        self.warnings: list[str] = []
        self._is_ros1, self._is_indexed = False, True
        try:
            self._index()
        except Exception as error:  # the libraries raise many kinds of error on a damaged file
            error = self._index_by_reading() or error
            if not self.counts:
                cause = str(error).rstrip(".")[:160] or type(error).__name__
                raise InputError(f"Cannot read {path} ({cause}). {self._remedy}.") from None

    def events(self, *topics: str) -> Iterator[Event]:
        """Small messages are read many at a time, because switching between jobs is slow."""
        arrival_s, read, cause = self.span_s[0], 0, ""
        whole = (each for each in self._salvage() if each.topic in topics)
        ahead, ahead_bytes = list[Event](), 0
        try:
            for record in self._records(topics) if self._is_indexed else whole:
                arrival_s, read = record.time_ns / 1e9, read + 1
                name = full_type(record.type_name)
                message = _deserialise(record.data, name, record.is_ros1)
                if message is None:
                    ahead.append(Skipped(arrival_s, Skip.MALFORMED_MESSAGE))
                else:
                    ahead.append(SensorMessage(arrival_s, record.topic, as_fields(message), name))
                ahead_bytes += len(record.data)
                if ahead_bytes > _AHEAD_BYTES or len(ahead) > _AHEAD_MESSAGES:
                    yield from ahead
                    ahead, ahead_bytes = [], 0
        except Exception as error:  # as above; what was read so far is kept
            cause = f" ({error})" if isinstance(error, ChunkTooLargeError) else ""
        yield from ahead
        if read < (listed := sum(self.counts[topic] for topic in topics)):
            share = f"{read:,} of its {listed:,} messages could be read"
            yield Notice(arrival_s, f"{self.path.name} is damaged{cause}: {share}.")

    def _index(self) -> None:
        with self._open() as reader:
            for connection in reader.connections:
                self.types[connection.topic] = connection.msgtype
                self.counts[connection.topic] += connection.msgcount
            self.span_s = reader.start_time / 1e9, reader.end_time / 1e9

    def _index_by_reading(self) -> ChunkTooLargeError | None:
        self._is_indexed, self.types, self.counts = False, {}, Counter()
        first_s, last_s = math.inf, -math.inf
        too_large = None
        try:
            for record in self._salvage():
                self.types[record.topic] = record.type_name
                self.counts[record.topic] += 1
                time_s = record.time_ns / 1e9
                self.span_s = first_s, last_s = min(first_s, time_s), max(last_s, time_s)
        except Exception as error:  # it ends at the damage
            too_large = error if isinstance(error, ChunkTooLargeError) else None
        self.warnings.append(
            f"{self.path.name} is cut short, or its index is unusable. The "
            f"{self.counts.total():,} whole messages from its start were read."
        )
        return too_large

    def _records(self, topics: Sequence[str]) -> Iterator[Record]:
        with self._open() as reader:
            connections = [each for each in reader.connections if each.topic in topics]
            for each, time_ns, data in reader.messages(connections):
                yield Record(each.topic, each.msgtype, self._is_ros1, time_ns, data)

    def _salvage(self) -> Iterator[Record]:
        return salvage.sqlite_records(self.path)

    def _open(self) -> Any:
        return rosbag2.Reader(self.path)


class Ros1Bag(Bag):
    _remedy = "If it is old or was cut short, repair it with 'rosbag reindex'"

    def _salvage(self) -> Iterator[Record]:
        return salvage.ros1_records(self.path)

    @contextmanager
    def _open(self) -> Iterator[Any]:
        self._is_ros1 = True
        with rosbag1.Reader(self.path) as reader:
            # rosbags has no limit on a chunk's unpacked size and no hook for one. Without this
            # patch, a damaged bag of a few kilobytes could exhaust the memory of QGIS.
            compressions = {rosbag1.reader.decompressors[name]: name for name in ("bz2", "lz4")}
            for at, chunk in reader.chunks.items():
                if compression := compressions.get(chunk.decompressor):
                    bounded = partial(unpacked, compression=compression)
                    reader.chunks[at] = chunk._replace(decompressor=bounded)
            yield reader


class McapBag(Bag):
    """A single MCAP file. rosbags does not read it, because it refuses the ros1 profile."""

    _remedy = "If it was cut short, repair it with 'mcap recover'"

    def _index(self) -> None:
        with self.path.open("rb") as stream:
            summary = make_reader(stream).get_summary()
        if not (summary and summary.statistics):
            raise ValueError("it has no index")
        for channel in summary.channels.values():
            if channel.message_encoding in _ROS_ENCODINGS and channel.schema_id:
                self.types[channel.topic] = summary.schemas[channel.schema_id].name
                count = summary.statistics.channel_message_counts.get(channel.id, 0)
                self.counts[channel.topic] += count
        times = summary.statistics
        self.span_s = times.message_start_time / 1e9, times.message_end_time / 1e9

    def _records(self, topics: Sequence[str]) -> Iterator[Record]:
        with self.path.open("rb") as stream:
            summary = make_reader(stream).get_summary()
            if summary and summary.chunk_indexes:
                yield from _ros_records(messages_by_index(stream, summary, topics))
            else:
                yield from (each for each in self._salvage() if each.topic in topics)

    def _salvage(self) -> Iterator[Record]:
        with self.path.open("rb") as stream:
            yield from _ros_records(messages_from_start(stream))


def _ros_records(messages: Iterator[McapMessage]) -> Iterator[Record]:
    for schema, channel, message in messages:
        if schema and channel.message_encoding in _ROS_ENCODINGS:
            is_ros1 = channel.message_encoding == "ros1"
            yield Record(channel.topic, schema.name, is_ros1, message.log_time, message.data)


def _deserialise(data: bytes, name: str, is_ros1: bool) -> Any:
    # Range gained a field after Humble, and older bags do not say which they hold.
    for store in (Stores.ROS1_NOETIC,) if is_ros1 else (Stores.ROS2_HUMBLE, Stores.ROS2_JAZZY):
        types = typestore(store)
        try:
            deserialise = types.deserialize_ros1 if is_ros1 else types.deserialize_cdr
            return deserialise(memoryview(data), name)  # it would copy bytes
        except (SerdeError, AssertionError, ValueError, IndexError):
            continue
    return None
