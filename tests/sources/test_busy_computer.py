"""A computer that is merely busy records every message. Its threads are blocked to make it so."""

import socket
import sys
import threading
import time
from contextlib import closing

import pytest

from rossurface_plugin.events import LinkChange, SensorMessage
from rossurface_plugin.recording import parts, recorder
from rossurface_plugin.recording.folder import Recording
from rossurface_plugin.session import live
from rossurface_plugin.settings import Settings
from rossurface_plugin.sources import LiveSource
from rossurface_plugin.sources.links import event_queue, ports, protocol, rosbridge
from rossurface_plugin.sources.links import rosbridge_connection as connection
from rossurface_plugin.sources.links.event_queue import EventQueue
from rossurface_plugin.sources.links.mavlink import MavlinkLink
from rossurface_plugin.sources.links.rosbridge_throttle import Pong, Throttle
from support.links import free_port, wait_until
from support.sonar_server import PING_KBIT, Sonar, recorded, surveying


class SlowQueue(EventQueue):
    """The link's thread calls `hold` with the number of each message that it has read."""

    def __init__(self, hold):
        super().__init__()
        self.messages, self.connections, self.warnings, self._hold = 0, 0, set(), hold

    def put(self, event, size_bytes=0):
        if isinstance(event, SensorMessage):
            self.messages += 1
            self._hold(self.messages)
        self.connections += isinstance(event, LinkChange) and event.up
        if getattr(event, "text", ""):
            self.warnings.add(event.kind)


def test_a_reader_that_is_slower_than_the_sonar_cuts_nothing_back(quick_decisions):
    def hold(number):
        wait_until(lambda: sonar.sent >= min(2 * number, 400))

    seen = SlowQueue(hold)
    with Sonar(100, 400) as sonar, rosbridge.RosbridgeLink(sonar.settings(), seen):
        wait_until(lambda: seen.messages == 400 or seen.warnings)
    assert (seen.messages, seen.connections, seen.warnings) == (400, 1, set())


def test_a_slow_link_is_cut_back_on_a_busy_computer_too(quick_decisions):
    seen = SlowQueue(lambda number: time.sleep(0.15 * (number % 25 == 0)))
    with (
        Sonar(100, bandwidth_kbit_s=50 * PING_KBIT) as sonar,
        rosbridge.RosbridgeLink(sonar.settings(), seen),
    ):
        wait_until(lambda: "cut back" in seen.warnings)


def test_a_pause_longer_than_every_timeout_keeps_the_connection_and_the_subscription(monkeypatch):
    monkeypatch.setattr(connection, "_FROZEN_S", 0.8)
    monkeypatch.setattr(rosbridge, "SILENCE_S", 0.8)
    requests, send = [], connection.Connection.send
    is_alive, has_paused = connection.Connection.is_alive.fget, threading.Event()

    def paused_before_the_check(self):
        if seen.messages and not has_paused.is_set():
            has_paused.set()
            sent = sonar.sent
            wait_until(lambda: sonar.sent >= sent + 100)
        return is_alive(self)

    monkeypatch.setattr(connection.Connection, "is_alive", property(paused_before_the_check))
    monkeypatch.setattr(
        connection.Connection, "send", lambda self, op: requests.append(op) or send(self, op)
    )
    seen = SlowQueue(lambda _: None)
    with Sonar(100) as sonar, rosbridge.RosbridgeLink(sonar.settings(), seen):
        wait_until(lambda: has_paused.is_set() and seen.messages > 200)
    assert seen.connections == 1
    assert [each["op"] for each in requests] == ["subscribe"]


@pytest.mark.parametrize(
    ("pong_of", "is_cut_back"),
    [
        (lambda late_s: Pong(0.05, 0.05, 2000), False),
        (lambda late_s: Pong(0.05, 0.01, 10**6), False),
        (lambda late_s: Pong(0.05, 0.05, 10**5), True),
        (lambda late_s: Pong(late_s, 2.5, 10**5), True),
        (lambda late_s: Pong(30 + late_s, 0.1, 10**5), True),
    ],
    ids=["a slow server", "a slow reader", "a full link", "both are slow", "too late to place"],
)
def test_stamps_that_fall_behind_are_judged_by_the_pongs(pong_of, is_cut_back):
    throttle = Throttle()
    throttle.add_pong(Pong(0.001, 0.001, 0))
    for step in range(200):
        throttle.add_pong(pong_of(step / 20))
        throttle.add_message(1000.01 + step / 20, step / 10)
    assert throttle.was_cut_back == is_cut_back


def test_five_seconds_of_telemetry_wait_in_the_udp_socket():
    port = ports.open_port(protocol.mavlink_address(f"udpin:127.0.0.1:{(number := free_port())}"))
    with closing(port), socket.socket(type=socket.SOCK_DGRAM) as radio:
        for _ in range(500):
            radio.sendto(bytes(40), ("127.0.0.1", number))
        assert len(list(iter(lambda: port.read()[0], b""))) == 500


def test_a_pause_is_not_taken_for_the_silence_of_a_tcp_peer(monkeypatch):
    monkeypatch.setattr(protocol, "_TCP_SILENCE_S", 0.5)
    reads, read = [], ports._Tcp.read

    def paused_once(self):
        reads.append(None)
        if len(reads) > 1:
            return read(self)
        time.sleep(0.6)
        return b"", None

    monkeypatch.setattr(ports._Tcp, "read", paused_once)
    seen = SlowQueue(None)
    with socket.create_server(("127.0.0.1", 0)) as server:
        settings = Settings(mavlink=f"tcp:127.0.0.1:{server.getsockname()[1]}")
        with MavlinkLink(settings, seen), server.accept()[0]:
            wait_until(lambda: len(reads) > 1)
    assert seen.connections == 1


def test_the_links_get_the_gil_sooner_while_they_are_open():
    usual_s, seen = sys.getswitchinterval(), []
    settings = Settings(links="mavlink", mavlink=f"udpin:127.0.0.1:{free_port()}")
    list(LiveSource(settings, lambda: True, prepare=lambda: seen.append(sys.getswitchinterval())))
    assert seen[0] < usual_s / 5 and sys.getswitchinterval() == pytest.approx(usual_s)


def test_pings_that_come_while_the_kernels_compile_are_recorded_and_used(tmp_path, monkeypatch):
    def compile_slowly(*_):
        warm_up()
        wait_until(lambda: sonar.sent == 60)

    warm_up = live.warm_up
    monkeypatch.setattr(live, "warm_up", compile_slowly)
    monkeypatch.setattr(event_queue, "_LATE_S", 1.0)
    with Sonar(40, 60) as sonar, surveying(sonar.settings(), tmp_path) as until:
        status = until(lambda status: status.messages + status.left_out >= 60)
    assert (recorded(tmp_path), status.left_out) == (60, 0)


def test_stopping_waits_for_a_disk_that_is_slow_but_working(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "_CLOSE_S", 0.5)
    add = parts.PartWriter.add
    monkeypatch.setattr(parts.PartWriter, "add", lambda *given: time.sleep(0.02) or add(*given))
    with recorder.Recorder(recording := Recording.create(tmp_path)) as writing:
        for _ in range(50):
            writing.add(parts.Packet(1.0, b"\xfe" + bytes(7)))
    assert len(list(parts.PartReader(recording.folder, 1))) == 50
