"""Follows docs/tutorial-dredging.md, and then tries the rest of volumes and sections."""

from pathlib import Path

import numpy as np
import pytest
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsLineString,
    QgsPoint,
    QgsProfileRequest,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QDesktopServices
from qgis.utils import iface

from support.desktop import (
    PROJECT,
    choose,
    click,
    do,
    export,
    finish,
    open_files,
    pick,
    pixels,
    press,
    reach,
    say,
    says,
    settle,
    start,
    stop,
    type_into,
)
from support.earthworks import SAMPLE_MIDDLE, after_dredging, before_dredging, write_ground
from support.lakes import Spot
from support.processing_scripts import run, tool
from support.quality_scripts import Browser
from tools import driver
from tools.driver import plugin, until

SAMPLES = Path(__file__).parents[2] / "docs" / "samples"
CHANNEL = SAMPLES / "dredging-channel.geojson"


def true_above_m3(ground):
    x, y = np.meshgrid(np.arange(-49.95, 50, 0.1), np.arange(-19.95, 20, 0.1))
    return np.maximum(ground(x, y) + 4 - np.maximum(np.abs(y) - 8, 0) / 3, 0).sum() / 100


def opened(name, water_level):
    dock, controller = plugin().dock, plugin().controller
    yield from open_files(SAMPLES / name)
    yield from until(lambda: controller.has_surface and not controller.is_running, "No surface")
    yield from type_into(dock.form.widget("water_level_m"), water_level)
    yield from until(lambda: controller.status.water_level_m == float(water_level), "No level")
    yield from until(lambda: controller.has_surface and not controller.is_running, "No surface")
    yield from until(lambda: plugin().display.layers, "No layers")
    yield from settle()


def from_the_menu(field, label, answer=None):
    reach(field.widget)
    field.menu.aboutToShow.emit()
    (action,) = (each for each in field.menu.actions() if each.text().startswith(label))
    yield from do(action.trigger, answer)


def measured(box, answer=None):
    box.result = None
    yield from press(box.measureButton, answer)
    yield from until(lambda: box.result and box.measureButton.isEnabled(), "Nothing was measured")


def saved(box, path):
    yield from press(box.saveButton, choose(path))
    yield from until(lambda: path.exists() and box.saveButton.isEnabled(), f"No {path.name}", 60)


def export_drawing(path):
    yield from press(plugin().dock.pages.exporter.exportButton, choose(path))
    yield from until(lambda: path.exists() and not plugin().exports.is_busy, "No drawing")


def picture(path, widget):
    iface.messageBar().clearWidgets()
    reach(widget)
    yield from driver.pause(0.6)
    reach(widget)
    yield from driver.pause(0.2)
    driver.screenshot(path)


def is_in_view(widget):
    return widget.visibleRegion().boundingRect() == widget.rect()


def drawn_kinds():
    layer = PROJECT.mapLayer(plugin().dock.pages.volumes.outlines.id)
    return [] if layer is None else [each["kind"] for each in layer.getFeatures()]


def red_pixels():
    rgb = pixels(iface.mapCanvas())
    return int(((rgb[:, 0] > 150) & (rgb[:, 1] < 90) & (rgb[:, 2] < 90)).sum())


def the_tutorial(folder):
    pages = plugin().dock.pages
    volumes, form, watch = pages.volumes, pages.volumes.form, pages.grade.watch
    yield from opened("dredging-before.csv", "0.6")
    yield from export(folder / "before.tif")
    yield from pick(pages.jobs, "New job", say("Discard"))
    yield from opened("dredging-after.csv", "0.2")

    yield from type_into(pages.sheet.form.widget("title"), "Approach channel")
    yield from type_into(form.widget("against"), str(folder / "before.tif"))
    yield from from_the_menu(form.shapes["design"], "Open a file", choose(CHANNEL))
    for name, text in (
        ("against_shift", "0"),
        ("uncertainty", "0.1"),
        ("against_uncertainty", "0.1"),
    ):
        yield from type_into(form.widget(name), text)
    yield from until(lambda: watch.count and watch.is_settled, "Nothing was counted")
    yield from until(lambda: red_pixels() > 500, "The map does not show what is above grade")
    assert "100 % of the design is surveyed" in pages.grade.text()
    yield from measured(volumes)
    found, left_m3 = volumes.result.total, true_above_m3(after_dredging)
    assert not volumes.result.warnings
    assert volumes.summaryLabel.text().startswith("Removed since before.tif: 3,2")
    yield from until(lambda: is_in_view(volumes.summaryLabel), "The result is out of view")
    assert drawn_kinds() == ["centre", "design"]
    assert found.difference.above.m3 == pytest.approx(left_m3, rel=0.06)
    assert watch.count.above.m3 == pytest.approx(left_m3, rel=0.06)
    removed_m3 = true_above_m3(before_dredging) - left_m3
    assert found.dredged.above_design.m3 == pytest.approx(removed_m3, rel=0.01)
    yield from picture(folder / "volumes.png", volumes.summaryLabel)
    place = pages.deliver.verticalScrollBar().value()
    yield from saved(volumes, folder / "volumes.pdf")
    assert pages.deliver.verticalScrollBar().value() == place

    yield from measured(pages.sections)
    assert len(pages.sections.result.sections) == 11
    pages.sections.stationBar.setValue(7)
    assert pages.sections.areasLabel.text().startswith("0+070 · Above design")
    yield from picture(folder / "sections.png", pages.sections.areasLabel)
    yield from saved(pages.sections, folder / "sections.pdf")
    assert all((folder / name).exists() for name in ("volumes.csv", "sections.csv", "sections.dxf"))
    yield from type_into(plugin().dock.export_form.widget("depth_level_m"), "0")
    yield from export_drawing(folder / "plan.dxf")
    assert "depths below that datum" in (folder / "plan.dxf").read_text("utf-8")
    plugin().dock.export_form.fill({"depth_level_m": ""})
    yield from press(pages.report, choose(folder / "report.html"))
    yield from until(lambda: (folder / "report.html").exists(), "No report", 90)
    assert plugin().controller.section("volumes")["design"] == CHANNEL
    plugin().dock.job_keeper.save_as(folder / "dredging.rsjob")


def profile_of(layer):
    """Returns the heights that QGIS's Elevation Profile gets, across the channel."""
    request = QgsProfileRequest(
        QgsLineString([QgsPoint(*SAMPLE_MIDDLE + (-21, y)) for y in (-19, 19)])
    )
    request.setCrs(QgsCoordinateReferenceSystem("EPSG:32632"))
    assert layer.elevationProperties().showByDefaultInElevationProfilePlots()
    generator = layer.createProfileGenerator(request)
    assert generator.generateProfile()
    return list(generator.takeResults().distanceToHeightMap().values())


def the_other_ways(folder):
    dock, pages = plugin().dock, plugin().dock.pages
    form, sections = pages.volumes.form, pages.sections
    yield from export(folder / "after.tif")
    live = PROJECT.mapLayer(plugin().display.layers.map.ids["Colours"])
    for layer in (live, QgsRasterLayer(str(folder / "after.tif"))):
        heights = profile_of(layer)
        assert np.nanmin(heights) == pytest.approx(-4.2, abs=0.06)
        assert -2.5 < np.nanmax(heights) < -2

    yield from press(sections.drawButton)
    for x in (-40, 40):
        yield from click(*SAMPLE_MIDDLE + (x, -3))
    yield from click(*SAMPLE_MIDDLE, Qt.MouseButton.RightButton)
    yield from until(lambda: sections.result and len(sections.result.sections) == 1, "No section")
    assert sections.result.sections[0].offsets_m[-1] == pytest.approx(80, abs=1)
    assert form.widget("line").text() == "Shapes in the job: 1"

    # The dock's unit changes the numbers that were typed, and not what they mean.
    yield from type_into(form.widget("overdredge"), "0.3048")
    yield from measured(pages.volumes)
    above_m3 = pages.volumes.result.total.difference.above.m3
    dock.export_form.fill({"units": "ft"})
    assert (form.value("overdredge"), pages.volumes.result) == (1, None)
    yield from measured(pages.volumes)
    assert pages.volumes.result.total.difference.above.m3 == pytest.approx(above_m3)
    yield from until(lambda: "yd³" in pages.grade.text(), "The grade is not in feet")
    dock.export_form.fill({"units": ""})

    yield from measured(pages.reservoir)
    assert "The sediment since before.tif is −" in pages.reservoir.summaryLabel.text()
    yield from picture(folder / "sediment.png", pages.reservoir.plot)

    PROJECT.addMapLayer(design := QgsVectorLayer(str(CHANNEL), "Channel"))
    given = {"SURFACE": folder / "after.tif", "AGAINST": folder / "before.tif"}
    results, log = yield from run(tool("volume"), **given, DESIGN=design.id(), CSV=folder / "v.csv")
    assert results["ABOVE_M3"] == pytest.approx(above_m3, rel=1e-3), log
    results, log = yield from run(tool("sections"), **given, DESIGN=CHANNEL, DXF=folder / "s.dxf")
    assert results and (folder / "s.dxf").exists(), log
    results, log = yield from run(tool("capacity"), **given, FULL_LEVEL=0)
    assert results["SEDIMENT_M3"] < -3000, log
    design.selectAll()
    yield from from_the_menu(form.shapes["design"], "Channel")
    yield from measured(pages.volumes)
    assert pages.volumes.result.total.difference.above.m3 == pytest.approx(above_m3, rel=1e-3)


def while_the_boat_runs(folder):
    pages = plugin().dock.pages
    yield from pick(pages.jobs, "New job", say("Discard"))
    form, watch = pages.volumes.form, pages.grade.watch
    assert form.value("design") is None
    with driver.simulated_boat(4) as settings:
        form.fill({"depth": "40"})
        yield from start(settings)
        yield from until(lambda: watch.count and watch.count.above.m3 > 0, "Nothing is above grade")
        first_m3 = watch.count.above.m3
        yield from until(lambda: watch.count.above.m3 > 1.2 * first_m3, "The volume did not grow")
        yield from picture(folder / "live.png", pages.grade)
        assert PROJECT.mapLayer(watch.layer_id).featureCount()
        yield from stop()
    controller = plugin().controller
    if controller.status.is_thinned:  # by a busy computer; Measure would use the whole recording
        controller.correct(controller.settings, set())
        yield from until(lambda: not controller.is_running and controller.has_surface, "No rebuild")
        yield from until(
            lambda: plugin().display.layers and not controller.status.is_thinned,
            "It is still thinned",
        )
    yield from settle()
    yield from until(lambda: watch.is_settled, "The count did not settle")
    yield from measured(pages.volumes)
    whole = pages.volumes.result.total.difference.above
    assert watch.count.above.m3 == pytest.approx(whole.m3, rel=0.005)

    on_the_day = {"VERTICAL_REFERENCE": "metres above the water surface"}
    far = write_ground(folder / "far.tif", lambda x, y: 0, 8, spot=Spot(46, 10), **on_the_day)
    form.fill({"against": str(far), "depth": ""})
    yield from press(pages.volumes.measureButton, say("They are the same"))
    yield from says("has no data where")
    assert form.value("against_shift") == 0
    yield from until(lambda: PROJECT.mapLayer(watch.layer_id) is None, "The layer stayed")


def dredging(folder):
    folder, browser = Path(folder), Browser()
    QDesktopServices.setUrlHandler("file", browser, "show")
    yield from driver.fill_the_screen()
    yield from the_tutorial(folder)
    yield from the_other_ways(folder)
    yield from while_the_boat_runs(folder)
    QDesktopServices.unsetUrlHandler("file")
    finish(folder)
