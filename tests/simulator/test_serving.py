import json
import math
import socket
import threading
import time

import cbor2
import numpy as np
import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink
from websockets.sync.client import connect

from rossurface_plugin.errors import LinkError
from rossurface_plugin.sensors import decode
from rossurface_plugin.simulator import Scenario, Simulator, sitl
from rossurface_plugin.simulator.vehicle.telemetry import UPTIME_AT_START_S
from rossurface_plugin.sources.links.rosbridge_frames import FrameReader
from support.links import PATIENCE_S, wait_until

TYPES = {
    "/livox/lidar": "PointCloud2",
    "/cloud_registered": "PointCloud2",
    "/scan": "LaserScan",
    "/sonar/multibeam": "LaserScan",
    "/ping1d/range": "Range",
    "/sonar/profiler": "PointCloud2",
    "/sonar/imaging": "PointCloud2",
    "/sonar/sector": "LaserScan",
    "/sonar/detections": "SonarDetections",
}
PACKAGES = dict.fromkeys(TYPES, "sensor_msgs") | {"/sonar/detections": "marine_acoustic_msgs"}


def subscribe(client, topic="/sonar/multibeam", **more):
    client.send(json.dumps({"op": "subscribe", "topic": topic} | more))


def call(client, service):
    client.send(json.dumps({"op": "call_service", "service": service, "id": "a"}))
    while (reply := json.loads(client.recv(PATIENCE_S)))["op"] != "service_response":
        pass
    return reply


def stamps(client, count):
    return [decode(json.loads(client.recv(PATIENCE_S))["msg"]).stamp_s for _ in range(count)]


@pytest.mark.parametrize(("ros1", "compression"), [(False, "cbor"), (True, "none")])
def test_all_nine_topics_are_served(ros1, compression):
    scenario = Scenario(sensor="all", ros1=ros1, lidar_points=200, sector_batch_s=0.2)
    with (
        Simulator(scenario, 0, 0, 2) as simulator,
        connect(simulator.settings["ros_url"]) as client,
    ):
        listed = call(client, "/rosapi/topics")["values"]
        infix = "/" if ros1 else "/msg/"
        assert dict(zip(*listed.values(), strict=True)) == {
            t: PACKAGES[t] + infix + n for t, n in TYPES.items()
        }
        for topic, name in TYPES.items():
            subscribe(client, topic, type=f"{PACKAGES[topic]}/{name}", compression=compression)
        heard = {}
        while len(heard) < len(TYPES):
            frame = client.recv(PATIENCE_S)
            assert isinstance(frame, str) == ros1
            assert not ros1 or "Infinity" not in frame
            operation = FrameReader().read(frame.encode() if ros1 else frame, not ros1)
            heard[operation["topic"]] = operation["msg"]
    assert {topic: decode(message).type_name for topic, message in heard.items()} == TYPES
    assert ("secs" in heard["/scan"]["header"]["stamp"]) == ros1
    assert heard["/cloud_registered"]["header"]["frame_id"] == "map"


def test_it_throttles_halts_and_ignores_a_bad_subscription():
    with Simulator(None, 0, 0, 10) as simulator, connect(simulator.settings["ros_url"]) as client:

        def is_silent():
            until_s = simulator.time_s + 1
            wait_until(lambda: simulator.time_s > until_s)
            with pytest.raises(TimeoutError):
                client.recv(0.01)
            return True

        for nonsense in ("{", "[]", '{"op": "subscribe", "topic": 3}', cbor2.dumps({})):
            client.send(nonsense)
        subscribe(client, "/nothing")
        subscribe(client, type="sensor_msgs/Range")
        subscribe(client, throttle_rate=100.0)
        assert not call(client, "/nothing")["result"]
        assert is_silent()

        subscribe(client, throttle_rate=60, queue_length=1)
        assert np.median(np.diff(stamps(client, 6))) > 0.03  # of pings 10 ms apart
        client.send(json.dumps({"op": "unsubscribe", "topic": "/sonar/multibeam"}))
        assert call(client, "/stop_motor")["result"]
        time.sleep(0.05)
        call(client, "/rosapi/services")
        subscribe(client)
        assert is_silent()

        assert call(client, "/start_motor")["result"]
        stamps(client, 2)
        simulator.silence(2, after_s=1)
        gaps = np.diff(stamps(client, 60)) * 10
        assert (np.median(gaps), gaps.max()) == pytest.approx((0.1, 2.1), abs=0.02)


def test_a_stall_loses_no_ping():
    with (
        Simulator(None, 0, 0, 5) as simulator,
        connect(simulator.settings["ros_url"], max_queue=None) as client,
    ):
        (channel,) = simulator.platform.channels
        measure, stalls_s = channel.measure, [0.7]
        channel.measure = lambda n: time.sleep(stalls_s.pop() if stalls_s else 0) or measure(n)
        subscribe(client, queue_length=500)
        assert np.diff(stamps(client, 60)) == pytest.approx(0.02, abs=1e-4)


def test_the_telemetry_keeps_time_and_a_sensor_that_falls_behind_skips(monkeypatch):
    monkeypatch.setattr("rossurface_plugin.simulator.simulator._OVERDUE_S", 0.5)
    with socket.socket(type=socket.SOCK_DGRAM) as station:
        station.bind(("127.0.0.1", 0))
        station.settimeout(PATIENCE_S)
        with (
            Simulator(None, 0, station.getsockname()[1], 10) as simulator,
            connect(simulator.settings["ros_url"], max_queue=None) as client,
        ):
            (channel,) = simulator.platform.channels
            measure = channel.measure
            monkeypatch.setattr(channel, "measure", lambda n: time.sleep(0.1) or measure(n))
            subscribe(client)
            steps = np.diff(stamps(client, 12)) / 0.01  # in pings
            assert steps == pytest.approx(np.round(steps), abs=0.01)
            assert steps.sum() > 40 and simulator.has_fallen_behind
            link, sensors_s, deadline_s = mavlink.MAVLink(None), 0.0, time.monotonic() + PATIENCE_S
            telemetry_s = sensors_s
            while telemetry_s < sensors_s + 3:
                assert time.monotonic() < deadline_s
                boot_ms = getattr(link.parse_buffer(station.recv(999))[0], "time_boot_ms", 0)
                telemetry_s, sensors_s = boot_ms / 1000 - UPTIME_AT_START_S, simulator.time_s


def test_a_taken_port_leaves_nothing_running():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        simulator = Simulator(None, taken.getsockname()[1], 0)
        with pytest.raises(LinkError, match="already in use"), simulator:
            pass
    assert "rossurface-simulator" not in [each.name for each in threading.enumerate()]


def play_sitl(server, station, passed_on, has_whole_degrees, asked, ended):
    """A boat in Canberra that rolls from side to side at 0.5 rad/s, and as ArduPilot reports it."""
    with server.accept()[0] as peer:
        link, degrees = mavlink.MAVLink(None, 1, 1), (-353_632_610, 1_491_652_300)
        while len(asked) < 3:
            asked += [each.param1 for each in link.parse_buffer(peer.recv(999)) or ()]
        for tick in range(10**6):
            roll = abs(tick % 40 - 20) / 80 - 0.125
            whole = degrees if has_whole_degrees else (0, 0)
            burst = [
                link.heartbeat_encode(11, 3, 0, 0, 4),
                link.simstate_encode(roll, *[0] * 8, *degrees),
                link.sim_state_encode(1, 0, 0, 0, roll, *[0] * 8, *degrees, 584, *[0] * 5, *whole),
                link.attitude_encode(9000 + 25 * tick, roll + 0.3, 0, 0, 0, 0, 0),
            ]
            peer.sendall(b"".join(each.pack(link) for each in burst))
            # On a busy computer, bursts would otherwise merge and could not be timed.
            passed_on += [station.recv(999) for _ in burst]
            if ended.wait(0.005):
                return


@pytest.mark.parametrize("has_whole_degrees", [True, False])
def test_the_pose_may_come_from_a_sitl(has_whole_degrees):
    asked, passed_on, ended = [], [], threading.Event()
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.socket(type=socket.SOCK_DGRAM) as station,
    ):
        station.bind(("127.0.0.1", 0))
        station.settimeout(PATIENCE_S)
        arguments = server, station, passed_on, has_whole_degrees, asked, ended
        threading.Thread(target=play_sitl, args=arguments, daemon=True).start()
        address = f"tcp:127.0.0.1:{server.getsockname()[1]}"
        scenario = Scenario(sitl=address, clean=True, lever_frd=(0, 0, 0))
        with Simulator(scenario, 0, station.getsockname()[1]) as simulator:
            with connect(simulator.settings["ros_url"]) as client:
                subscribe(client)
                scans = [decode(json.loads(client.recv(PATIENCE_S))["msg"]) for _ in range(12)]
            ended.set()
            assert "was lost" in wait_until(lambda: simulator.problem)
    assert sorted(asked) == [30, 108, 164]
    assert mavlink.MAVLink(None).parse_buffer(passed_on[0])[0].get_srcSystem() == 1
    scene = simulator.scene
    assert simulator.platform.scenario.home == pytest.approx(
        (-35.363261, 149.16523, 583.8), abs=1e-6
    )

    def misfit(scan, roll):
        down, port, _ = scan.xyz.T
        east = -port * math.cos(roll) - down * math.sin(roll)
        up = 0.2 + port * math.sin(roll) - down * math.cos(roll)
        return np.abs(scene.heights(scene.home[0] + east, scene.home[1] + 0 * up) - up).max()

    # A ping every fourth tick: each fits the bed at one of the true rolls, not at the EKF's.
    rolls = np.arange(-0.125, 0.126, 0.0125)
    fits = np.array([[misfit(scan, roll) for roll in rolls] for scan in scans])
    assert np.median(fits.min(axis=1)) < 0.005
    assert np.ptp(rolls[fits.argmin(axis=1)]) > 0.15


def test_what_is_no_sitl_is_given_up(monkeypatch):
    monkeypatch.setattr(sitl, "PATIENCE_S", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as server:
        scenario = Scenario(sitl=f"tcp:127.0.0.1:{server.getsockname()[1]}")
        with pytest.raises(LinkError, match="sends no SIM_STATE"), Simulator(scenario, 0, 0):
            pass
