"""Reads a ROS 1 or SQLite bag that has no usable index, for as long as its records are whole.

rosbags needs the index, which is written last and is therefore lost in a crash.
"""

import io
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ..recording.mcap_reader import LARGEST_BYTES, unpacked

_ROS1_MESSAGE, _ROS1_INDEX, _ROS1_CHUNK, _ROS1_CONNECTION = b"\x02", b"\x04", b"\x05", b"\x07"


class Record(NamedTuple):
    topic: str
    type_name: str
    is_ros1: bool
    time_ns: int
    data: bytes


def ros1_records(path: Path) -> Iterator[Record]:
    with path.open("rb") as stream:
        stream.readline()
        yield from _ros1_records(stream, {})


def sqlite_records(path: Path) -> Iterator[Record]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as base:
        base.execute("PRAGMA writable_schema = ON")  # or a file shorter than it says is refused
        topics = {row[0]: row[1:] for row in base.execute("SELECT id, name, type FROM topics")}
        query = "SELECT topic_id, timestamp, data FROM messages ORDER BY id"
        for topic_id, time_ns, data in base.execute(query):
            topic, type_name = topics[topic_id]
            yield Record(topic, type_name, False, time_ns, data)


def _ros1_records(stream: BinaryIO, connections: dict[bytes, tuple[str, str]]) -> Iterator[Record]:
    while stream.read(1):
        stream.seek(-1, io.SEEK_CUR)
        header = _ros1_fields(_sized(stream))
        if header["op"] == _ROS1_CHUNK:
            size = _length(stream)  # 0 in the chunk that was being written
            if (compression := header["compression"].decode()) != "none":  # or its records follow
                chunk = _chunk(stream, size or LARGEST_BYTES, compression)
                yield from _ros1_records(chunk, connections)
            continue
        if header["op"] == _ROS1_INDEX:  # its stated length is wrong in some bags
            stream.seek(4 + 12 * int.from_bytes(header["count"], "little"), io.SEEK_CUR)
            continue
        data = _sized(stream)
        if header["op"] == _ROS1_CONNECTION:
            type_name = _ros1_fields(data)["type"].decode()
            connections[header["conn"]] = header["topic"].decode(), type_name
        elif header["op"] == _ROS1_MESSAGE:
            seconds, nanoseconds = struct.unpack("<II", header["time"])
            topic, type_name = connections[header["conn"]]
            yield Record(topic, type_name, True, seconds * 10**9 + nanoseconds, data)


def _ros1_fields(data: bytes) -> dict[str, bytes]:
    stream, fields = io.BytesIO(data), {}
    while stream.tell() < len(data):
        name, _, value = _sized(stream).partition(b"=")
        fields[name.decode()] = value
    return fields


def _chunk(stream: BinaryIO, size: int, compression: str) -> BinaryIO:
    if isinstance(stream, io.BytesIO):
        raise ValueError("a chunk lies within a chunk")
    return io.BytesIO(unpacked(stream.read(min(size, LARGEST_BYTES)), compression))


def _length(stream: BinaryIO) -> int:
    return int(struct.unpack("<I", stream.read(4))[0])


def _sized(stream: BinaryIO) -> bytes:
    size = _length(stream)
    if size > LARGEST_BYTES or len(data := stream.read(size)) < size:
        raise EOFError
    return data
