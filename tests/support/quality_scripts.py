"""The IHO order, the objects and the report, as steps of a desktop that has a surface."""

import html

import numpy as np
from qgis.core import QgsVector3D, QgsVectorLayer
from qgis.PyQt.QtCore import QObject, Qt, QUrl, pyqtSlot
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtTest import QTest
from qgis.utils import iface

from rossurface_plugin.surface.grades import CellGrade
from support.desktop import PROJECT, choose, open_files, press, says, settle, state
from support.shoals import lanes
from support.voyage import EPOCH, Voyage
from tools.driver import plugin, until


class Browser(QObject):
    def __init__(self):
        super().__init__()
        self.opened = []

    @pyqtSlot(QUrl)
    def show(self, url):
        self.opened.append(url.toLocalFile())


def checked():
    watch = plugin().dock.quality
    yield from until(lambda: watch.is_current and watch.findings, "Nothing was checked")


def order_and_report(folder):
    """The survey is of a plane, with a plain GPS."""
    dock, browser = plugin().dock, Browser()
    page = dock.pages.order
    dock.show_page(page)
    for order, share in (("2", "100 %"), ("exclusive", "0 %")):
        dock.form.fill({"order": order})
        yield from checked()
        assert page.horizontalBar.text() == f"{share} meet the horizontal limit"
    assert not dock.map_bar.rebuildButton.isVisible()
    assert dock.pages.objects.objectsLabel.text() == "Objects found: 0"
    QDesktopServices.setUrlHandler("file", browser, "show")
    yield from press(dock.pages.report, choose(folder / "report"))
    yield from until(lambda: browser.opened, "No report was opened")
    QDesktopServices.unsetUrlHandler("file")
    assert browser.opened == [str(folder / "report.html")]
    assert "Exclusive Order" in html.unescape((folder / "report.html").read_text(encoding="utf-8"))
    yield from press(page.showButton)
    yield from until(lambda: dock.map_bar.legend.texts[1] == "IHO order", "No look of the order")
    yield from settle()
    tiles = plugin().display.layers.tiles
    grades = np.array([tiles[key].values for key in tiles])
    assert np.nanmin(grades) >= CellGrade.HORIZONTAL


def a_block_on_the_bed(folder):
    page, canvas = plugin().dock.pages.objects, iface.mapCanvas()
    east, north = np.mgrid[-12:12:0.8, -12:12:0.8].reshape(2, -1)
    depths = 20 - 2 * ((np.abs(east) < 3) & (np.abs(north) < 2))
    rows = np.column_stack([*Voyage().to_degrees(east, north), depths])
    np.savetxt(folder / "block.csv", rows, "%.8f", ",", header="lon,lat,depth", comments="")
    plugin().controller.clear()
    plugin().dock.form.fill({"lever_frd": "0,0,0"})
    yield from open_files(folder / "block.csv")
    yield from until(lambda: state() == "Built", "The table was not read")
    yield from settle()
    plugin().dock.show_page(page)
    yield from checked()
    yield from until(lambda: PROJECT.mapLayersByName("Objects"), "No layer of objects")
    (layer,), rows = PROJECT.mapLayersByName("Objects"), page.objectList
    assert layer.featureCount() == rows.topLevelItemCount() == 1
    assert rows.topLevelItem(0).text(1) == "18.00 m"
    canvas.zoomScale(1e5)
    plugin().dock.view_form.fill({"follow": "off"})
    (view,) = iface.mapCanvases3D()
    camera = view.cameraController()
    camera.setLookingAtPoint(QgsVector3D(500, 500, 0), 900, 0, 0)
    first = rows.visualItemRect(rows.topLevelItem(0)).center()
    QTest.mouseClick(rows.viewport(), Qt.MouseButton.LeftButton, pos=first)
    top = next(layer.getFeatures()).geometry().centroid().asPoint()
    assert canvas.extent().contains(canvas.mapSettings().layerToMapCoordinates(layer, top))
    assert canvas.scale() < 1000
    aim = view.mapSettings().worldToMapCoordinates(camera.lookingAtPoint())
    assert top.distance(aim.x(), aim.y()) < 4
    assert abs(aim.z() + 2 * 18) < 0.1  # a new job has no water level, and heights are doubled
    assert camera.distance() < 100
    yield from press(page.saveButton, choose(folder / "objects"))
    assert QgsVectorLayer(str(folder / "objects.geojson")).featureCount() == 1
    yield from press(plugin().dock.pages.reject.timeButton)
    yield from says("have no times")
    plugin().controller.clear()
    yield from until(lambda: not PROJECT.mapLayersByName("Objects"), "The objects stayed")


def an_unconfirmed_shoal(folder):
    """A single beam crosses a wreck on three lines, and has two ragged pings on another."""
    page = plugin().dock.pages.objects
    east, north = lanes(9, 3.0, 1.0).T
    depths = np.where((np.abs(east - 6) < 4) & (np.abs(north - 20) < 1.5), 2.5, 6.0)
    depths[np.flatnonzero((east == 18) & (north > 30))[:2]] = 1.4, 2.3
    times_s = EPOCH + np.arange(len(depths))
    rows = np.column_stack([times_s, *Voyage().to_degrees(east, north), depths])
    np.savetxt(folder / "shoal.csv", rows, "%.8f", ",", header="time,lon,lat,depth", comments="")
    yield from open_files(folder / "shoal.csv")
    yield from until(lambda: state() == "Built", "The table was not read")
    yield from settle()
    plugin().dock.show_page(page)
    yield from checked()
    yield from until(lambda: PROJECT.mapLayersByName("Objects"), "No layer of objects")
    (layer,), last = PROJECT.mapLayersByName("Objects"), page.objectList.topLevelItem(1)
    assert page.objectsLabel.text() == "Objects: 1, and 1 unconfirmed"
    assert (last.text(0), last.text(1)) == ("2 ?", "1.40 m")
    assert "spike filter" in last.toolTip(1)
    assert [each["status"] for each in layer.getFeatures()] == ["confirmed", "unconfirmed"]

    # The dialog opens on the table's last minute, which has a row each second.
    yield from press(plugin().dock.pages.reject.timeButton, lambda dialog: dialog.accept())
    yield from until(lambda: state() == "Built" and rejected() == 61, "Not the last minute")


def rejected():
    status = plugin().controller.status
    return status and {why.label: n for why, n in status.points.items()}["rejected"]
