"""Recordings in the real desktop: resuming, rebuilding, rejecting, playing and joining."""

import os
import shutil
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from qgis.core import QgsPointXY, QgsRectangle
from qgis.PyQt.QtCore import Qt
from qgis.utils import iface

from support.desktop import (
    PROJECT,
    click,
    do,
    finish,
    pick,
    press,
    press_start,
    raster_cells,
    say,
    says,
    settle,
    state,
    stop,
    type_into,
)
from tools import driver
from tools.driver import emitted, plugin, until


def counted(word):
    return {why.label: n for why, n in plugin().controller.status.points.items()}[word]


def depth_m():
    tiles = plugin().display.layers.tiles.values()
    level_m = plugin().controller.status.water_level_m
    return level_m - np.nanmean([tile.drawn.heights for tile in tiles])


def size_of(folder):
    return sum(path.stat().st_size for path in folder.iterdir())


def stays_at(centre):
    """QGIS's own zoom to a first layer is queued, so it has had its turn after a yield."""
    yield
    assert iface.mapCanvas().center().distance(centre) < 0.01


def rebuilt(then):
    """Call it before the edit, and run what it returns after."""
    restarts = []
    plugin().controller.restarted.connect(lambda: restarts.append(1))

    def wait():
        yield from until(lambda: restarts and state() == then and raster_cells(), "No rebuild")

    return wait()


def crash_and_resume(settings):
    """What a crash leaves is a copy of a recording that is still being written."""
    dock, controller = plugin().dock, plugin().controller
    dock.form.fill(settings)
    yield from press_start()
    yield from until(lambda: raster_cells() > 500, "No raster grew")
    yield from until(lambda: "left on the disk" in dock.pages.status.statusLabel.text(), "No size")
    points = counted("kept")
    for _ in range(2):  # the first flush may have begun before those points came
        size = size_of(folder := controller.survey_project.current.folder)
        yield from until(lambda size=size: size_of(folder) > size, "The recording did not grow")
    home = Path(os.environ["ROSSURFACE_RECORDINGS"])
    crashed = shutil.copytree(folder, home / "crashed")
    yield from stop()
    yield from press(dock.clearButton, say("Discard"))
    os.utime(crashed / "journal.jsonl")
    dock.form.fill({"cell_m": "3"})
    yield from press_start(say("Resume it"))
    yield from until(lambda: state() == "Accumulating" and raster_cells(), "No resumption")
    assert (controller.survey_project.names, dock.form.value("cell_m")) == (["crashed"], 0.5)
    assert counted("kept") > points


def late_tide(gauge):
    """A file with no date or zone, that ends before the survey, and then grows."""
    form, controller = plugin().dock.form, plugin().controller
    today, points = datetime.now(UTC).date(), counted("kept")
    gauge.write_text("00:00,2.5\n00:00:01,2.5\n")
    yield from type_into(form.widget("tide"), str(gauge))
    yield from says("Give the Tide date")
    yield from type_into(form.widget("tide_date"), str(today))
    yield from type_into(form.widget("tide_zone"), "+01:00", say("Rebuild it"))
    yield from until(lambda: state() == "No tide" and not controller.has_surface, "No lack of it")
    gauge.write_text("00:00,2.5\n11:00,2.5\n22:00,2.5\n09:00,2.5\n")
    wait = rebuilt("Accumulating")
    yield from type_into(form.widget("tide"), str(gauge))
    yield from wait
    assert (counted("no tide"), counted("kept") > points) == (0, True)
    assert "tide gauge, gauge.csv" in controller.status.vertical_reference
    wait = rebuilt("Accumulating")
    yield from type_into(form.widget("tide"), " ", say("Rebuild it"))
    yield from wait


def day(folder):
    dock, controller, canvas = plugin().dock, plugin().controller, iface.mapCanvas()
    page, reject, inputs, form = (
        dock.pages.playback,
        dock.pages.reject,
        dock.pages.inputs,
        dock.form,
    )
    yield from driver.fill_the_screen()
    with driver.simulated_boat(1) as settings:
        yield from crash_and_resume(settings)
        yield from type_into(form.widget("cell_m"), "2", say("Cancel"))
        assert (form.value("cell_m"), controller.status.cell_m) == (0.5, 0.5)
        yield
        wait, view, points = rebuilt("Accumulating"), canvas.center(), counted("kept")
        yield from type_into(form.widget("cell_m"), "1", say("Rebuild it"))
        yield from wait
        assert (controller.status.cell_m, counted("kept") > points) == (1, True)
        yield from stays_at(view)
        yield from late_tide(Path(folder) / "gauge.csv")
        yield from stop()

    # A busy computer thins a live surface, so what follows is set against a replay.
    canvas.setCenter(view := QgsPointXY(view.x() + 30, view.y()))
    wait = rebuilt("Stopped")
    yield from press(page.playButton)
    yield from wait
    yield from settle()
    yield from stays_at(view)

    before_m, down_m = depth_m(), form.value("lever_frd")[2]
    yield from type_into(form.widget("lever_frd"), str(down_m + 1), part=2)
    assert dock.map_bar.rebuildButton.text() == "Rebuild with the new lever arm"
    wait = rebuilt("Stopped")
    yield from press(dock.map_bar.rebuildButton)
    yield from wait
    yield from settle()
    assert abs(depth_m() - before_m - 1) < 0.02
    assert not dock.map_bar.rebuildButton.isVisible()

    boat, points, wait = controller.status.vehicle, counted("kept"), rebuilt("Stopped")
    canvas.setExtent(QgsRectangle(boat.x - 50, boat.y - 50, boat.x + 50, boat.y + 50))
    yield from press(reject.polygonButton)
    for east, north in ((-8, -8), (8, -8), (8, 8), (-8, 8)):
        yield from click(boat.x + east, boat.y + north)
    yield from click(boat.x, boat.y, Qt.MouseButton.RightButton)
    yield from wait
    assert 0 < counted("rejected") == points - counted("kept")
    wait = rebuilt("Stopped")
    yield from press(reject.undoButton)
    yield from wait
    assert (counted("kept"), reject.rejectionList.count()) == (points, 0)

    # The other recording is the one that was copied, with its own cells and lever arm.
    page.speedBox.setCurrentText("×1")
    assert controller.playback.speed == 1

    def pause():  # as it begins, however slow the GUI is
        if not page.pauseButton.isChecked():
            page.pauseButton.click()

    controller.changed.connect(pause)
    yield from pick(inputs.openButton, "survey-", say("Discard"))
    controller.changed.disconnect(pause)
    assert (form.value("cell_m"), form.value("lever_frd")[2]) == (0.5, down_m)
    page.speedBox.setCurrentText("Full speed")
    yield from emitted(controller.updated, "It told nothing while paused")
    paused = controller.survey_project.progress
    yield from emitted(controller.updated, "It told nothing while paused")
    assert (state()[:6], controller.survey_project.progress) == ("Paused", paused)
    yield from press(page.pauseButton)
    yield from until(lambda: state() == "Stopped", "It did not end")
    alone = counted("kept")
    yield from pick(inputs.addButton, "crashed")
    yield from until(lambda: state() == "Stopped" and counted("kept") > alone, "No joining")
    assert abs(counted("kept") - alone - points) < 0.02 * points
    assert form.value("memory") == 0
    names, joined = controller.survey_project.names, counted("kept")
    assert PROJECT.write(str(Path(folder) / "site.qgz"))
    yield from press(dock.clearButton, say("Discard"))
    assert (form.value("memory"), form.value("lever_frd")[2]) == (0, down_m + 1)

    yield from do(lambda: iface.addProject(str(Path(folder) / "site.qgz")))
    yield from until(lambda: state() == "Stopped" and controller.has_surface, "It did not reopen")
    assert (controller.survey_project.names, counted("kept")) == (names, joined)
    finish(folder)
