"""An echo sounder's log is calibrated with nothing typed, in the dock and in Processing.

A multibeam survey is then adjusted in the same desktop.
"""

from pathlib import Path

from support.adjustment_scripts import adjust
from support.desktop import finish, press, state
from support.processing_scripts import run, tool
from tools.driver import plugin, until


def calibrate(folder, lag_ms):
    log = Path(folder, "boat.tlog")
    dock, controller = plugin().dock, plugin().controller
    box = dock.pages.patch_test
    dock.launcher.open([log])
    yield from until(lambda: controller.has_surface and not controller.is_running, "No surface")
    yield from press(box.calibrateButton)
    yield from until(lambda: box.found, "No calibration")
    yield from press(box.applyButton)
    yield from until(lambda: state() == "Built" and controller.has_surface, "No rebuild")
    assert abs(dock.form.value("lag_ms") - lag_ms) < 30
    assert dock.form.value("mount_deg") is None
    assert "applied" in box.remarkLabel.text()

    results, text = yield from run(tool("calibrate"), INPUT=log)
    assert results, text
    assert abs(results["FOUND_LAG"] - lag_ms) < 30
    dock.changes.leave_site()
    yield from adjust(folder)
    finish(folder)
