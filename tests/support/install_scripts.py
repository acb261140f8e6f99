"""The zip in a bare QGIS, for tools/try_zip.py: one sitting to install it, and one to survey."""

import importlib
import os
import socket
import sys
import time
from pathlib import Path
from unittest import mock

import pyplugin_installer
from osgeo import gdal, ogr, osr
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsGeometry,
    QgsRectangle,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QPainter, QPixmap
from qgis.PyQt.QtWidgets import QApplication, QDockWidget
from qgis.utils import iface

from support.desktop import (
    PROJECT,
    coloured_pixels,
    export,
    finish,
    mesh_faces,
    pick,
    press,
    raster_cells,
    settle,
    stop,
)
from tools import driver
from tools.driver import pause, plugin, until


def wait(condition, dialog):
    deadline_s = time.monotonic() + 350
    while not condition():
        assert time.monotonic() < deadline_s, dialog.logText.toPlainText()
        assert dialog.installation.is_running or dialog.stateLabel.text() == "Installed.", (
            dialog.logText.toPlainText()
        )
        yield


def side_by_side(left, right):
    both = QPixmap(left.width() + 16 + right.width(), left.height())
    both.fill()
    with QPainter(both) as painter:
        painter.drawPixmap(0, 0, left)
        painter.drawPixmap(left.width() + 16, 0, right)
    return both


def install(folder, archive):
    folder = Path(folder)
    iface.mainWindow().setGeometry(QApplication.primaryScreen().availableGeometry())
    pyplugin_installer.instance().installFromZipFile(archive)
    dialog = plugin().dialog
    packages = Path(dialog.folderEdit.text()).parent
    yield from press(plugin().button)
    dialog.folderEdit.setText("…" + dialog.folderEdit.text().partition("/profiles")[2])
    yield from pause(0.5)
    driver.screenshot(folder / "offer.png")
    offer = dialog.grab()
    listed = dialog.packageList
    names = {listed.topLevelItem(row).text(0) for row in range(listed.topLevelItemCount())}
    assert {"numba", "rasterio", "pymavlink"} <= names and "numpy" not in names
    assert not packages.exists()  # nothing before consent

    with socket.socket() as closed:  # bound and not listening: a shore with no signal
        closed.bind(("127.0.0.1", 0))
        offline = {"PIP_INDEX_URL": f"http://127.0.0.1:{closed.getsockname()[1]}/simple"}
        offline |= {"PIP_CONFIG_FILE": os.devnull, "PIP_FIND_LINKS": "", "PIP_EXTRA_INDEX_URL": ""}
        with mock.patch.dict(os.environ, offline):
            yield from press(dialog.installButton)
            yield from wait(dialog.installButton.isEnabled, dialog)
    yield from pause(0.2)
    side_by_side(offer, dialog.grab()).save(str(folder / "install.png"))  # the manual's
    assert "cannot be reached" in dialog.stateLabel.text()

    yield from press(dialog.installButton)
    yield from press(dialog.closeButton)
    assert "stopped" in dialog.stateLabel.text() and not any(packages.iterdir())

    yield from press(plugin().button)
    yield from press(dialog.installButton)
    yield from wait(lambda: dialog.progressBar.maximum() and dialog.progressBar.value() > 9, dialog)
    driver.screenshot(folder / "progress.png")
    yield from wait(lambda: hasattr(plugin(), "dock"), dialog)
    yield from pause(0.5)
    driver.screenshot(folder / "installed.png")
    assert Path(sys.modules["numba"].__file__).is_relative_to(packages)
    assert not list(packages.glob("*/numpy*"))
    finish(folder)


def survey(folder):
    folder, dock = Path(folder), plugin().dock
    yield from driver.fill_the_screen()
    yield from pick(dock.start_page.tryButton, "Boat with a multibeam, in a bay")
    yield from until(lambda: raster_cells() > 4000, "No raster grew", 240)
    yield from stop()
    yield from press(dock.pages.links.checkButton)
    yield from until(lambda: dock.link_checks.doctor.checks, "The doctor said nothing")
    yield from pause(0.2)
    driver.screenshot(folder / "doctor.png")
    report = dock.link_checks.doctor.reportText.toPlainText()
    assert "Ready to survey" in report, report
    yield from press(dock.link_checks.doctor.closeButton)
    yield from press(dock.map_bar.viewButton)
    yield from until(mesh_faces, "No mesh was built")
    yield from settle()
    yield from until(lambda: coloured_pixels(iface.mapCanvases3D()[0]) > 1000, "No mesh is drawn")
    driver.screenshot(folder / "survey.png")
    assert not iface.mainWindow().findChild(QDockWidget, "RosSurface3D").isFloating()
    yield from export(folder / "lake.tif")
    importlib.import_module("support.scene").check_against_the_scene(folder / "lake.tif", 4000)

    # A wheel brings a GDAL of its own, and neither may upset the other.
    written = sys.modules["rossurface"].process(plugin().controller.survey_project.current.folder)
    written.write(folder / "degrees.tif", folder / "contours.gpkg", out_crs="EPSG:4326")
    written.write(folder / "lake.laz")
    grid = written.grid()
    (west, north), (east, south) = grid.transform * (0, 0), grid.transform * grid.values.shape[::-1]
    shore = QgsVectorLayer(f"Polygon?crs={grid.crs.to_string()}", "shore", "memory")
    outline = QgsFeature()
    outline.setGeometry(QgsGeometry.fromRect(QgsRectangle(west, south, east, north)))
    shore.dataProvider().addFeature(outline)
    where = str(folder / "shore.gpkg"), PROJECT.transformContext()
    QgsVectorFileWriter.writeAsVectorFormatV3(
        shore, *where, QgsVectorFileWriter.SaveVectorOptions()
    )
    assert len(written.write(folder / "map.tif", shore=folder / "shore.gpkg")) == 2
    assert gdal.Open(str(folder / "degrees.tif")).GetSpatialRef().IsGeographic()
    contours = ogr.Open(str(folder / "contours.gpkg"))
    assert contours.GetLayer(0).GetFeatureCount()
    assert osr.SpatialReference().ImportFromEPSG(2056) == 0
    assert QgsCoordinateReferenceSystem("EPSG:27700").isValid()
    plugin().controller.clear()
    finish(folder)
