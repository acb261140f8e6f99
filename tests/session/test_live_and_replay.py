"""Over real sockets, with the simulated vehicles."""

import shutil
import threading
import time
from collections import namedtuple

import numpy as np
import pytest
from mcap.reader import make_reader
from pymavlink import mavutil
from rosbags.highlevel import AnyReader

from rossurface_plugin.engine import Engine, State
from rossurface_plugin.recording import parts, recorder
from rossurface_plugin.recording.edits import Rejection
from rossurface_plugin.sensors import PointStatus
from rossurface_plugin.session import SurveyProject
from rossurface_plugin.settings import Settings
from rossurface_plugin.simulator import Scenario, Simulator
from rossurface_plugin.sources import FileSource
from support.outings import Outing, assert_same, cells, played

BAD_RADIO = {"delay_ms": 40, "jitter_ms": 60, "loss_percent": 10}


@pytest.fixture(scope="module")
def boat():
    with Simulator(Scenario(**BAD_RADIO), 0, 0, speed=10) as boat:
        yield boat


def test_a_replay_is_the_live_surface_through_changes_a_clear_and_a_stop(boat, tmp_path):
    outing = Outing(boat, tmp_path, memory=3, points_per_message=200)
    outing.survey(
        40,
        lambda run: run.clear(outing.changed(cell_m=0.7)),
        30,
        lambda run: run.apply(outing.changed(lever_frd="0.3,0,1", time="arrival", lag_ms=30)),
        30,
        lambda run: run.apply(outing.changed(system_id=1, transport="json")),  # reopens MAVLink
        40,
    )
    folder = outing.survey(60)
    live, again = outing.engine, played(folder)
    assert live.status().points_used > 15_000
    assert again.status().points == live.status().points
    assert_same(again.surface, live.surface)
    assert played(folder, with_cleared=True).status().messages >= again.status().messages + 40


@pytest.mark.parametrize(
    "scenario", [Scenario(scene="terrain", ros1=True), Scenario(sensor="echo-sounder")]
)
def test_clouds_and_ranges_replay_exactly_and_other_tools_read_them(scenario, tmp_path):
    with Simulator(scenario, 0, 0, speed=5) as vehicle:
        outing = Outing(vehicle, tmp_path, transport="json" if scenario.ros1 else "cbor")
        folder = outing.survey(50)
    status = outing.engine.status()
    assert status.points_used > 20
    assert_same(played(folder).surface, outing.engine.surface)

    with (folder / "0001.mcap").open("rb") as stream:
        assert make_reader(stream).get_summary().statistics.message_count == status.messages
    with AnyReader([folder / "0001.mcap"]) as bag:
        channel, _, data = next(bag.messages())
        assert channel.topic == status.topic
        assert abs(bag.deserialize(data, channel.msgtype).header.stamp.sec - time.time()) < 60
    log = mavutil.mavlogfile(str(folder / "0001.tlog"))
    assert abs(log.recv_match(type="ATTITUDE")._timestamp - time.time()) < 60
    log.close()
    as_files = Engine(outing.engine.settings)
    as_files.run(FileSource(folder.glob("0001.*"), as_files.settings))
    assert as_files.status().points_used == pytest.approx(status.points_used, rel=0.3)


def test_a_survey_with_no_ros_replays_exactly(tmp_path):
    with Simulator(Scenario(no_ros=True, **BAD_RADIO), 0, 0, speed=10) as vehicle:
        outing = Outing(vehicle, tmp_path)
        folder = outing.survey(120)
    assert outing.engine.status().points_used > 80
    assert_same(played(folder).surface, outing.engine.surface)


def test_a_correction_mid_survey_rebuilds_and_misses_nothing_meanwhile(boat, tmp_path):
    true = boat.settings["lever_frd"]
    outing = Outing(boat, tmp_path, lever_frd="0,0,3")
    texts = {"lever_frd": true, "cell_m": "1"}
    folder = outing.survey(150, lambda run: run.correct(outing.changed(**texts), texts), 60)
    live = outing.engine
    assert (live.surface.cell_m, live.status().messages >= 210) == (1, True)
    assert "changed" not in live.status().active_warnings
    assert live.status().link.startswith("connected")
    assert_same(played(folder).surface, live.surface)
    # The wrong arm lowers every sounding by what it is too long.
    as_typed = played(folder, lever_frd="0,0,3")
    too_long_m = 3 - live.settings.lever_frd[2]
    assert cells(live).mean() - cells(as_typed).mean() == pytest.approx(too_long_m, abs=0.1)


def test_a_rejection_and_its_undoing_leave_the_recording_as_it_was(boat, tmp_path):
    outing, times = Outing(boat, tmp_path), []

    def note(_):
        times.append(outing.now_s)

    def reject(_):
        outing.survey_project.set_rejections([Rejection(*times)])

    folder = outing.survey(40, note, 60, note, 20, reject, 20)
    stored = {path: path.read_bytes() for path in folder.glob("0*")}
    rejected = outing.engine.status().points[PointStatus.REJECTED]
    assert rejected == pytest.approx(60 * 256, rel=0.1)
    assert_same(played(folder).surface, outing.engine.surface)
    outing.survey_project.set_rejections([])
    assert played(folder).status().points_used == outing.engine.status().points_used + rejected
    assert stored == {path: path.read_bytes() for path in folder.glob("0*")}


def test_a_full_disk_warns_while_the_surface_goes_on_and_recording_comes_back(
    boat, tmp_path, monkeypatch
):
    outing, room, seen = Outing(boat, tmp_path), namedtuple("Usage", "free"), []
    monkeypatch.setattr(recorder, "_RETRY_S", 0.2)

    def leave(free):
        return lambda _: monkeypatch.setattr(shutil, "disk_usage", lambda _: room(free))

    def look(run):
        seen.append((outing.engine.status().state, run.line))

    little = recorder.RESERVE_BYTES + 10**6
    folder = outing.survey(
        *(leave(little), 20, "The disk will be full in 1 min", look),
        *(leave(0), "Recording has stopped (the disk is full)", 50, look),
        *(leave(10**12), "The recording has gaps", 20, look),
    )
    assert {state for state, _ in seen} == {State.ACCUMULATING}
    assert seen[0][1].endswith("min left on the disk")
    assert outing.survey_project.why_unrecorded
    again = played(folder).status()
    assert 40 <= again.messages <= outing.engine.status().messages - 50
    assert any("has gaps" in each for each in again.warnings)


def test_a_slow_disk_warns_and_loses_nothing(boat, tmp_path, monkeypatch):
    outing, freed = Outing(boat, tmp_path), threading.Event()
    monkeypatch.setattr(parts.os, "fsync", lambda _: freed.wait(60))
    monkeypatch.setattr(recorder, "_HURRY_BYTES", 10_000)
    folder = outing.survey(20, "The disk is slow", lambda _: freed.set(), 20)
    with (folder / "0002.mcap").open("rb") as stream:
        assert make_reader(stream).get_summary().chunk_indexes[0].compression == "lz4"
    assert_same(played(folder).surface, outing.engine.surface)


def test_a_folder_that_cannot_be_made_warns_and_an_empty_recording_is_not_kept(boat, tmp_path):
    (tmp_path / "file").touch()
    outing = Outing(boat, tmp_path / "file")
    assert outing.survey(30) is None
    assert "Nothing is recorded" in outing.engine.status().active_warnings["recording"]
    assert np.isfinite(cells(outing.engine)).any()

    outing = Outing(boat, tmp_path / "folder")
    outing.engine = Engine(Settings(ros_url=boat.settings["ros_url"], topic="/none", pose="1,2,3"))
    assert outing.survey() is None
    assert not list((tmp_path / "folder").iterdir())


def test_what_was_not_recorded_is_never_rebuilt_away_nor_a_clear_undone(boat, tmp_path):
    outing = Outing(boat, tmp_path)
    outing.survey_project = SurveyProject([outing.survey(20)])
    outing.survey_project.is_played = True
    outing.engine.apply(outing.changed(record=False))
    outing.survey(40)
    points = outing.engine.status().points_used
    outing.engine.apply(outing.changed(record=True))
    outing.survey(400)
    assert outing.engine.status().points_used > points

    outing.engine.apply(outing.changed(record=False))
    outing.survey(5, lambda run: run.clear(outing.engine.settings), 5)
    assert (outing.survey_project.names, bool(outing.survey_project.why_unrecorded)) == ([], True)
