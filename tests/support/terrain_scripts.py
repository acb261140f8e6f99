"""Check points, a terrain of two SRTM tiles, the merged DEM and a chart, from the dock."""

from pathlib import Path

import numpy as np
import rasterio
from qgis import processing
from qgis.core import QgsCoordinateTransform, QgsPointXY, QgsRectangle

from support.desktop import PROJECT, choose, finish, open_files, press, say, state
from support.terrain import CHART, EAST, NORTH, TO_DEGREES, ground, write_hillside, write_points
from tools.driver import fill_the_screen, pause, plugin, screenshot, source, until


def write_tiles(folder):
    """The terrain rises 1 m to the east in each cell. It has a void beside the hillside."""
    longitude, latitude = TO_DEGREES(EAST + 20, NORTH + 20)
    column, row = round((longitude - 10) * 1200), round((46 - latitude) * 1200)
    for west in (9, 10):
        heights = np.tile((west - 10) * 1200 + np.arange(1201) - column + 231, (1201, 1))
        heights[row - 8 : row - 5, column : column + 3] = -32768
        heights.astype(">i2").tofile(folder / f"N45E{west:03}.hgt")


def profile(layer, x, y, length_m):
    """Reads the terrain as the 3D view does, at every metre along a line to the east."""
    box = QgsRectangle(x, y, x + length_m, y + 1)
    block = layer.dataProvider().clone().block(1, box, length_m, 1)
    return np.array([block.value(0, column) for column in range(length_m)])


def check_points(folder):
    box, controller = plugin().dock.pages.check_points, plugin().controller

    def shows(bias_m):
        def is_shown():
            found = box.checked and box.checked.result.statistics["open"]
            return found and abs(found.bias_m - bias_m) < 0.003 and not controller.is_running

        yield from until(is_shown, f"No bias of {bias_m}", 60)

    points = write_points(folder / "p.csv", [0.02, -0.02] * 3, "far,600060,5040020,200,open")
    yield from press(box.openButton, choose(points))
    yield from shows(0.3)
    assert "Off the surface, and not counted: far." in box.resultLabel.text()
    assert PROJECT.mapLayer(box.layer.id).featureCount() == 7
    yield from pause(0.5)
    screenshot(folder / "check_points.png")
    yield from press(box.biasButton)
    yield from shows(0)
    assert not box.biasButton.isEnabled() and "-0.300 m added" in box.resultLabel.text()
    yield from press(box.undoButton)
    yield from shows(0.3)
    yield from press(box.biasButton)
    yield from shows(0)
    report = plugin().dock.pages.report.reporter
    report.written.disconnect()  # or a browser would open
    report.write(folder / "report.html", (), "")
    yield from until(lambda: (folder / "report.html").exists(), "No report")
    assert "The heights were corrected: -0.300" in (folder / "report.html").read_text()


def terrain(folder):
    pages, backgrounds = plugin().dock.pages, source("gis.backgrounds.terrain")
    write_tiles(folder)
    for name in ("N45E010.hgt", "N45E009.hgt"):
        yield from press(pages.display.terrainButton, choose(folder / name))
    layer = backgrounds.dem_layer()
    assert layer.name() == "N45E010 + N45E009"
    to_grid = QgsCoordinateTransform(layer.crs().toGeographicCrs(), layer.crs(), PROJECT)
    seam = to_grid.transform(QgsPointXY(10, 45.5))
    steps_m = np.diff(profile(layer, seam.x() - 300, seam.y(), 600))
    assert steps_m.min() > 0.01 and steps_m.max() < 0.02  # a cell is 65 m wide
    assert profile(layer, EAST - 200, NORTH + 650, 600).min() > 200
    yield from until(lambda: pages.terrain.offset, "The datums were not compared", 60)
    assert "above the EGM96 geoid" in pages.terrain.resultLabel.text()
    yield from press(pages.terrain.matchButton)
    assert abs(profile(layer, EAST + 20, NORTH + 20, 2)[0] - ground(20, 20)) < 0.2

    yield from press(pages.merge.mergeButton, choose(folder / "merged"))
    yield from until(lambda: "merged into" in pages.merge.resultLabel.text(), "No merge", 60)
    with rasterio.open(folder / "merged.tif") as raster:
        height_m, origin = next(raster.sample([(EAST + 9.5, NORTH + 9.5)]))
    assert abs(height_m - ground(9.5, 9.5)) < 0.003 and origin == 1
    yield from pause(0.5)
    screenshot(folder / "merge.png")
    given = {"SURFACE": str(folder / "merged.tif"), "CHECK_POINTS": str(folder / "p.csv")}
    assert processing.run("rossurface:check", given)["OFF_THE_SURFACE"] == 0
    more = {"DEM": [str(folder / "N45E010.hgt")], "DEM_SHIFT": "-30", "DEM_MARGIN": 50}
    more |= {"SURFACE": given["SURFACE"], "OUTPUT": str(folder / "wider.tif")}
    assert processing.run("rossurface:merge", more)["SHIFT"] == -30


def chart(folder):
    dock, pages = plugin().dock, plugin().dock.pages
    east, north = (each.ravel() for each in np.mgrid[:20, :20])
    rows = np.column_stack([42.3142 + north / 111_000, -70.928 + east / 82_000, 0 * east + 4])
    np.savetxt(
        table := folder / "boat.csv", rows, "%.7f", ",", header="lat,lon,depth (m)", comments=""
    )
    yield from press(dock.clearButton, say("Discard"))
    yield from open_files(table)
    yield from until(lambda: state() == "Built" and plugin().controller.has_surface, "No bed")
    yield from press(pages.display.chartButton, choose(CHART))
    counts = {
        each.name(): each.featureCount()
        for each in PROJECT.mapLayers().values()
        if hasattr(each, "fields")
    }
    assert [counts[name] for name in ("Lateral buoys", "Rocks", "Wrecks")] == [65, 516, 9]
    yield from until(
        lambda: plugin().planning.request.settings.chart == str(CHART), "No keep-outs", 9
    )
    yield from press(pages.chart.compareButton)
    yield from until(lambda: "count from MLLW" in pages.chart.resultLabel.text(), "No refusal", 60)
    pages.chart.form.fill({"chart_datum_m": "0"})
    yield from press(pages.chart.compareButton)
    yield from until(lambda: pages.chart.placeList.count(), "No list", 60)
    assert pages.chart.placeList.item(0).text() == "1: 4.00 m, charted 9.10 m"
    given = {"INPUT": str(table), "CHART": str(CHART), "CHART_DATUM": 0}
    assert processing.run("rossurface:shoaler", given)["PLACES"] == 1


def site(folder):
    folder = Path(folder)
    yield from fill_the_screen()
    plugin().dock.form.fill({"cell_m": "1"})
    yield from open_files(write_hillside(folder / "hill.csv", too_high_m=0.3))
    yield from until(lambda: state() == "Built" and plugin().controller.has_surface, "No ground")
    yield from check_points(folder)
    yield from terrain(folder)
    if CHART.exists():
        yield from chart(folder)
    finish(folder)
