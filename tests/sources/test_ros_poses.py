"""A vehicle with no MAVLink: the pose from ROS topics, as MAVROS publishes them."""

import json
from dataclasses import replace
from time import time as now

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from rossurface_plugin import events
from rossurface_plugin.engine import Engine
from rossurface_plugin.errors import InputError
from rossurface_plugin.navigation.rotations import body_rates, euler, quaternion
from rossurface_plugin.recording.messages import as_event, as_recorded
from rossurface_plugin.sensors.poses import FIX, GPS_RAW, IMU, ODOMETRY, POSE
from rossurface_plugin.session import LiveSession, SurveyProject
from rossurface_plugin.settings import Settings
from rossurface_plugin.sources import FileSource
from rossurface_plugin.sources.contents import contents
from rossurface_plugin.sources.pose_topics import choose_pose_topics
from support import messages
from support.files import write_bag
from support.links import Rosbridge, wait_until
from support.outings import assert_same, played
from support.voyage import DEPTH, GRADIENT, Voyage, cells, turn

VOYAGE = Voyage()
NED_TO_ENU = Rotation.from_matrix([[0, 1, 0], [1, 0, 0], [0, 0, -1]])
FLU_TO_FRD = Rotation.from_matrix(np.diag([1, -1, -1]))
MAVROS = {
    "/mavros/global_position/global": FIX,
    "/mavros/global_position/raw/fix": FIX,
    "/mavros/global_position/local": ODOMETRY,
    "/mavros/imu/data": IMU,
    "/mavros/imu/data_raw": IMU,
    "/mavros/local_position/odom": ODOMETRY,
    "/mavros/local_position/pose": POSE,
}
TOPICS = {FIX: "/fix", IMU: "/imu", ODOMETRY: "/odom", POSE: "/pose"}


def xyz(vector):
    return dict(zip("xyzw", map(float, vector), strict=False))


def poses(*kinds, stamp_error=0.0, status=0):
    def attitude(time):
        return NED_TO_ENU * turn(VOYAGE.euler(time)) * FLU_TO_FRD

    stream = []
    for step, time in enumerate(np.arange(0, 12, 0.05)):
        place, orientation = VOYAGE.place(*VOYAGE.position(time)), xyz(attitude(time).as_quat())
        rates = (attitude(time - 1e-4).inv() * attitude(time + 1e-4)).as_rotvec() / 2e-4
        pose = {"position": xyz(VOYAGE.position(time)), "orientation": orientation}
        fix = {"latitude": place.latitude, "longitude": place.longitude, "altitude": 100.0}
        fields = {
            FIX: fix | {"status": {"status": status}},
            IMU: {"orientation": orientation, "angular_velocity": xyz(rates)},
            ODOMETRY: {"pose": {"pose": pose}, "twist": {}},
            POSE: {"pose": pose},
        }
        header = {"header": messages.header(VOYAGE.arrival(time) + stamp_error, "map")}
        for kind in (kind for kind in kinds if kind != FIX or step % 4 == 0):
            at_s = VOYAGE.arrival(time)
            stream.append(events.SensorMessage(at_s, TOPICS[kind], header | fields[kind], kind))
    return stream


def in_order(*streams):
    return sorted((each for stream in streams for each in stream), key=lambda each: each.arrival_s)


def process(path, **values):
    engine = Engine(VOYAGE.settings(**values))
    engine.run(FileSource([path], engine.settings))
    return engine


def assert_true(engine):
    assert engine.status().points_used == 3050
    assert np.abs(VOYAGE.errors(engine)).max() < 0.012


@pytest.mark.parametrize(
    ("kinds", "container"), [((FIX, IMU, POSE), "ros1"), ((FIX, ODOMETRY), "mcap")]
)
def test_a_bag_alone_makes_the_bed(tmp_path, kinds, container):
    bag = write_bag(tmp_path / "bag", in_order(poses(*kinds), VOYAGE.pings()), container)
    assert_true(engine := process(bag))
    assert "ellipsoid" in engine.survey().vertical_reference
    assert engine.status().messages == 50
    assert [contents(bag, Settings())[key] for key in ("attitudes", "positions")] == [240, 60]


@pytest.mark.parametrize("kind", [ODOMETRY, POSE])
def test_a_local_pose_needs_relative_navigation(tmp_path, kind):
    bag = write_bag(tmp_path / "bag", in_order(poses(kind), VOYAGE.pings()))
    with pytest.raises(InputError, match="Navigation to relative"):
        process(bag)
    east, north, height = cells(process(bag, navigation="relative").surface)
    assert len(height) > 3000
    assert height == pytest.approx(GRADIENT[0] * east + GRADIENT[1] * north - DEPTH, abs=0.012)


def test_only_a_ground_based_fix_gives_rtk_heights():
    values = {"links": "ros", "vertical": "rtk", "geoid": 0}
    assert_true(VOYAGE.run([*poses(FIX, IMU, status=2), *VOYAGE.pings()], **values))
    assert not VOYAGE.run([*poses(FIX, IMU), *VOYAGE.pings()], **values).has_surface


def mavros_with_a_drifting_altitude():
    """Its own fix, with the raw fix's accuracy as MAVROS copies it, and the true raw fixes."""
    accuracy = {"position_covariance": np.eye(3).ravel() * 0.02**2, "position_covariance_type": 2}
    raw = [
        replace(each, topic="/mavros/global_position/raw/fix", fields=each.fields | accuracy)
        for each in poses(FIX)
    ]
    own = [
        replace(each, topic="/mavros/global_position/global", fields=each.fields | {"altitude": 93})
        for each in raw
    ]
    return in_order(own, poses(IMU), VOYAGE.pings()), raw


def test_mavros_raw_fix_gives_rtk_heights_while_its_accuracy_shows_rtk(tmp_path):
    stream, raw = mavros_with_a_drifting_altitude()
    bag = write_bag(tmp_path / "bag", in_order(raw, stream))
    assert_true(engine := process(bag, vertical="rtk"))
    assert any("EGM96" in each for each in engine.status().warnings)
    plain = [
        replace(each, fields=each.fields | {"position_covariance": np.eye(3).ravel()})
        for each in raw
    ]
    assert not VOYAGE.run(stream + plain, links="ros", vertical="rtk").has_surface


def test_mavros_second_receiver_gives_rtk_heights_and_is_recorded():
    stream, raw = mavros_with_a_drifting_altitude()
    for each in raw:
        place = {"lat": each.fields["latitude"] * 1e7, "lon": each.fields["longitude"] * 1e7}
        fields = {name: round(value) for name, value in place.items()} | {"alt": 55_000}
        for name, fix_type, height_mm in (("gps1", 3, 104_000), ("gps2", 6, 100_000)):
            fields |= {"fix_type": fix_type, "alt_ellipsoid": height_mm}
            message = {"header": each.fields["header"]} | fields
            topic = f"/mavros/gpsstatus/{name}/raw"
            sent = events.SensorMessage(each.arrival_s, topic, message, GPS_RAW)
            stream.append(as_event(as_recorded(sent)[1]))
    assert_true(engine := VOYAGE.run(stream, links="ros", vertical="rtk"))
    assert not engine.status().warnings


def test_stamps_need_only_agree_with_each_other():
    stream = poses(FIX, IMU, stamp_error=-9e5) + VOYAGE.pings(lag=0.4, stamp_error=-9e5)
    assert_true(engine := VOYAGE.run(stream, links="ros", time="stamp"))
    assert not engine.status().warnings


def test_wild_missing_and_malformed_fixes_are_left_out():
    stream, fixes = poses(IMU) + VOYAGE.pings(), poses(FIX)
    wrong = {20: {"latitude": 60.201}, 30: {"status": {"status": -1}}, 40: {"status": None}}
    for at, fields in wrong.items():
        fixes[at] = replace(fixes[at], fields=fixes[at].fields | fields)
    engine = VOYAGE.run(stream + fixes, links="ros", vertical="water")
    assert np.abs(VOYAGE.errors(engine)).max() < 0.02
    assert engine.status().skipped == {events.Skip.WILD_FIX: 1, events.Skip.MALFORMED_POSE: 1}


def test_a_recorded_pose_gives_the_same_surface():
    stream = in_order(poses(FIX, IMU), VOYAGE.pings())
    replayed = [as_event(as_recorded(each)[1]) for each in stream]
    assert_true(VOYAGE.run(replayed, links="ros"))


@pytest.mark.parametrize(
    ("types", "values", "expected"),
    [
        (MAVROS, {}, "/mavros/global_position/global /mavros/imu/data"),
        (
            MAVROS | {"/mavros/gpsstatus/gps1/raw": "mavros_msgs/GPSRAW"},
            {"vertical": "rtk"},
            "/mavros/global_position/global /mavros/imu/data /mavros/gpsstatus/gps1/raw",
        ),
        (MAVROS, {"navigation": "relative"}, "/mavros/local_position/odom"),
        (
            MAVROS,
            {"pose_topics": "mavros/global_position/raw/fix, /mavros/local_position/pose"},
            "/mavros/global_position/raw/fix /mavros/local_position/pose",
        ),
        ({"/fix": FIX, "/livox/imu": IMU, "/ahrs": "sensor_msgs/Imu"}, {}, "/fix /ahrs"),
    ],
)
def test_the_vehicles_own_topics_are_chosen(types, values, expected):
    assert choose_pose_topics(types, Settings(**values), "/livox/lidar", "it") == expected.split()


@pytest.mark.parametrize(
    ("types", "cause"),
    [({"/a": FIX, "/b": FIX}, "/a, /b.*--pose-topics"), ({"/a": FIX, "/livox/imu": IMU}, "no Imu")],
)
def test_topics_that_leave_it_open_are_refused(types, cause):
    with pytest.raises(InputError, match=cause):
        choose_pose_topics(types, Settings(), "/livox/lidar", "it")


def test_live_with_no_mavlink_at_all_and_its_replay(tmp_path):
    def publish(topic, **fields):
        message = {"header": messages.header(now())} | fields
        server.client.send(json.dumps({"op": "publish", "topic": topic, "msg": message}))

    def step():
        engine.feed(event := next(source))
        if isinstance(event, events.Tick) and len(server.subscriptions) == 3:
            publish("/fix", latitude=45, longitude=9, altitude=70, status={"status": 0})
            publish("/imu", orientation=xyz([0, 0, 0, 1]), angular_velocity=xyz([0, 0, 0]))
            publish("/range", **messages.beam(5, now()))
        return engine.has_surface

    with Rosbridge({"/range": "sensor_msgs/Range", "/fix": FIX, "/imu": IMU}) as server:
        settings = Settings(links="ros", ros_url=server.url, topic="/range", mount_deg="0,-90,0")
        engine, survey_project, stopped = Engine(settings), SurveyProject(), []
        source = iter(LiveSession(engine, survey_project, lambda: bool(stopped), tmp_path))
        wait_until(step)
        stopped.append(True)
        engine.run(source)
    assert cells(engine.surface)[2] == pytest.approx([65])
    assert engine.status().link == f"connected to {server.url}"
    assert_same(played(survey_project.current.folder).surface, engine.surface)


ANGLES = st.tuples(
    st.floats(-3.1, 3.1), st.floats(-1.5, 1.5) | st.just(-np.pi / 2), st.floats(-3.1, 3.1)
)


@given(ANGLES, st.tuples(*[st.floats(-2, 2)] * 3))
def test_angles_and_rates_come_back_from_quaternions(angles, rates):
    assert (turn(euler(quaternion(angles))).inv() * turn(angles)).magnitude() < 1e-7
    x, y, z, w = (turn(angles) * Rotation.from_rotvec(np.multiply(rates, 0.1))).as_quat()
    assert body_rates(quaternion(angles), (w, x, y, z), 0.1) == pytest.approx(rates, abs=1e-7)
