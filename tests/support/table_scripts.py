"""Tables are opened in the dock, through the dialog that shows how they will be read."""

from pathlib import Path

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QApplication, QFileDialog

from support.desktop import (
    choose,
    coloured_pixels,
    finish,
    press,
    reach,
    say,
    select,
    state,
    type_into,
)
from support.workbooks import xlsx
from tools.driver import fill_the_screen, pause, plugin, screenshot, until


def write_log(path):
    """A boat's lines over a hollow that is 30 ft deep, with a stretch of no echo."""
    steps = np.arange(1800)
    lines, along = np.divmod(steps, 200)
    east_m, north_m = np.where(lines % 2, 200 - along, along) * 0.6, lines * 9 + np.sin(steps / 9)
    feet = 10 + 20 * np.exp(-(((east_m - 60) / 40) ** 2) - ((north_m - 36) / 30) ** 2)
    feet[700:720] = 99.99
    rows = (
        f"2026-06-01,10:{n // 120:02}:{n % 120 / 2:04.1f},{45.5 + north / 111_140:.7f},"
        f"{10.6 + east / 78_160:.7f},{depth:.2f},17.5,3\n"
        for n, east, north, depth in zip(steps, east_m, north_m, feet, strict=True)
    )
    path.write_text("Date,Time,Lat,Lon,Depth,Temp,Fix\n" + "".join(rows))
    return path


def next_dialog(before=None):
    def is_open():
        dialog = QApplication.activeModalWidget()
        return hasattr(dialog, "roleBoxes") and dialog is not before

    yield from until(is_open, "No table was shown", 30)
    (dialog := QApplication.activeModalWidget()).setProperty("answered_by_script", True)
    return dialog


def dialog_for(button, *paths):
    reach(button)
    QTimer.singleShot(0, button.click)
    yield from until(lambda: isinstance(QApplication.activeModalWidget(), QFileDialog), "No files")
    choose(*paths)(QApplication.activeModalWidget())
    return (yield from next_dialog())


def roles(dialog):
    return [box.currentData() for box in dialog.roleBoxes]


def built(soundings):
    def is_built():
        status = plugin().controller.status
        return state() == "Built" and status and status.points_used == soundings

    yield from until(is_built, f"No surface of {soundings} soundings", 90)


def tables(folder):
    folder, dock = Path(folder), plugin().dock
    yield from fill_the_screen()
    dialog = yield from dialog_for(dock.start_page.filesButton, write_log(folder / "lake.csv"))
    assert roles(dialog) == ["date", "time", "latitude", "longitude", "depth", "", "fix"]
    assert dialog.grid.item(1, 2).text() == "45.5000000"
    assert "no unit is given" in dialog.problemLabel.text()
    yield from select(dialog.fields["depth_unit"], "Feet")
    assert "1,780 soundings" in dialog.summaryLabel.text()
    assert "to 9.14 m deep" in dialog.summaryLabel.text()
    yield from pause(0.5)
    assert coloured_pixels(dialog.plot) > 1000
    dialog.grab().save(str(folder / "table.png"))
    dialog.fields["table_zone"].setFocus()
    yield from type_into(dialog.fields["table_zone"], "Mars")
    assert dialog.isVisible() and not dialog.openButton.isEnabled()
    yield from type_into(dialog.fields["table_zone"], "+02:00")
    assert "08:00 UTC" in dialog.summaryLabel.text()
    dialog.openButton.click()
    yield from built(1780)

    # Files of other kinds, from another folder, get choices of their own.
    (more := folder / "more").mkdir()
    (more / "bank.xyz").write_text("624990.5 5039700.5 1.5\n624995.5 5039700.5 1.7\n")
    sheet = [["lat", "lon", "depth (m)", "altitude"], [45.5001, 10.6001, 2, 1]]
    (more / "rov.xlsx").write_bytes(xlsx({"Raw": [*sheet, sheet[1]], "Edited": sheet}))
    paths = more / "bank.xyz", more / "rov.xlsx"
    dialog = yield from dialog_for(dock.pages.inputs.filesButton, *paths)
    assert "elevations or depths" in dialog.problemLabel.text()
    assert "(--" not in dialog.problemLabel.text() and not dialog.openButton.isEnabled()
    yield from pause(0.5)
    screenshot(folder / "refused.png")
    yield from select(dialog.roleBoxes[2], "Depth")
    dialog.fields["table_crs"].setCrs(QgsCoordinateReferenceSystem("EPSG:32632"))
    assert roles(dialog) == ["x", "y", "depth"]
    dialog.openButton.click()
    dialog = yield from next_dialog(dialog)
    yield from select(dialog.sheetBox, "Edited")
    yield from select(dialog.roleBoxes[3], "Height over the bed")
    assert "3.00 to 3.00 m deep" in dialog.summaryLabel.text()
    yield from pause(0.5)
    screenshot(folder / "workbook.png")
    dialog.openButton.click()
    yield from built(1783)
    yield from pause(1)
    screenshot(folder / "opened.png")

    yield from press(dock.clearButton, say("Discard"))
    dialog = yield from dialog_for(dock.start_page.filesButton, write_log(more / "next day.csv"))
    assert dialog.fields["depth_unit"].currentText() == "Feet"
    dialog.resetButton.click()
    assert dialog.fields["depth_unit"].currentText() == "Automatic: Metres"
    dialog.reject()
    yield from pause(0.3)
    assert not plugin().controller.survey_project.files
    finish(folder)
