"""A computer that cannot keep up, over real sockets."""

import os
import signal
import time

import pytest
import rasterio
from click.testing import CliRunner

from rossurface_plugin import events
from rossurface_plugin.cli.live import live
from rossurface_plugin.engine import Engine
from rossurface_plugin.settings import SPECS
from rossurface_plugin.simulator import Scenario, Simulator
from rossurface_plugin.sources.links import event_queue
from support.outings import cells, played


def test_only_scans_that_have_waited_too_long_are_left_out(monkeypatch):
    monkeypatch.setattr(event_queue, "_LATE_S", 100)
    box = event_queue.EventQueue()
    old_s, new_s = box.now() - 101, box.now()
    kept = [
        events.SensorMessage(old_s, "/imu", {}, "sensor_msgs/msg/Imu"),
        events.Heartbeat(old_s, 1),
        events.SensorMessage(new_s, "/scan", {}),
    ]
    for event in (events.SensorMessage(old_s, "/scan", {}), *kept):
        box.put(event)
    assert [box.take() for _ in range(4)] == [events.Skipped(old_s, events.Skip.BACKLOG), *kept]


@pytest.mark.parametrize("record", ["on", "off"])
def test_live_rebuilds_a_thinned_surface_or_says_that_it_is_thinned(record, tmp_path, monkeypatch):
    feed, slowed = Engine.feed, []

    def slow_feed(engine, event):
        feed(engine, event)
        if engine.settings.topic and engine.has_surface and not slowed:
            monkeypatch.setattr(event_queue, "_LATE_S", 0.05)
            time.sleep(0.1 * isinstance(event, events.SensorMessage))
            if engine.status().left_out >= 20:
                slowed.append(engine)
                os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(Engine, "feed", slow_feed)
    monkeypatch.setenv("ROSSURFACE_RECORDINGS", str(tmp_path / "recordings"))
    with Simulator(Scenario(), 0, 0, speed=5) as boat:
        flags = [f"--{SPECS[name].flag}={value}" for name, value in boat.settings.items()]
        out = tmp_path / "out.tif"
        said = CliRunner().invoke(live, [*flags, f"--record={record}", f"--out={out}"])
    assert said.exit_code == 0, said.output
    assert "the live surface is thinned" in said.output
    with rasterio.open(out) as raster:
        soundings, tags = raster.read(2, masked=True).sum(), raster.tags()
    thinned = slowed[0].status()
    assert thinned.headline.endswith("thinned")
    assert ("This export is thinned" in said.output) == ("THINNED" in tags) == (record == "off")
    if record == "off":
        assert soundings == thinned.points_used
        assert tags["THINNED"] == f"{thinned.left_out} messages left out"
    else:
        whole = played(*(tmp_path / "recordings").iterdir())
        assert whole.status().messages == thinned.messages + thinned.left_out
        assert soundings == cells(whole, "count").sum() > thinned.points_used
