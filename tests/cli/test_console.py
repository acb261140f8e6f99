"""`rossurface live` in a real terminal."""

import json
import os
import pty
import re
import signal
import subprocess
import time

import numpy as np
from matplotlib.image import imread

from support import messages
from support.links import PATIENCE_S, Rosbridge, wait_until
from support.voyage import ANGLES


def test_a_set_up_the_status_lines_the_keys_the_alarm_and_the_services(tmp_path):
    fan = messages.fan(9 / np.cos(ANGLES), ANGLES)
    fan |= {"ranges": fan["ranges"].tolist(), "intensities": []}
    terminal, theirs = pty.openpty()
    os.set_blocking(terminal, False)
    screen = bytearray()

    def shows(pattern, while_sending=True):
        def look():
            if while_sending and server.subscriptions:
                message = fan | {"header": messages.header(time.time())}
                server.client.send(json.dumps({"op": "publish", "topic": "/scan", "msg": message}))
            try:
                screen.extend(os.read(terminal, 9999))
            except OSError:
                time.sleep(0.05)
            return re.search(pattern, screen.decode(errors="ignore"))

        wait_until(look)

    with Rosbridge({"/scan": "sensor_msgs/msg/LaserScan"}) as server:
        server.services = {"/run": {}, "/halt": {"success": True}}
        setup = (
            f'ros = "{server.url}"\nprofile = "sea-bed"\npose = [45, 9, 0]\ntransport = "json"\n'
        )
        (tmp_path / "bench.toml").write_text(f'{setup}run-service = "/run"\nhalt-service = "/halt"')
        with subprocess.Popen(
            [
                "setsid",
                "--ctty",
                "rossurface",
                "live",
                "--settings",
                "bench.toml",
                "--out",
                "a.tif",
            ],
            cwd=tmp_path,
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
        ) as live:
            try:
                shows(
                    r"(?s)Accumulating.*Link +connected.*Topic +/scan.*Surface.*Drawn.*Pose +fixed"
                )
                os.write(terminal, b"sS")
                shows(r"(?s)Saved sweep-0001.*Saved sweep-0001")
                shows("STOPPED ACCUMULATING. No data: .* driver", while_sending=False)
                os.write(terminal, b"\x03")
                shows("Wrote a.tif", while_sending=False)
                assert live.wait(PATIENCE_S) == 0
            finally:
                live.send_signal(signal.SIGKILL)
                os.close(terminal)
                os.close(theirs)
    assert server.calls == ["/run", "/halt"]
    assert len((tmp_path / "sweep-0001.csv").read_text().splitlines()) == 2 + len(ANGLES)
    rows, _ = np.nonzero(imread(tmp_path / "sweep-0001.png")[100:, :, 1] > 0.99)
    assert 0 < np.median(rows) < 300  # the wall is ahead, and so above the middle
