"""The same faults over real sockets, and in the recording. Only the time of arrival is scripted."""

import json
import socket
import threading
import time

import numpy as np

from rossurface_plugin.engine import Engine
from rossurface_plugin.events import SensorMessage
from rossurface_plugin.session import LiveSession, SurveyProject
from rossurface_plugin.sources.links.event_queue import EventQueue
from support import faults
from support.faults import END_S, MISPLACED_M, VOYAGE
from support.files import packet
from support.links import PATIENCE_S, Rosbridge, free_port
from support.outings import assert_same, played


def test_a_faulty_survey_is_in_place_and_replays_cell_for_cell(tmp_path, monkeypatch):
    seed = 136  # a reboot, and both links freeze
    stream, _ = faults.mixture(VOYAGE.telemetry(0, END_S) + VOYAGE.pings(1, END_S - 1), seed)
    stream.sort(key=lambda event: event.arrival_s)
    now_s, stop, placed, port = [stream[0].arrival_s], threading.Event(), [], free_port()
    monkeypatch.setattr(EventQueue, "now", lambda _: round(now_s[0], 6))
    server = Rosbridge({"/sonar": "sensor_msgs/LaserScan"})
    with server, socket.socket(type=socket.SOCK_DGRAM) as radio:
        links = {"ros_url": server.url, "mavlink": f"udpin:127.0.0.1:{port}"}
        engine, survey_project = Engine(VOYAGE.settings(cell_m=1, **links)), SurveyProject()
        engine.consumers.append(lambda batch: placed.append(batch.xyz[batch.kept]))
        heard = iter(LiveSession(engine, survey_project, stop.is_set, tmp_path))

        def hear_until(is_done):
            deadline_s = time.monotonic() + PATIENCE_S
            for event in heard:
                engine.feed(event)
                if is_done(event):
                    return
                assert time.monotonic() < deadline_s

        try:
            hear_until(lambda _: server.subscriptions)
            for event in stream:
                now_s[0] = event.arrival_s
                if isinstance(event, SensorMessage):
                    frame = {"op": "publish", "topic": "/sonar", "msg": event.fields}
                    server.client.send(json.dumps(frame, default=np.ndarray.tolist))
                else:
                    radio.sendto(packet(event), ("127.0.0.1", port))
                hear_until(type(event).__instancecheck__)
        finally:
            stop.set()
            engine.run(heard)
    errors_m = faults.errors_m(engine, np.concatenate(placed))
    assert len(errors_m) > 7000
    assert errors_m.max() < MISPLACED_M
    assert_same(played(survey_project.current.folder).surface, engine.surface)


def test_arrivals_do_not_step_with_the_wall_clock(monkeypatch):
    event_queue, true_time = EventQueue(), time.time
    before_s = event_queue.now()
    for step_s in (3600, -3600):
        monkeypatch.setattr(time, "time", lambda by_s=step_s: true_time() + by_s)
        assert 0 <= event_queue.now() - before_s < 60
