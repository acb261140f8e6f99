import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rossurface_plugin.errors import MessageError
from rossurface_plugin.sensors import PointStatus, decode
from rossurface_plugin.sensors.filters import mark_invalid_and_out_of_range, sample
from support import messages

STAMP = 1_700_000_000.25
CODES = dict(enumerate("bBhHiIfd", start=1))


@given(st.data())
def test_a_cloud_decodes_in_any_layout(data):
    height, width = data.draw(st.integers(1, 3)), data.draw(st.integers(1, 5))
    order, row_padding = data.draw(st.sampled_from("<>")), data.draw(st.integers(0, 9))
    fields, step = [], 0
    for name in data.draw(st.permutations(["x", "y", "z", "intensity"])):
        datatype, offset = data.draw(st.integers(1, 8)), step + data.draw(st.integers(0, 3))
        fields.append({"name": name, "offset": offset, "datatype": datatype, "count": 1})
        step = offset + struct.calcsize(order + CODES[datatype])
    row_step = width * step + row_padding
    raw, truth = bytearray(b"\xff" * height * row_step), np.zeros((height, width, 4))
    for row, column, index in np.ndindex(height, width, 4):
        field = fields[index]
        value = data.draw(st.integers(0 if field["datatype"] in (2, 4, 6) else -100, 100))
        at = row * row_step + column * step + field["offset"]
        struct.pack_into(order + CODES[field["datatype"]], raw, at, value)
        truth[row, column, "xyzi".index(field["name"][0])] = value
    sizes = {"height": height, "width": width, "point_step": step, "row_step": row_step}
    message = {"header": messages.header(), "fields": fields, "is_bigendian": order == ">"}
    scan = decode(message | sizes | {"data": bytes(raw)})
    assert scan.xyz.tolist() == truth.reshape(-1, 4)[:, :3].tolist()


OFFSETS = np.linspace(0, 0.1, 200)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("t", (OFFSETS * 1e9).astype("u4"), OFFSETS),
        ("offset_time", (OFFSETS * 1e9).astype("u4"), OFFSETS),
        ("time", (OFFSETS - 0.1).astype("f4"), OFFSETS - 0.1),
        ("timestamp", (STAMP + OFFSETS) * 1e9, OFFSETS),
        ("timestamp", OFFSETS * 1e9, OFFSETS),
        ("timestamp", STAMP + OFFSETS - 0.1, OFFSETS - 0.1),
        ("timestamp", 4321.0 + OFFSETS, OFFSETS),
        ("time", np.zeros(200, "f4"), 0 * OFFSETS),
    ],
    ids=[
        "ouster",
        "livox-offset",
        "velodyne",
        "livox",
        "livox-relative",
        "hesai",
        "own-clock",
        "unfilled",
    ],
)
def test_each_drivers_point_times(name, values, expected):
    scan = decode(messages.cloud(np.ones((200, 3)), STAMP, **{name: values}))
    assert scan.offsets_s == pytest.approx(expected, abs=1e-6)


def test_a_wild_point_time_costs_that_point_alone():
    times = STAMP + OFFSETS
    times[[3, 50, 70, 90]] = 0, np.nan, 1e300, STAMP + 4.2
    scan = decode(messages.cloud(np.ones((200, 3)), STAMP, timestamp=times))
    mark_invalid_and_out_of_range(scan, (0, 10))
    assert np.flatnonzero(scan.statuses).tolist() == [3, 50, 70, 90]
    assert scan.span_s == pytest.approx((0, 0.1), abs=1e-6)


def test_invalid_points_and_the_range_window():
    xyz = [
        [0, 0, 0],
        [np.nan, 1, 1],
        [1, np.inf, 1],
        [0, 0.9, 0],
        [3, 0, 4],
        [0, 0, -5.1],
        [1, 0, 0],
    ]
    scan = decode(messages.cloud(xyz))
    mark_invalid_and_out_of_range(scan, (1, 5))
    invalid, out, kept = PointStatus.INVALID, PointStatus.OUT_OF_RANGE, PointStatus.KEPT
    assert scan.statuses.tolist() == [invalid, invalid, invalid, out, kept, out, kept]


@pytest.mark.parametrize(
    ("limits", "valid"),
    [((0.5, 6.0), False), ((8.0, 9.0), False), ((0, 0), True), ((0.5, None), True)],
)
def test_a_messages_own_range_limits(limits, valid):
    scan = decode(messages.beam(7.0) | dict(zip(("min_range", "max_range"), limits, strict=True)))
    assert np.isfinite(scan.xyz).all() == valid


@given(st.integers(1, 400), st.integers(1, 400))
def test_sampling_keeps_just_the_limit_evenly(count, limit):
    scan = decode(messages.cloud(np.ones((count, 3))))
    sample(scan, limit, np.random.default_rng(count))
    kept = np.flatnonzero(scan.statuses == PointStatus.KEPT)
    assert len(kept) == min(count, limit)
    assert len(set(np.diff(kept))) <= 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"width": 11}, "do not fit"),
        ({"width": 2**31, "height": 2**31}, "its size"),
        ({"width": -1}, "its size"),
        ({"point_step": 0}, "outside the point"),
        ({"height": 2, "width": 4, "row_step": 0}, "do not fit"),
        ({"fields": []}, "no field 'x'"),
        ({"data": "not base64"}, "malformed"),
    ],
)
def test_sizes_that_lie_are_refused(change, cause):
    with pytest.raises(MessageError, match=cause):
        decode(messages.cloud(np.ones((10, 3))) | change)
