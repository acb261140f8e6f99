"""The patch test from the dock, and the Processing tools on QGIS's own threads."""

import json
from pathlib import Path
from unittest import mock

import numpy as np
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsRasterLayer,
    QgsVectorLayer,
)

from support.desktop import PROJECT, finish, press, settle, state
from tools.driver import plugin, source, until

Source = QgsProcessingModelChildParameterSource


def tool(name):
    return QgsApplication.processingRegistry().algorithmById(f"rossurface:{name}")


def run(algorithm, feedback=None, **parameters):
    """As the toolbox does. Returns the results, or None, and the log."""
    context, feedback, ended = QgsProcessingContext(), feedback or QgsProcessingFeedback(), []
    context.setProject(PROJECT)
    parameters = {name: str(v) if isinstance(v, Path) else v for name, v in parameters.items()}
    is_valid, problem = algorithm.checkParameterValues(parameters, context)
    assert is_valid, problem
    task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback)
    task.executed.connect(lambda is_done, results: ended.append(results if is_done else None))
    if task.algorithmCanceled() or task.isCanceled():  # refused as it was prepared
        return None, feedback.textLog()
    QgsApplication.taskManager().addTask(task)
    yield from until(lambda: ended, f"{algorithm.name()} did not end")
    return ended[0], feedback.textLog()


def cancel(name, target, **parameters):
    """From the work's own thread and part of the way through, or it might have ended by then."""
    watch = source("gis.processing.tool").ProgressRelay
    feedback, shares = QgsProcessingFeedback(), []
    progress = watch.progress

    def observe(self, share):
        shares.append(share)
        if share >= 0.15:
            feedback.cancel()
        progress(self, share)

    with mock.patch.object(watch, "progress", observe):
        results, log = yield from run(tool(name), feedback, **parameters)
    assert not (results or target.exists()), log
    assert shares[-2] < 0.15 <= shares[-1] < 0.8, (name, shares)


def chain(**steps):
    """A model. A step's value is a constant, or the name of an earlier step and its output."""
    model = QgsProcessingModelAlgorithm("chain")
    for name, values in steps.items():
        child = QgsProcessingModelChildAlgorithm(f"rossurface:{name}")
        child.setChildId(name)
        for parameter, value in values.items():
            is_link = isinstance(value, tuple)
            source = Source.fromChildOutput(*value) if is_link else Source.fromStaticValue(value)
            child.addParameterSources(parameter, [source])
        model.addChildAlgorithm(child)
    return model


def rows(path):
    return [each.attributeMap() for each in QgsVectorLayer(str(path)).getFeatures()]


def calibrate_in_the_dock(files, settings, lag_ms, bias_deg):
    dock, controller = plugin().dock, plugin().controller
    box = dock.pages.patch_test
    assert not box.calibrateButton.isEnabled()
    dock.form.fill(settings)
    dock.launcher.open([Path(each) for each in files])
    yield from until(lambda: controller.has_surface and not controller.is_running, "No surface")
    ids = plugin().display.layers.vehicle.ids
    yield from settle()
    yield from until(lambda: "Track" in ids, "No track")
    (track,) = PROJECT.mapLayer(ids["Track"]).getFeatures()
    corners = np.array([(each.x(), each.y()) for each in track.geometry().vertices()])
    assert len(corners) > 30
    assert np.hypot(*np.diff(corners, axis=0).T).max() < 4  # at 4 m/s, however fast it is played
    yield from press(box.calibrateButton)
    yield from until(lambda: box.found, "No calibration")
    assert abs(float(box.estimateLabels["lag"].text().split()[0]) - lag_ms) < 5
    yield from press(box.applyButton)
    yield from until(lambda: state() == "Built" and controller.has_surface, "No rebuild")
    assert abs(dock.form.value("lag_ms") - lag_ms) < 5
    assert dock.form.mount.box.currentText() == "Looking down"
    assert np.allclose(dock.form.value("bias_deg"), bias_deg, atol=0.1)
    assert "applied" in box.remarkLabel.text()
    assert not (box.applyButton.isEnabled() or controller.uncorrected)
    controller.clear()
    assert not box.findings.isVisibleTo(box)


def overwrite_only_when_allowed(folder, surface, area, survey):
    counted = {"SURFACE": surface, "AREA": area}
    for name, output, file, given in (
        ("process", "OUTPUT", "theirs.tif", survey),
        ("report", "OUTPUT", "theirs.html", counted),
        ("plan", "OUTPUT", "theirs.plan", {"AREA": area, "SPACING": 10}),
        ("compare", "MAP", "theirs.png", {"SURFACE": surface, "REFERENCE": surface}),
        ("gaps", "OUTPUT", "theirs.geojson", counted),
    ):
        (path := folder / file).write_text("a client's file")
        results, log = yield from run(tool(name), **given, **{output: path})
        assert (results, path.read_text()) == (None, "a client's file")
        assert "Overwrite" in log
    for allowed in ({"OVERWRITE": True}, {}):  # the second time, the file is our own
        results, log = yield from run(tool("gaps"), **counted, OUTPUT=path, **allowed)
        assert results and rows(path), log
    results, log = yield from run(tool("gaps"), **counted, OUTPUT=area, OVERWRITE=True)
    assert "one of the files to read" in log


def tools(folder, files, settings, lag_ms, bias_deg, home):
    folder, setup = Path(folder), str(Path(folder, "boat.toml"))
    yield from calibrate_in_the_dock(files, settings, lag_ms, bias_deg)

    tif, area = folder / "bay.tif", str(folder / "area.geojson")
    inputs = {"INPUT": files[0], "TELEMETRY": files[1]}
    model = chain(
        calibrate={**inputs, "SETTINGS": setup},
        process={**inputs, "SETTINGS": ("calibrate", "OUTPUT"), "CELL": 1},
        coverage={"SURFACE": ("process", "OUTPUT"), "AREA": area},
        compare={"SURFACE": ("process", "OUTPUT"), "SCENE": "seabed", "HOME": home},
    )
    results, log = yield from run(model)
    assert results, log
    children = results["CHILD_RESULTS"]
    assert abs(children["calibrate"]["FOUND_LAG"] - lag_ms) < 5
    found_deg = np.array(children["calibrate"]["FOUND_BIAS"].split(","), float)
    assert np.allclose(found_deg, bias_deg, atol=0.1)
    assert children["compare"]["RMS"] < 0.08 < 0.3 < children["calibrate"]["BEFORE"]
    assert 0.3 < children["coverage"]["MEASURED"] < 0.7  # half of the area is beyond the lanes
    surface = children["process"]["OUTPUT"]
    assert QgsRasterLayer(surface).rasterUnitsPerPixelX() == 1

    results, log = yield from run(
        tool("gaps"), SURFACE=surface, AREA=area, OUTPUT=folder / "g.gpkg"
    )
    assert rows(results["OUTPUT"])[0]["area_m2"] > 0.9 * results["SIZE"] > 500, log
    mission, route = folder / "lanes.plan", folder / "route.gpkg"
    results, log = yield from run(tool("plan"), AREA=area, SPACING=10, OUTPUT=mission, ROUTE=route)
    assert sum(row["purpose"] == "lane" for row in rows(route)) == results["LANES"] > 1, log
    assert json.loads(mission.read_text())["fileType"] == "Plan"

    page = folder / "report.html"
    results, log = yield from run(tool("report"), SURFACE=surface, AREA=area, OUTPUT=page)
    assert "Coverage: failed" in log
    assert page.read_text().lower().startswith("<!doctype html>")

    yield from overwrite_only_when_allowed(folder, surface, area, inputs | {"SETTINGS": setup})

    results, log = yield from run(tool("process"), MORE=files, CRS="EPSG:4326", OUTPUT=tif)
    assert results is None
    assert "must be a projected" in log

    survey, counted = inputs | {"SETTINGS": setup}, {"SURFACE": surface, "AREA": area}
    for name, suffix, given in (
        ("process", ".tif", survey),
        ("calibrate", ".toml", survey),
        ("report", ".html", survey),
        ("plan", ".plan", {"AREA": area, "SPACING": 10}),
        ("plan", ".plan", {"AREA": area, "SPACING": 10, "INFILL": surface}),
        ("coverage", ".gpkg", counted),
        ("gaps", ".gpkg", counted),
        ("compare", ".png", {"SURFACE": surface, "REFERENCE": surface}),
    ):
        target = folder / f"cancelled{suffix}"
        yield from cancel(
            name, target, **given, **{"MAP" if name == "compare" else "OUTPUT": target}
        )
    finish(folder)
