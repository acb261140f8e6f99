"""Recorded surveys: made-up ones written straight to the disk, and live ones on the simulator."""

import threading
from dataclasses import replace

import numpy as np

from rossurface_plugin.engine import Engine, warm_up
from rossurface_plugin.logbook import LiveRun, Logbook
from rossurface_plugin.settings import Settings
from rossurface_plugin.surface import BANDS


def played(*paths, with_cleared=False, **overrides):
    logbook = Logbook(paths, overrides, with_cleared)
    engine = Engine(logbook.settings(Settings()))
    engine.run(logbook.play(engine))
    return engine


def assert_same(surface, other):
    assert set(surface.tiles) == set(other.tiles)
    for key in surface.tiles:
        for name in BANDS:
            assert np.array_equal(surface.band(name, key), other.band(name, key), equal_nan=True)


def cells(engine, band="elevation"):
    """Of every measured cell."""
    values = np.array([engine.surface.band(band, key) for key in engine.surface.tiles])
    return values[np.isfinite(values)]


class Outing:
    """A live survey. Each step is a number of messages to wait for, or what to do to the run."""

    def __init__(self, boat, folder, **values):
        warm_up()
        self.engine = Engine(Settings.for_profile(**boat.settings | values))
        self.logbook, self._folder = Logbook(), folder

    def changed(self, **values):
        return replace(self.engine.settings, **values)

    def survey(self, *steps):
        engine, stop, steps, heard = self.engine, threading.Event(), list(steps), 0
        engine.resume(engine.settings)
        self.run = run = LiveRun(engine, self.logbook, stop.is_set, self._folder)
        watchdog = threading.Timer(60, stop.set)
        watchdog.start()
        for event in run:
            engine.feed(event)
            heard += hasattr(event, "fields") and not run.is_rebuilding
            if run.is_rebuilding or (steps and not callable(steps[0]) and heard < steps[0]):
                continue
            if not steps:
                stop.set()
            elif callable(step := steps.pop(0)):
                step(run)
            else:
                heard = 0
        watchdog.cancel()
        engine.finish()
        assert not steps
        return self.logbook.current and self.logbook.current.folder
