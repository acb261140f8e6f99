"""Runs one test's script after another inside QGIS, each with a new plugin and a new project."""

import gc
import importlib
import json
import select
import sys
from pathlib import Path
from unittest import mock

import qgis.utils
from qgis.core import QgsApplication, QgsSettings, QgsTask
from qgis.PyQt.QtWidgets import QApplication
from qgis.utils import iface

from tools import driver
from tools.desktop import PLUGIN


def serve(folder):
    """`SharedDesktop` writes each order as a line of JSON, and closes the pipe at the end."""
    with open(0, "rb", closefd=False) as orders:
        while True:
            while not select.select([orders], [], [], 0)[0]:
                yield
            if not (line := orders.readline()):
                break
            yield from _run(**json.loads(line))
            Path(folder, "answer").touch()
    driver.quit_qgis()


def _run(script, arguments, quits):
    if PLUGIN not in qgis.utils.plugins:
        assert qgis.utils.loadPlugin(PLUGIN) and qgis.utils.startPlugin(PLUGIN)
        yield
    module, name = script.split(":")
    steps = getattr(importlib.import_module(module), name)(**arguments)
    if quits:
        yield from steps
        yield from driver.until(bool, "QGIS did not quit")
    with mock.patch.object(driver, "quit_qgis"):
        yield from steps
    yield from _close_as_on_quitting()
    _forget()
    yield


def _close_as_on_quitting():
    """QGIS asks the same questions before a new project as before it quits."""
    tasks = QgsApplication.taskManager().activeTasks()
    asked = [each for each in tasks if not each.flags() & QgsTask.Flag.CancelWithoutPrompt]
    assert not asked, f"On quitting, QGIS would ask about: {asked[0].description()}"
    with driver.discarding_the_project():
        assert iface.newProject(True)
    assert PLUGIN not in qgis.utils.plugins or qgis.utils.unloadPlugin(PLUGIN)
    yield
    assert QApplication.activeModalWidget() is None
    assert QApplication.activePopupWidget() is None


def _forget():
    # QGIS keeps the modules that came through importlib, as `driver.source` fetches them.
    for name in [each for each in sys.modules if each.partition(".")[0] == PLUGIN]:
        del sys.modules[name]
    for key in (PLUGIN, "locale/overrideFlag", "locale/userLocale"):
        QgsSettings().remove(key)
    iface.messageBar().clearWidgets()
    gc.collect()  # or a worker's thread might be the one to destroy the old widgets
    gc.freeze()  # so that later collections need not go through the libraries again
