"""Cleaning by hand in the sounding editor. The mouse and the keys come in through the window."""

import threading
from unittest import mock

import numpy as np
from qgis.core import QgsPointXY
from qgis.PyQt.QtCore import QPoint, Qt
from qgis.PyQt.QtTest import QTest
from qgis.utils import iface

from support.desktop import coloured_pixels, press, raster_cells, settle, state
from support.fish import BED_M, FISH_M
from tools.driver import plugin, source, until

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
CTRL = Qt.KeyboardModifier.ControlModifier


def editor():
    return plugin().dock.pages.editor.editor


def answered():
    yield
    yield from until(lambda: not editor().editing.is_busy, "The editor got no answer")


def open_editor():
    controller = plugin().controller
    yield from until(lambda: controller.has_surface and not controller.is_running, "No surface")
    yield from press(plugin().dock.pages.editor.openButton)
    yield from until(lambda: editor().editing.lines is not None, "The editor did not open")
    yield from answered()


def drag(widget, *points):
    """A single point is a click."""
    window = widget.window()
    first, *others = (widget.mapTo(window, QPoint(round(p.x()), round(p.y()))) for p in points)
    QTest.mousePress(window.windowHandle(), LEFT, NO_KEYS, first)
    for point in others:
        QTest.mouseMove(window.windowHandle(), point)
    QTest.mouseRelease(window.windowHandle(), LEFT, NO_KEYS, [first, *others][-1])
    yield from answered()


def use(action):
    button = editor().bar.widgetForAction(action)
    assert button.isVisible(), f"{action.text()} is hidden"
    yield from drag(button, button.rect().center())


def key(name, modifier=NO_KEYS):
    QTest.keyClick(editor().window().windowHandle(), getattr(Qt.Key, f"Key_{name}"), modifier)
    yield from answered()


def on_map(x, y):
    return iface.mapCanvas().getCoordinateTransform().transform(QgsPointXY(x, y))


def lasso(*depths_m):
    """Goes round all that is in sight between two depths."""
    plot = editor().plot
    top, bottom = (plot.view.water_level_m - each for each in depths_m)
    left, right = plot.sight[:2]
    corners = (left, top), (right, top), (right, bottom), (left, bottom)
    points = [plot.point_of(*each) for each in corners]
    points[0].setY(max(points[0].y(), plot.box.top()))  # the button must go down in the plot
    yield from drag(plot, *points)


def click_in_list(tree, row, on_its_box=False):
    tree.scrollToItem(tree.topLevelItem(row))
    place = tree.visualItemRect(tree.topLevelItem(row))
    yield from drag(tree.viewport(), QPoint(9 if on_its_box else 90, place.center().y()))


def depths(marks=None):
    view = editor().plot.view
    dots = view.dots if marks is None else view.dots[np.isin(view.dots["mark"], marks)]
    return view.water_level_m - dots["xyz"][:, 2]


def depths_on_map():
    """Returns the depth of each measured cell, as the map has drawn it."""
    layers = plugin().display.layers
    drawn = [layers.tiles[key].drawn for key in sorted(layers.tiles)]
    heights = np.concatenate([each.heights[each.counts > 0] for each in drawn])
    return layers.update.status.water_level_m - heights


def clean_harbour():
    """The sounder reads 0.2 m when it hears itself, and the spike filter keeps some of those."""
    marks = source("editor.side_view").Mark
    yield from open_editor()
    yield from settle()
    window, plot = editor(), editor().plot
    assert window.bar.trace.isChecked() and depths([marks.DROPPED]).max() > 30
    assert depths_on_map().min() < 0.25
    ringing, spikes = np.sum(depths() < 0.25), np.sum(depths() > 4.5)
    yield from lasso(0, 0.25)
    assert len(depths([marks.REJECTED])) == ringing
    yield from until(lambda: depths_on_map().min() > 0.25, "The false shoals stayed")
    for _ in range(2):
        yield from key("F")
    yield from lasso(4.5, 33)
    assert len(depths([marks.REJECTED])) == ringing + spikes

    yield from until(lambda: coloured_pixels(iface.mapCanvas()) > 1000, "The map is empty", 20)
    yield from click_in_list(window.lines, 5)
    line = window.editing.lines[4]
    assert np.isclose(plot.sight.right_m - plot.sight.left_m, line.length_m, rtol=0.05)
    yield from key("Up")
    assert window.lines.currentItem().text(0) == "6"
    dot = plot.view.dots[plot.view.dots["line"] == 6][20]
    viewport = iface.mapCanvas().viewport()
    point = on_map(*dot["xyz"][:2])
    place = viewport.mapTo(viewport.window(), QPoint(round(point.x()), round(point.y())))
    QTest.mouseMove(viewport.window().windowHandle(), place)
    yield from until(lambda: window.label.text().startswith("Line 6"), "The trace is not linked", 9)

    cells = raster_cells()
    yield from click_in_list(window.lines, 0, on_its_box=True)
    yield from until(lambda: raster_cells() < 0.95 * cells, "The turns stayed on the map")
    yield from key("N")
    assert window.places.label.text().startswith("Place 1 of") and plot.view.corridor
    yield from settle()


def switch_a_line_in_the_background():
    """As in a large survey. The edit is held, to show that QGIS goes on meanwhile."""
    controller, regrid = plugin().controller, source("engine").Engine.edit
    before, may_go_on = depths_on_map(), threading.Event()

    def held(engine, edits):
        assert may_go_on.wait(60)
        regrid(engine, edits)

    def is_done():
        return not (controller.is_editing or controller.is_running or editor().editing.is_busy)

    with mock.patch.object(source("gis.editor.editing"), "_QUICK_SWITCH_SOUNDINGS", 0):
        with mock.patch.object(source("engine").Engine, "edit", held):
            yield from click_in_list(editor().lines, editor().lines.topLevelItemCount() - 1, True)
            yield from until(lambda: state() == "Applying the edit…", "The edit is not announced")
            may_go_on.set()
            yield from until(is_done, "The edit did not end")
        yield from settle()
        assert not np.array_equal(depths_on_map(), before)
        yield from key("Z", CTRL)
        yield from until(is_done, "The edit was not undone")
    yield from settle()
    assert np.array_equal(depths_on_map(), before)


def clean_multibeam():
    """Only the first line saw the fish. The second one saw the bed under it."""
    marks = source("editor.side_view").Mark
    yield from open_editor()
    yield from settle()
    window, plot, viewport = editor(), editor().plot, iface.mapCanvas().viewport()
    cells, shoal_m = len(depths_on_map()), depths_on_map().min()
    assert shoal_m < BED_M - 1 and window.bar.box.isChecked()
    yield from switch_a_line_in_the_background()
    yield from key("N")
    fish = plot.view.corridor
    assert iface.mapCanvas().extent().height() < 5 * fish.length_m
    assert abs(depths().min() - FISH_M) < 0.1

    # A box that is one step short of the fish.
    plugin().display.zoom_to_surface()
    yield from until(lambda: not plugin().display._wants_zoom, "The map was not zoomed")
    yield from drag(viewport, on_map(fish.x - 12, fish.y - 2.5), on_map(fish.x + 14, fish.y - 7.5))
    assert len(depths()) > 1000 and depths().min() > BED_M - 0.2
    yield from key("Up")
    assert abs(depths().min() - FISH_M) < 0.1
    fish_soundings = np.sum(depths() < BED_M - 1)
    yield from lasso(0, BED_M - 1)
    assert len(depths([marks.REJECTED])) == fish_soundings
    yield from until(lambda: depths_on_map().min() > BED_M - 0.2, "The fish stayed on the map")
    assert len(depths_on_map()) == cells

    yield from key("Z", CTRL)
    yield from until(lambda: depths_on_map().min() == shoal_m, "Undo changed nothing")
    yield from key("L")
    yield from lasso(0, BED_M - 1)
    yield from until(lambda: depths_on_map().min() < FISH_M + 0.01, "It is not the least depth")
    yield from answered()
    (top,) = plot.view.dots[plot.view.dots["mark"] == marks.LEAST_DEPTH]
    centre, image = plot.point_of(top["along_m"], top["xyz"][2]).toPoint(), plot.grab().toImage()
    near = [image.pixelColor(centre + QPoint(x, y)) for x in range(-8, 9) for y in range(-8, 9)]
    magenta = sum(min(each.red(), each.blue()) > 200 and each.green() < 130 for each in near)
    assert magenta > 30, f"It has no ring, but {magenta} pixels near {centre}"  # a dot has nine
    yield from use(window.bar.undo)
    yield from use(window.bar.corridor)
    yield from drag(viewport, on_map(fish.x - 9, fish.y - 7), on_map(fish.x + 9, fish.y + 7))
    assert abs(plot.view.corridor.angle_rad - np.arctan2(7, 9)) < 0.05
    yield from use(window.bar.tools[source("edits").Action.REJECT])
    yield from lasso(0, BED_M - 1)
    yield from key("A")
    yield from lasso(0, BED_M - 1)
    assert len(depths([marks.ACCEPTED])) == fish_soundings
    yield from key("Z", CTRL)
    yield from key("Z", CTRL)
    yield from use(window.bar.redo)
    yield from until(lambda: depths_on_map().min() > BED_M - 0.2, "Redo changed nothing")
    yield from settle()
    assert len(depths_on_map()) == cells and depths_on_map().max() < BED_M + 0.2
    assert plugin().dock.pages.editor.label.text() == f"Rejected: {fish_soundings}."
