"""Does just what docs/tutorial-terrain.md says, and takes its pictures."""

import html
import re
from pathlib import Path

import laspy
import numpy as np
import rasterio
from pyproj import Transformer
from qgis.core import QgsRectangle
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import QAbstractButton, QLabel
from qgis.utils import iface

from support import desktop
from support.desktop import choose, click, in_turn
from support.manual_scripts import LONG_S, Reader, never_thin, picture, shown
from support.quality_scripts import Browser
from tools import driver
from tools.desktop import ROOT
from tools.driver import plugin, source, until

SAMPLES = ROOT / "docs" / "samples"
TRUE_M3 = 483


def tutorial(folder):
    reader = Reader((ROOT / "docs/tutorial-terrain.md").read_text("utf-8"))
    browser, folder = Browser(), Path(folder)
    QDesktopServices.setUrlHandler("file", browser, "show")
    yield from driver.fill_the_screen()
    never_thin()
    for step in (fly, find_the_ground, check, measure, deliver):
        yield from step(reader, folder)
    QDesktopServices.unsetUrlHandler("file")
    assert not reader.unread
    driver.quit_qgis()


def scene():
    return source("simulator.scenes").open_scene("quarry")


def to_the_map(east, north):
    return Transformer.from_crs(scene().site.crs, 32632, always_xy=True).transform(east, north)


def fly(reader, _):
    button = shown(QAbstractButton, reader.reads("Try the simulator"))
    yield from desktop.pick(button, reader.reads("Copter with a lidar, over trees and a stockpile"))
    controller, (x, y) = plugin().controller, to_the_map(55, -60)

    def has_arrived():
        vehicle = controller.status and controller.status.vehicle
        return vehicle and vehicle.x > x and vehicle.y < y

    yield from until(has_arrived, "The copter did not end its fourth line", LONG_S)
    yield from until(lambda: iface.mapCanvas().extent().contains(x, y), "The copter is off the map")
    yield from reader.press("Stop")
    yield from until(lambda: not controller.is_running, "It did not stop", LONG_S)


def find_the_ground(reader, _):
    controller = plugin().controller
    yield from reader.press("Rebuild with the full ground filter")

    def is_rebuilt():
        status = controller.status
        return (
            not controller.is_running and status and status.ground and not status.has_quick_ground
        )

    yield from until(is_rebuilt, "It was not rebuilt", LONG_S)
    for mode in ("Height above ground", "Height or depth"):
        yield from desktop.select(plugin().dock.view_form.widget("look"), reader.reads(mode))


def check(reader, folder):
    box = plugin().dock.pages.check_points
    yield from reader.turn_to("Clean")
    yield from reader.press("Open a table…", choose(SAMPLES / "quarry-control.csv"))
    yield from until(box.biasButton.isEnabled, "No bias was found", LONG_S)
    assert abs(box.checked.offer.shift_m + 0.4) < 0.01
    yield from reader.press("Remove the bias")
    yield from until(lambda: box.checked and box.checked.in_force.shift_m, "No shift", LONG_S)
    yield from reader.press("Open a table…", choose(SAMPLES / "quarry-points.csv"))
    yield from until(lambda: "36 of 36" in box.resultLabel.text(), "No check", LONG_S)
    assert [each.rmse_m < 0.015 for each in box.checked.result.statistics.values()] == [True] * 2
    yield from picture(folder / "check-points.png", box.resultLabel)


def measure(reader, folder):
    box, quarry = plugin().dock.pages.volumes, source("simulator.scenes.quarry")
    yield from reader.turn_to("Deliver")
    yield from reader.unfold("Volumes")
    assert shown(QLabel, reader.reads("Areas"))
    menu, draw = box.form.shapes["area"].menu, reader.reads("Draw a polygon")
    menu.aboutToShow.emit()
    next(each for each in menu.actions() if each.text() == draw).trigger()
    radius_m, (east, north) = quarry.STOCKPILE_RADIUS_M + 1.5, quarry.STOCKPILE
    iface.mapCanvas().setExtent(QgsRectangle(*to_the_map(-40, -30), *to_the_map(40, 30)))
    iface.mapCanvas().refresh()
    for turn in np.radians(np.arange(15, 360, 30)):
        along_m = radius_m * np.cos(turn) + np.sign(np.cos(turn)) * quarry.STOCKPILE_LENGTH_M / 2
        yield from click(*to_the_map(east + along_m, north + radius_m * np.sin(turn)))
    yield from click(*to_the_map(east, north), Qt.MouseButton.RightButton)
    yield from reader.press("Measure")
    yield from until(lambda: box.result, "Nothing was measured", LONG_S)
    assert abs(float(re.search(r"(\d+) ±", box.summaryLabel.text())[1]) / TRUE_M3 - 1) < 0.02
    yield from picture(folder / "stockpile.png", box.summaryLabel)
    yield from reader.press("Save…", choose(folder / "stockpile"))
    yield from written(folder / "stockpile.pdf")


def deliver(reader, folder):
    yield from reader.press("Export…", choose(folder / "ground"))
    yield from written(folder / "ground.tif")
    for kind, name in (
        ("Classified points as LAZ", "classified.laz"),
        ("Contours and spot heights as DXF", "contours.dxf"),
    ):

        def fill_in(dialog, kind=kind):
            dialog.kindBox.setCurrentText(reader.reads(kind))
            dialog.exportButton.click()

        yield from reader.press("More exports…", in_turn(fill_in, choose(folder / name)))
        yield from written(folder / name)
    yield from reader.press("Report…", choose(folder / "report"))
    yield from written(folder / "report.html")
    assert "3 of 4 checks passed" in html.unescape((folder / "report.html").read_text("utf-8"))

    cloud = laspy.read(folder / "classified.laz")
    assert np.std(errors_m(*cloud.xyz[cloud.classification == 2][::50].T)) < 0.05
    with rasterio.open(folder / "ground.tif") as raster:
        heights = raster.read(1, masked=True)[::5, ::5]
        rows, columns = np.nonzero(~heights.mask)
        x, y = raster.transform * (5 * columns + 0.5, 5 * rows + 0.5)
    assert np.sqrt(np.mean(errors_m(x, y, heights.compressed()) ** 2)) < 0.05


def errors_m(x, y, heights):
    quarry = scene()
    east, north = Transformer.from_crs(32632, quarry.site.crs, always_xy=True).transform(x, y)
    return heights - quarry.site.zero.altitude_m - quarry.bare_heights(east, north)


def written(path):
    yield from until(lambda: path.exists() and not plugin().exports.is_busy, path.name, LONG_S)
