"""Recorded surveys: made-up ones written straight to the disk, and live ones on the simulator."""

import threading
from dataclasses import replace

import numpy as np

from rossurface_plugin.engine import Engine, warm_up
from rossurface_plugin.events import Depth, SensorMessage
from rossurface_plugin.recording import messages
from rossurface_plugin.recording.folder import Recording
from rossurface_plugin.recording.journal import Entry, EntryKind, as_recorded
from rossurface_plugin.recording.parts import Packet
from rossurface_plugin.recording.recorder import Recorder
from rossurface_plugin.session import LiveSession, SurveyProject
from rossurface_plugin.settings import Settings
from support.files import packet


def write_recording(parent, stream, settings):
    """As a live survey would have. A Settings in the stream is a change, and so is a Kind."""
    recording, last_s = Recording.create(parent), stream[0].arrival_s
    with Recorder(recording) as recorder:
        recorder.add(Entry(EntryKind.BEGIN, last_s, as_recorded(settings)))
        for event in stream:
            if isinstance(event, Settings):
                recorder.add(Entry(EntryKind.CHANGE, last_s, as_recorded(event)))
                continue
            if isinstance(event, EntryKind):
                recorder.add(Entry(event, last_s, as_recorded(settings)))
                continue
            last_s = event.arrival_s
            if isinstance(event, SensorMessage):
                recorder.add(messages.as_recorded(event)[1])
            else:
                recorder.add(Packet(last_s, packet(event)))
    return recording.folder


def played(*paths, with_cleared=False, **overrides):
    survey_project = SurveyProject(paths, overrides, with_cleared)
    engine = Engine(survey_project.settings(Settings()))
    survey_project.play_into(engine)
    return engine


def assert_same(surface, other):
    assert set(surface.tiles) == set(other.tiles)
    names = surface.bands
    assert names == other.bands
    for key in surface.tiles:
        assert np.array_equal(surface.read(names, key), other.read(names, key), equal_nan=True)


def cells(engine, band="elevation"):
    """Of every measured cell."""
    values = np.array([engine.surface.band(band, key) for key in engine.surface.tiles])
    return values[np.isfinite(values)]


class Outing:
    """A live survey. A step is what to do, a number of used messages, or a warning to wait for."""

    def __init__(self, boat, folder, **values):
        warm_up()
        self.engine = Engine(Settings.for_profile(**boat.settings | values))
        self.survey_project, self._folder = SurveyProject(), folder

    def changed(self, **values):
        return replace(self.engine.settings, **values)

    def _waits(self, step, heard):
        if isinstance(step, str):
            return not any(step in each for each in self.engine.status().warnings)
        return not callable(step) and heard < step

    def survey(self, *steps):
        engine, stop, steps, heard = self.engine, threading.Event(), list(steps), 0
        engine.resume(engine.settings)
        self.run = run = LiveSession(engine, self.survey_project, stop.is_set, self._folder)
        watchdog = threading.Timer(60, stop.set)
        watchdog.start()
        for event in run:
            engine.feed(event)
            heard += (
                isinstance(event, SensorMessage | Depth)
                and engine.has_surface
                and not run.is_rebuilding
            )
            self.now_s = event.arrival_s
            if run.is_rebuilding or (steps and self._waits(steps[0], heard)):
                continue
            if not steps:
                stop.set()
            elif callable(step := steps.pop(0)):
                step(run)
            else:
                heard = 0
        watchdog.cancel()
        engine.finish()
        assert not steps, steps[0]
        return self.survey_project.current and self.survey_project.current.folder
