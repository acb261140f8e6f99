"""Drives the desktop from inside. A script is a generator, and QGIS runs whenever it yields."""

import faulthandler
import importlib
import os
import shutil
import socket
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import qgis.utils
from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QObject, Qt, QTimer
from qgis.PyQt.QtWidgets import QApplication, QDockWidget, QMessageBox
from qgis.utils import iface

from rossurface_plugin.settings import SPECS

from .desktop import PLUGIN

Steps = Iterator[None]
_STEP_MS = 30


def start(script: str, arguments: dict[str, Any], watchdog_s: float) -> None:
    """Runs the script. If QGIS hangs for `watchdog_s`, it prints its stack and exits."""

    def run() -> Steps:
        module, name = script.split(":")
        yield from getattr(importlib.import_module(module), name)(**arguments)

    def fail(*error: Any) -> None:
        traceback.print_exception(*error, file=sys.__stderr__)
        if "folder" in arguments:
            screenshot(Path(arguments["folder"], "failure.png"))
        os._exit(1)

    def step() -> None:
        if watchdog_s:
            faulthandler.dump_traceback_later(watchdog_s, file=2, exit=True)
        try:
            next(steps)
        except StopIteration:
            return
        QTimer.singleShot(_STEP_MS, step)

    def handle_event(text: str, tag: str, _: Any) -> None:
        if "Traceback" in text:  # from a thread, where the hook below does not reach
            print(f"{tag}: {text}", file=sys.__stderr__, flush=True)

    steps = run()
    QgsApplication.messageLog().messageReceived.connect(handle_event)
    sys.excepthook = fail  # also for the plugin's slots, where QGIS would only show a box
    QTimer.singleShot(0, step)


def quit_qgis() -> None:
    def leave() -> None:
        with discarding_the_project():
            iface.actionExit().trigger()

    QTimer.singleShot(0, leave)


@contextmanager
def discarding_the_project() -> Iterator[None]:
    """Declines to save the project. Any other question from QGIS is a failure."""

    def decline() -> None:
        if box := QApplication.activeModalWidget():
            discard = box.button(QMessageBox.StandardButton.Discard)
            if discard is None:
                raise RuntimeError(f"On quitting, QGIS asks: {box.text()}")
            discard.click()

    timer = QTimer()
    timer.timeout.connect(decline)
    timer.start(_STEP_MS)
    yield
    timer.stop()


def plugin() -> Any:
    return qgis.utils.plugins[PLUGIN]


def source(module: str) -> Any:
    """A module of the package as QGIS has loaded it, under the plugin's name."""
    return importlib.import_module(f"{PLUGIN}.rossurface_plugin.{module}")


def until(condition: Callable[[], object], what: str, seconds: float = 150) -> Steps:
    deadline_s = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline_s:
            status_banner = plugin().dock.status_banner
            labels = status_banner.stateLabel, status_banner.adviceLabel, status_banner.problemLabel
            raise TimeoutError(f"{what}: {'. '.join(label.text() for label in labels)}")
        yield


def emitted(signal: Any, what: str, times: int = 1) -> Steps:
    heard: list[None] = []
    link = signal.connect(lambda *_: heard.append(None))
    yield from until(lambda: len(heard) >= times, what)
    QObject.disconnect(link)


def pause(seconds: float) -> Steps:
    end_s = time.monotonic() + seconds
    while time.monotonic() < end_s:
        yield


def fill_the_screen() -> Steps:
    """Xvfb has no window manager to maximise a window."""
    window = iface.mainWindow()
    window.setGeometry(QApplication.primaryScreen().availableGeometry())
    window.findChild(QDockWidget, "Browser").hide()
    yield from until(lambda: window.statusBar().width() == window.width(), "It was not laid out")
    panels = [window.findChild(QDockWidget, "Layers"), plugin().dock]
    window.resizeDocks(panels, [220, 380], Qt.Orientation.Horizontal)
    iface.messageBar().clearWidgets()
    yield


def screenshot(path: Path) -> None:
    """Grabs the whole screen, because a widget's own grab leaves out the 3D view."""
    QApplication.primaryScreen().grabWindow(0).save(str(path))


@contextmanager
def simulated_boat(speed: int) -> Iterator[dict[str, str]]:
    """Runs `rossurface simulate` on free ports, and gives the settings that it prints."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        options = f"--port 0 --mavlink-port {probe.getsockname()[1]} --speed {speed}"
    command = [shutil.which("rossurface") or "rossurface", "simulate", *options.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as boat:
        try:
            lines = (line.split() for line in boat.stdout or ())
            words = next(line for line in lines if line[:2] == ["rossurface", "live"])[2:]
            flags = dict(zip(words[::2], words[1::2], strict=True))
            yield {
                name: flags[f"--{s.flag}"] for name, s in SPECS.items() if f"--{s.flag}" in flags
            }
        finally:
            boat.terminate()
