"""A job is cleaned and saved in one QGIS, and reopened in the next."""

import re
import shutil
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from qgis.core import QgsApplication, QgsSettings, QgsVectorLayer
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QApplication
from qgis.utils import iface

from support import crash_scripts, editor_scripts
from support.desktop import (
    PROJECT,
    choose,
    coloured_pixels,
    do,
    finish,
    in_turn,
    mesh_faces,
    open_files,
    pick,
    press,
    raster_cells,
    say,
    says,
    settle,
    state,
    type_into,
)
from support.jobs import SETTINGS, SIDE, TIDE_M, without_the_fish, write_site
from support.processing_scripts import run
from tools import driver
from tools.desktop import ROOT
from tools.driver import plugin, source, until

DATA = ROOT / "tests" / "data"


def heights():
    """Of every measured cell that the map is drawn from."""
    tiles = plugin().display.layers.tiles
    drawn = [tiles[key].drawn for key in sorted(tiles)]
    return np.concatenate([[], *(each.heights[each.counts > 0] for each in drawn)])


def built():
    yield from until(
        lambda: state() in ("Built", "Stopped") and raster_cells(), "There is no surface"
    )
    yield from settle()


def offer(text):
    (item,) = (each for each in iface.messageBar().items() if text in each.text())
    return item.widget()


@contextmanager
def no_dialog():
    def check():
        dialog = QApplication.activeModalWidget()
        assert dialog is None, f"A dialog opened: {dialog.windowTitle()}"

    (timer := QTimer()).timeout.connect(check)
    timer.start(20)
    yield
    timer.stop()


def names_of_layers():
    return sorted(layer.name() for layer in PROJECT.mapLayers().values())


def save_project(path):
    """No temporary layer is named in the file, and all of them are still in the project."""
    layers, order = PROJECT.mapLayers(), PROJECT.layerTreeRoot().customLayerOrder()
    assert PROJECT.write(str(path))
    assert (PROJECT.mapLayers(), PROJECT.layerTreeRoot().customLayerOrder()) == (layers, order)
    text, is_live = path.read_text(), source("gis.layer_group").is_live_layer
    for layer_id, layer in layers.items():
        lines = re.findall(f".*{layer_id}.*", text)
        assert bool(lines) != is_live(layer), lines


def clean():
    """Takes the fish out."""
    yield from editor_scripts.open_editor()
    yield from editor_scripts.lasso(0, 2)
    assert plugin().controller.section("edits") == without_the_fish().as_section()
    editor_scripts.editor().close()
    yield from until(lambda: plugin().display.layers and len(heights()) < SIDE**2, "It stayed")
    yield from built()


def clean_surveys(folder, surveys):
    """Each survey is cleaned in the editor, and saved as a project of its own."""
    for name, path in surveys.items():
        yield from do(partial(plugin().dock.launcher.open, [Path(path)]))
        yield from getattr(editor_scripts, f"clean_{name}")()
        save_project(Path(folder, f"{name}.qgs"))
        np.save(Path(folder, f"{name}.npy"), heights())
        yield from do(lambda: iface.newProject(False))


def reopen_surveys(folder, surveys):
    """The cells come from the cache, and the last edit can still be undone."""
    no_replay = patch.object(source("session").SurveyProject, "play", side_effect=AssertionError)
    for name in surveys:
        saved = np.load(folder / f"{name}.npy")
        with no_dialog(), no_replay:
            yield from do(partial(iface.addProject, str(folder / f"{name}.qgs")))
            yield from built()
            assert np.array_equal(heights(), saved)
            yield from editor_scripts.open_editor()
            for button, is_same in (("undo", False), ("redo", True)):
                yield from editor_scripts.use(getattr(editor_scripts.editor().bar, button))
                yield from settle()
                assert np.array_equal(heights(), saved) == is_same
        editor_scripts.editor().close()
        PROJECT.setDirty(False)
        yield from do(lambda: iface.newProject(False))


def clean_and_save(folder, surveys):
    dock, site = plugin().dock, Path(folder) / "site"
    table, tide = write_site(site / "data")
    yield from driver.fill_the_screen()
    yield from clean_surveys(folder, surveys)
    dock.form.fill(SETTINGS | {"tide": str(tide), "timing_sd_ms": "7"})
    yield from open_files(table)
    yield from built()
    assert heights().max() == TIDE_M - 2
    yield from clean()
    assert np.array_equal(heights(), [TIDE_M - 5] * (SIDE**2 - 1))

    # A crash would leave the edit in a job in the profile.
    assert PROJECT.isDirty()
    assert "reject" in (unnamed := dock.job_keeper.path).read_text()

    # QGIS saves the layers in the order of their names, so these enclose the temporary ones.
    shore = shutil.copy(DATA / "project-format-1" / "shore.geojson", site)
    for name in ("0 first", "Middle", "zz last"):
        PROJECT.addMapLayer(QgsVectorLayer(shore, name, "ogr"))
    yield from press(dock.map_bar.viewButton)
    yield from until(mesh_faces, "No mesh was built")
    save_project(site / "pond.qgs")
    assert (dock.job_keeper.path, unnamed.exists()) == (site / "pond.rsjob", False)
    assert ">./pond.rsjob<" in (site / "pond.qgs").read_text()
    np.save(Path(folder) / "heights.npy", heights())
    finish(folder)


def reopen(folder, surveys):
    dock, folder = plugin().dock, Path(folder)
    yield from driver.fill_the_screen()
    assert (dock.form.value("timing_sd_ms"), dock.form.value("tide")) == (7, None)
    assert QgsSettings().value("rossurface/settings_v2/crs") == ""
    yield from reopen_surveys(folder, surveys)
    text, saved = (folder / "site/pond.rsjob").read_text(), np.load(folder / "heights.npy")
    no_replay = patch.object(source("session").SurveyProject, "play", side_effect=AssertionError)
    with no_dialog(), no_replay:
        yield from do(lambda: iface.addProject(str(folder / "site/pond.qgs")))
        yield from built()
        for view in (iface.mapCanvas(), *iface.mapCanvases3D()):
            yield from until(lambda view=view: coloured_pixels(view) > 100, "A view is empty", 30)
    assert len(iface.mapCanvases3D()) == 1
    assert np.array_equal(heights(), saved)
    assert all(layer.isValid() for layer in PROJECT.mapLayers().values())
    assert {"0 first", "Middle", "zz last"} < set(names_of_layers())
    assert (folder / "site/pond.rsjob").read_text() == text
    driver.screenshot(folder / "reopened.png")
    yield from next_site(folder)
    yield from moved_input(folder, saved)
    yield from changed_input(folder)
    yield from job_before_its_survey(folder)
    yield from project_of_the_first_release(folder)
    yield from crash_scripts.edit_and_crash(folder)


def next_site(folder):
    """The last job's tide would drop every sounding of this one."""
    dock, (table, _) = plugin().dock, write_site(folder / "next", day=20)
    yield from press(dock.start_page.filesButton, in_turn(choose(table), say("Discard")))
    yield from built()
    assert (dock.form.value("tide"), plugin().controller.section("edits")) == (None, {})
    assert (heights().min(), dock.job_keeper.path) == (-5, None)
    yield from press(offer("Tide"))
    yield from says("gauge.csv")
    yield from pick(dock.pages.jobs, "New job")
    assert (dock.status_banner.problemLabel.text(), dock.form.value("tide")) == ("", None)


def moved_input(folder, saved):
    dock, job = plugin().dock, folder / "site/pond.rsjob"
    yield from do(lambda: iface.newProject(False))
    moved = (folder / "site/data").rename(folder / "site/raw") / "pond.csv"
    yield from do(lambda: iface.addProject(str(folder / "site/pond.qgs")), say("Cancel"))
    yield from until(lambda: iface.messageBar().items(), "The job was not offered")
    yield from press(offer("is not open"), in_turn(say("Find the file"), choose(moved)))
    yield from built()
    assert np.array_equal(heights(), saved)
    assert 'tide = "raw/gauge.csv"' in job.read_text()

    # A change goes to the job at once, and a copy of the project gets a copy of the job.
    save_project(folder / "copy.qgs")
    yield from type_into(dock.form.widget("cell_m"), "2")
    yield from until(
        lambda: 'cell = "2"' in (folder / "copy.rsjob").read_text(), "It was not saved"
    )
    assert 'cell = "1"' in job.read_text()


def changed_input(folder):
    dock, site = plugin().dock, folder / "site"
    yield from built()
    yield from pick(dock.pages.jobs, "New job", say("Discard"))
    (table := site / "raw/pond.csv").write_text(table.read_text().replace(",5\n", ",6\n"))
    (site / "raw/gauge.csv").unlink()
    yield from pick(dock.openJobButton, "pond", in_turn(say("as it is now"), say("Take it out")))
    yield from built()
    assert (heights().min(), heights().max()) == (-6, -6)
    yield from pick(dock.pages.jobs, "Save the job as", choose(folder / "deeper"))

    tool = QgsApplication.processingRegistry().createAlgorithmById("rossurface:process")
    outputs = {"OUTPUT": folder / "deeper.tif", "JOB": folder / "coarse.rsjob"}
    results, log = yield from run(tool, INPUT=folder / "deeper.rsjob", CELL=3, **outputs)
    assert results["SOUNDINGS"] == len(heights()), log
    assert 'cell = "3"' in outputs["JOB"].read_text()


def job_before_its_survey(folder):
    """The site is set up in the office, and its files come later."""
    dock, (table, tide) = plugin().dock, write_site(folder / "later")
    PROJECT.setDirty(False)
    yield from pick(dock.pages.jobs, "New job", say("Discard"))
    yield from do(lambda: iface.newProject(False))
    dock.form.fill({"tide": str(tide), "tide_zone": "UTC"})
    plugin().controller.set_section("notes", {"client": "Ada"})
    save_project(folder / "later.qgs")
    yield from do(lambda: iface.newProject(False))
    assert (dock.form.value("tide"), plugin().controller.section("notes")) == (None, {})
    yield from do(lambda: iface.addProject(str(folder / "later.qgs")))
    yield from until(lambda: dock.form.value("tide"), "The site did not come back")
    yield from open_files(table)
    yield from built()
    assert (heights().min(), plugin().controller.section("notes")) == (
        TIDE_M - 5,
        {"client": "Ada"},
    )
    assert 'inputs = ["later/pond.csv"]' in (folder / "later.rsjob").read_text()


def project_of_the_first_release(folder):
    """It was saved with the 3D view open, and names its recording on another computer."""
    old, controller = (
        shutil.copytree(DATA / "project-format-1", folder / "old"),
        plugin().controller,
    )
    shutil.copytree(DATA / "recording-format-1", old / "recording-format-1")
    PROJECT.setDirty(False)
    with no_dialog():
        yield from do(lambda: iface.addProject(str(old / "lake.qgz")))
        yield from until(lambda: controller.survey_project.recordings, "It was not opened")
        yield from built()
    assert (controller.status.points_used, len(controller.rejections)) == (793, 1)
    assert controller.settings.lever_frd == (0.5, -0.3, 0.4)
    assert all(layer.isValid() for layer in PROJECT.mapLayers().values())
    assert [names_of_layers().count(name) for name in ("Buoys", "Track", "Vehicle")] == [1, 1, 1]
    save_project(old / "again.qgs")

    with no_dialog(), patch.object(source("session").SurveyProject, "play") as play:
        yield from do(lambda: iface.addProject(str(old / "again.qgs")))
        yield from until(lambda: controller.has_surface, "It was not opened")
        yield from built()
    assert (controller.status.points_used, play.called) == (793, False)
    assert PROJECT.mapLayersByName("Track")[0].getFeature(1).geometry().length() > 3
