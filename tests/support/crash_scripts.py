"""QGIS is killed just after an edit of a live survey, and the next QGIS resumes that survey."""

import os
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
from qgis.core import QgsSettings
from qgis.utils import iface

from support.desktop import (
    do,
    finish,
    in_turn,
    open_files,
    pick,
    press,
    press_start,
    say,
    state,
    stop,
)
from support.editor_scripts import answered, editor
from support.jobs import write_site
from tools import driver
from tools.driver import plugin, source, until

_LINKS = "ros_url", "mavlink"


def surveying():
    controller = plugin().controller
    yield from until(lambda: state() == "Accumulating" and controller.has_surface, "No survey")


def edit_and_crash(folder):
    dock, controller = plugin().dock, plugin().controller
    dock.changes.begin_job(site={})
    with driver.simulated_boat(1) as settings:
        dock.form.fill(settings)
        yield from press_start()
        yield from surveying()
        yield from until(
            lambda: plugin().display.layers and plugin().display.layers.tiles, "No map"
        )
        yield from press(dock.pages.editor.openButton)
        yield from until(lambda: editor().editing.lines is not None, "The editor did not open")
        corner = np.multiply(min(plugin().display.layers.tiles), 32 * controller.status.cell_m)
        editor().browsing.show_slice(source("editor.corridor").Corridor(*corner, 0, 500, 500))
        yield from answered()
        view, edits = editor().plot.view, source("edits")
        dock.pages.helm.watch.drop_mark()
        yield from driver.pause(2)  # a crash may lose the last second of the recording

        # A lasso would miss what a thinned surface lacks.
        status, backlog = controller.status, source("events").Skip.BACKLOG
        controller.status = replace(status, skipped={**status.skipped, backlog: 1})
        editor().plot.lassoed.emit(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 1e4)
        assert "a lasso would miss" in editor().label.toolTip() + editor().label.text()
        assert not controller.section("edits")

        # As the first release left the profile.
        store, (_, tide) = QgsSettings(), write_site(folder / "last year")
        store.remove("rossurface/settings_v2")
        store.setValue("rossurface/settings_v1/tide", str(tide))
        store.sync()

        kept = np.flatnonzero(view.dots["mark"] == source("editor.side_view").Mark.KEPT)
        (folder / "finished").touch()
        (folder / "rejected.txt").write_text(str(len(kept[::2])))
        editor().editing.apply(view.edit(edits.Action.REJECT, kept[::2]))
        os.kill(os.getpid(), signal.SIGKILL)


def resume(folder):
    dock, controller, folder = plugin().dock, plugin().controller, Path(folder)
    table, _ = write_site(folder / "another site", day=20)
    yield from open_files(table)
    yield from until(lambda: state() == "Built", "The first release's tide was used")
    assert dock.form.value("tide") is None
    assert any(
        "last job, and are now empty: Tide" in each.text() for each in iface.messageBar().items()
    )
    yield from driver.fill_the_screen()

    # Another job's section does not reach the survey that is resumed.
    controller.set_section("notes", {"client": "Ada"})
    controller.clear()
    with driver.simulated_boat(1) as settings:
        dock.form.fill({name: settings[name] for name in _LINKS})
        yield from press_start(say("Resume it"))
        yield from surveying()
        yield from stop()
    rejected = controller.status.points[source("sensors").PointStatus.REJECTED]
    assert rejected == int((folder / "rejected.txt").read_text()) > 0
    assert (len(dock.pages.helm.watch.marks), controller.section("notes")) == (1, {})
    yield from press(dock.clearButton, say("Discard"))
    assert dock.pages.helm.watch.marks == []

    yield from pick(dock.start_page.tryButton, "Boat with a multibeam and backscatter")
    yield from surveying()
    yield from stop()
    assert (
        "simulated"
        in dock.status_banner.countLabel.toolTip() + dock.status_banner.countLabel.text()
    )
    yield from do(
        lambda: dock.launcher.open([table]),
        in_turn(lambda box: box.openButton.click(), say("Discard")),
    )
    yield from until(lambda: state() == "Built" and not controller.is_live, "It was not opened")
    assert not (dock.simulation.is_on or dock.status_banner.is_simulated)
    driver.screenshot(folder / "after-the-simulation.png")
    finish(folder)
