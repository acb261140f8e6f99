"""What kind of vehicle a link or a log is of, and how high its home is."""

import struct
from dataclasses import replace

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from rossurface_plugin import events
from rossurface_plugin.sources.autopilot_filter import AutopilotFilter
from rossurface_plugin.sources.readers.dataflash import read_dataflash
from rossurface_plugin.sources.readers.tlog import read_tlog
from support.dataflash import dataflash_bytes
from support.files import packet
from support.voyage import EPOCH, Voyage

MAKE = mavlink.MAVLink(None)
WATER_DEPTH = MAKE.water_depth_encode(1000, 0, 1, *[0] * 6, 5.0, 9)


def kind_of(heartbeat):
    kinds = [kind for kind in ("boat", "sub", "aircraft") if getattr(heartbeat, f"is_{kind}")]
    return " and ".join(kinds)


@pytest.mark.parametrize(
    ("mav_type", "alone", "with_water_depth"),
    [
        (mavlink.MAV_TYPE_SURFACE_BOAT, "boat", "boat"),
        (mavlink.MAV_TYPE_GROUND_ROVER, "", "boat"),
        (mavlink.MAV_TYPE_GENERIC, "", "boat"),
        (mavlink.MAV_TYPE_SUBMARINE, "sub", "sub"),
        (mavlink.MAV_TYPE_HEXAROTOR, "aircraft", "aircraft"),
        (mavlink.MAV_TYPE_VTOL_TILTROTOR, "aircraft", "aircraft"),
    ],
)
def test_the_type_is_known_before_the_first_depth(tmp_path, mav_type, alone, with_water_depth):
    beat = MAKE.heartbeat_encode(mav_type, 3, 0, 0, 4)
    autopilot_filter, live = AutopilotFilter(0), []
    for message in (beat, WATER_DEPTH, WATER_DEPTH, beat):
        live.append(autopilot_filter.handle_event(MAKE.decode(bytearray(packet(message))), EPOCH))
    assert kind_of(live[0]) == alone
    first_depth = [type(each) for each in live].index(events.Depth)
    assert kind_of(live[first_depth - 1]) == kind_of(live[-1]) == with_water_depth

    stamp = struct.pack(">Q", round(EPOCH * 1e6))
    (tmp_path / "a.tlog").write_bytes(stamp + packet(WATER_DEPTH) + stamp + packet(beat))
    _, first, depth, last = read_tlog(tmp_path / "a.tlog")
    assert isinstance(depth, events.Depth)
    assert kind_of(first) == kind_of(last) == with_water_depth


@pytest.mark.parametrize(
    ("firmware", "frame_class", "has_dpth", "kind"),
    [
        ("", 0, True, "boat"),
        ("", 2, False, ""),
        ("ArduRover V4.7.0", 2, False, "boat"),
        ("ArduRover V4.7.0", 1, False, ""),
        ("ArduSub V4.5.0", 2, True, "sub"),
        ("ArduCopter V4.1.1", 2, False, "aircraft"),
    ],
)
def test_a_dataflash_log_begins_with_its_type(tmp_path, firmware, frame_class, has_dpth, kind):
    rows = [("ATT", 1, 0, 0, 0), ("POS", 1, 45, 10, 65, 0)]
    rows += [("DPTH", 1, 0, 45, 10, 5, 9)] * has_dpth
    rows += [("PARM", 2, "FRAME_CLASS", frame_class), ("MSG", 2, firmware)]
    (tmp_path / "a.bin").write_bytes(dataflash_bytes(rows))
    assert kind_of(read_dataflash(tmp_path / "a.bin").log[0]) == kind


def test_with_no_home_position_the_relative_altitude_gives_the_water_level():
    voyage = Voyage()
    telemetry = [
        replace(each, over_home_m=0.4) if isinstance(each, events.Position) else each
        for each in voyage.telemetry(end=4)
    ]
    engine = voyage.run([*telemetry, *voyage.pings(end=3)], vertical="water")
    assert engine.survey().water_level_m == pytest.approx(voyage.altitude - 0.4)
