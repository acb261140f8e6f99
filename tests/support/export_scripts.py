"""The dock's other exports, as steps of a desktop that has a surface of a boat's."""

import pytest
import shapely
from qgis.core import (
    QgsGeometry,
    QgsMeshLayer,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QApplication, QMessageBox
from qgis.utils import iface

from support.desktop import PROJECT, choose, pixels, press, say, says
from tools import driver
from tools.driver import emitted, plugin, until


def export_as(kind, path, crs="", lake=False, interval=0, picture=None):
    exporter, form = plugin().dock.pages.exporter, plugin().dock.export_form
    form.fill({"out_crs": crs, "contour_interval": str(interval or "")})

    def name_the_file():
        dialog = QApplication.activeModalWidget()
        if dialog in (None, exporter.dialog):
            QTimer.singleShot(50, name_the_file)
        else:
            choose(path.with_suffix(""))(dialog)

    def fill_in(dialog):
        dialog.kindBox.setCurrentText(kind)
        assert dialog.lakeBox.isEnabled() == lake
        dialog.lakeBox.setChecked(lake)
        if picture:
            dialog.grab().save(str(picture))
        dialog.exportButton.click()
        QTimer.singleShot(50, name_the_file)

    yield from press(exporter.moreButton, fill_in)
    yield from until(lambda: path.exists() and not plugin().exports.is_busy, "No export")


def export_over(path, answer):
    """Returns the question that the dock asked."""
    questions = []

    def reply():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            questions.append(box.text())
            box.grab().save(str(path.with_name("question.png")))
            say(answer)(box)
        else:
            QTimer.singleShot(50, reply)

    def name_the_file(dialog):
        choose(path)(dialog)
        QTimer.singleShot(50, reply)

    yield from press(plugin().dock.pages.exporter.exportButton, name_the_file)
    yield from until(lambda: not plugin().exports.is_busy, "The export did not end")
    return questions[0]


def replace_only_after_a_yes(folder):
    (path := folder / "client.tif").write_text("a client's file")
    assert "client.tif already exists" in (yield from export_over(path, "Cancel"))
    assert path.read_text() == "a client's file"
    yield from export_over(path, "Replace")
    assert QgsRasterLayer(str(path)).isValid()
    written_ns = path.stat().st_mtime_ns
    # Our own file needs no question.
    yield from press(plugin().dock.pages.exporter.exportButton, choose(path))
    yield from until(lambda: path.stat().st_mtime_ns > written_ns, "No second export")
    yield from until(lambda: not plugin().exports.is_busy, "The export did not end")


def named(name):
    (layer,) = PROJECT.mapLayersByName(name)
    return layer


def more_exports(folder):
    dock, canvas = plugin().dock, iface.mapCanvas()
    extent, crs = canvas.extent(), PROJECT.crs()
    yield from export_as("PLY mesh", folder / "floor.ply", "EPSG:25832")
    floor = QgsMeshLayer(str(folder / "floor.ply"), "floor", "mdal")
    assert floor.dataProvider().faceCount() > 1000
    assert floor.crs().authid() == "EPSG:25832"

    yield from export_as("Georeferenced points as XYZ", folder / "points.xyz")
    assert plugin().controller.is_unsaved

    shore = QgsVectorLayer("MultiPolygon", "shore", "memory")
    shore.setCrs(crs)
    shore.setCustomProperty("skipMemoryLayersCheck", 1)
    water = QgsGeometry.fromPointXY(extent.center()).buffer(60, 16)
    feature = driver.source("gis.planning.area_layers").feature_of(shapely.from_wkt(water.asWkt()))
    shore.dataProvider().addFeature(feature)
    PROJECT.addMapLayer(shore, False)
    plugin().planning.chosen.choose(shore, False)
    yield from until(lambda: plugin().planning.chosen.areas, "The shore was not read")
    yield from export_as("GeoTIFF", folder / "lake.tif", "", True, 2, folder / "dialog.png")
    assert any("The lake holds" in each.text() for each in iface.messageBar().items())
    yield from says("not been exported yet")
    yield from until(lambda: PROJECT.mapLayersByName("Route"), "No lines were planned")
    covers = [named(name) for name in ("Gaps", "Route", "Shading")]
    nodes = [PROJECT.layerTreeRoot().findLayer(layer) for layer in covers]
    assert not any(node.isVisible() for node in nodes)
    dock.show_page(dock.pages.plan)
    assert all(node.isVisible() for node in nodes)
    PROJECT.removeMapLayer(shore)

    lake, contours = named("lake"), named("lake-contours")
    assert lake.bandName(lake.renderer().inputBand()).endswith("depth")
    assert contours.labelsEnabled()
    assert contours.uniqueValues(contours.fields().indexOf("depth")) >= {0, 2, 10, 20}
    canvas.setExtent(lake.extent())
    canvas.refresh()

    def is_blue():
        red, green, blue = pixels(canvas).T
        return ((blue > green) & (green > red + 20)).mean() > 0.1

    yield from emitted(canvas.mapCanvasRefreshed, "The map was not drawn")
    yield from until(is_blue, "The lake is not blue")
    PROJECT.removeMapLayers([lake.id(), contours.id()])

    yield from until(lambda: not plugin().planning.chosen.areas, "The shore stayed")
    yield from export_as("GeoTIFF", folder / "degrees.tif", "EPSG:4326")
    assert not plugin().controller.is_unsaved
    styled = QgsRasterLayer(str(folder / "degrees.tif"), "degrees")
    assert styled.crs().isGeographic()
    renderer = styled.renderer()
    assert (renderer.type(), renderer.inputBand()) == ("singlebandpseudocolor", 6)
    assert renderer.classificationMin() == pytest.approx(13, abs=3)
    assert dock.width() <= 380
    dock.export_form.fill({"out_crs": ""})
    yield from replace_only_after_a_yes(folder)
