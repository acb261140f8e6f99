"""The manual's pictures. The tutorial's come from doing just what it says."""

import html
import math
import re
from pathlib import Path
from unittest import mock

import numpy as np
from qgis.core import QgsPointXY, QgsProject
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QAbstractButton, QFormLayout, QLabel, QLineEdit
from qgis.utils import iface

from support import desktop, editor_scripts
from support.desktop import choose, click, say, settle, state, type_into
from support.quality_scripts import Browser
from support.scene import errors_against
from tools import driver
from tools.desktop import ROOT
from tools.driver import pause, plugin, source, until

LONG_S = 600  # for a mission or a first compilation, on a busy computer


class Reader:
    """Finds each control by the words on the screen, and holds them to the page's bold ones."""

    def __init__(self, page):
        self.unread = [" ".join(each.split()) for each in re.findall(r"(?s)\*\*(.+?)\*\*", page)]
        self._words = " ".join(page.split())

    def reads(self, name):
        assert self.unread[:1] == [name], f"The tutorial goes on with {self.unread[:1]}, not {name}"
        return self.unread.pop(0)

    def turn_to(self, name):
        tabs = plugin().dock.tabs
        titles = [tabs.tabText(index) for index in range(tabs.count())]
        tabs.setCurrentIndex(titles.index(self.reads(name)))
        yield

    def press(self, name, answer=None):
        yield from desktop.press(shown(QAbstractButton, self.reads(name)), answer)

    def confirm(self, name, answer):
        button = shown(QAbstractButton, self.reads(name))
        yield from desktop.press(button, say(self.reads(answer)))

    def unfold(self, name):
        shown(QAbstractButton, self.reads(name)).click()
        yield

    def set(self, name, text, field=None):
        assert f"**{name}** to `{text}`" in self._words
        if field is None:
            label = shown(QLabel, name)
            rows = label.parent().layout()
            field = rows.itemAt(rows.getWidgetPosition(label)[0], QFormLayout.ItemRole.FieldRole)
            field = field.widget()
        self.reads(name)
        yield from type_into(field, text)


def shown(kind, name):
    """A label's unit is no part of its name."""

    def name_of(widget):
        return widget.text().partition(" (")[0].strip()

    widgets = plugin().dock.findChildren(kind)
    (found,) = (each for each in widgets if each.isVisible() and name_of(each) == name)
    return found


def never_thin():
    """As in conftest.py: a busy computer must not decide what the surface holds."""
    mock.patch.object(driver.source("sources.links.event_queue"), "_LATE_S", math.inf).start()


def picture(path, section=None):
    def is_drawn():
        is_late = "The delay of" in plugin().dock.status_banner.warningLabel.text()  # when busy
        return not (is_late or iface.mapCanvas().isDrawing() or plugin().display.views.is_busy())

    for line in plugin().dock.findChildren(QLineEdit):
        line.deselect()
    plugin().dock.tabs.currentWidget().verticalScrollBar().setValue(0)
    if section:
        plugin().dock.show_page(section)
    yield from pause(2)  # labels and 3D tiles give no sign of being drawn
    yield from until(is_drawn, "The views never came to rest", LONG_S)
    iface.messageBar().clearWidgets()
    yield
    driver.screenshot(path)


def tutorial(folder):
    reader, folder = Reader((ROOT / "docs/tutorial.md").read_text("utf-8")), Path(folder)
    yield from driver.fill_the_screen()
    never_thin()
    for step in (launch, plan, survey, close_the_gaps, adjust, clean, deliver, reopen):
        yield from step(reader, folder)
    assert not reader.unread
    driver.quit_qgis()


def launch(reader, _):
    button = shown(QAbstractButton, reader.reads("Try the simulator"))
    yield from desktop.pick(button, reader.reads("At ×5"))
    yield from until(button.menu().isVisible, "The menu did not stay open")
    button.menu().close()
    boat = reader.reads("Boat with a plain GPS that waits for your mission")
    yield from desktop.pick(button, boat)
    yield from until(lambda: desktop.raster_cells() > 20, "No stripe was drawn", LONG_S)
    yield from until(lambda: state() == "Accumulating", "The banner did not turn green")


def plan(reader, folder):
    yield from reader.turn_to("Plan")
    yield from reader.press("Draw an area")
    boat, planning = plugin().controller.status.vehicle, plugin().planning
    for east, north in ((-57, -45), (57, -45), (57, 45), (-57, 45)):
        assert iface.mapCanvas().extent().contains(QgsPointXY(boat.x + east, boat.y + north))
        yield from click(boat.x + east, boat.y + north)
    yield from click(boat.x, boat.y, Qt.MouseButton.RightButton)
    yield from until(lambda: planning.watch.gaps and planning.plan, "No pink or no lines", LONG_S)
    for name, text in (("Line spacing", "60"), ("Speed", "2"), ("Cross-lines", "1")):
        yield from reader.set(name, text)
    yield from planned("1 cross-line")
    yield from picture(folder / "plan.png")


def survey(reader, folder):
    yield from reader.confirm("Upload…", "Upload")
    yield from mission()
    assert plugin().planning.watch.count.areas[0].measured > 0.6
    assert plugin().planning.watch.gaps
    yield from picture(folder / "gaps.png")


def close_the_gaps(reader, _):
    yield from reader.set("Line spacing", "20")
    page, unread = plugin().dock.pages.route, reader.unread
    for _ in range(5):
        reader.unread = list(unread)
        yield from reader.press("Plan the infill")
        yield from planned("infill run")
        yield from reader.confirm("Upload…", "Upload")
        yield from mission()
        if "No gaps of 1.5" in page.coverageLabel.text():
            yield from reader.press("Stop")
            yield from until(lambda: state() == "Stopped", "It did not stop")
            return
    raise AssertionError(page.coverageLabel.text())


def adjust(reader, _):
    controller = plugin().controller
    yield from reader.press("Lines disagree. Adjust the navigation")
    yield from until(lambda: controller.section("adjustment"), "Nothing was adjusted", LONG_S)
    yield from until(lambda: state() == "Stopped", "The surface was not rebuilt", LONG_S)
    found = controller.section("adjustment")
    assert found["after_m"] < 0.02 < 0.3 < found["before_m"] < 0.7, found
    yield from settle()


def clean(reader, folder):
    objects = plugin().dock.pages.objects.objectList
    yield from until(objects.topLevelItemCount, "No object was listed", LONG_S)
    assert abs(float(objects.topLevelItem(0).text(2).split()[0]) - 2.6) < 0.25
    first = objects.visualItemRect(objects.topLevelItem(0)).center()
    QTest.mouseClick(objects.viewport(), Qt.MouseButton.LeftButton, pos=first)
    wreck = iface.mapCanvas().extent().center()
    yield from reader.press("Open the sounding editor")
    window = editor_scripts.editor()
    yield from until(lambda: window.editing.lines is not None, "The editor did not open", LONG_S)
    yield from driver.emitted(iface.mapCanvas().mapCanvasRefreshed, "The map was not drawn")
    corners = (editor_scripts.on_map(wreck.x() + 6 * n, wreck.y() + 8 * n) for n in (-1, 1))
    yield from editor_scripts.drag(iface.mapCanvas().viewport(), *corners)
    yield from editor_scripts.answered()
    assert window.droppedBox.text() == reader.reads("Show dropped")
    yield from desktop.press(window.droppedBox)
    tools = {each.text(): each for each in window.bar.tools.values()}
    yield from editor_scripts.use(tools[reader.reads("Least depth")])
    top_m = editor_scripts.depths([source("editor.side_view").Mark.KEPT]).min()
    yield from editor_scripts.lasso(top_m - 0.3, top_m + 0.3)
    yield from editor_scripts.answered()
    assert len(window.editing.history.edits) == 1
    yield from until(lambda: plugin().dock.quality.is_current, "The objects stayed old", LONG_S)
    yield from picture(folder / "quality.png")
    window.close()


def deliver(reader, folder):
    browser, controller = Browser(), plugin().controller
    yield from reader.turn_to("Deliver")
    yield from reader.unfold("IHO order")
    vertical = plugin().dock.pages.order.verticalBar
    yield from until(lambda: vertical.value() >= 950, "The order is not met", LONG_S)
    QDesktopServices.setUrlHandler("file", browser, "show")
    yield from reader.press("Report…", choose(folder / "report"))
    yield from until(lambda: browser.opened, "No report was opened", LONG_S)
    QDesktopServices.unsetUrlHandler("file")
    report = html.unescape((folder / "report.html").read_text("utf-8"))
    for words in ("The navigation is adjusted", "differences at cross-lines"):
        assert words in " ".join(report.split()), words
    yield from reader.press("Export…", choose(folder / "lake"))
    yield from until(lambda: not controller.is_unsaved, "Nothing was exported", LONG_S)
    assert np.percentile(np.abs(errors_against(folder / "lake.tif", "garda-complex")), 95) < 0.1
    assert QgsProject.instance().write(str(folder / "lake.qgz"))
    assert (folder / "lake.rsjob").exists()


def reopen(_, folder):
    """Closing the project stands for quitting. tests/gis/test_jobs.py starts QGIS again."""
    pages, depths = plugin().dock.pages, editor_scripts.depths_on_map()
    yield from desktop.do(lambda: iface.newProject(False))
    with mock.patch.object(source("session").SurveyProject, "play", side_effect=AssertionError):
        yield from desktop.do(lambda: iface.addProject(str(folder / "lake.qgz")))
        yield from until(lambda: state() == "Stopped" and desktop.raster_cells(), "Not cached")
    yield from settle()
    assert np.array_equal(editor_scripts.depths_on_map(), depths)
    assert pages.adjust.useBox.isChecked() and pages.editor.editing.history
    assert plugin().planning.chosen.areas


def planned(words):
    label = plugin().dock.pages.route.routeLabel
    yield from until(lambda: words in label.text(), f"It never planned {words}", LONG_S)
    yield from until(lambda: not plugin().planning.is_planning, "It went on planning", LONG_S)


def mission():
    label = plugin().dock.pages.route.outcomeLabel
    for words in ("verified", "is on its mission", "The vehicle has finished its mission"):
        yield from until(lambda words=words: words in label.text(), f"No {words}", LONG_S)
    yield from driver.emitted(plugin().controller.updated, "No news", 10)
    yield from until(lambda: plugin().planning.watch.is_settled, "The count went on")


def cave(folder):
    dock, display = plugin().dock, plugin().display
    yield from driver.fill_the_screen()
    never_thin()
    dock.simulation.speed = 5
    yield from desktop.pick(dock.start_page.tryButton, "ROV in a cave")
    yield from until(lambda: desktop.raster_cells() > 1300, "No plan grew", LONG_S)
    yield from desktop.stop()
    dock.show_page(dock.pages.display)
    yield from desktop.press(dock.map_bar.viewButton)
    dock.view_form.fill({"look": "dist", "inside": "on"})
    yield from until(lambda: display.layers.meshes.layer_ids, "No walls were built")
    yield from settle()
    yield from until(lambda: display.layers.meshes.is_settled, "No whole mesh", LONG_S)
    display.zoom_to_surface()
    yield from picture(Path(folder, "cave.png"))
    plugin().controller.clear()
    driver.quit_qgis()


def editor(folder):
    simulator = source("simulator")
    scenario = simulator.Scenario(scene="seabed", sensor="multibeam")
    made = simulator.record(scenario, Path(folder, "survey"), 150)
    yield from driver.fill_the_screen()
    plugin().dock.form.fill({"lever_frd": "0.4,0,0.3"})
    plugin().dock.launcher.open([made.bag, made.tlog])
    yield from editor_scripts.open_editor()
    window = editor_scripts.editor()
    yield from editor_scripts.click_in_list(window.lines, 2)
    window.browsing.change_slice(length_m=60, width_m=4)
    yield from editor_scripts.answered()
    yield from editor_scripts.lasso(0, 3)
    plugin().display.zoom_to_surface()
    yield from picture(Path(folder, "editor.png"))
    plugin().controller.clear()
    driver.quit_qgis()
