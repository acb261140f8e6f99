"""A boat with no ROS: depths in a telemetry log, in a DataFlash log, and live."""

import json
import socket
import struct
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from rossurface_plugin import events
from rossurface_plugin.cli import main
from rossurface_plugin.engine import Engine, State
from rossurface_plugin.errors import InputError
from rossurface_plugin.sensors import PointStatus
from rossurface_plugin.settings import Settings
from rossurface_plugin.sources import FileSource, LiveSource
from rossurface_plugin.sources.autopilot_filter import AutopilotFilter
from rossurface_plugin.sources.readers.dataflash import read_dataflash
from rossurface_plugin.sources.telemetry import to_depth
from support.files import packet, tlog_records, write_bag
from support.links import free_port, wait_until
from support.voyage import EPOCH, Voyage, cells

VOYAGE, MAKE = Voyage(), mavlink.MAVLink(None)
TIMES = np.arange(1.053, 11, 0.1)
RANGES = VOYAGE.ranges(TIMES, np.array([[1.0, 0, 0]]))


def distance(time, range_m, orientation=25, quality=0, sensor=0):
    values = (50_000 + round(time * 1000), 20, 5000, round(range_m * 100), 1, sensor, orientation)
    return MAKE.distance_sensor_encode(*values, 255, signal_quality=quality)


def water_depth(time, range_m, healthy=1):
    return MAKE.water_depth_encode(50_000 + round(time * 1000), 0, healthy, *[0] * 6, range_m, 9)


def sent(make, component=1, system=1, late_s=0.0, ranges=RANGES):
    return [
        struct.pack(">Q", round((EPOCH + time + late_s) * 1e6))
        + packet(make(time, range_m), system, component)
        for time, range_m in zip(TIMES, ranges, strict=True)
    ]


def write(path, *streams):
    records = tlog_records(VOYAGE.telemetry()) + [each for stream in streams for each in stream]
    path.write_bytes(b"".join(sorted(records, key=lambda record: record[:8])))
    return path


def process(*paths, **values):
    """With the default profile, which is a lidar's."""
    engine = Engine(Settings(lever_frd=VOYAGE.lever, cell_m=0.02, **values))
    engine.run(FileSource(paths, engine.settings))
    return engine


def assert_true(engine, count=100, within_m=0.012):
    assert engine.status().points_used == count
    assert np.abs(VOYAGE.errors(engine)).max() < within_m


@pytest.mark.parametrize(
    ("stream", "values"),
    [
        (sent(distance, late_s=0.3), {}),
        (sent(water_depth, late_s=0.3), {"time": "stamp"}),
        (
            sent(lambda time, range_m: distance(time + 0.7, range_m), 194, late_s=0.2),
            {"lag_ms": 200},
        ),
    ],
    ids=["by the autopilot's clock", "WATER_DEPTH", "another component's by arrival"],
)
def test_the_downward_range_of_this_vehicle_makes_the_bed(tmp_path, stream, values):
    ahead = sent(lambda time, _: distance(time, 3, orientation=0, sensor=1))
    anothers = sent(lambda time, _: distance(time, 5), system=2)
    engine = process(write(tmp_path / "a.tlog", stream, ahead, anothers), **values)
    assert_true(engine)
    assert not engine.status().warnings


def test_one_sounder_under_two_names_counts_once_and_either_can_be_chosen(tmp_path):
    log = write(tmp_path / "a.tlog", sent(distance, 194), sent(water_depth))
    assert_true(engine := process(log))
    assert "is WATER_DEPTH/1/0, not DISTANCE_SENSOR/194/0" in engine.status().remarks[0]
    assert not engine.status().warnings
    assert process(log, sounder="WATER_DEPTH/1/0").status().topic == "WATER_DEPTH/1/0"
    with pytest.raises(InputError, match="DISTANCE_SENSOR/194/0, WATER_DEPTH/1/0"):
        process(log, sounder="ping")
    facts = json.loads(CliRunner().invoke(main, ["info", str(log), "--json"]).stdout)
    assert [facts[key] for key in ("attitudes", "positions", "soundings")] == [120, 120, 100]


def test_with_a_bag_the_logs_depths_are_used_only_on_request(tmp_path):
    paths = (
        write(tmp_path / "a.tlog", sent(distance)),
        write_bag(tmp_path / "a.bag", VOYAGE.pings()),
    )
    assert_true(process(*paths, mount_deg=VOYAGE.mount), count=3050)
    assert_true(process(*paths, links="mavlink"))


def test_spikes_and_doubted_depths_are_dropped(tmp_path):
    ranges = RANGES.copy()
    ranges[30:36], ranges[70] = 45, 2

    def make(time, range_m):
        return distance(time, range_m, quality=20 if time > 10.5 else 95)

    engine = process(write(tmp_path / "a.tlog", sent(make, ranges=ranges)))
    assert_true(engine, count=88)
    assert [
        engine.status().points[why] for why in (PointStatus.SPIKE, PointStatus.LOW_CONFIDENCE)
    ] == [
        7,
        5,
    ]


@pytest.mark.parametrize(
    "message",
    [distance(0, 0.1), distance(0, 50), distance(0, 5, quality=1), water_depth(0, 5, healthy=0)],
)
def test_a_reading_that_the_sensor_disowns_has_no_range(message):
    assert np.isnan(to_depth(message, 0.0).range_m)


def test_ticks_do_not_change_what_a_held_ping_becomes():
    ranges = np.where(np.arange(100) % 17 == 5, 40, RANGES)
    records = sent(distance, 194, ranges=ranges)[:41] + sent(distance, 194, ranges=ranges)[95:]
    autopilot_filter, parser, stream = AutopilotFilter(0), mavlink.MAVLink(None), []
    for each in sorted(tlog_records(VOYAGE.telemetry()) + records, key=lambda each: each[:8]):
        arrival_s = int.from_bytes(each[:8], "big") / 1e6
        stream.append(autopilot_filter.handle_event(parser.decode(bytearray(each[8:])), arrival_s))
    ticks = [events.Tick(EPOCH + time) for time in np.arange(0, 12, 0.013)]
    plain, ticked = (VOYAGE.run(stream + more, links="mavlink") for more in ([], ticks))
    assert_true(plain, count=43)
    assert np.array_equal(cells(plain.surface), cells(ticked.surface))
    assert not VOYAGE.run(stream).has_surface


def test_live_with_no_rosbridge_at_all():
    address = "127.0.0.1", free_port()
    settings = Settings(links="mavlink", mavlink=f"udpin:127.0.0.1:{address[1]}", pose="45,9,0")
    engine, stopped, asked = Engine(settings), [], set()
    source = iter(LiveSource(settings, lambda: bool(stopped)))
    with socket.socket(type=socket.SOCK_DGRAM) as radio:
        radio.setblocking(False)

        def step():
            engine.feed(next(source))
            radio.sendto(packet(events.Heartbeat(0, 1)) + packet(distance(0, 1.5), 1, 194), address)
            with suppress(BlockingIOError):
                heard = mavlink.MAVLink(None).parse_buffer(radio.recv(999))
                asked.update(each.param1 for each in heard if hasattr(each, "param1"))
            return engine.has_surface and mavlink.MAVLINK_MSG_ID_DISTANCE_SENSOR in asked

        wait_until(step)
    status = engine.status()
    stopped.append(True)
    engine.run(source)
    assert (status.state, status.link) == (State.ACCUMULATING, f"vehicle on {settings.mavlink}")
    assert cells(engine.surface)[2] == pytest.approx([-1.5])


def test_the_status_says_what_a_survey_with_no_ros_lacks():
    up, depth = events.LinkChange(0, events.Link.MAVLINK, True), events.Depth(9, "A/1/0", None, 5)
    refused = events.LinkChange(0, events.Link.ROSBRIDGE, False, "Refused.")
    for values, stream, advice in [
        ({}, [refused, depth], "set Links (--links) to MAVLink only"),
        ({"links": "mavlink"}, [events.Tick(9)], "No autopilot is heard"),
        ({"links": "mavlink"}, [events.Heartbeat(9, 1)], "No downward DISTANCE_SENSOR"),
        ({"links": "mavlink", "sounder": "B"}, [events.Heartbeat(9, 1), depth], "one of A/1/0"),
        ({"links": "mavlink"}, [replace(depth, confidence=5)], "lower the Minimum confidence"),
    ]:
        engine = Engine(Settings(**values))
        engine.run([up, events.Tick(0), *stream])
        assert advice in engine.status().advice


LAYOUTS = {
    "ATT": ("QccC", "QhhH", "TimeUS,Roll,Pitch,Yaw"),
    "POS": ("QLLf", "Qiif", "TimeUS,Lat,Lng,Alt"),
    "GPS": ("QBIHLLe", "QBIHiii", "TimeUS,Status,GMS,GWk,Lat,Lng,Alt"),
    "DPTH": ("QBLLff", "QBiiff", "TimeUS,Inst,Lat,Lng,Depth,Temp"),
    "RFND": ("QBCBB", "QBHBB", "TimeUS,Instance,Dist,Stat,Orient"),
    "GPA": ("QCf", "QHf", "TimeUS,VDop,Und"),
}


def dataflash(*kinds):
    def fmt(number, size, *texts):
        return b"\xa3\x95\x80" + struct.pack("<BB4s16s64s", number, size, *map(str.encode, texts))

    def e7(place):
        return round(place.latitude * 1e7), round(place.longitude * 1e7)

    rows = []
    for each in VOYAGE.telemetry()[1:]:
        if isinstance(each, events.Attitude):
            roll, pitch, yaw = np.round(np.degrees(each.euler_rad) * 100).astype(int)
            rows.append((each.boot_ms * 1000, "ATT", roll, pitch, yaw % 36000))
        else:
            week, ms = divmod(round((each.arrival_s - 315_964_800 + 18) * 1000), 604_800_000)
            rows.append((each.boot_ms * 1000, "POS", *e7(each.place), 100))
            rows.append((each.boot_ms * 1000, "GPS", 6, ms, week, *e7(each.place), 10_000))
            rows.append((each.boot_ms * 1000, "GPA", 100, -44.0))
    for time, range_m in zip(TIMES, RANGES, strict=True):
        at_us, place = round((50 + time) * 1e6), VOYAGE.place(*VOYAGE.position(time))
        rows.append((at_us, "DPTH", 0, *e7(place), range_m, 9))
        rows += [(at_us, "RFND", 0, round(range_m * 100), 4, 25), (at_us, "RFND", 1, 300, 4, 0)]
    data = fmt(128, 89, "FMT", "BBnNZ", "Type,Length,Name,Format,Columns")
    for number, (name, (layout, packing, labels)) in enumerate(LAYOUTS.items()):
        data += fmt(number, 3 + struct.calcsize(f"<{packing}"), name, layout, labels)
    for at_us, name, *values in sorted(row for row in rows if row[1] in kinds):
        head = bytes([0xA3, 0x95, list(LAYOUTS).index(name)])
        data += head + struct.pack(f"<{LAYOUTS[name][1]}", at_us, *values)
    return data


@pytest.mark.parametrize("kinds", ["ATT POS DPTH", "ATT GPS RFND", "ATT POS GPS DPTH RFND"])
def test_a_dataflash_log_makes_the_bed(tmp_path, kinds):
    (tmp_path / "log").write_bytes(dataflash(*kinds.split()))
    assert_true(process(tmp_path / "log"), within_m=0.02)


def test_a_dataflash_log_gives_rtk_heights(tmp_path):
    (tmp_path / "log").write_bytes(dataflash("ATT", "POS", "GPS", "GPA", "DPTH"))
    assert_true(process(tmp_path / "log", vertical="rtk", geoid=44), within_m=0.02)


def test_a_dataflash_log_gives_a_bag_its_pose_by_gps_time(tmp_path):
    (tmp_path / "log").write_bytes(dataflash("ATT", "POS", "GPS"))
    bag = write_bag(tmp_path / "a.bag", VOYAGE.pings())
    assert_true(process(tmp_path / "log", bag, mount_deg=VOYAGE.mount), 3050, within_m=0.02)


def test_logs_that_overlap_in_time_are_read_one_after_the_other(tmp_path):
    (tmp_path / "log").write_bytes(dataflash("ATT", "POS", "GPS", "DPTH"))
    engine = process(tmp_path / "log", write(tmp_path / "a.tlog", sent(distance)))
    assert_true(engine, count=200, within_m=0.02)
    assert "count twice" in engine.status().warnings[0]


def test_dpth_alone_is_measured_from_the_water(tmp_path):
    (tmp_path / "log").write_bytes(dataflash("DPTH"))
    engine = process(tmp_path / "log")
    depths_m = np.sort(RANGES) + VOYAGE.lever[2]
    assert np.sort(-cells(engine.surface)[2]) == pytest.approx(depths_m, abs=1e-4)


WHOLE = dataflash("ATT", "POS", "DPTH")


@given(st.integers(600, len(WHOLE) - 1), st.integers(1, 40), st.binary(max_size=40))
def test_damage_to_a_dataflash_log_costs_only_the_records_near_it(tmp_path, at, cut, junk):
    (tmp_path / "log").write_bytes(WHOLE[:at] + junk + WHOLE[at + cut :])
    counts = read_dataflash(tmp_path / "log").counts
    assert 336 <= counts["ATT"] + counts["POS"] + counts["DPTH"] <= 340


def test_a_dataflash_log_that_was_cut_says_so(tmp_path):
    (tmp_path / "log").write_bytes(WHOLE[:5001])
    status = process(tmp_path / "log").status()
    assert 40 < status.points_used < 60
    assert "cut short" in status.warnings[0]
