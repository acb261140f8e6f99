"""The console in the real desktop: changes mid-survey, the alarm, the scope, and the views."""

import json
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import qgis.utils
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsPointXY,
    QgsSettings,
)
from qgis.PyQt.QtCore import QCoreApplication
from qgis.PyQt.QtGui import QColor, QImage
from qgis.PyQt.QtTest import QTest
from qgis.utils import iface
from websockets.sync.client import connect

from support.backscatter_scripts import multibeam
from support.desktop import (
    PROJECT,
    choose,
    finish,
    mesh_faces,
    open_files,
    pick,
    pixels,
    press,
    press_start,
    raster_cells,
    say,
    says,
    select,
    settle,
    state,
    type_into,
)
from support.links import Rosbridge, free_port
from support.quality_scripts import a_block_on_the_bed, an_unconfirmed_shoal, order_and_report
from support.voyage import Voyage
from tools import driver
from tools.desktop import PLUGIN
from tools.driver import plugin, until


def call(url, service):
    with connect(url, proxy=None) as link:
        link.send(json.dumps({"op": "call_service", "id": "1", "service": service}))
        assert json.loads(link.recv(10))["result"]


def is_mostly(view, colour):
    rgb = QColor(colour).getRgb()[:3]
    yield from until(lambda: all(np.median(pixels(view), axis=0) == rgb), f"{view} is not {colour}")


def simulation(folder):
    dock, controller, folder = plugin().dock, plugin().controller, Path(folder)
    form, bar = dock.form, iface.messageBar()
    yield from driver.fill_the_screen()
    form.fill({"lever_frd": "7,0,0"})
    yield from pick(dock.start_page.tryButton, "At ×5")
    yield from until(dock.start_page.tryButton.menu().isVisible, "The menu did not come back")
    dock.start_page.tryButton.menu().close()
    yield from pick(dock.start_page.tryButton, "Boat with a multibeam, in a bay")
    yield from until(lambda: raster_cells() > 2000, "No raster grew")
    assert "simulated" in dock.status_banner.countLabel.text()
    for words in ("connected to ws://", "LaserScan", "msg/s", "tiles", "cells filled", "×5.0"):
        yield from until(lambda w=words: w in dock.pages.status.statusLabel.text(), f"No {words}")

    window, cells = iface.mainWindow(), controller.status.cells
    window.hide()  # with no window manager, the nearest there is to being minimised
    yield from until(lambda: controller.status.cells > cells + 2000, "It stood still while hidden")
    window.show()

    QgsSettings().setValue("rossurface/sweep_folder", str(folder))
    dock.show_page(dock.pages.scope)
    plot = dock.pages.scope.plot
    yield from until(lambda: len(plot.scope.traces) == 8, "The scope stayed empty")
    yield from is_mostly(plot, "#06280f")
    assert plot.scope.readings[0] == "256 samples"
    assert plot.scope.top == "up, from astern"
    assert plot.scope.traces[-1].kept[:, 1].max() < -3
    assert plot.scope.readings[2].endswith(" V")
    for key in "ssS":
        QTest.keyClick(plot, key)
    saved = sorted(path.name for path in folder.glob("sweep-*"))
    assert saved == ["sweep-0001.csv", "sweep-0001.png", "sweep-0002.png"]

    call(controller.settings.ros_url, "/stop_motor")
    yield from until(lambda: state() == "No data", "The silence went unnoticed")
    (alarm,) = (item for item in bar.items() if item.level() == Qgis.MessageLevel.Critical)
    assert "No more data is being added" in alarm.text()
    yield from is_mostly(dock.status_banner.banner, "#b2182b")
    yield from until(lambda: not (plot.scope.traces or plot.scope.is_live), "The scope went on")
    yield from type_into(form.widget("run_service"), "/start_motor")
    yield from until(lambda: state() == "Accumulating", "The run service was not called")
    assert not [item for item in bar.items() if item.level() == Qgis.MessageLevel.Critical]

    yield from type_into(form.widget("topic"), "/gone", say("Add to it"))
    yield from says("There is no topic /gone")
    assert form.topic.box.currentText() == "/gone · not published now"
    yield from type_into(form.widget("topic"), "/sonar/multibeam", say("Add to it"))
    yield from type_into(form.widget("cell_m"), "2", say("Discard"))
    yield from until(
        lambda: "cells of 2 m" in dock.status_banner.countLabel.text(), "No new surface"
    )
    yield from select(form.mount.box, "Other angles")
    yield from type_into(form.mount.angles.widget, "90", part=1)
    yield from says("above the water")
    dock.show_page(dock.pages.mount)
    assert dock.pages.mount.captionLabel.text() == "A 120° fan looks up, across the hull."

    yield from press(dock.endButton, say("Discard"))
    yield from until(lambda: state() == "Ready", "The simulation did not end")
    assert (form.value("lever_frd"), form.value("cell_m")) == ((7, 0, 0), None)
    assert QgsSettings().value("rossurface/settings_v2/cell_m") == ""

    yield from multibeam(folder)

    with Rosbridge({"/scan": "sensor_msgs/LaserScan"}) as server:
        server.services = {"/run": {}, "/halt": {}}
        links = {"ros_url": server.url, "mavlink": f"udpin:127.0.0.1:{free_port()}"}
        form.fill(links | {"run_service": "/run", "halt_service": "/halt"})
        yield from press_start()
        yield from until(lambda: server.calls, "The sensor was not run")
        assert qgis.utils.unloadPlugin(PLUGIN)  # as quitting does
        assert server.calls == ["/run", "/halt"]
    finish(folder)


def look(**texts):
    plugin().dock.view_form.fill(texts)
    yield from settle()


def share_of(view, colour):
    """Of the pixels that have this colour's hue, however they are shaded."""
    rgb, wanted = pixels(view), np.array(QColor(colour).getRgb()[:3])
    tint, wanted = rgb - rgb.mean(axis=1, keepdims=True), wanted - wanted.mean()
    lengths = np.linalg.norm(tint, axis=1)
    return np.mean((lengths > 40) & (tint @ wanted > 0.97 * lengths * np.linalg.norm(wanted)))


def shows(views, colour, least=0.002):
    for view in views:
        yield from until(lambda v=view: share_of(v, colour) > least, f"No {colour} in {view}")


def hides(views, colour, most=1e-4):
    for view in views:
        yield from until(lambda v=view: share_of(v, colour) < most, f"Still {colour} in {view}")


def views(folder, chart):
    """The test has left a survey of a plane, a flat DEM above it, and a survey 0.4 m lower."""
    dock, display, canvas, folder = plugin().dock, plugin().display, iface.mapCanvas(), Path(folder)
    legend, page = dock.map_bar.legend, dock.pages.display
    yield from driver.fill_the_screen()

    tile = QImage(256, 256, QImage.Format.Format_RGB32)
    tile.fill(QColor("#d8d8d8"))
    tile.save(str(folder / "tile.png"))
    for name in ("osm", "openseamap"):
        url = f"{folder.as_uri()}/tile.png?{{z}}/{{x}}/{{y}}"
        QgsSettings().setValue(f"rossurface/tiles/{name}", url)
    for button in (page.seamarksButton, page.streetsButton):
        yield from press(button)
    assert [each.name() for each in PROJECT.layerTreeRoot().children()] == [
        "OpenSeaMap",
        "OpenStreetMap",
    ]
    if chart:
        yield from press(page.chartButton, choose(Path(chart)))
        counts = {
            layer.name(): layer.featureCount()
            for layer in PROJECT.mapLayers().values()
            if hasattr(layer, "fields")
        }
        assert (counts["Depth areas"], counts["Depth contours"]) == (291, 423)
        assert counts["Soundings"] > 1000
        PROJECT.layerTreeRoot().removeChildNode(PROJECT.layerTreeRoot().children()[0])
    yield from press(page.chartButton, choose(folder / "a.tlog"))
    yield from says("is not an S-57 chart")

    PROJECT.setCrs(
        feet := QgsCoordinateReferenceSystem.fromProj("+proj=utm +zone=32 +units=ft +datum=WGS84")
    )
    dock.form.fill({"profile": "sea-bed", "lever_frd": "0.5,-0.3,0.4", "cell_m": "1"})
    dock.form.fill({"vertical": "water", "water_level_m": "100"})
    yield from open_files(folder / "a.bag", folder / "a.tlog")
    yield from until(lambda: state() == "Built" and raster_cells(), "No surface was built")
    yield from settle()
    yield from is_mostly(canvas, "#d8d8d8")

    place = Voyage().place(8, 0)
    to_map = QgsCoordinateTransform(QgsCoordinateReferenceSystem("EPSG:4326"), feet, PROJECT)
    canvas.xyCoordinates.emit(to_map.transform(QgsPointXY(place.longitude, place.latitude)))
    words = display.cursor.label.text().split()
    assert (words[0], words[-1]) == ("Depth", "soundings")
    assert abs(float(words[1]) - 18) < 0.25

    yield from press(dock.map_bar.viewButton)
    (view,) = iface.mapCanvases3D()
    assert (view.mapSettings().crs().authid(), PROJECT.crs()) == ("EPSG:32631", feet)
    yield from until(mesh_faces, "No mesh was built")
    both = canvas, view
    yield from shows(both, "#3fc49b")
    assert legend.texts[1] == "Depth"
    yield from look(look="dist")
    yield from shows(both, "#d6191f")
    near, far = (float(legend.texts[side].split()[0]) for side in (0, 2))
    assert abs(near - 15) <= 1
    assert abs(far - 3 * near) <= 2
    yield from look(look="rough")
    yield from shows(both, "#2455c3", 0.01)
    yield from look(look="density")
    yield from shows(both, "#b0237f")
    yield from look(look="difference")
    assert legend.texts[1].startswith("Choose a reference")
    yield from type_into(dock.form.widget("reference"), str(folder / "earlier.tif"))
    yield from shows(both, "#c83c3c", 0.01)
    texts = "-0.5 m", "Above the reference", "+0.5 m"
    yield from until(lambda: legend.texts == texts, "No legend of the difference")
    canvas.xyCoordinates.emit(to_map.transform(QgsPointXY(place.longitude, place.latitude)))
    assert display.cursor.label.text().startswith("Above the reference: +0.4 m · Depth ")
    yield from look(look="gray")
    yield from until(
        lambda: any("Contours" in each.name() for each in canvas.layers()), "No contours"
    )
    yield from until(lambda: np.mean(pixels(view).max(axis=1) < 130) > 0.003, "No lines")
    yield from hides(both, "#c83c3c", 0.005)
    yield from look(look="height")
    yield from shows(both, "#3fc49b")
    yield from look(shown="off")
    yield from hides(both, "#3fc49b")

    yield from look(shown="on")
    yield from shows(both, "#3fc49b")
    yield from press(page.terrainButton, choose(folder / "dem.tif"))
    yield from look(through_terrain="off")
    yield from until(lambda: is_loaded(view) and share_of(view, "#3fc49b") < 1e-4, "Not hidden")
    yield from look(through_terrain="on", exaggeration="2", follow="on")
    yield from until(lambda: is_loaded(view) and share_of(view, "#3fc49b") > 1e-3, "Hidden")
    yield from change_the_terrain_while_it_loads(view)

    def is_following():
        aim = view.mapSettings().worldToMapCoordinates(view.cameraController().lookingAtPoint())
        pose = plugin().controller.status.vehicle
        return np.hypot(aim.x() - pose.x, aim.y() - pose.y) < 0.01 and abs(aim.z() - 2 * 82) < 6

    yield from until(is_following, "The camera is not on the ground under the boat")
    yield from order_and_report(folder)
    yield from a_block_on_the_bed(folder)
    yield from an_unconfirmed_shoal(folder)
    finish(folder)


def change_the_terrain_while_it_loads(view):
    display, interrupted = plugin().display, 0
    area, rendered = display.layers.area(), display.layers.rendered
    for _ in range(4):
        display.views.refresh(area, rendered, replace(display.view, exaggeration=3))
        QCoreApplication.sendPostedEvents(view.scene())  # this starts the loading
        time.sleep(0.2)  # the heights are read meanwhile, and wait in the event queue
        interrupted += not is_loaded(view)
        display.views.refresh(area, rendered, display.view)
        yield
    assert interrupted


def is_loaded(view):
    return not view.scene().totalPendingJobsCount()
