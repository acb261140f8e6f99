from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymavlink.dialects.v20 import ardupilotmega as mavlink
from rosbags.typesys import Stores

from rossurface_plugin import events
from rossurface_plugin.engine import Engine
from rossurface_plugin.errors import InputError
from rossurface_plugin.sources import FileSource
from rossurface_plugin.sources.readers.tlog import read_tlog
from rossurface_plugin.sources.telemetry import to_event
from support import messages
from support.files import CONTAINERS, tlog_records, write_bag, write_tlog
from support.voyage import ANGLES, Voyage

VOYAGE = Voyage()
TELEMETRY, PINGS = VOYAGE.telemetry(), VOYAGE.pings()


@pytest.fixture
def log(tmp_path):
    return write_tlog(tmp_path / "vehicle.tlog", TELEMETRY)


def process(*paths, **values):
    engine = Engine(VOYAGE.settings(**values))
    source = FileSource(paths, engine.settings)
    engine.run(source)
    return engine


def assert_whole(engine):
    assert engine.status().points_used == len(PINGS) * len(ANGLES)
    assert np.abs(VOYAGE.errors(engine)).max() < 0.01


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_is_known_by_its_content_and_never_throttled(tmp_path, log, container):
    bag = write_bag(tmp_path / "Lago è", PINGS, container)
    assert_whole(process(log, bag, max_rate_hz=0.5))


@pytest.mark.parametrize("container", ["sqlite3", "mcap"])
def test_a_ros2_bag_by_any_of_its_names_counts_once(tmp_path, log, container):
    folder = write_bag(tmp_path / "bag", PINGS, container)
    for path in folder.iterdir():
        assert_whole(process(path, log))
    assert_whole(process(folder, *folder.iterdir(), log, log))


def test_split_bags_and_logs_in_any_order(tmp_path):
    assert_whole(
        process(
            write_bag(tmp_path / "b.bag", PINGS[20:]),
            write_tlog(tmp_path / "b.tlog", VOYAGE.telemetry(6, 12), version=1),
            write_bag(tmp_path / "a.bag", PINGS[:20]),
            write_tlog(tmp_path / "a.tlog", VOYAGE.telemetry(0, 6)),
        )
    )


@pytest.mark.parametrize("store", [Stores.ROS2_HUMBLE, Stores.ROS2_JAZZY])
def test_range_with_and_without_its_variance(tmp_path, store):
    pings = [events.SensorMessage(1.0, "/range", messages.beam(7.0))]
    engine = process(write_bag(tmp_path / "bag", pings, "mcap", store), pose="45,9,0")
    assert VOYAGE.local_cells(engine)[2] == pytest.approx([-7.4])


def test_a_home_that_was_logged_late_serves_from_the_start(tmp_path):
    log = write_tlog(tmp_path / "vehicle.tlog", [*TELEMETRY, VOYAGE.home(12)])
    assert_whole(process(write_bag(tmp_path / "a.bag", PINGS), log, vertical="water"))


def test_an_origin_of_a_later_boot_does_not_serve_an_earlier_one(tmp_path):
    rebooted = replace(VOYAGE, boot_ms=-15_000).telemetry(20, 21)
    origin = events.Origin(VOYAGE.arrival(21), VOYAGE.place(up=9))
    log = write_tlog(tmp_path / "a.tlog", [VOYAGE.home(), *TELEMETRY, *rebooted, origin])
    cloud = events.SensorMessage(
        VOYAGE.arrival(2), "/map", messages.cloud(np.ones((9, 3)), frame="map")
    )
    engine = process(write_bag(tmp_path / "a.bag", [cloud]), log)
    assert VOYAGE.local_cells(engine)[2] == pytest.approx([101])


def test_two_logs_of_one_trip_fill_each_others_gaps(tmp_path, log):
    gappy = write_tlog(tmp_path / "b.tlog", VOYAGE.telemetry(-1, 3) + VOYAGE.telemetry(9, 12))
    assert_whole(process(write_bag(tmp_path / "a.bag", PINGS), gappy, log))


def test_files_of_another_survey_are_left_out_by_name(tmp_path, log):
    engine = process(
        write_bag(tmp_path / "a.bag", PINGS[:20]),
        write_bag(tmp_path / "b.bag", [replace(ping, topic="sonar") for ping in PINGS[20:]]),
        write_bag(tmp_path / "c.bag", [replace(PINGS[0], topic="/other")]),
        write_tlog(tmp_path / "old.tlog", replace(VOYAGE, latitude=10).telemetry(-99, -90)),
        log,
        topic="/sonar",
    )
    assert_whole(engine)
    assert [warning.split()[0] for warning in engine.status().warnings] == ["c.bag", "old.tlog"]


@pytest.mark.parametrize(("flags", "live"), [(831, True), (303, True), (167, False)])
def test_the_ekfs_word_on_its_position(flags, live):
    report = mavlink.MAVLink(None).ekf_status_report_encode(flags, 0, 0, 0, 0, 0)
    assert to_event(report, 0.0) == events.EkfStatus(0.0, live)


def test_files_that_do_not_overlap_are_refused_with_both_periods(tmp_path, log):
    late = [replace(ping, arrival_s=ping.arrival_s + 3600) for ping in PINGS]
    with pytest.raises(InputError, match=r"2027-01-15 09:00:01 to 09:00:10 UTC.*08:00:00.*overlap"):
        process(write_bag(tmp_path / "a.bag", late), log)


def test_the_topic_must_be_clear(tmp_path, log):
    bag = write_bag(tmp_path / "a.bag", [*PINGS, replace(PINGS[-1], topic="/other")])
    with pytest.raises(InputError, match=r"several sensor topics.*/other, /sonar"):
        process(bag, log)
    with pytest.raises(InputError, match=r"no topic /sonr.*/other, /sonar"):
        process(bag, log, topic="/sonr")
    assert_whole(process(bag, log, topic="sonar"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "is empty"),
        (b"latitude,longitude,depth\n" * 9, "no row of three numbers.*ROS bag"),
        (np.random.default_rng(1).bytes(10**5), "cannot be read.*ROS bag.*LAZ"),
        (b"#ROSBAG V2.0\n" + bytes(99), "rosbag reindex"),
        (b"\x89MCAP0\r\n" + bytes(99), "mcap recover"),
    ],
    ids=["missing", "empty", "text", "noise", "cut bag", "cut MCAP"],
)
def test_a_file_that_cannot_be_used_is_named(tmp_path, log, content, cause):
    if content is not None:
        (tmp_path / "odd.bag").write_bytes(content)
    with pytest.raises(InputError, match=rf"odd\.bag.*{cause}"):
        process(tmp_path / "odd.bag", log)


@pytest.mark.parametrize("container", ["ros1", "mcap", "ros1-mcap"])
def test_a_bag_that_is_damaged_halfway_gives_its_first_half_and_a_warning(tmp_path, log, container):
    bag = write_bag(tmp_path / "a.mcap", PINGS, container)
    file = next(bag.glob("*.mcap")) if bag.is_dir() else bag
    data = bytearray(file.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 600] = bytes(600)
    file.write_bytes(data)
    status = process(bag, log).status()
    assert 10 < status.messages < len(PINGS)
    assert "a.mcap is damaged" in status.warnings[0]


@given(st.integers(3, 230), st.integers(0, 40), st.integers(0, 60), st.binary(max_size=60))
def test_damage_to_a_log_costs_only_the_packets_near_it(tmp_path, record, at, cut, junk):
    records = tlog_records(TELEMETRY)
    data, start = b"".join(records), len(b"".join(records[:record])) + at
    (tmp_path / "a.tlog").write_bytes(data[:start] + junk + data[start + cut :])
    read = [each for each in read_tlog(tmp_path / "a.tlog") if hasattr(each, "boot_ms")]
    assert len(TELEMETRY) - 5 <= len(read) < len(TELEMETRY)
    assert all(
        abs(each.arrival_s - VOYAGE.arrival(each.boot_ms / 1000 - 50)) < 2.2 for each in read
    )


def test_a_log_that_was_cut_short_counts_its_last_packet(tmp_path, log):
    log.write_bytes(log.read_bytes()[:-5])
    skipped, *read = read_tlog(log)
    assert (skipped.count, len(read)) == (1, len(TELEMETRY) - 1)


@pytest.mark.parametrize(
    ("container", "packing"),
    [*((each, None) for each in CONTAINERS), ("ros1", "BZ2"), ("ros1", "LZ4")],
)
def test_a_bag_that_was_cut_gives_what_is_whole_and_a_warning(tmp_path, log, container, packing):
    pings = (
        VOYAGE.pings() if container != "sqlite3" else sorted(PINGS * 8, key=lambda p: p.arrival_s)
    )
    bag = write_bag(tmp_path / "cut", pings, container, packing=packing)
    file = next(bag.glob("cut*")) if bag.is_dir() else bag
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    for _ in range(1 + bag.is_dir()):
        engine = process(bag, log)
        status = engine.status()
        assert 0.3 * len(pings) < status.messages < len(pings)
        assert status.points_used == status.messages * len(ANGLES)
        assert np.abs(VOYAGE.errors(engine)).max() < 0.01
        assert "cut short" in status.warnings[0]
        if bag.is_dir():
            (bag / "metadata.yaml").unlink(missing_ok=True)


@pytest.mark.parametrize("container", ["ros1", "mcap"])
def test_a_cut_costs_no_message_that_lies_before_it(tmp_path, container):
    bag = write_bag(tmp_path / "cut", PINGS, container)
    file = next(bag.glob("cut*")) if bag.is_dir() else bag
    data = file.read_bytes()
    end = data.index(PINGS[30].fields["ranges"].tobytes()) + 4 * len(ANGLES) + 4
    for size, whole in ((end, 31), (end - 1, 30)):
        file.write_bytes(data[:size])
        assert process(file, pose="45,9,0").status().messages == whole


def skewed_log(path, by_s, start=0, end=12):
    """Of a station whose clock is wrong, with the autopilot's GPS time in it."""
    told = [events.SystemTime(VOYAGE.arrival(t) + t % 3 / 20, VOYAGE.arrival(t)) for t in range(12)]
    stream = sorted(VOYAGE.telemetry(start, end) + told, key=lambda event: event.arrival_s)
    return write_tlog(path, [replace(each, arrival_s=each.arrival_s + by_s) for each in stream])


@pytest.mark.parametrize("by_s", [0, 3.5, -3 * 86_400, -1.7e9])
def test_a_log_on_another_clock_is_aligned_by_system_time(tmp_path, by_s):
    engine = process(write_bag(tmp_path / "a.bag", PINGS), skewed_log(tmp_path / "a.tlog", by_s))
    assert_whole(engine)
    assert ["SYSTEM_TIME" in each for each in engine.status().warnings] == [True] * bool(by_s)


def test_a_bag_on_the_logs_own_wrong_clock_stays_with_it(tmp_path):
    bag = write_bag(tmp_path / "a.bag", [replace(p, arrival_s=p.arrival_s + 5) for p in PINGS])
    assert_whole(process(bag, skewed_log(tmp_path / "a.tlog", 5)))


def test_where_either_clock_fits_the_offset_is_named_and_can_be_given(tmp_path):
    paths = write_bag(tmp_path / "a.bag", PINGS), skewed_log(tmp_path / "a.tlog", 4, -9, 20)
    assert "(--clock-offset) to -4.000" in process(*paths).status().warnings[0]
    assert_whole(process(*paths, clock_offset_s=-4))


def test_a_clock_offset_of_any_size(tmp_path, log):
    bag = write_bag(tmp_path / "a.bag", [replace(p, arrival_s=p.arrival_s - 1.79e9) for p in PINGS])
    assert_whole(process(bag, log, clock_offset_s="-1790000000"))
