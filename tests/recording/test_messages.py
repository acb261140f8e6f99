import base64

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rossurface_plugin.events import SensorMessage
from rossurface_plugin.recording.messages import as_event, as_recorded
from rossurface_plugin.sensors import decode

ROS1_HEADER = {"seq": 3, "stamp": {"secs": 12, "nsecs": 500_000_000}, "frame_id": "né"}
FAN = {"header": ROS1_HEADER, "angle_min": -0.5, "angle_increment": 0.25, "time_increment": None}
FAN |= {"range_min": 0, "range_max": None}


def scans(fields):
    """As it came, as the live engine gets it, and as a replay does."""
    live, record = as_recorded(SensorMessage(1.0, "/a", fields))
    return [decode(each) for each in (fields, live.fields, as_event(record).fields)]


@given(st.lists(st.none() | st.floats(width=32), min_size=1, max_size=20))
def test_a_scan_in_json_comes_back_as_it_was(ranges):
    raw, *others = scans(FAN | {"ranges": ranges})
    for scan in others:
        assert (scan.stamp_s, scan.frame_id) == (12.5, "né")
        assert np.array_equal(scan.xyz, raw.xyz, equal_nan=True)


@pytest.mark.parametrize("spell", [bytes, list, lambda data: base64.b64encode(data).decode()])
def test_a_cloud_comes_back_however_its_bytes_were_spelt(spell):
    xyz = np.arange(12, dtype="<f4").reshape(4, 3)
    cloud = {"header": ROS1_HEADER, "height": 1, "width": 4, "point_step": 12, "is_bigendian": 0}
    cloud["fields"] = [
        {"name": name, "offset": 4 * n, "datatype": 7} for n, name in enumerate("xyz")
    ]
    for scan in scans(cloud | {"data": spell(xyz.tobytes())}):
        assert np.array_equal(scan.xyz, xyz)


@pytest.mark.parametrize(
    "fields", [{}, {"ranges": [1]}, FAN | {"ranges": [[1]]}, FAN | {"ranges": "a"}]
)
def test_a_malformed_message_is_left_to_the_engine(fields):
    message = SensorMessage(1.0, "/a", fields)
    assert as_recorded(message) == (message, None)
