"""Both links and the engine together, on real sockets."""

import json
import socket
import time
from dataclasses import replace

import pytest

from rossurface_plugin import events
from rossurface_plugin.engine import Engine, State
from rossurface_plugin.settings import Settings
from rossurface_plugin.sources import LiveSource
from support import messages
from support.files import packet
from support.links import Rosbridge, free_port, wait_until

TYPES = {"/a": "sensor_msgs/Range", "/b": "sensor_msgs/Range"}


class Station:
    def __init__(self, url, **values):
        self.settings = Settings(ros_url=url, mavlink=f"udpin:127.0.0.1:{free_port()}", **values)
        self.engine, self._stopped = Engine(self.settings), False
        self._source = LiveSource(self.settings, lambda: self._stopped)
        self._events = iter(self._source)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stopped = True
        self.engine.run(self._events)

    def change(self, **values):
        self.settings = replace(self.settings, **values)
        self.engine.apply(self.settings)
        self._source.apply(self.settings)

    def until(self, condition):
        wait_until(lambda: self.engine.feed(next(self._events)) or condition(self.engine.status()))
        return self.engine.status()

    def reaches(self, state):
        return self.until(lambda status: status.state is state).advice


def publish(client, request):
    client.send(
        json.dumps(
            {"op": "publish", "topic": request["topic"], "msg": messages.beam(5, time.time())}
        )
    )


def test_each_state_of_the_links_from_its_cause_and_each_change_at_once():
    with (
        socket.create_server(("127.0.0.1", 0)) as mute,
        Station(f"ws://127.0.0.1:{mute.getsockname()[1]}", transport="json") as station,
        Rosbridge(
            TYPES, on_subscribe=lambda *call: call[1]["topic"] == "/b" and publish(*call)
        ) as server,
    ):
        assert "No answer" in station.reaches(State.CONNECTING)
        station.change(ros_url=f"ws://127.0.0.1:{free_port(socket.SOCK_STREAM)}")
        assert "refused" in station.reaches(State.NO_ROSBRIDGE)
        station.change(ros_url=server.url)
        assert "choose one of /a, /b" in station.reaches(State.NO_TOPIC)
        client = server.client
        station.change(topic="/a")
        assert "Nothing arrives on /a" in station.reaches(State.NO_DATA)
        station.change(topic="/b", max_rate_hz=2)
        assert "No autopilot is heard" in station.reaches(State.NO_VEHICLE)
        assert (server.subscriptions[-1]["throttle_rate"], server.client) == (475, client)
        station.change(pose="45,9,0", topic="b")
        station.reaches(State.ACCUMULATING)


def test_a_taken_port_typed_mid_survey_is_reported_and_retried():
    with (
        Rosbridge(TYPES, on_subscribe=publish) as server,
        Station(server.url, topic="/a", transport="json") as station,
        socket.socket(type=socket.SOCK_DGRAM) as radio,
    ):
        station.until(lambda status: status.messages)
        with socket.socket(type=socket.SOCK_DGRAM) as pilot:
            pilot.bind(("127.0.0.1", 0))
            address = pilot.getsockname()
            station.change(mavlink=f"udpin:127.0.0.1:{address[1]}")
            station.until(lambda status: "is taken" in status.advice)
        heartbeat = packet(events.Heartbeat(0, 1))
        station.until(
            lambda status: radio.sendto(heartbeat, address) and "vehicle on" in status.link
        )


@pytest.mark.parametrize(
    "reply", [{}, {"success": True, "message": "ok"}], ids=["Empty", "Trigger"]
)
def test_the_sensor_is_run_at_the_start_and_halted_at_the_end(reply):
    with Rosbridge(TYPES) as server:
        server.services = {"/run": reply, "/halt": reply}
        with Station(server.url, topic="/a", run_service="/run", halt_service="/halt") as station:
            station.until(lambda _: server.subscriptions)
            station.change(topic="/b")
            station.until(lambda _: len(server.subscriptions) == 2)
            assert server.calls == ["/run"]
        assert server.calls == ["/run", "/halt"]
    assert not station.engine.status().active_warnings


def test_services_that_fail_and_a_missing_rosapi_are_warned_of():
    with Rosbridge(None) as server:
        server.services = {"/run": {"success": False, "message": "motor jammed"}, "/spin": {}}
        with Station(server.url, topic="/a", run_service="/run", halt_service="/halt") as station:
            active_warnings = station.until(
                lambda status: len(status.active_warnings) == 2
            ).active_warnings
            assert "refused ('motor jammed')" in active_warnings["run service"]
            assert "launch file" in active_warnings["rosapi"]
            station.change(run_service="/spin")
            station.until(
                lambda status: "/spin" in server.calls and len(status.active_warnings) == 1
            )
    assert "may still be running" in station.engine.status().active_warnings["halt service"]
