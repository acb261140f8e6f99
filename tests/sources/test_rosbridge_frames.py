"""Frames that real rosbridge code wrote."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rossurface_plugin.errors import MessageError
from rossurface_plugin.sensors import decode
from rossurface_plugin.sources.links.rosbridge_frames import FrameReader
from rossurface_plugin.sources.topics import sensor_topics

FOLDER = Path(__file__).parents[1] / "data" / "rosbridge-frames"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
SENSOR_FRAMES = [name for name, truth in EXPECTED.items() if "topic" in truth]


def read(name):
    payload, reader = (FOLDER / name).read_bytes(), FrameReader()
    parts = payload.splitlines() if name.endswith(".jsonl") else [payload]
    operations = [reader.read(part, name.endswith(".cbor")) for part in parts]
    assert [bool(each) for each in operations] in ([True], [False, False, True] * 2)
    return operations[-1]


@pytest.mark.parametrize("name", SENSOR_FRAMES)
def test_a_sensor_frame_decodes_to_what_was_published(name):
    truth, operation = EXPECTED[name], read(name)
    scan = decode(operation["msg"])
    assert (operation["topic"], scan.frame_id) == (truth["topic"], truth["frame_id"])
    assert scan.stamp_s == pytest.approx(
        truth["stamp"][0] + truth["stamp"][1] / 1e9, abs=1e-6, rel=0
    )
    if "xyz" in truth:
        assert np.array_equal(
            scan.xyz, np.array(truth["xyz"], float).reshape(-1, 3), equal_nan=True
        )
        other = {name: np.array(values, float) for name, values in truth["other_fields"].items()}
        offsets = other.get("t", 0) / 1e9 + other.get("time", 0) + np.zeros(len(scan.xyz))
        if "timestamp" in other:
            offsets = other["timestamp"] / 1e9 - scan.stamp_s
    else:
        ranges = np.array(truth.get("ranges") or [truth["range"]], float)
        limits = [truth.get(f"range_{end}") or truth[f"{end}_range"] for end in ("min", "max")]
        valid = (limits[0] <= ranges) & (ranges <= limits[1])
        beams = np.arange(len(ranges))
        angles = truth.get("angle_min", 0) + beams * truth.get("angle_increment", 0)
        directions = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
        assert scan.xyz[valid] == pytest.approx(ranges[valid, None] * directions[valid])
        assert np.isnan(scan.xyz[~valid, 0]).all()
        offsets = beams * truth.get("time_increment", 0)
    assert scan.offsets_s == pytest.approx(offsets, abs=1e-6)


def test_a_real_topic_list():
    listed = read("ros1_rosapi_topics.json")["values"]
    topics = sensor_topics(dict(zip(listed["topics"], listed["types"], strict=True)))
    assert (topics["/scan"], topics["/range"], topics["/big"]) == (
        "LaserScan",
        "Range",
        "PointCloud2",
    )
    assert "/rosout" not in topics


def test_a_lost_fragment_costs_one_message():
    parts, reader = (
        (FOLDER / "ros2_cloud_livox26.fragments.jsonl").read_bytes().splitlines(),
        FrameReader(),
    )
    reader.read(parts[0], False)
    with pytest.raises(MessageError):
        reader.read(parts[2], False)
    assert [reader.read(part, False) for part in parts][-1]["topic"] == "/cloud_livox26"


@pytest.mark.parametrize(
    ("payload", "is_binary"),
    [(b"[" * 10**6, False), (b"\x81" * 10**6, True), (b"\x5b" + b"\x7f" * 8, True), (b"[]", False)],
    ids=["deep JSON", "deep CBOR", "a length that lies", "no operation"],
)
def test_absurd_frames_are_refused(payload, is_binary):
    with pytest.raises(MessageError):
        FrameReader().read(payload, is_binary)


@given(st.sampled_from(["ros2_scan.cbor", "ros1_cloud_int16.cbor", "ros2_range.json"]), st.data())
def test_a_damaged_frame_is_read_or_refused(name, data):
    payload = bytearray((FOLDER / name).read_bytes())
    payload[data.draw(st.integers(0, len(payload) - 1))] = data.draw(st.integers(0, 255))
    try:
        operation = FrameReader().read(bytes(payload), name.endswith(".cbor"))
        scan = decode(operation.get("msg", {}))
    except MessageError:
        return
    assert scan.xyz.shape == (len(scan.statuses), 3)
