"""A sonar behind the simulator's rosbridge, and a live survey of it."""

import threading
import time
from collections import deque
from contextlib import contextmanager

import numpy as np
from mcap.reader import make_reader

from rossurface_plugin.engine import Engine
from rossurface_plugin.session import LiveSession, SurveyProject
from rossurface_plugin.settings import Settings
from rossurface_plugin.simulator.rosbridge import RosbridgeServer
from support import messages
from support.links import PATIENCE_S, wait_until

ANGLES = np.linspace(-1, 1, 256)
PING_KBIT = 10  # about, in CBOR


class Sonar:
    """A multibeam behind the simulator's rosbridge. It pings from the first subscription on."""

    def __init__(self, rate_hz, count=10**6, ros1=False, **link):
        self.server = RosbridgeServer(0, {"/sonar": "sensor_msgs/msg/LaserScan"}, {}, ros1, **link)
        self.sent, self._rate_hz, self._count = 0, rate_hz, count
        self._stop, self._thread = threading.Event(), threading.Thread(target=self._ping)

    def settings(self, **values):
        return Settings(ros_url=self.server.url, pose="45,9,0", **values)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.halt()
        self.server.close()

    def halt(self):
        self._stop.set()
        self._thread.join()

    def _ping(self):
        fields = messages.fan(10 / np.cos(ANGLES), ANGLES)
        fields = {name: value for name, value in fields.items() if name != "header"}
        fields["ranges"] = np.asarray(fields["ranges"], "<f4")
        wait_until(lambda: self.server.subscribed)
        start_s = time.time()
        while self.sent < self._count:
            stamp_s = start_s + self.sent / self._rate_hz
            if self._stop.wait(max(stamp_s - time.time(), 0)):
                return
            self.server.publish("/sonar", "sonar", stamp_s, fields)
            self.sent += 1


@contextmanager
def surveying(settings, folder):
    """Yields a function that surveys until a condition holds of the status, and returns that."""
    engine, stop = Engine(settings), threading.Event()
    events = iter(LiveSession(engine, SurveyProject(), stop.is_set, folder))

    def until(condition):
        deadline_s = time.monotonic() + 2 * PATIENCE_S
        while not condition(status := engine.status()):
            assert time.monotonic() < deadline_s, status.warnings
            engine.feed(next(events))
        return status

    try:
        yield until
    finally:
        stop.set()
        deque(events, maxlen=0)


def recorded(folder):
    count = 0
    for part in folder.glob("*/*.mcap"):
        with part.open("rb") as stream:
            count += sum(1 for _ in make_reader(stream).iter_messages())
    return count
