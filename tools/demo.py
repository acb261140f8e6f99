"""The demo, as it runs inside QGIS: a simulated boat surveys a bay, over a made-up chart."""

import importlib
import threading
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
    QgsReferencedRectangle,
)
from qgis.utils import iface

from rossurface_plugin.simulator import open_scene

from . import driver
from .desktop import PLUGIN
from .driver import Steps, pause, until

_SCENE, _SPEED = open_scene("seabed"), 6
_CHART_M, _CHART_PIXELS = 800, 1600


def survey(folder: str, quit: bool) -> Steps:
    out, plugin = Path(folder), driver.plugin()
    yield from driver.fill_the_screen()
    project = QgsProject.instance()
    project.addMapLayer(chart := _chart())
    project.layerTreeRoot().findLayer(chart).setExpanded(False)
    yield from pause(0.5)
    project.setCrs(QgsCoordinateReferenceSystem("EPSG:32632"))
    bay = QgsReferencedRectangle(QgsRectangle(-150, -74, 110, 74), _local_crs())

    # On a first run the boat would be a lane ahead before the kernels had compiled.
    engine = importlib.import_module(f"{PLUGIN}.rossurface_plugin.engine")
    compiling = threading.Thread(target=engine.warm_up)
    compiling.start()
    yield from until(lambda: not compiling.is_alive(), "The kernels did not compile")

    with driver.simulated_boat(_SPEED) as settings:
        plugin.dock.form.fill(settings)
        plugin.dock.startButton.click()
        yield from until(lambda: plugin.controller.has_surface, "No surface began")
        plugin.dock.viewButton.click()
        yield from pause(1)
        lanes = QgsReferencedRectangle(QgsRectangle(-90, -68, 90, 52), _local_crs())
        plugin.display.views.open(lanes, plugin.display.layers.limits)
        iface.mapCanvas().setReferencedExtent(bay)
        iface.mapCanvas().refresh()
        while not quit:  # the user looks around, and quits when done
            yield
        yield from pause(12)
        driver.screenshot(out / "survey-begun.png")
        yield from pause(30)
        driver.screenshot(out / "survey.png")
        plugin.dock.stopButton.click()
        yield from until(lambda: not plugin.controller.is_running, "The survey did not stop")
    plugin.controller.export(out / "surface.tif")
    yield from until(lambda: not plugin.controller.is_unsaved, "The surface was not exported")
    driver.quit_qgis()


def _local_crs() -> Any:
    return QgsCoordinateReferenceSystem.fromWkt(_SCENE.site.crs.to_wkt())


def _chart() -> Any:
    """Land, shallows and open water, as a stand-in for whatever basemap a project has."""
    steps = (np.arange(_CHART_PIXELS) + 0.5) * _CHART_M / _CHART_PIXELS - _CHART_M / 2
    east, north = np.meshgrid(steps, steps[::-1])
    ground = _SCENE.heights(east.ravel(), north.ravel()).reshape(east.shape)
    tints = np.array(
        [(232, 241, 247), (203, 226, 242), (176, 212, 236), (90, 90, 80), (240, 228, 186)]
    )
    picture = tints[np.digitize(ground, [-5, -2, -0.12, 0.12])].astype(np.uint8)
    path, size = "/vsimem/demo-chart.tif", (_CHART_PIXELS, _CHART_PIXELS)
    raster = gdal.GetDriverByName("GTiff").Create(path, *size, 3, gdal.GDT_Byte)
    pixel_m = _CHART_M / _CHART_PIXELS
    raster.SetGeoTransform((-_CHART_M / 2, pixel_m, 0, _CHART_M / 2, 0, -pixel_m))
    raster.SetProjection(_SCENE.site.crs.to_wkt())
    raster.WriteRaster(0, 0, *size, picture.transpose(2, 0, 1).tobytes())
    del raster
    return QgsRasterLayer(path, "Chart", "gdal")
