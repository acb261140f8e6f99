"""The dock asks for what the data do not give, and for a poor datum shift."""

import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from unittest.mock import patch

import laspy
import numpy as np
import pytest
import rasterio
from pyproj import CRS

from rossurface_plugin.events import SensorMessage
from rossurface_plugin.settings import Settings
from support import messages
from support.desktop import choose, do, finish, in_turn, press, say, says
from support.outings import write_recording
from tools.driver import emitted, plugin, until


def write_cloud(path):
    """It is in Rhode Island's NAD27 grid in feet, and gives no unit for its height of 100."""
    header = laspy.LasHeader(version="1.4", point_format=6)
    header.add_crs(CRS.from_epsg(32030))
    cloud = laspy.LasData(header)
    cloud.x, cloud.y = np.mgrid[:9, :9].reshape(2, -1) * 3.0 + [[500_000], [220_000]]
    cloud.z = np.full(81, 100.0)
    cloud.write(path)
    return path


def built():
    controller = plugin().controller
    yield from until(lambda: controller.has_surface and not controller.is_running, "No surface", 90)


def exported_height(path, answer=None):
    answers = in_turn(choose(path.with_suffix("")), *filter(None, [answer]))
    yield from press(plugin().dock.pages.exporter.exportButton, answers)
    yield from until(lambda: path.exists() and not plugin().exports.is_busy, "No export")
    with rasterio.open(path) as raster:
        return float(raster.read(1, masked=True).mean())


def in_cold_fresh_water(dialog):
    assert not dialog.okButton.isEnabled()
    dialog.waterBox.setCurrentText("Fresh water")
    dialog.temperatureEdit.setText("5")
    dialog.okButton.click()


def downloads(folder):
    (folder / "grid.tif").write_bytes(b"II*\0 and a grid")
    download = plugin().dock.shift_questions.download
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with patch(f"{type(download).__module__}.grid_folder", lambda: folder / "proj"):
        download.start([f"http://127.0.0.1:{server.server_port}/{n}.tif" for n in ("grid", "lost")])
        yield from emitted(download.finished, "No download")
    server.shutdown()
    yield from says("Cannot download")
    assert [each.name for each in (folder / "proj").iterdir()] == ["grid.tif"]


def questions(folder):
    folder, dock, controller = Path(folder), plugin().dock, plugin().controller
    ping = SensorMessage(1.8e9, "/a", messages.detections([20 * 1500 / 1426.2], [0], speed=0))
    quay = Settings(profile="multibeam", pose="45,9,0", cell_m=1, links="ros")
    yield from do(lambda: dock.launcher.open([write_recording(folder, [ping], quay)]))
    yield from built()
    yield from says("no sound speed")
    refused = in_turn(choose(folder / "a"), in_cold_fresh_water)
    yield from press(dock.pages.exporter.exportButton, refused)
    yield from until(lambda: controller.status and not controller.status.unknown, "No rebuild", 60)
    yield from built()
    assert not (folder / "a.tif").exists()
    assert (yield from exported_height(folder / "a.tif")) == pytest.approx(-20, abs=0.01)

    cloud = write_cloud(folder / "a.las")
    yield from do(lambda: dock.launcher.open([cloud]), in_turn(say("Feet"), say("Discard")))
    yield from until(lambda: controller.status and controller.status.points_used == 81, "No cloud")
    yield from built()
    dock.export_form.fill({"out_crs": "EPSG:32619"})
    height_m = yield from exported_height(folder / "b.tif", say("Accept"))
    assert height_m == pytest.approx(30.48, abs=0.01)
    assert dock.pages.volumes.form.value("crs_tolerance_m") > 1
    yield from downloads(folder)
    finish(folder)
