"""Follows docs/tutorial-map.md, and then tries the rest of the Deliver page."""

import subprocess
from pathlib import Path

import pytest
from qgis.core import QgsLayoutPoint, QgsPointXY, QgsProject
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import QApplication, QLineEdit
from qgis.utils import iface

from support.desktop import (
    PROJECT,
    choose,
    click,
    finish,
    open_files,
    pick,
    press,
    reach,
    say,
    select,
    settle,
    type_into,
)
from support.quality_scripts import Browser
from support.volume_scripts import drawn_kinds, export_drawing, from_the_menu, measured, saved
from support.volume_scripts import picture as picture_of
from tools import driver
from tools.driver import plugin, until

SAMPLES = Path(__file__).parents[2] / "docs" / "samples"


def make_sheet(pdf):
    browser = Browser()
    QDesktopServices.setUrlHandler("file", browser, "show")
    yield from press(plugin().dock.pages.sheet.makeButton, choose(pdf.with_suffix("")))
    yield from until(lambda: browser.opened, "No sheet was opened", 60)
    QDesktopServices.unsetUrlHandler("file")
    assert browser.opened == [str(pdf)]


def layouts():
    return {each.name(): each for each in PROJECT.layoutManager().printLayouts()}


def from_the_list(name, label):
    box = plugin().dock.export_form.widget(name)
    box.opening.emit()
    yield from select(box, label)


def the_tutorial(folder):
    dock, controller, form = plugin().dock, plugin().controller, plugin().dock.pages.sheet.form
    yield from open_files(SAMPLES / "pond.csv")
    yield from until(lambda: controller.has_surface and not controller.is_running, "No surface")
    yield from until(lambda: dock.map_bar.legend.texts[2], "No legend")
    yield from settle()
    metric_legend = dock.map_bar.legend.texts
    yield from from_the_list("out_crs", "NAD83 / North Carolina (ftUS)")
    yield from from_the_list("vertical_crs", "NAVD88 height (ftUS)")
    yield from type_into(dock.form.widget("water_level_m"), "312")
    yield from until(
        lambda: controller.status.water_level_m and not controller.is_running, "No level"
    )
    yield from until(lambda: plugin().display.layers, "No layers")
    yield from type_into(form.widget("title"), "Mill Pond")
    yield from type_into(form.widget("client"), "Mill Pond Association")
    yield from type_into(form.widget("equipment"), "200 kHz echo sounder")

    reservoir, browser = dock.pages.reservoir, Browser()
    shore = reservoir.form.shapes["shore"]
    yield from from_the_menu(shore, "Open a file", choose(SAMPLES / "pond.geojson"))
    yield from until(lambda: drawn_kinds() == ["shore"], "The map does not show the shore")
    yield from measured(reservoir)
    assert reservoir.summaryLabel.text().startswith("At 312.00 ft, the reservoir holds 78.4 ±")
    yield from picture_of(folder / "reservoir.png", reservoir.summaryLabel)
    QDesktopServices.setUrlHandler("file", browser, "show")
    yield from saved(reservoir, folder / "capacity.pdf")
    yield from make_sheet(folder / "pond.pdf")
    assert controller.section("sheet")["client"] == "Mill Pond Association"
    assert layouts()["pond"].referenceMap().scale() == pytest.approx(960, rel=1e-3)
    assert not any("transform" in each.text() for each in iface.messageBar().items())
    yield from export_drawing(folder / "pond.dxf")
    return metric_legend


def a_dam():
    """It is drawn across the pond's east end, where the bank was taken to rise to the water."""
    dock, reservoir = plugin().dock, plugin().dock.pages.reservoir
    with_a_bank_m3 = reservoir.result.stages[-1].capacity.m3
    box = PROJECT.mapLayer(dock.pages.volumes.outlines.id).extent()
    east, south, north = box.xMaximum() + 5, box.yMinimum(), box.yMaximum()
    yield from from_the_menu(dock.export_form.dams, "Draw a polygon")
    for corner in ((east, south), (east, north), (east - 60, north), (east - 60, south)):
        yield from click(*corner)
    yield from click(east, south, Qt.MouseButton.RightButton)
    yield from until(lambda: drawn_kinds() == ["shore", "dam"], "The map does not show the dam")
    assert reservoir.result is None
    yield from measured(reservoir)
    assert 200 < reservoir.result.stages[-1].capacity.m3 - with_a_bank_m3 < 2000
    yield from from_the_menu(dock.export_form.dams, "None")
    yield from until(lambda: drawn_kinds() == ["shore"], "The dam stayed on the map")


def the_dock_in_feet(folder, metric_legend):
    dock, display = plugin().dock, plugin().display
    settings = dock.form.values()
    dock.view_form.fill({"contours": "on"})
    yield from until(lambda: PROJECT.mapLayer(display.layers.map.ids["Contours"]), "No contours")
    yield from settle()
    deepest_m, deepest_ft = (
        float(each[2].split()[0]) for each in (metric_legend, dock.map_bar.legend.texts)
    )
    assert deepest_ft.is_integer()
    assert 0 <= deepest_ft - deepest_m / 0.3048 < 2
    contours = PROJECT.mapLayer(display.layers.map.ids["Contours"])
    assert contours.name() == "Contours, every 2 ft"
    assert contours.renderer().contourInterval() == pytest.approx(0.6096, abs=1e-5)
    assert "acres" in dock.status_banner.countLabel.text()
    iface.mapCanvas().xyCoordinates.emit(QgsPointXY(iface.mapCanvas().center()))
    assert " ft" in display.cursor.label.text()
    assert dock.form.values() == settings
    yield from type_into(dock.form.widget("object_m"), "2")
    assert dock.form.value("object_m") == pytest.approx(0.6096, abs=1e-5)
    assert plugin().controller.section("export") == {
        "out_crs": "EPSG:2264",
        "vertical_crs": "EPSG:6360",
    }

    layers = len(PROJECT.mapLayers())
    dock.pages.sheet.form.fill({"paper": "letter", "equipment": "echo sounder [% 1 + 1 %]"})
    yield from make_sheet(folder / "pond.pdf")
    assert (list(layouts()), len(PROJECT.mapLayers())) == (["pond"], layers)
    assert layouts()["pond"].referenceMap().scale() == pytest.approx(1800, rel=1e-3)
    (folder / "feet.pdf").write_bytes((folder / "pond.pdf").read_bytes())


def a_site_grid_and_an_edited_sheet(folder):
    dock, box = plugin().dock, plugin().dock.pages.coordinates
    yield from type_into(dock.export_form.widget("site_grid"), str(folder / "control.csv"))
    assert "not both" in box.problemLabel.text()
    dock.export_form.fill({"out_crs": "", "vertical_crs": ""})
    assert (box.residualList.topLevelItemCount(), box.problemLabel.isVisible()) == (4, False)
    assert dock.form.widget("object_m").findChild(QLineEdit).text() == "0.6096012"
    reach(box)
    yield from driver.pause(0.3)
    driver.screenshot(folder / "site-grid.png")

    yield from press(dock.pages.sheet.editButton)
    (designer,) = iface.openLayoutDesigners()
    edited = designer.layout()
    edited.undoStack().beginCommand(title := edited.itemById("Title"), "Move")
    title.attemptMove(QgsLayoutPoint(20, 20))
    edited.undoStack().endCommand()
    designer.close()
    yield from make_sheet(folder / "pond.pdf")
    assert list(layouts()) == ["pond", "pond 2"]
    assert (folder / "pond-layers2" / "map.gpkg").exists()


def the_tools(folder):
    import processing

    fit = processing.run("rossurface:sitegrid", {"SITE_GRID": str(folder / "control.csv")})
    assert fit["RMS"] < 0.001
    given = {"INPUT": str(SAMPLES / "pond.csv"), "PAPER": "a4", "UNITS": "ft", "CONTOURS": "plain"}
    made = processing.run("rossurface:sheet", given | {"OUTPUT": str(folder / "tool.pdf")})
    assert Path(made["OUTPUT"]).exists()
    assert "tool" in layouts()
    yield


def the_saved_project(folder):
    assert PROJECT.write(str(folder / "pond.qgz"))
    (other := QgsProject()).read(str(folder / "pond.qgz"))
    shown = [each.referenceMap().layers() for each in other.layoutManager().printLayouts()]
    assert [len(layers) for layers in shown] == [4, 4, 4]
    assert all(layer.isValid() for layers in shown for layer in layers)
    other.clear()
    dock, controller = plugin().dock, plugin().controller
    controller.set_section("export", {"units": "ft", "vertical_crs": "EPSG:5703"})
    controller.set_section("sheet", {})
    controller.job_replaced.emit()
    assert dock.export_form.widget("vertical_crs").currentText() == "NAVD88 height · EPSG:5703"
    assert (dock.export_form.values().unit.key, dock.export_form.value("site_grid")) == ("ft", None)
    assert [dock.pages.sheet.form.value(name) for name in ("client", "paper")] == [None, "letter"]
    yield


def the_next_job_is_far_away():
    """The sheets' layers are still in the project, and QGIS must not ask how to shift them."""
    yield from pick(plugin().dock.pages.jobs, "New job", say("Discard"))
    yield from open_files(SAMPLES / "dredging-before.csv")
    yield from until(lambda: PROJECT.crs().authid() == "EPSG:32632", "The map kept the old CRS")
    assert QApplication.activeModalWidget() is None
    yield from until(lambda: not plugin().controller.is_running, "The survey was not built")


def picture(folder):
    """The manual's pictures of the capacity and the sheet."""
    yield from driver.fill_the_screen()
    yield from the_tutorial(folder := Path(folder))
    options = "-scale-to", "1500", "-png", "-singlefile"
    subprocess.run(["pdftoppm", *options, folder / "pond.pdf", folder / "sheet"], check=True)
    finish(folder)


def deliver(folder):
    folder = Path(folder)
    yield from driver.fill_the_screen()
    metric_legend = yield from the_tutorial(folder)
    yield from a_dam()
    yield from the_dock_in_feet(folder, metric_legend)
    yield from a_site_grid_and_an_edited_sheet(folder)
    yield from the_tools(folder)
    yield from the_saved_project(folder)
    yield from the_next_job_is_far_away()
    finish(folder)
