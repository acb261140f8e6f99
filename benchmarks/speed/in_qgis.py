"""What the benchmarks do inside QGIS. Each leaves its measurements in `measured.json`."""

import json
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pyproj import Transformer
from qgis.core import QgsRectangle
from qgis.PyQt.QtCore import QRect, Qt, QTimer
from qgis.PyQt.QtGui import QImage
from qgis.utils import iface

from tools import driver, leaks
from tools.driver import Steps, pause, plugin, source, until

from .drone import AHEAD_M, PERIOD_S, SPEED_M_S
from .lanes import ZERO

_WATCH_S, _BEAT_MS, _UPDATES = 20.0, 5, 15


def responsiveness(folder: str, settings: dict[str, str], epoch_s: float) -> Steps:
    yield from driver.fill_the_screen()
    plugin().dock.form.fill(settings)
    yield from leaks.start()
    yield from pause(2)
    canvas, ages_s, shown = iface.mapCanvas(), [], []
    x, y = Transformer.from_crs(4326, 32632, always_xy=True).transform(*ZERO)
    south = y + SPEED_M_S * (time.time() - epoch_s) - AHEAD_M
    canvas.setExtent(QgsRectangle(x - 55, south, x + 55, south + SPEED_M_S * (_WATCH_S + 5)))
    canvas.refresh()
    yield from pause(1)

    def look() -> None:
        """How far north the colours reach tells which clouds the screen shows."""
        now_s, north_m = time.time(), _northmost_colour(canvas, x + 20) - y
        north_m -= plugin().display.layers.cell_m / 2  # from a cell's edge to its points
        cloud = round((north_m - AHEAD_M) / SPEED_M_S / PERIOD_S)
        first = shown[-1] + 1 if shown else cloud + 1
        ages_s.extend(now_s - epoch_s - each * PERIOD_S for each in range(first, cloud + 1))
        shown.append(max(cloud, first - 1))

    canvas.mapCanvasRefreshed.connect(look)
    flat = yield from _gaps()
    canvas.mapCanvasRefreshed.disconnect(look)
    driver.screenshot(Path(folder, "2d.png"))
    plugin().dock.map_bar.viewButton.click()
    yield from until(lambda: plugin().display.layers.meshes.triangles, "No mesh")
    yield from pause(5)
    solid = yield from _gaps()
    driver.screenshot(Path(folder, "3d.png"))
    status = plugin().controller.status
    yield from leaks.stop(clears=True)
    rate = {"points_s": status.rates.points, "left_out": status.left_out}
    _leave(folder, flat=flat, solid=solid, ages_s=ages_s, **rate)


def one_update(folder: str, sides: list[int]) -> Steps:
    """The same patch of soundings, on squares of so many cells a side."""
    yield from driver.fill_the_screen()
    costs_s = {}
    for side in sides:
        costs_s[side] = yield from _update_costs(side)
        plugin().display.clear()
    _leave(folder, costs_s=costs_s)


def played(folder: str, recording: str, exports: bool) -> Steps:
    yield from driver.fill_the_screen()
    controller, display, samples = plugin().controller, plugin().display, []
    sampler = QTimer()
    sampler.timeout.connect(lambda: samples.append((controller.time_s, _memory_mb("RssAnon"))))
    sampler.start(100)
    before_mb, own_before_mb = _memory_mb("VmRSS"), _memory_mb("RssAnon")
    started_s = time.monotonic()
    plugin().dock.launcher.open([Path(recording)])
    yield from until(lambda: not controller.is_running, "It was never built", 3600)
    played_s = time.monotonic() - started_s
    yield from until(lambda: display.layers.is_settled, "It was never drawn", 3600)
    yield from pause(1)
    if exports:
        plugin().exports.surface(Path(folder, "played.tif"))
        yield from until(lambda: not plugin().exports.is_busy, "No export", 3600)
        assert not controller.is_unsaved
    sampler.stop()
    # A system that is short of memory drops the pages of libraries, which would hide a growth.
    added_mb = max(_memory_mb("VmHWM") - before_mb, max(mb for _, mb in samples) - own_before_mb)
    memory = {"samples": samples, "before_mb": before_mb, "added_mb": added_mb}
    cells = controller.status.cells
    driver.screenshot(Path(folder, "played.png"))
    controller.clear()
    _leave(folder, cells=cells, played_s=played_s, **memory)


def edited(folder: str, recording: str) -> Steps:
    yield from driver.fill_the_screen()
    controller, box, display = plugin().controller, plugin().dock.pages.editor, plugin().display
    plugin().dock.launcher.open([Path(recording)])
    yield from until(lambda: controller.has_surface and not controller.is_running, "Unbuilt", 3600)
    yield from until(lambda: display.layers.is_settled, "It was never drawn", 3600)
    times_s: dict[str, list[tuple[float, float]]] = {}

    def timed(name: str, act: Callable[[], object]) -> Steps:
        """Measures until the plot and the map show the result."""
        yield from pause(1.2)
        yield from until(lambda: not box.editing.is_busy, "The editor is still busy", 600)
        cpu_s, wall_s = time.process_time(), time.monotonic()
        history = box.editing.history
        act()
        yield
        yield from until(lambda: not controller.is_editing, name, 600)
        yield from until(lambda: box.editing.lines and display.layers.is_settled, name, 600)
        if box.editing.history is not history:
            iface.mapCanvas().refresh()
            yield from driver.emitted(iface.mapCanvas().mapCanvasRefreshed, "No map was drawn")
        box.editor.plot.repaint()
        took_s = time.process_time() - cpu_s, time.monotonic() - wall_s
        times_s.setdefault(name, []).append(took_s)

    def reject(left_m: float, right_m: float) -> None:
        _, _, bottom_m, top_m = plot.sight
        lasso = (left_m, top_m), (right_m, top_m), (right_m, bottom_m), (left_m, bottom_m)
        edits = len(box.editing.history)
        plot.lassoed.emit(np.array(lasso))
        assert len(box.editing.history) > edits

    yield from timed("open", box.openButton.click)
    plot, browsing, lines, soundings = box.editor.plot, box.editor.browsing, box.editing.lines, {}
    corridor = source("editor.corridor").Corridor
    for name, width_m, line in [("slice", 5, 1), ("slice", 5, 2), ("slice", 5, 3), ("box", 60, 2)]:
        (fixes,) = lines[line].fixes
        _, _, x, y = fixes[len(fixes) // (1 + line)].tolist()
        yield from timed(name, partial(browsing.show_slice, corridor(x, y, 0.2, 120, width_m)))
        soundings[name] = len(plot.view.dots)
        yield from timed(f"{name} edit", partial(reject, 50, 60))
    yield from timed("undo", box.editing.undo)
    switch = source("editor.survey_lines").switch
    yield from timed("line", partial(box.editing.apply, switch([lines[1]], is_on=False)))
    driver.screenshot(Path(folder, "edited.png"))
    soundings |= {"all": sum(controller.status.points.values()), "lines": len(lines) - 1}
    box.editor.places.step(1)
    yield from until(lambda: box.editor.places.places is not None, "No places", 600)
    controller.clear()
    _leave(folder, times_s=times_s, soundings=soundings, peak_mb=_memory_mb("VmHWM"))


def cycles(folder: str, settings: dict[str, str], starts: int, reloads: int) -> Steps:
    """The first few come before the count, as QGIS sets much up on first use."""
    yield from driver.fill_the_screen()
    plugin().dock.form.fill(settings)
    counts = []
    for starting, reloading in ((0, 2), (4, 0), (starts, 0), (0, reloads)):
        for number in range(1, starting + 1):
            yield from leaks.start()
            yield from leaks.stop(clears=number % 2 == 0 or number == starting)
        for _ in range(reloading):
            yield from leaks.start()
            yield from leaks.reload()
        yield from leaks.at_rest()
        yield from pause(1)  # in which the plugin returns what it has freed
        memory_mb = _memory_mb("RssAnon")
        counts.append((leaks.census(), memory_mb))
    _leave(folder, counts=counts[1:])


def _gaps() -> Any:
    beats_s, timer, cpu_s = [], QTimer(), time.thread_time()
    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats_s.append(time.perf_counter()))
    timer.start(_BEAT_MS)
    yield from pause(_WATCH_S)
    timer.stop()
    return {"gaps_s": np.diff(beats_s).tolist(), "busy": (time.thread_time() - cpu_s) / _WATCH_S}


def _northmost_colour(canvas: Any, x: float) -> float:
    pixels = canvas.getCoordinateTransform()
    column = round(pixels.transform(x, canvas.center().y()).x())
    strip = canvas.viewport().grab(QRect(column, 0, 1, canvas.viewport().height())).toImage()
    image = strip.convertToFormat(QImage.Format.Format_RGBA8888)
    rgb = np.frombuffer(image.constBits().asstring(image.sizeInBytes()), "u1").reshape(-1, 4)[:, :3]
    row = np.argmax(np.ptp(rgb, axis=1) > 30) / image.devicePixelRatio()
    return float(pixels.toMapCoordinates(column, round(row)).y())


def _update_costs(side: int) -> Any:
    """CPU time in all threads, from the engine's changed tiles to the finished map."""
    display, canvas = plugin().display, iface.mapCanvas()
    settings = source("settings").Settings(cell_m=0.3)
    session = source("gis.tasks.session").SurveySession(settings, source("session").SurveyProject())
    exchange, surface = source("gis.tasks.engine_channel").EngineChannel(), session.engine.surface
    cell_m, crs_wkt = settings.cell_m, Transformer.from_crs(4326, 32632).target_crs.to_wkt()
    random, corner = np.random.default_rng(0), np.array([480_000.0, 4_800_000.0])

    def sound(rows: range, columns: range) -> None:
        east, north = (each.ravel() + 0.5 for each in np.meshgrid(columns, rows))
        heights = np.sin(east / 30) + np.cos(north / 50) + random.normal(0, 0.02, len(east))
        surface.add(np.column_stack([*(corner + cell_m * np.array([east, north]).T).T, heights]))

    def show() -> Steps:
        display.show(replace(exchange.make_update(session), crs_wkt=crs_wkt))
        yield from until(lambda: display.layers.is_settled, "It was never drawn", 600)
        yield
        yield from until(lambda: not canvas.isDrawing(), "The map was never finished")

    for row in range(0, side, 32):
        sound(range(row, min(row + 32, side)), range(side))
    yield from show()
    costs_s = {}
    for view, width_m in (("near", 90.0), ("whole", side * cell_m)):
        height_m = width_m * canvas.height() / canvas.width()  # so that the surface fills the map
        canvas.setExtent(QgsRectangle(*corner, *(corner + np.array([width_m, height_m]))))
        each_s = []
        for _ in range(_UPDATES):
            yield from pause(0.1)
            start_s = time.process_time()
            sound(range(100, 200), range(300))
            yield from show()
            each_s.append(time.process_time() - start_s)
        costs_s[view] = statistics.median(each_s)
    return costs_s


def _memory_mb(name: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name)) * 1024 / 1e6


def _leave(folder: str, **measured: object) -> None:
    Path(folder, "measured.json").write_text(json.dumps(measured))
    driver.quit_qgis()
