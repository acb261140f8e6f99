import io

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap.writer import CompressionType, Writer

from rossurface_plugin.recording.mcap_reader import messages_by_index, messages_from_start

PAYLOADS = [np.random.default_rng(n).bytes(999) + b"!" for n in range(40)]


def written(compression=CompressionType.NONE, times=range(40)):
    writer = Writer(stream := io.BytesIO(), chunk_size=10_000, compression=compression)
    writer.start()
    schema = writer.register_schema("a/B", "ros2msg", b"")
    channels = [writer.register_channel(topic, "cdr", schema) for topic in ("/even", "/odd")]
    for n, time in enumerate(times):
        writer.add_message(channels[n % 2], time, PAYLOADS[n], time)
    writer.finish()
    return stream.getvalue()


def recovered(data):
    """Returns the payloads before the damage, and whether the reader stopped before the end."""
    stream, found = io.BytesIO(data), []
    with pytest.raises((EOFError, ValueError)):
        found.extend(each.message.data for each in messages_from_start(stream))
    return found, stream.tell() < len(data)


@pytest.mark.parametrize("compression", CompressionType)
def test_both_ways_read_what_the_library_reads(compression):
    data = written(compression, np.random.default_rng(1).permutation(40).tolist())
    assert [each.message.data for each in messages_from_start(io.BytesIO(data))] == PAYLOADS
    library = make_reader(io.BytesIO(data))
    ours = messages_by_index(io.BytesIO(data), library.get_summary(), ["/odd"])
    assert list(ours) == list(library.iter_messages(["/odd"]))


@pytest.mark.parametrize("tail", [b"", bytes(20_000)], ids=["cut", "zeros"])
def test_a_chunk_that_was_cut_gives_its_whole_messages(tail):
    data = written()
    assert recovered(data[: data.index(PAYLOADS[25]) + 500] + tail)[0] == PAYLOADS[:25]


def test_a_damaged_chunk_gives_nothing_and_is_not_taken_for_the_end():
    data = written()
    assert recovered(data.replace(PAYLOADS[25], PAYLOADS[0])) == (PAYLOADS[:20], True)
