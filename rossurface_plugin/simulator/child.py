"""A simulation in a process of its own, for the dock: `python -m ….child LABEL SPEED`.

It prints a line of JSON with its settings, and another if it fails. It ends when its input is
closed, so that it cannot outlive QGIS.
"""

import json
import os
import sys
import threading
from contextlib import suppress

from ..errors import RosSurfaceError
from .scenario import PRESETS
from .simulator import Simulator


def main(label: str, speed: str) -> None:
    if sys.platform == "linux":  # it shares the CPU among sessions, and QGIS has many threads
        with suppress(PermissionError):
            os.setsid()
    parent = threading.Thread(target=sys.stdin.read, daemon=True)
    parent.start()
    try:
        with Simulator(PRESETS[label], 0, 0, float(speed)) as simulator:
            print(json.dumps({"settings": simulator.settings}), flush=True)
            while parent.is_alive() and not simulator.problem:
                parent.join(0.5)
            problem = simulator.problem
    except RosSurfaceError as error:
        problem = str(error)
    if problem:
        print(json.dumps({"problem": problem}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
