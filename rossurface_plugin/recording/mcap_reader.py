"""The one MCAP reader, for bags and for our own recordings.

The mcap library parses each record. Its own readers are not used, because they unpack a chunk
of any size, and give up the whole of a chunk that was cut.
"""

import bz2
import heapq
import io
import struct
from collections import deque
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import IO, Any, NamedTuple

import lz4.frame
import zstandard
from isal import isal_zlib
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.records import Channel, ChunkIndex, Message, Schema
from mcap.summary import Summary

MCAP_SIGNATURE = b"\x89MCAP0\r\n"
LARGEST_BYTES = 512 * 2**20  # a cloud of ten million points fits
# A small chunk may be all zeros, but no large chunk of real data packs better than this ratio.
_SMALL_CHUNK_BYTES, _BEST_RATIO = 64 * 2**20, 100
_RECORD_HEADER = struct.Struct("<BQ")  # the opcode and the length
_CHUNK_HEADER = struct.Struct("<24xII")  # the checksum, and the length of the compression's name
_MESSAGE_HEADER = struct.Struct("<HIQQ")  # the channel, the sequence, and the two times
_UNWRITTEN = bytes(64)  # a file system fills what was never written with zeros

_Record = Schema | Channel | Message


class McapMessage(NamedTuple):
    schema: Schema | None
    channel: Channel
    message: Message


class ChunkTooLargeError(ValueError):
    """A chunk unpacks to more than any recorder would put in one."""


def messages_from_start(stream: IO[bytes]) -> Iterator[McapMessage]:
    """Needs no index. At a cut or at damage it raises, and the stream stands where it stopped."""
    end = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    if stream.read(len(MCAP_SIGNATURE)) != MCAP_SIGNATURE:
        raise ValueError("it is no MCAP file")
    schemas, channels = dict[int, Schema](), dict[int, Channel]()
    for record in _records(stream, end):
        if isinstance(record, Schema):
            schemas[record.id] = record
        elif isinstance(record, Channel):
            channels[record.id] = record
        else:
            channel = channels[record.channel_id]
            yield McapMessage(schemas.get(channel.schema_id), channel, record)
    if stream.read(len(MCAP_SIGNATURE)) != MCAP_SIGNATURE:
        raise EOFError


def messages_by_index(
    stream: IO[bytes], summary: Summary, topics: Collection[str]
) -> Iterator[McapMessage]:
    """Yields these topics in order of time, and skips the chunks that have none of them."""
    channels = {n: each for n, each in summary.channels.items() if each.topic in topics}
    by_offset = {each.chunk_start_offset: each for each in summary.chunk_indexes}
    chunks = [
        each
        for each in sorted(by_offset.values(), key=lambda each: each.message_start_time)
        if not each.message_index_offsets or channels.keys() & each.message_index_offsets
    ]
    # Chunks may overlap in time, so a message waits until no later chunk can precede it.
    waiting: list[tuple[int, int, int, McapMessage]] = []
    for chunk, records in zip(chunks, _read_ahead(stream, chunks), strict=True):
        while waiting and waiting[0][0] < chunk.message_start_time:
            yield heapq.heappop(waiting)[-1]
        for number, record in enumerate(records.result()):
            if isinstance(record, Message) and (channel := channels.get(record.channel_id)):
                found = McapMessage(summary.schemas.get(channel.schema_id), channel, record)
                heapq.heappush(waiting, (record.log_time, chunk.chunk_start_offset, number, found))
    yield from (each[-1] for each in sorted(waiting))


def unpacked(data: bytes, compression: str) -> bytes:
    """Unpacks a chunk of any bag within a limit. Of one that was cut, returns the whole blocks."""
    most = min(max(_SMALL_CHUNK_BYTES, _BEST_RATIO * len(data)), LARGEST_BYTES)
    if compression == "zstd":
        stream, pieces, size = zstandard.ZstdDecompressor().stream_reader(data), [], 0
        while size <= most and (piece := stream.read(2**22)):
            pieces.append(piece)
            size += len(piece)
    elif compression == "lz4":  # it allocates all that it is allowed, and packs at most 255 to 1
        most_packed = min(most, 255 * len(data))
        pieces = [lz4.frame.LZ4FrameDecompressor().decompress(data, most_packed + 1)]
    elif compression == "bz2":
        pieces = [bz2.BZ2Decompressor().decompress(data, most + 1)]
    else:
        raise ValueError(f"a chunk is packed with {compression[:20]!r}")
    if sum(map(len, pieces)) > most:
        raise ChunkTooLargeError(
            f"a chunk of {len(data):,} bytes unpacks to over {most // 2**20} MB"
        )
    return b"".join(pieces)


def _read_ahead(stream: IO[bytes], chunks: list[ChunkIndex]) -> Iterator[Future[list[_Record]]]:
    """Another core reads, unpacks and checks each chunk while the one before it is used."""

    def read(chunk: ChunkIndex) -> list[_Record]:
        stream.seek(chunk.chunk_start_offset + _RECORD_HEADER.size)
        return list(_chunk_records(stream, chunk.chunk_length - _RECORD_HEADER.size))

    with ThreadPoolExecutor(1, "rossurface-bag") as reader:
        begun: deque[Future[list[_Record]]] = deque()
        for chunk in chunks:
            begun.append(reader.submit(read, chunk))
            if len(begun) > 1:
                yield begun.popleft()
        yield from begun


def _records(stream: IO[bytes], end: int, chunk: Any = None) -> Iterator[_Record]:
    """Reads up to the end of a chunk, or through a file's footer.

    `chunk` is a view of the stream's bytes, which the messages then share.
    """
    while stream.tell() < end:
        opcode, length = _RECORD_HEADER.unpack(stream.read(_RECORD_HEADER.size))
        if opcode == Opcode.CHUNK and chunk is None:
            yield from _chunk_records(stream, length)
            continue
        if opcode in (0, Opcode.CHUNK) or length > LARGEST_BYTES:
            raise ValueError("a record is damaged")
        if (record_end := stream.tell() + length) > end:
            stream.seek(end)
            raise EOFError
        if opcode == Opcode.MESSAGE and length >= _MESSAGE_HEADER.size:
            channel, sequence, logged, sent = _MESSAGE_HEADER.unpack(
                stream.read(_MESSAGE_HEADER.size)
            )
            start = stream.tell()
            data = stream.read(record_end - start) if chunk is None else chunk[start:record_end]
            yield Message(channel, logged, data, sent, sequence)
        elif opcode in (Opcode.SCHEMA, Opcode.CHANNEL):
            kind = Schema if opcode == Opcode.SCHEMA else Channel
            yield kind.read(ReadDataStream(io.BytesIO(stream.read(length))))
        stream.seek(record_end)
        if opcode == Opcode.FOOTER:
            return


def _chunk_records(stream: IO[bytes], length: int) -> Iterator[_Record]:
    """Some writers fill in `length` last, so the chunk's own size is what counts."""
    start = stream.tell()
    checksum, name_length = _CHUNK_HEADER.unpack(stream.read(_CHUNK_HEADER.size))
    compression = stream.read(min(name_length, 32)).decode()
    (size,) = struct.unpack("<Q", stream.read(8))
    sizes_agree = stream.tell() + size == start + length
    stored = stream.read(min(size, LARGEST_BYTES))
    if not sizes_agree and len(stored) < size:
        stream.seek(start)  # it may be damage and not a cut, so what follows is not yet lost
    data = unpacked(stored, compression) if compression else stored
    if len(stored) == size and (not checksum or checksum == isal_zlib.crc32(data)):
        yield from _records(io.BytesIO(data), len(data), memoryview(data))
        return
    if len(stored) < size or stored.endswith(_UNWRITTEN):
        data = data.rstrip(b"\0") if stored.endswith(_UNWRITTEN) else data
        yield from _records(io.BytesIO(data), len(data), memoryview(data))
    raise ValueError("a chunk is cut short or damaged")
