"""A new link is one class and one line in the table. This one reads depths as lines of text."""

import math
import socket
from contextlib import closing
from dataclasses import replace

import pytest
from rosbags.highlevel import AnyReader

from rossurface_plugin.doctor import Severity, examine
from rossurface_plugin.engine import Engine
from rossurface_plugin.events import Depth, LinkChange, Notice, Skip, Skipped
from rossurface_plugin.progress import never_cancelled
from rossurface_plugin.recording.folder import Recording
from rossurface_plugin.recording.journal import EntryKind, as_recorded
from rossurface_plugin.recording.recorder import Recorder
from rossurface_plugin.session.replay import Replay
from rossurface_plugin.settings import Scope, Settings
from rossurface_plugin.sources import LiveSource
from rossurface_plugin.sources.links import protocol
from rossurface_plugin.sources.links.registry import LINKS
from support.links import PATIENCE_S, free_port, wait_until


class DepthLines:
    def __init__(self):
        self._rest = b""

    def parse(self, data, arrival_s):
        *lines, self._rest = (self._rest + data).split(b"\n")
        for line in lines:
            try:
                yield Depth(arrival_s, "lines", None, float(line), confidence=100)
            except ValueError:
                yield Skipped(arrival_s, Skip.MALFORMED_MESSAGE)


class LineLink(protocol.StreamLink):
    name, reopened_by, parser = "Lines", Scope.SENSOR, DepthLines
    address = ""  # a real link has a setting for it

    @staticmethod
    def is_wanted(settings):
        return settings.sounder == "lines"


@pytest.fixture
def sounder(monkeypatch):
    monkeypatch.setattr(protocol, "RETRY_S", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE_S)
        monkeypatch.setattr(LineLink, "address", f"tcp:127.0.0.1:{server.getsockname()[1]}")
        LINKS.append(LineLink)
        yield server
        LINKS[:] = [each for each in LINKS if each is not LineLink]


def settings_of(**values):
    return Settings(links="mavlink", mavlink=f"udpin:127.0.0.1:{free_port()}", **values)


def readings(events):
    return [each for each in events if isinstance(each, Depth | Skipped)]


def test_its_bytes_are_recorded_and_replay_to_the_same_events(sounder, tmp_path):
    settings, recording, live, limit = settings_of(), Recording.create(tmp_path), [], math.inf

    def take_until(condition):
        wait_until(lambda: live.append(next(events)) or condition())

    with Recorder(recording) as recorder:
        source = LiveSource(settings, lambda: len(live) >= limit, recorder)
        source.event_queue.note(EntryKind.BEGIN, as_recorded(settings))
        events = iter(source)
        next(events)
        source.apply(replace(settings, sounder="lines"))
        take_until(lambda: isinstance(live[-1], LinkChange) and live[-1].link == "Lines")
        with sounder.accept()[0] as first:
            first.sendall(b"4.5\n5.")
            take_until(lambda: readings(live))
            first.sendall(b"25\n\xff\n9")  # the 9 is cut off, and must not join the 7
        with sounder.accept()[0] as second:
            second.sendall(b"7\n")
            take_until(lambda: len(readings(live)) == 4)
            limit = 0
            live += events

    assert [getattr(each, "range_m", None) for each in readings(live)] == [4.5, 5.25, None, 7]
    assert readings(Replay(recording, settings, {}, joins=False).play()) == readings(live)
    with AnyReader([recording.folder / "0001.mcap"]) as bag:
        stored = [bag.deserialize(data, each.msgtype).data for each, _, data in bag.messages()]
    assert b"".join(map(bytes, stored)) == b"4.5\n5.25\n\xff\n97\n"

    LINKS.remove(LineLink)
    without = list(Replay(recording, settings, {}, joins=False).play())
    assert any(isinstance(each, Notice) and "unknown link" in each.text for each in without)


def test_the_status_warns_of_its_problem_for_as_long_as_it_is_wanted(sounder):
    sounder.close()
    settings = settings_of(sounder="lines")
    engine, source = Engine(settings), LiveSource(settings, never_cancelled)
    with closing(iter(source)) as events:

        def warning():
            engine.feed(next(events))
            return engine.status().active_warnings.get("Lines")

        assert "Cannot reach 127.0.0.1" in wait_until(warning)
        source.apply(replace(settings, sounder=None))
        wait_until(lambda: not warning())


def test_the_doctor_checks_it(sounder):
    def severity():
        checks = examine(settings_of(sounder="lines"), 0.5)
        return {check.subject: check.severity for check in checks}["Lines"]

    assert severity() is Severity.GOOD
    sounder.close()
    assert severity() is Severity.FAULT
