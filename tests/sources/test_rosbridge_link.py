import datetime
import ipaddress
import re
import socket
import ssl
import threading
import time
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from rossurface_plugin import events
from rossurface_plugin.errors import LinkError
from rossurface_plugin.settings import Settings
from rossurface_plugin.sources import list_topics
from rossurface_plugin.sources.links import event_queue as event_queue_module
from rossurface_plugin.sources.links import rosbridge, rosbridge_connection
from rossurface_plugin.sources.links.event_queue import EventQueue
from rossurface_plugin.sources.links.rosbridge import RosbridgeLink
from rossurface_plugin.sources.links.rosbridge_connection import explain_failure
from support.links import Rosbridge, free_port, take_until, wait_until

FRAMES = Path(__file__).parents[1] / "data" / "rosbridge-frames"
CBOR, JSON = (FRAMES / "ros2_scan.cbor").read_bytes(), (FRAMES / "ros1_scan.json").read_text()
TYPES = {"/rosout": "rcl_interfaces/msg/Log", "/scan": "sensor_msgs/msg/LaserScan"}


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(rosbridge, "RETRY_S", 0.1)


def send_one(client, request):
    client.send(CBOR if request["compression"] == "cbor" else JSON)


def send_new(client, request):
    client.send(JSON.replace("1700000007", str(time.monotonic_ns())))


def is_message(event):
    return isinstance(event, events.SensorMessage)


def problem(event):
    return getattr(event, "problem", "")


@pytest.mark.parametrize(
    ("values", "compression", "throttle_ms", "queue"),
    [
        ({}, "cbor", 1, 500),
        ({"transport": "json", "max_rate_hz": 10, "topic": "scan"}, "none", 95, 1),
    ],
)
def test_it_subscribes_as_both_versions_of_ros_need(values, compression, throttle_ms, queue):
    event_queue = EventQueue()
    with Rosbridge(TYPES, on_subscribe=send_one) as server:
        with RosbridgeLink(Settings(ros_url=server.url, **values), event_queue):
            assert len(take_until(event_queue, is_message)[-1].fields["ranges"]) == 37
        request = server.subscriptions[0]
    assert (request["topic"], request["type"]) == ("/scan", "sensor_msgs/LaserScan")
    assert (request["compression"], request["queue_length"]) == (compression, queue)
    assert repr(request["throttle_rate"]) == str(throttle_ms)  # a float is ignored without a word
    assert request["fragment_size"] == 2**31 - 1


def test_it_waits_for_the_server_and_subscribes_again_after_a_drop():
    event_queue, port = EventQueue(), free_port(socket.SOCK_STREAM)
    with RosbridgeLink(Settings(ros_url=f"ws://crew:secret@127.0.0.1:{port}"), event_queue):
        said = take_until(event_queue, problem)[-1].problem
        assert f"ws://127.0.0.1:{port} (connection refused)" in said
        with Rosbridge(TYPES, port, on_subscribe=send_new) as server:
            take_until(event_queue, is_message)
            server.client.socket.shutdown(socket.SHUT_RDWR)
            assert any("dropped" in problem(each) for each in take_until(event_queue, is_message))
    assert not [thread for thread in threading.enumerate() if "roslibpy" in thread.name]


def test_a_frozen_server_is_noticed(monkeypatch):
    monkeypatch.setattr(rosbridge_connection, "_PING_S", 1)
    monkeypatch.setattr(rosbridge_connection, "_FROZEN_S", 1.5)
    event_queue = EventQueue()
    with Rosbridge(TYPES) as server, RosbridgeLink(Settings(ros_url=server.url), event_queue):
        wait_until(lambda: server.subscriptions)
        with server.client.protocol_mutex:  # it can now answer nothing, not even a ping
            assert "dropped" in take_until(event_queue, problem)[-1].problem


def test_malformed_frames_are_counted_and_the_link_stays_up():
    event_queue = EventQueue()
    bad = ["{", b"\xff\x00", '{"op": "publish"}', '{"op": "service_response", "id": []}', CBOR[:99]]
    with Rosbridge(TYPES) as server, RosbridgeLink(Settings(ros_url=server.url), event_queue):
        wait_until(lambda: server.subscriptions)
        for frame in (*bad, '{"op": "status"}', CBOR):
            server.client.send(frame)
        seen = take_until(event_queue, is_message)
    assert sum(isinstance(each, events.Skipped) for each in seen) == len(bad)
    assert not any(map(problem, seen))


def test_a_missing_topic_is_named_and_taken_up_when_it_appears():
    event_queue = EventQueue()
    with (
        Rosbridge(dict(TYPES), on_subscribe=send_one) as server,
        RosbridgeLink(Settings(ros_url=server.url, topic="/late"), event_queue),
    ):
        said = take_until(event_queue, problem)[-1].problem
        assert said == "There is no topic /late in rosbridge: choose one of /scan."
        server.types["/late"] = "sensor_msgs/LaserScan"
        take_until(event_queue, is_message)
    assert server.subscriptions[0]["topic"] == "/late"


@pytest.mark.parametrize("kind", ["livox_ros_driver/CustomMsg", "livox_ros_driver2/msg/CustomMsg"])
def test_a_livox_topic_in_its_own_type_gets_its_remedy(kind):
    remedy, warnings = "/livox/lidar is a Livox CustomMsg.* xfer_format set to 0", []
    with Rosbridge({"/livox/lidar": kind}) as server:
        for topic in (None, "/livox/lidar"):
            with pytest.raises(LinkError, match=remedy):
                list_topics(Settings(ros_url=server.url, topic=topic))
        server.types |= TYPES
        listed = list_topics(Settings(ros_url=server.url), warn=warnings.append)
    assert list(listed) == ["/scan"] and re.match(remedy, *warnings)


def test_a_refusal_is_named_on_windows_too():
    error = OSError(22, "The remote computer refused the network connection")
    error.winerror = 1225
    for each in (error, ConnectionRefusedError(22, error.strerror)):
        assert "(connection refused)" in explain_failure("ws://boat", each)


def test_a_typed_topic_works_without_rosapi():
    event_queue = EventQueue()
    with Rosbridge(None, on_subscribe=send_one) as server:
        with pytest.raises(LinkError, match="rosapi does not answer"):
            list_topics(Settings(ros_url=server.url))
        with RosbridgeLink(Settings(ros_url=server.url, topic="/scan"), event_queue):
            take_until(event_queue, is_message)
    assert "type" not in server.subscriptions[0]


@pytest.mark.parametrize("cbor_works", [False, True], ids=["broken CBOR", "late sensor"])
def test_silence_under_cbor_gets_a_try_in_json(monkeypatch, cbor_works):
    monkeypatch.setattr(rosbridge, "SILENCE_S", 0.4)

    def answer(client, request):
        if len(server.subscriptions) > 1 and (cbor_works or request["compression"] != "cbor"):
            send_one(client, request)
            send_one(client, request)

    event_queue = EventQueue()
    with (
        Rosbridge(TYPES, on_subscribe=answer) as server,
        RosbridgeLink(Settings(ros_url=server.url), event_queue),
    ):
        wait_until(lambda: len(server.subscriptions) >= 5)
    asked = [request["compression"] for request in server.subscriptions[:5]]
    assert asked == ["cbor", "none", "cbor", *["cbor" if cbor_works else "none"] * 2]
    seen = take_until(event_queue, lambda _: event_queue.is_empty())
    assert any("JSON is used" in getattr(each, "text", "") for each in seen) != cbor_works


def test_a_latched_message_is_used_once(monkeypatch):
    monkeypatch.setattr(rosbridge, "SILENCE_S", 0.1)
    event_queue = EventQueue()
    with (
        Rosbridge(TYPES, on_subscribe=send_one) as server,
        RosbridgeLink(Settings(ros_url=server.url), event_queue),
    ):
        wait_until(lambda: len(server.subscriptions) >= 3)
    assert sum(map(is_message, take_until(event_queue, lambda _: event_queue.is_empty()))) == 1


def test_a_message_that_trickles_in_is_waited_for(monkeypatch):
    monkeypatch.setattr(rosbridge, "SILENCE_S", 0.9)
    monkeypatch.setattr(rosbridge_connection, "_FROZEN_S", 1.2)

    def trickle(client, _):
        with client.protocol_mutex:  # no pong can pass
            client.socket.sendall(b"\x82\x7e" + len(CBOR).to_bytes(2, "big"))
            for start in range(0, len(CBOR), 20):
                client.socket.sendall(CBOR[start : start + 20])
                time.sleep(0.1)

    event_queue = EventQueue()
    with (
        Rosbridge(TYPES, on_subscribe=trickle) as server,
        RosbridgeLink(Settings(ros_url=server.url), event_queue),
    ):
        seen = take_until(event_queue, is_message)
        assert len(server.subscriptions) == 1
    assert not any(map(problem, seen))


def certificate(path, address):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "boat")])
    day = datetime.timedelta(days=1)
    names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    signed = builder.add_extension(names, False).sign(key, hashes.SHA256())
    path.write_bytes(signed.public_bytes(pem) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


def test_wss_is_verified(tmp_path):
    right, other = tmp_path / "right.pem", tmp_path / "other.pem"
    with Rosbridge(TYPES, tls=certificate(right, "127.0.0.1")) as server:
        assert list_topics(Settings(ros_url=server.url, ca_file=right)) == {"/scan": "LaserScan"}
        with pytest.raises(LinkError, match="not trusted"):
            list_topics(Settings(ros_url=server.url))
        with pytest.raises(LinkError, match="PEM"):
            list_topics(Settings(ros_url=server.url, ca_file=tmp_path / "absent.pem"))
    with (
        Rosbridge(TYPES, tls=certificate(other, "127.0.0.2")) as server,
        pytest.raises(LinkError, match="mismatch"),
    ):
        list_topics(Settings(ros_url=server.url, ca_file=other))


def test_a_backlog_is_bounded_and_counted(monkeypatch):
    monkeypatch.setattr(event_queue_module, "_BACKLOG_BYTES", 150)
    event_queue = EventQueue()
    message = events.SensorMessage(event_queue.now() + 60, "/scan", {})  # so never late
    for _ in range(3):
        event_queue.put(message, 100)
    assert [event_queue.take() for _ in range(3)] == [
        message,
        message,
        events.Skipped(message.arrival_s, events.Skip.BACKLOG),
    ]
    event_queue.put(message, 100)
    assert event_queue.take() == message
