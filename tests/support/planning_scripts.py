"""The plan's page in the real desktop, from a polygon to a closed gap."""

import math
import threading
from pathlib import Path
from unittest import mock

import pytest
import shapely
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsGeometry,
    QgsRectangle,
    QgsSettings,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QPoint, Qt
from qgis.utils import iface

from support.desktop import (
    PROJECT,
    choose,
    click,
    do,
    export,
    finish,
    pick,
    press,
    raster_cells,
    say,
    says,
    settle,
    stop,
    type_into,
)
from tools import driver
from tools.desktop import ROOT
from tools.driver import emitted, plugin, until


def layer(name):
    return PROJECT.mapLayer(plugin().planning.layers.ids.get(name, ""))


def shapes(name, crs):
    """Of one of the plan's layers, as the map has them."""
    shown = layer(name)
    move, found = QgsCoordinateTransform(shown.crs(), crs, PROJECT), []
    for feature in shown.getFeatures():
        (geometry := feature.geometry()).transform(move)
        found.append(shapely.from_wkb(bytes(geometry.asWkb())))
    return shapely.GeometryCollection(found)


def drawn():
    planning = plugin().planning
    before_s = planning.drawn_s
    yield from until(lambda: planning.drawn_s > before_s, "The plan was not drawn")


def planned(words):
    page = plugin().dock.pages.route
    yield from until(lambda: not plugin().planning.is_planning, "No plan was made")
    assert words in page.routeLabel.text() + page.problemLabel.text(), page.routeLabel.text()
    yield from drawn()


def areas(folder):
    """In a layer of the user's, in feet, with no vehicle."""
    dock, planning = plugin().dock, plugin().planning
    page, box = dock.pages.route, dock.pages.route.chooser.box
    feet = QgsCoordinateReferenceSystem.fromProj(
        "+proj=tmerc +lat_0=45.5 +lon_0=10.65 +units=ft +datum=WGS84"
    )
    ponds = QgsVectorLayer("Polygon?field=Name:string", "ponds", "memory")
    ponds.setCrs(feet)
    ponds.setCustomProperty("skipMemoryLayersCheck", 1)
    PROJECT.addMapLayer(ponds)
    ponds.startEditing()
    pond = shapely.box(0, 0, 1000, 500) - shapely.box(400, 100, 600, 400)
    for name, shape in (("<b>Mill</b>", pond), (None, shapely.box(2000, 0, 2500, 500))):
        ponds.addFeature(driver.source("gis.planning.area_layers").feature_of(shape, name))
    ponds.commitChanges()
    assert not planning.chosen.areas
    box.setLayer(ponds)
    box.activated.emit(box.currentIndex())
    yield from press(page.selectedBox)
    yield from planned("Nothing is selected in ponds")
    controls = page.uploadButton, page.form.widget("spacing_m")
    places = [each.mapTo(dock.pages.plan.widget(), QPoint()) for each in controls]
    ponds.selectByIds([1])
    page.form.fill({"spacing_m": "15.24", "direction_deg": "0", "margin_m": "3.048"})
    yield from planned("24 survey lines")  # 20 across, of which the island cuts 4
    assert pond.buffer(-9.9).covers(shapes("Route", feet))
    assert [each["label"] for each in layer("Coverage").getFeatures()] == ["<b>Mill</b> · 4.09 ha"]
    assert [box.itemText(at) for at in range(1, box.count())] == ["ponds"]

    ponds.startEditing()
    ponds.changeGeometry(1, QgsGeometry.fromRect(QgsRectangle(0, 0, 500, 500)))
    yield from planned("10 survey lines")
    ponds.changeGeometry(1, QgsGeometry.fromWkt("POLYGON((0 0, 500 500, 500 0, 0 500, 0 0))"))
    yield from planned("not joined to the rest by water")
    assert not page.saveButton.isEnabled()
    assert "was repaired" in page.warningLabel.text()
    assert [each.mapTo(dock.pages.plan.widget(), QPoint()) for each in controls] == places
    ponds.rollBack()
    yield from planned("24 survey lines")
    ponds.startEditing()  # a second island, as a polygon of its own that is not selected
    rock = shapely.box(100, 200, 200, 300)
    ponds.addFeature(driver.source("gis.planning.area_layers").feature_of(rock, "Rock"))
    yield from planned("26 survey lines")
    assert shapes("Route", feet).distance(rock) > 9.9
    assert "Rock lies within" in page.warningLabel.text()
    ponds.rollBack()
    yield from planned("24 survey lines")
    page.form.fill({"spacing_m": "", "range_m": "5"})
    yield from planned("does not reach beyond the ground")
    assert layer("Route") is None
    assert not page.uploadButton.isEnabled()
    page.form.fill({"range_m": "100", "spacing_m": "20"})
    PROJECT.removeMapLayer(ponds)
    yield from planned("Draw an area")
    # Layers wait while the map is being drawn.
    yield from until(lambda: not PROJECT.count(), "The area's layers stayed")

    yield from press(page.openButton, choose(folder / "a.tlog"))
    yield from says("is not an area file")
    yield from press(page.openButton, choose(folder / "fenced.plan"))
    yield from planned("survey lines")
    (survey,) = planning.chosen.areas
    assert (survey.name, survey.keep_out.is_empty) == ("Survey 1", False)
    page.form.pick.trigger()
    middle = iface.mapCanvas().center()
    yield from click(middle.x() - 30, middle.y())
    yield from planned("survey lines")
    launch = page.form.value("launch")
    assert survey.shape.contains(shapely.Point(launch[::-1]))
    yield from press(page.saveButton, choose(folder / "lanes"))
    assert (folder / "lanes.waypoints").read_text().startswith("QGC WPL 110")

    headline = planning.plan.headline
    assert PROJECT.write(str(folder / "site.qgz"))
    yield from do(iface.newProject)
    yield from planned("Draw an area")
    assert page.form.value("launch") is None
    assert QgsSettings().value("rossurface/plan_v1/launch") == ""
    yield from do(lambda: iface.addProject(str(folder / "site.qgz")))
    yield from planned(headline)
    assert page.form.value("launch") == launch
    assert layer("Route").featureCount()
    yield from do(lambda: iface.addProject(str(ROOT / "tests/data/project-format-1.qgs")))
    assert (page.form.value("launch"), page.form.value("level_m")) == ((45.5, 10.65), 65)
    yield from do(iface.newProject)


def loop(folder):
    dock, planning, folder = plugin().dock, plugin().planning, Path(folder)
    page, canvas = dock.pages.route, iface.mapCanvas()
    yield from driver.fill_the_screen()
    dock.show_page(page)
    yield from areas(folder)

    # As in conftest.py: a busy computer must not decide what the surface holds.
    mock.patch.object(driver.source("sources.links.event_queue"), "_LATE_S", math.inf).start()
    dock.simulation.speed = 5
    yield from pick(dock.start_page.tryButton, "Boat that waits")
    yield from until(lambda: raster_cells() > 20 and not canvas.isDrawing(), "No raster grew")
    boat, crs = plugin().controller.status.vehicle, PROJECT.crs()
    canvas.setExtent(QgsRectangle(boat.x - 60, boat.y - 60, boat.x + 90, boat.y + 70))
    yield from press(page.drawButton)
    for east, north in ((-10, -10), (40, -10), (40, 30), (-10, 30)):
        yield from click(boat.x + east, boat.y + north)
    yield from click(boat.x, boat.y, Qt.MouseButton.RightButton)
    yield from until(lambda: planning.watch.count.areas, "The drawn area was not counted")
    assert not planning.chosen.layer.isEditable()
    assert planning.chosen.areas[0].area_m2 == pytest.approx(2000, rel=0.03)

    # One line, which the swath is too narrow for.
    page.form.fill({"spacing_m": "60", "direction_deg": "90", "speed_m_s": "5", "go_home": "off"})
    yield from planned("1 survey line")
    yield from press(page.uploadButton, say("Cancel"))
    yield from press(page.downloadButton)
    yield from until(lambda: "has 0 waypoints" in page.outcomeLabel.text(), "No download")
    yield from run_the_plan(page, crs, "Upload with fence")
    assert "and the fence" in page._outcome.text
    yield from until(lambda: "has finished" in page.outcomeLabel.text(), "No word of its end")
    # The boat stops short of the area's edge, and the strip of under 3 m beyond it is a true gap.
    line = shapely.LineString([(boat.x - 5, boat.y + 10), (boat.x + 32, boat.y + 10)])
    yield from until(lambda: shapes("Gaps", crs).distance(line) > 5, "Gaps stayed on the line")
    before = planning.watch.count.areas[0]
    assert "in gaps of 1.5\u00a0m or wider" in page.coverageLabel.text()  # as in the report
    assert 0.4 < before.drawn < 0.99
    assert dock.map_bar.coverage.text.startswith(before.shares)
    yield from drawn()
    gaps = shapes("Gaps", crs)
    assert 50 < gaps.area < (1 - before.measured) * before.area_m2
    assert gaps.distance(shapely.Point(boat.x + 20, boat.y + 10)) > 10  # none under the line

    # By default the boat returns, and its turn measures the margin beyond the last run's end.
    page.form.fill({"spacing_m": "14", "go_home": "on"})
    yield from press(page.infillButton)
    yield from planned("infill run")
    assert page.outcomeLabel.text() == "This route has not been uploaded."
    yield from run_the_plan(page, crs)
    yield from until(lambda: shapes("Gaps", crs).area < gaps.area / 10, "A gap stayed")
    yield from until(lambda: "#0b4d1e" in dock.pages.status.statusLabel.text(), "It is not green")

    yield from stop()
    for turned_to, is_shown in ((dock.pages.clean, False), (dock.pages.plan, True)):
        dock.show_page(turned_to)
        assert PROJECT.layerTreeRoot().findLayer(layer("Route")).isVisible() == is_shown
    yield from export(folder / "bay.tif")
    yield from settle()
    yield from until(lambda: planning.watch.is_settled, "The count went on")
    last = planning.watch.count.areas[0]
    yield from press(dock.clearButton, say("Discard"))
    yield from until(lambda: layer("Gaps") is None, "The gaps outlived their surface")
    yield from type_into(page.form.widget("surface"), str(folder / "bay.tif"))
    yield from until(lambda: dock.map_bar.coverage.text, "The file was not counted")
    (filed,) = planning.watch.count.areas
    assert (filed.measured, filed.drawn, filed.dense) == (last.measured, last.drawn, last.dense)

    # With no survey running, on a link of its own.
    page.form.fill({"spacing_m": "2", "direction_deg": "0"})
    yield from planned("survey lines")
    yield from cancel_an_upload(page)
    yield from until(lambda: "now incomplete" in page.outcomeLabel.text(), "No word of it")
    assert iface.messageBar().currentItem().level() == Qgis.MessageLevel.Critical
    recordings = Path(plugin().controller.settings.recordings)
    yield from press(dock.endButton)
    assert not page.outcomeLabel.text()
    assert list(recordings.glob("*/journal.jsonl"))
    (offer,) = (each for each in iface.messageBar().items() if "is kept in" in each.text())
    yield from press(offer.widget())
    assert not recordings.exists()
    finish(folder)


def cancel_an_upload(page):
    """Its thread is held part of the way through, or it might be done before the click."""
    begun, clicked = threading.Event(), threading.Event()
    note = page.transfers._note_progress

    def hold(share):
        note(share)
        if share > 0.1:
            begun.set()
            clicked.wait()

    with mock.patch.object(page.transfers, "_note_progress", hold):
        yield from press(page.uploadButton, say("Upload"))
        yield from until(begun.is_set, "No upload began")
        assert page.transfers.progress > 0.1
        yield from press(page.cancelButton)
        clicked.set()


def run_the_plan(page, crs, answer="Upload"):
    def place():
        boat = plugin().controller.status.vehicle
        return shapely.Point(boat.x, boat.y)

    start = place()
    yield from press(page.uploadButton, say(answer))
    yield from until(lambda: "verified" in page.outcomeLabel.text(), "No upload")
    yield from until(lambda: layer("Vehicle's mission"), "The mission was not shown")
    yield from drawn()
    mission = shapes("Vehicle's mission", crs)
    assert shapes("Route", crs).buffer(0.05).covers(mission)
    end = shapely.Point(shapely.get_coordinates(mission)[-1])

    def is_running():
        return plugin().controller.missions._autopilot.is_running

    # On a busy computer, the whole run may be over by now.
    yield from until(lambda: is_running() or start.distance(place()) > 5, "It did not set off")
    yield from until(lambda: end.distance(place()) < 2 and not is_running(), "It did not get there")
    yield from emitted(plugin().display.painted, "Nothing more was painted")
    yield from emitted(plugin().planning.changed, "Nothing more was counted", 2)
