"""What the desktop tests do inside QGIS, mostly by the dock's own buttons."""

import socket
import threading
from pathlib import Path

import laspy
import qgis.utils
from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem, QgsSettings
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest
from qgis.utils import iface

from support.desktop import (
    PROJECT,
    choose,
    coloured_pixels,
    export,
    finish,
    mesh_faces,
    open_files,
    pick,
    press,
    press_start,
    raster_cells,
    say,
    says,
    select,
    settle,
    start,
    state,
    stop,
    type_into,
)
from support.dock_scripts import (
    every_page_fits,
    find_settings,
    first_choice,
    places_of_the_frame,
    sections,
)
from support.export_scripts import export_as, more_exports
from support.links import free_port
from tools import driver
from tools.desktop import PLUGIN
from tools.driver import emitted, pause, plugin, until


def swaps_without_a_blink(view):
    """Twice in a row. The old patches stay only so long, which a starved computer may overrun."""
    meshes, seen, sizes = plugin().display.layers.meshes, [], set()

    def has_held():
        seen.append(coloured_pixels(view))
        sizes.add(meshes.triangles)
        if seen[-1] <= 0.8 * max(seen):
            seen.clear()
            sizes.clear()
        return len(sizes) > 3  # the patches of one swap are gone before the next

    yield from until(has_held, "The 3D view blinks")


def one_vehicle_in_3d():
    """The boat is under way."""
    ids, places = plugin().display.layers.vehicle.ids, set()

    def was_alone_in_four_places():
        layers = [PROJECT.mapLayer(each) for name, each in ids.items() if "3D vehicle" in name]
        shapes = [each.geometry() for layer in layers for each in layer.getFeatures()]
        drawn = [shape.vertexAt(0) for shape in shapes if not shape.isEmpty()]
        assert drawn[0].distance(drawn[-1]) < 5, "Two vehicles stand apart"
        places.update([drawn[0].asWkt()] if len(drawn) == 1 else ())
        return len(places) > 3

    yield from until(was_alone_in_four_places, "The 3D view shows the vehicle twice")


def survey(folder):
    dock = plugin().dock
    box = dock.form.topic.box
    yield from driver.fill_the_screen()
    with driver.simulated_boat(4) as settings:
        dock.form.fill({"ros_url": settings["ros_url"]})
        yield from press(dock.form.topic.refresh_button)
        yield from until(lambda: box.count(), "No topic")
        assert f"{settings['topic']} · LaserScan" in map(box.itemText, range(box.count()))
        box.hidePopup()
        yield from start(settings)
        yield from until(lambda: state() == "Accumulating", "It did not accumulate")
        assert PROJECT.crs().authid() == "EPSG:32632"
        yield from export(Path(folder) / "under-way.tif")

        yield from press(dock.map_bar.viewButton)
        (view,), canvas = iface.mapCanvases3D(), iface.mapCanvas()
        yield from until(lambda: mesh_faces() and coloured_pixels(view) > 1500, "No mesh is drawn")
        assert "Depth" not in [layer.name() for layer in view.mapSettings().layers()]
        measures = (
            raster_cells,
            mesh_faces,
            lambda: coloured_pixels(canvas),
            lambda: coloured_pixels(view),
        )
        extent = canvas.extent()
        earlier = []
        for measure in measures:
            while not (before := measure()):  # the 3D view blinks when its terrain moves
                yield from until(measure, "A view stayed blank")
            earlier.append(before)
        yield from swaps_without_a_blink(view)
        yield from one_vehicle_in_3d()
        for measure, before in zip(measures, earlier, strict=True):
            yield from until(lambda m=measure, b=before: m() > 1.3 * b, "A view did not grow")
        yield from until(lambda: raster_cells() > 8000, "The raster stopped growing")
        assert canvas.extent() == extent
        assert iface.mainWindow().height() <= 800

        yield from stop()
        yield from settle()
        cells = raster_cells()
        assert dock.status_banner.countLabel.text().startswith(f"{cells:,} cells")
        meshes, used = plugin().display.layers.meshes, plugin().controller.status.points_used
        yield from until(lambda: meshes.is_settled, "The mesh did not settle")
        assert cells < mesh_faces() == meshes.triangles
        (track,) = PROJECT.mapLayer(plugin().display.layers.vehicle.ids["Track"]).getFeatures()
        assert track.geometry().length() > 30
        iface.closeMapCanvas3D("ROS Surface 3D")  # on a busy computer, it would starve the export
        yield from press_start()
        yield from until(lambda: raster_cells() > cells, "It did not resume")
        yield from export_as("Georeferenced points as LAZ", Path(folder) / "under-way.laz")
        assert len(laspy.read(Path(folder) / "under-way.laz")) >= used
        yield from stop()
    yield from export(Path(folder) / "stopped.tif")
    assert "has been exported" in dock.status_banner.adviceLabel.text()
    finish(folder)


def upheaval(folder):
    yield from driver.fill_the_screen()
    with driver.simulated_boat(3) as settings:
        yield from start(settings)
        PROJECT.setCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
        yield from press(plugin().dock.map_bar.viewButton)
        yield from until(
            lambda: coloured_pixels(iface.mapCanvases3D()[0]) > 1500, "No mesh is drawn"
        )

        saved = str(Path(folder) / "project.qgs")
        for meddle in (
            lambda: PROJECT.removeMapLayer(PROJECT.mapLayersByName("Depth")[0]),
            lambda: PROJECT.layerTreeRoot().removeAllChildren(),
            lambda: iface.closeMapCanvas3D("ROS Surface 3D"),
            plugin().display.open_3d_view,
            lambda: PROJECT.write(saved) and iface.addProject(saved),
            lambda: iface.newProject(False),
        ):
            cells = raster_cells()
            meddle()
            yield from emitted(plugin().display.painted, "Nothing more was painted", 2)
            yield from until(lambda c=cells: raster_cells() > c, "The surface did not come back")
            assert all(layer.isValid() for layer in PROJECT.mapLayers().values())
            assert len(PROJECT.mapLayersByName("Depth")) == 1

        yield from press(plugin().dock.map_bar.viewButton)
        yield from until(mesh_faces, "No mesh came back")
        assert qgis.utils.unloadPlugin(PLUGIN)
        yield from pause(0.3)  # for a timer that was left running to show itself
        assert not PROJECT.mapLayers()
        assert not PROJECT.layerTreeRoot().children()
        assert not gdal.ReadDir("/vsimem/rossurface"), gdal.ReadDir("/vsimem/rossurface")
        assert not [each.name for each in threading.enumerate() if each.name.startswith("ros")]

        assert qgis.utils.loadPlugin(PLUGIN)
        assert qgis.utils.startPlugin(PLUGIN)
        assert "was not exported" in iface.messageBar().currentItem().text()
        assert not plugin().controller.is_running
        yield from start({})  # on the same port, with the settings remembered
        yield from press(plugin().dock.map_bar.viewButton)
        yield from until(mesh_faces, "No mesh was built")
        finish(folder)
        yield from until(bool, "QGIS did not quit")  # the boat goes on meanwhile


def mistakes_and_files(folder):
    dock, folder = plugin().dock, Path(folder)
    form, banner, pages = dock.form, dock.status_banner, dock.pages
    yield from driver.fill_the_screen()
    yield from first_choice()
    places = places_of_the_frame()

    with socket.socket(type=socket.SOCK_DGRAM) as pilot:
        pilot.bind(("127.0.0.1", 0))
        nobody = f"ws://127.0.0.1:{free_port(socket.SOCK_STREAM)}"
        for typed, cause in (
            ({"ros_url": "<b>boat</b>"}, "but is '<b>boat</b>'"),
            ({"ros_url": nobody, "cell_m": "900"}, "from 0.02 to 100"),
            ({"cell_m": "0.5", "mavlink": f"udpin:127.0.0.1:{pilot.getsockname()[1]}"}, "is taken"),
            ({"mavlink": f"udpin:127.0.0.1:{free_port()}"}, "connection refused"),
        ):
            yield from until(dock.startButton.isEnabled, "Start stayed off")
            form.fill(typed)
            yield from press_start()
            yield from says(cause)
            assert places_of_the_frame() == places
    assert banner.problemLabel.textFormat() == Qt.TextFormat.PlainText
    assert QgsSettings().value("rossurface/settings_v2/ros_url") == nobody
    yield from stop()

    yield from every_page_fits()
    yield from find_settings()

    for _ in range(2):
        QTest.keyClick(form.widget("profile"), Qt.Key.Key_Down)
    yield from type_into(form.widget("lever_frd"), "0,5")
    yield from type_into(form.widget("max_tiles"), "2,048")
    yield from says("but is '2,048'")
    yield from type_into(form.widget("max_tiles"), "2048")
    boat = plugin().controller.settings
    assert (boat.profile, boat.mount_deg, boat.lever_frd) == ("sea-bed", None, (0.5, 0, 0))

    yield from pick(pages.setups, "Save as", lambda box: box.setTextValue("Ada") or box.accept())
    yield from pick(pages.setups, "Save to a file", choose(folder / "boat"))
    dock.show_page(dock.pages.mount)
    assert "looks down, across the hull" in dock.pages.mount.captionLabel.text()
    yield from type_into(form.widget("bias_deg"), "30")
    assert "looks down (30° off), across the hull" in dock.pages.mount.captionLabel.text()
    assert (form.value("mount_deg"), form.value("bias_deg")) == (None, (30, 0, 0))
    form.fill({"mount_deg": "174.6,-89.99,-174.6", "bias_deg": "0,0,0"})  # as 0.1.0 calibrated it
    assert form.mount.angles.widget.isVisible()
    assert plugin().controller.settings.mount_deg == (174.6, -89.99, -174.6)
    yield from select(form.mount.box, "Upright, nose down")
    assert not form.mount.angles.widget.isVisible()
    assert plugin().controller.settings.mount_deg == (0, -45, 0)
    assert "(45° off)" in dock.pages.mount.captionLabel.text()
    yield from pick(pages.setups, "Ada")
    assert plugin().controller.settings == boat

    yield from open_files(folder / "a.bag")
    yield from says("Add the .tlog")
    form.fill({"vertical": "water", "water_level_m": "100"})
    yield from until(pages.inputs.filesButton.isEnabled, "The bag was not tried again")
    yield from press(pages.inputs.filesButton, choose(folder / "logs" / "a.tlog"))
    yield from says("not been exported yet")
    assert pages.inputs.inputList.count() == 2
    shown = ["Inputs", "Sensor and mount", "More sensors", "Water", "Surface"]
    assert sections(pages.setup) == shown
    assert "IHO order" in sections(pages.deliver)
    yield from settle()
    cells = raster_cells()
    yield from press(dock.clearButton, say("Cancel"))
    assert raster_cells() == cells > 500
    yield from type_into(form.widget("cell_m"), "2")  # files are rebuilt with no question
    yield from until(lambda: state() == "Built" and 0 < raster_cells() < cells / 2, "No rebuild")
    yield from type_into(form.widget("cell_m"), "0.5")
    yield from until(lambda: state() == "Built" and raster_cells() == cells, "No fine cells")
    yield from settle()
    assert raster_cells(filled=True) > 100
    yield from more_exports(folder)
    yield from export(folder / "files.tif")
    yield from type_into(form.widget("fill_m"), "off")
    yield from until(lambda: not raster_cells(filled=True), "The filled cells stayed")
    yield from press(dock.clearButton, say("Discard"))
    yield from until(lambda: not PROJECT.mapLayers(), "The layers stayed")
    assert state() == "Ready"

    (folder / "a.csv").write_text("45.50001;10.60001;3,5\n45.50002;10.60002;3,6\n")
    form.fill({"lever_frd": "0,0,0"})
    form.fill({"columns": "lat,lon,depth"})
    yield from open_files(folder / "a.csv")
    yield from until(
        lambda: "latitude from column 1" in pages.status.statusLabel.text(), "No remark"
    )
    assert "was read with" not in banner.warningLabel.text()
    yield from until(lambda: raster_cells() == 2, "The table was not drawn")
    assert "Sensor and mount" not in sections(pages.setup)
    assert "Patch test" not in sections(pages.clean)
    (folder / "logs" / "b.csv").write_text("45.50011;10.60011;3,5\n")
    yield from press(pages.inputs.filesButton, choose(folder / "logs" / "b.csv"))
    yield from until(lambda: state() == "Built" and raster_cells() == 3, "No second table")
    pages.inputs.inputList.setCurrentRow(0)
    yield from press(pages.inputs.removeButton)
    yield from until(lambda: state() == "Built" and raster_cells() == 1, "The first table stayed")
    yield from press(dock.clearButton, say("Discard"))
    finish(folder)
