"""A flight over trees in the real desktop: live, rebuilt, corrected, edited and exported."""

from dataclasses import astuple
from pathlib import Path

import numpy as np
import rasterio
from qgis import processing

from support import woods
from support.desktop import (
    choose,
    export,
    finish,
    open_files,
    pick,
    press,
    raster_cells,
    say,
    select,
    settle,
    stop,
)
from support.editor_scripts import drag, editor, open_editor, use
from tools import driver
from tools.driver import plugin, source, until


def trees(folder):
    folder, dock, controller = Path(folder), plugin().dock, plugin().controller
    yield from driver.fill_the_screen()
    yield from pick(dock.start_page.tryButton, "Copter with a lidar, over trees")
    yield from until(lambda: raster_cells() > 25_000, "No ground was reached")
    assert controller.status.has_quick_ground
    yield from select(dock.view_form.widget("look"), "Height above ground")
    yield from until(lambda: _tallest_m() > 8, "No tree is shown")
    yield from stop()

    yield from press(dock.map_bar.rebuildButton)
    yield from until(lambda: not (controller.is_running or _is_quick()), "It was not rebuilt")
    assert not dock.map_bar.rebuildButton.isVisible()
    yield from _remove_the_bias(folder)
    yield from open_editor()
    yield from settle()
    for tile in plugin().display.layers.tiles.values():
        assert np.isnan(tile.values[np.isnan(tile.drawn.heights)]).all()

    window, marks = editor(), source("editor.side_view").Mark
    x, y = _tallest_place()
    window.browsing.show_slice(source("editor.corridor").Corridor(x, y, 0, 40, 2))
    yield from until(lambda: window.plot.view and not window.editing.is_busy, "No slice")
    yield from _shot(folder / "ground.png")
    dots, plot = window.plot.view.dots, window.plot
    crown_m = dots["xyz"][dots["mark"] == marks.KEPT, 2].max() + 2
    leaves = np.sum(dots["xyz"][:, 2] > crown_m)
    yield from use(window.bar.tools[source("edits").Action.NOISE])
    left, right, _, top = plot.sight
    corners = (left, crown_m), (right, crown_m), (right, top), (left, top)
    points = [plot.point_of(*each) for each in corners]
    points[0].setX(points[0].x() + 1)
    yield from drag(plot, *points)
    assert np.sum(plot.view.dots["mark"] == marks.NOISE) > 0.95 * leaves > 10
    assert controller.section("edits")["history"][0]["action"] == "noise"

    yield from export(path := folder / "ground.tif")
    with rasterio.open(path) as raster:
        assert raster.tags()["GROUND"] == "by the ground filter" and "top" in raster.descriptions

    cloud = woods.write_cloud(folder / "wood.laz", *woods.returns(2)[:3])
    given = {"INPUT": str(cloud), "GROUND": "on", "OUTPUT": str(folder / "wood.tif")}
    with rasterio.open(processing.run("rossurface:process", given)["OUTPUT"]) as raster:
        assert np.ptp(raster.read(1, masked=True).compressed()) < 5, (
            "Trees or the barn are in the surface"
        )
    yield from _only_the_controls_of_land()

    yield from press(dock.endButton, say("Discard"))
    yield from open_files(cloud)
    yield from until(lambda: dock.facts.may_have_trees and not controller.is_running, "No offer")
    assert not dock.pages.clean.advanced.isAncestorOf(dock.pages.ground)
    yield from press(dock.pages.ground.groundButton)
    yield from until(lambda: dock.facts.is_bare_ground and not controller.is_running, "No ground")
    assert dock.facts.is_land and not dock.pages.ground.groundButton.isEnabled()
    finish(folder)


def _remove_the_bias(folder):
    """The points lie round the take-off, and the simulated altitude is 0.4 m too high."""
    box, scene = plugin().dock.pages.check_points, source("simulator.scenes").open_scene("quarry")
    turns = np.radians(np.arange(0, 360, 30))
    east, north = -60 + 15 * np.cos(turns), -70 + 15 * np.sin(turns)
    rows = [
        astuple(scene.site.place(*each))
        for each in zip(east, north, scene.bare_heights(east, north), strict=True)
    ]
    header = "latitude,longitude,elevation (m)"
    np.savetxt(folder / "points.csv", rows, "%.8f", ",", header=header, comments="")
    yield from press(box.openButton, choose(folder / "points.csv"))
    yield from until(box.biasButton.isEnabled, "No bias was found")
    yield from press(box.biasButton)
    yield from until(lambda: box.checked and box.checked.in_force.shift_m, "No shift")
    assert abs(box.checked.in_force.shift_m + 0.4) < 0.05
    assert box.checked.offer is None


def _only_the_controls_of_land():
    pages, offered = plugin().dock.pages, []
    assert pages.sheet.form.widget("is_lake_map").isHidden()
    assert pages.volumes.form.widget("overdredge").isHidden()
    assert pages.clean.advanced.isAncestorOf(pages.objects)

    def read(dialog):
        assert not dialog.lakeBox.isVisible()
        offered.extend(map(dialog.kindBox.itemText, range(dialog.kindBox.count())))
        dialog.reject()

    yield from press(pages.exporter.moreButton, read)
    assert "Classified points as LAZ" in offered
    assert not [each for each in offered if "soundings" in each or "Bathymetric" in each]


def _is_quick():
    status = plugin().controller.status
    return not (status and status.ground) or status.has_quick_ground


def _tallest_of_tiles():
    layers = plugin().display.layers
    if layers.rendered.options.display_mode != "above_ground":
        return {}
    return {key: np.nan_to_num(layers.tiles[key].values).max() for key in layers.tiles}


def _tallest_m():
    return max((each for each in _tallest_of_tiles().values() if each < 20), default=0)


def _tallest_place():
    heights, layers = _tallest_of_tiles(), plugin().display.layers
    key = max(heights, key=heights.get)
    north, east = divmod(np.nanargmax(layers.tiles[key].values), 32)
    return (np.multiply(key, 32) + np.array([east, north])) * layers.cell_m


def _shot(path):
    yield from driver.pause(0.5)
    driver.screenshot(path)
