"""Real sockets on loopback."""

import json
import socket
import sys
import threading
import time
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

PATIENCE_S = 30
# `rossurface`, but that `live` repeats its status at each look and not every five seconds.
TALKATIVE = [
    sys.executable,
    "-c",
    "from rossurface_plugin.cli import main, status_log; status_log._REPEAT_S = 0; main()",
]


def free_port(kind=socket.SOCK_DGRAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def take_until(event_queue, wanted):
    """Every event up to the first that `wanted` accepts."""
    taken = []
    wait_until(lambda: taken.append(event_queue.take()) or wanted(taken[-1]))
    return taken


class Rosbridge:
    """Answers rosapi, notes subscriptions, and sends what the test tells it to."""

    def __init__(self, types, port=0, tls=None, on_subscribe=None):
        self.types, self.subscriptions, self.client = types, [], None
        self.services, self.calls = {}, []  # each service's reply, and the names called
        self._on_subscribe = on_subscribe
        self._server = serve(self._serve, "127.0.0.1", port, ssl=tls)
        self.url = f"{'wss' if tls else 'ws'}://127.0.0.1:{self._server.socket.getsockname()[1]}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    def _serve(self, client):
        self.client = client
        with suppress(ConnectionClosed):
            for request in map(json.loads, client):
                if request["op"] == "subscribe":
                    self.subscriptions.append(request)
                    if self._on_subscribe:
                        self._on_subscribe(client, request)
                elif request["op"] == "call_service" and request["service"] != "/rosapi/topics":
                    self.calls.append(request["service"])
                    values = self.services.get(request["service"], "Service does not exist")
                    reply = {"op": "service_response", "id": request["id"], "values": values}
                    client.send(json.dumps(reply | {"result": isinstance(values, dict)}))
                elif request["op"] == "call_service":
                    values = "Service /rosapi/topics does not exist"
                    if self.types is not None:
                        values = {"topics": list(self.types), "types": list(self.types.values())}
                    reply = {"op": "service_response", "id": request["id"], "values": values}
                    client.send(json.dumps(reply | {"result": self.types is not None}))
