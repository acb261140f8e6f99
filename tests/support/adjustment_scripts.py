"""A survey with a plain GPS is adjusted in the dock, and a blurred wreck becomes sharp."""

from dataclasses import replace
from pathlib import Path

from PIL import Image
from qgis.utils import iface

from rossurface_plugin.simulator import record
from rossurface_plugin.simulator.scenario import PLAIN_GPS
from support.desktop import finish, open_files, press, say, settle, state
from tools.driver import fill_the_screen, pause, plugin, screenshot, until


def passes_m():
    return plugin().controller.status.disagreement.median_m


def built(has_adjustment):
    controller, box = plugin().controller, plugin().dock.pages.adjust

    def is_built():
        is_idle = state() in ("Built", "Stopped") and not box.progressBar.isVisibleTo(box)
        return is_idle and controller.has_surface and box.useBox.isChecked() == has_adjustment

    yield from until(is_built, "The surface was not built")
    yield from settle()


def sharpened(folder, scenario, take_picture=lambda name: ()):
    dock, made = plugin().dock, record(scenario, Path(folder, "plain-gps"))
    box, texts = dock.pages.adjust, made.simulation.settings()
    dock.form.fill({"lever_frd": texts["lever_frd"], "time": "stamp", "cell_m": "0.5"})
    yield from open_files(made.bag, made.tlog)
    yield from built(False)
    assert passes_m() > 0.3
    assert box.offerButton.isVisible()
    yield from take_picture("before")

    yield from press(box.offerButton)
    assert box.progressBar.isVisible()
    yield from built(True)
    assert passes_m() < 0.05
    assert "Compass" in box.resultLabel.text()
    assert not box.offerButton.isVisible()
    yield from take_picture("after")


def adjust(folder):
    dock, box = plugin().dock, plugin().dock.pages.adjust
    yield from sharpened(folder, replace(PLAIN_GPS, area=(-30, -8, 2, 16), cruise_m_s=4, ros1=True))

    yield from press(box.useBox)
    yield from built(False)
    assert passes_m() > 0.3
    yield from press(box.useBox)
    yield from built(True)

    yield from press(box.saveButton)
    yield from built(True)
    assert passes_m() < 0.05
    assert "Compass" not in box.resultLabel.text()  # it is now among the settings
    yield from press(dock.clearButton, say("Discard"))
    yield from until(lambda: not plugin().controller.has_surface, "It was not cleared")
    assert abs(dock.form.value("bias_deg")[0] - PLAIN_GPS.misalignment_deg[0]) < 0.2
    assert any(dock.form.value("deviation_deg"))
    assert dock.form.value("adjust") == "off"


def picture(folder):
    """Puts the map before the adjustment beside the map and the dock after it."""

    def take_picture(name):
        iface.messageBar().clearWidgets()
        yield from pause(2)
        screenshot(Path(folder, f"{name}.png"))

    yield from fill_the_screen()
    yield from sharpened(folder, replace(PLAIN_GPS, ros1=True), take_picture)
    before, after = (Image.open(Path(folder, f"{name}.png")) for name in ("before", "after"))
    canvas = iface.mapCanvas()
    corner, margin = canvas.mapToGlobal(canvas.rect().topLeft()), canvas.width() // 6
    west, east = corner.x() + margin, corner.x() + canvas.width()
    top, bottom = corner.y(), corner.y() + canvas.height()
    parts = [each.crop((west, top, east - margin, bottom)) for each in (before, after)]
    parts.append(after.crop((east, top, after.width, bottom)))
    whole, left = (
        Image.new("RGB", (sum(each.width + 8 for each in parts), bottom - top), "white"),
        0,
    )
    for each in parts:
        whole.paste(each, (left, 0))
        left += each.width + 8
    whole.save(Path(folder, "adjustment.png"))
    finish(folder)
