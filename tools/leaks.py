"""Starts, stops and reloads the plugin inside QGIS, and counts leaked resources."""

import gc
import os
import threading
from contextlib import suppress
from pathlib import Path

import qgis.utils
from osgeo import gdal
from qgis.core import QgsApplication, QgsProject
from qgis.PyQt.QtWidgets import QApplication

from .desktop import PLUGIN
from .driver import Steps, pause, plugin, until


def census() -> dict[str, int]:
    """Counts the open resources. This works only on Linux."""
    gc.collect()
    targets = []
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            targets.append(str(descriptor.readlink()))
    ours = os.environ["ROSSURFACE_RECORDINGS"], os.environ["TMPDIR"]
    threads = threading.enumerate()  # Qt's own pools come and go, and are listed as dummies
    return {
        "threads": sum(not isinstance(each, threading._DummyThread) for each in threads),
        "sockets": sum(each.startswith("socket:") for each in targets),
        "files": sum(each.startswith(ours) for each in targets),
        "layers": QgsProject.instance().count(),
        "rasters": len(gdal.ReadDir("/vsimem/rossurface") or ()),
        "tasks": QgsApplication.taskManager().countActiveTasks(),
        "widgets": len(QApplication.allWidgets()),
        "plugins": sum(type(each).__name__ == "Controller" for each in gc.get_objects()),
    }


def start() -> Steps:
    """Starts the survey, and waits until new soundings are on the map."""
    controller, display = plugin().controller, plugin().display
    used = controller.status.points_used if controller.status else 0
    plugin().dock.startButton.click()
    yield from until(lambda: controller.status and controller.status.points_used > used, "No data")
    yield from until(lambda: display.layers and display.layers.map.ids["Colours"], "No layer")


def stop(clears: bool) -> Steps:
    controller = plugin().controller
    plugin().dock.stopButton.click()
    yield from until(lambda: not controller.is_running, "No stop")
    if clears:
        controller.clear()


def reload() -> Steps:
    assert qgis.utils.unloadPlugin(PLUGIN)
    yield from pause(0.1)
    assert qgis.utils.loadPlugin(PLUGIN) and qgis.utils.startPlugin(PLUGIN)
    yield


def at_rest() -> Steps:
    qgis.utils.iface.messageBar().clearWidgets()
    yield from pause(1)
