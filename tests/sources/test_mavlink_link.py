import os
import select
import socket

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from rossurface_plugin import events
from rossurface_plugin.errors import LinkError
from rossurface_plugin.settings import Settings
from rossurface_plugin.sources.links.event_queue import EventQueue
from rossurface_plugin.sources.links.mavlink import MavlinkLink
from rossurface_plugin.sources.links.mavlink_requests import Requests
from support.files import packet
from support.links import PATIENCE_S, free_port, take_until

MAKE = mavlink.MAVLink(None)
HEARTBEAT = events.Heartbeat(0, 1)


def attitude(boot_ms, roll=0.5, **how):
    return packet(events.Attitude(0, boot_ms, (roll, 0, 0), (0, 0, 0)), **how)


def attitudes_until(event_queue, boot_ms):
    seen = take_until(event_queue, lambda event: getattr(event, "boot_ms", None) == boot_ms)
    return [event.boot_ms for event in seen if isinstance(event, events.Attitude)], seen


def converse(event_queue, send, receive):
    """Telemetry must get in, split or not, and our requests must get out."""
    data = packet(HEARTBEAT) + attitude(1000, version=1) + attitude(1100)
    send(data[:30])
    send(data[30:])
    assert attitudes_until(event_queue, 1100)[0] == [1000, 1100]
    parser, asked = mavlink.MAVLink(None), set()
    while (512, 242) not in asked:
        for message in parser.parse_buffer(receive()) or ():
            assert message.get_srcSystem() != 255
            assert message.get_type() in ("HEARTBEAT", "COMMAND_LONG")
            if message.get_type() == "COMMAND_LONG":
                assert (message.target_system, message.target_component) == (1, 1)
                asked.add((message.command, message.param1))
    assert asked >= {(511, 33), (512, 49)}
    assert {command for command, _ in asked} == {511, 512}


@pytest.fixture
def radio():
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.settimeout(PATIENCE_S)
        yield udp


def test_udp_in(radio):
    event_queue, port = EventQueue(), free_port()
    with MavlinkLink(Settings(mavlink=f"udpin:127.0.0.1:{port}"), event_queue):
        converse(
            event_queue,
            lambda data: radio.sendto(data, ("127.0.0.1", port)),
            lambda: radio.recv(999),
        )
    with socket.socket(type=socket.SOCK_DGRAM) as again:
        again.bind(("127.0.0.1", port))


def test_udp_out(radio):
    event_queue = EventQueue()
    with MavlinkLink(Settings(mavlink=f"udpout:127.0.0.1:{radio.getsockname()[1]}"), event_queue):
        _, caller = radio.recvfrom(999)
        converse(event_queue, lambda data: radio.sendto(data, caller), lambda: radio.recv(999))


def test_tcp_is_retried_before_and_after(monkeypatch):
    monkeypatch.setattr("rossurface_plugin.sources.links.protocol.RETRY_S", 0.1)
    event_queue, port = EventQueue(), free_port(socket.SOCK_STREAM)
    with MavlinkLink(Settings(mavlink=f"tcp:127.0.0.1:{port}"), event_queue):
        assert "refused" in take_until(event_queue, lambda e: getattr(e, "problem", ""))[-1].problem
        with socket.create_server(("127.0.0.1", port)) as server:
            server.settimeout(PATIENCE_S)
            with server.accept()[0] as peer:
                peer.settimeout(PATIENCE_S)
                converse(event_queue, peer.sendall, lambda: peer.recv(999))
            with server.accept()[0] as peer:
                peer.sendall(attitude(5000))
                seen = attitudes_until(event_queue, 5000)[1]
    assert any("was lost" in getattr(event, "problem", "") for event in seen)


def test_serial():
    event_queue, (ours, theirs) = EventQueue(), os.openpty()

    def receive():
        assert select.select([ours], [], [], PATIENCE_S)[0]
        return os.read(ours, 999)

    with MavlinkLink(Settings(mavlink=f"serial:{os.ttyname(theirs)}:115200"), event_queue):
        converse(event_queue, lambda data: os.write(ours, data), receive)
        os.close(ours)  # the cable is pulled
        assert (
            "was lost" in take_until(event_queue, lambda e: getattr(e, "problem", ""))[-1].problem
        )
    os.close(theirs)


@pytest.mark.parametrize(("system", "expected"), [("first", [10, 12]), ("7", [70, 71])])
def test_one_autopilot_is_followed_through_other_talkers_and_noise(radio, system, expected):
    event_queue, port = EventQueue(), free_port()
    damaged = bytearray(attitude(11))
    damaged[12] ^= 1
    datagrams = [
        packet(MAKE.heartbeat_encode(6, 3, 0, 0, 4), system=255, component=190),
        packet(MAKE.heartbeat_encode(26, 8, 0, 0, 4), component=154),
        packet(HEARTBEAT),
        packet(HEARTBEAT, system=7),
        attitude(10),
        attitude(70, system=7),
        attitude(99, component=154),
        b"noise",
        damaged,
        attitude(11, roll=float("nan")),
        attitude(12),
        attitude(71, system=7),
    ]
    with MavlinkLink(Settings(mavlink=f"udpin:127.0.0.1:{port}", system_id=system), event_queue):
        for data in datagrams:
            radio.sendto(data, ("127.0.0.1", port))
        followed, seen = attitudes_until(event_queue, expected[-1])
    assert followed == expected
    assert sum(isinstance(each, events.Skipped) for each in seen) == (3 if system == "first" else 2)
    assert any(isinstance(each, events.Notice) for each in seen) == (system == "first")


def test_a_taken_port_is_not_shared_even_if_its_owner_would_share_it():
    with socket.socket(type=socket.SOCK_DGRAM) as pilot:
        pilot.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        pilot.bind(("127.0.0.1", 0))
        link = MavlinkLink(
            Settings(mavlink=f"udpin:127.0.0.1:{pilot.getsockname()[1]}"), EventQueue()
        )
        with pytest.raises(LinkError, match=r"is taken.*forward"), link:
            pass


def test_only_what_is_lacking_is_asked_for_and_again_after_a_silence():
    requests = Requests()

    def asked(start_s, ids):
        commands = set()
        for now_s in (start_s + step / 50 for step in range(200)):
            for message_id in ids:
                requests.handle_event(message_id, now_s)
            sent = MAKE.parse_buffer(b"".join(requests.due((1, 1), now_s))) or ()
            commands |= {each.param1 for each in sent if each.get_type() == "COMMAND_LONG"}
        return commands

    assert asked(0, [30, 24, 193, 1, 49]) == {2, 32, 33, 124, 242}
    assert asked(4, [30, 32, 33, 24, 193, 1, 242, 2]) == {124}
    assert asked(8, [30, 32, 33, 24, 193, 1, 242, 2]) == set()  # it has no second receiver
    assert asked(20, [0]) == {30, 32, 33, 24, 124, 193, 1, 49, 242, 2}


@pytest.mark.parametrize(("own_hz", "is_asked"), [(1, True), (25, False)])
def test_a_stream_is_judged_by_the_clock_of_an_autopilot_that_runs_fast(own_hz, is_asked):
    requests, sent = Requests(), b""
    for own_s in (step / own_hz for step in range(40 * own_hz)):
        requests.handle_event(30, own_s / 20, round(own_s * 1000))
        sent += b"".join(requests.due((1, 1), own_s / 20))
    commands = [each for each in MAKE.parse_buffer(sent) if each.get_type() == "COMMAND_LONG"]
    assert (30 in {each.param1 for each in commands}) == is_asked
