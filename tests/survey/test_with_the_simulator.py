"""With the simulated boat, recorded or over real sockets."""

import re
import signal
import subprocess
import threading
from dataclasses import replace

import numpy as np
import pytest
import shapely
from click.testing import CliRunner
from shapely.ops import substring

from rossurface_plugin.cli import main
from rossurface_plugin.engine import Engine
from rossurface_plugin.errors import LinkError
from rossurface_plugin.events import SensorMessage
from rossurface_plugin.export import write_survey
from rossurface_plugin.settings import Settings
from rossurface_plugin.simulator import Scenario, Simulator, record
from rossurface_plugin.simulator.recording import EPOCH_S
from rossurface_plugin.sources import FileSource
from rossurface_plugin.sources.links.mavlink import open_mission_client
from rossurface_plugin.survey.areas import reprojected
from rossurface_plugin.survey.coverage.shares import Coverage
from rossurface_plugin.survey.coverage.surface_files import read_tally
from rossurface_plugin.survey.missions.download import Download
from rossurface_plugin.survey.missions.files import read_mission
from rossurface_plugin.survey.missions.text import waypoints_text
from rossurface_plugin.survey.missions.transfer import FENCE
from rossurface_plugin.survey.missions.upload import Upload
from rossurface_plugin.survey.planning.infill import plan_infill
from rossurface_plugin.survey.planning.planner import plan_survey
from rossurface_plugin.survey.settings import CoverageSettings, PlanSettings
from support.lakes import Spot
from support.links import PATIENCE_S, TALKATIVE, wait_until

BAY = Spot(45.499, 10.653)  # the simulator's
COVE = shapely.box(-40, -40, 40, 20) - shapely.box(-5, 2, 10, 40) - shapely.box(15, -24, 22, -17)
START = (-30, -30)
WAITING = Scenario(mission="none", pose=f"{START[0]},{START[1]},0,0", waves_m=0.1)


def surveyed(folder, mission, areas, silence_s):
    """The boat runs the mission with no real time in it, so every run gives the same coverage."""
    (path := folder.with_suffix(".waypoints")).write_text(waypoints_text(mission))
    made = record(replace(WAITING, mission=str(path), ros1=True), folder)
    settings = Settings.for_profile(**made.simulation.settings() | {"cell_m": 1})
    engine, (start_s, end_s) = Engine(settings), silence_s
    engine.run(
        event
        for event in FileSource([made.bag, made.tlog], settings)
        if not (isinstance(event, SensorMessage) and start_s <= event.arrival_s - EPOCH_S < end_s)
    )
    (surface,) = write_survey(engine.survey(), folder / "a.tif")
    track = made.simulation.track.poses(np.arange(0, made.duration_s, 0.2))[:, :2]
    assert COVE.contains(shapely.LineString(track))
    return Coverage(areas, read_tally(surface, areas), CoverageSettings(gap_m=2)).covered()


def test_one_infill_closes_the_gap_that_a_silent_sonar_left(tmp_path):
    areas, silence_s = [BAY.area(COVE)], (8, 32)
    lines = PlanSettings(spacing_m=20, direction_deg=90, speed_m_s=4, margin_m=3, go_home=False)
    survey = plan_survey(areas, lines, BAY.position(*START))
    before = surveyed(tmp_path / "before", survey.mission, areas, silence_s)
    assert 0.5 < before.areas[0].measured < 0.95
    silent = substring(BAY.track(survey.mission, START), *(4 * each for each in silence_s))
    assert silent.buffer(20).contains(reprojected(before.gaps[0], before.crs, BAY.crs))

    end = survey.mission.waypoints[-1]
    infill = plan_infill(areas, before.gaps, before.crs, lines, (end.latitude, end.longitude))
    both = replace(survey.mission, items=survey.mission.items + infill.mission.items)
    after = surveyed(tmp_path / "after", both, areas, silence_s)
    assert after.areas[0].measured >= 0.995
    assert after.gaps == []
    assert infill.length_m < 0.7 * survey.length_m


def test_the_commands_upload_after_asking_and_download(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    BAY.write_geojson(tmp_path / "cove.geojson", Cove=COVE)

    def run(arguments, typed=""):
        return CliRunner().invoke(main, arguments.split(), input=typed, catch_exceptions=False)

    launch = "{},{}".format(*BAY.position(-30, 12))
    run(f"plan cove.geojson --direction 90 --spacing 200 --launch {launch} --out a.plan")
    with Simulator(replace(WAITING, pose="30,15,0,0"), 0, 0, speed=2) as boat:
        link = f"--mavlink {boat.settings['mavlink']}"
        assert "(--area)" in run(f"mission upload a.plan {link} --yes").stderr
        upload = f"mission upload a.plan {link} --area cove.geojson"
        assert run(upload, "n\n").exit_code == 1
        assert "0 waypoints" in run(f"mission download {link} --out b.waypoints").stdout
        assert "and the fence, and verified" in run(f"{upload} --fence", "y\n").stdout
        wait_until(lambda: boat.is_under_way)
        assert "is running a mission" in run(f"{upload} --yes").stderr
        run(f"mission download {link} --out c.waypoints")
        with open_mission_client(Settings(**boat.settings)) as line:
            fence = line.run(fetched := Download(FENCE)) and fetched.items
    planned, held = read_mission("a.plan"), read_mission("c.waypoints")
    assert held.waypoints[-len(planned.waypoints) :] == planned.waypoints
    assert COVE.contains(BAY.track(held, (30, 15)))
    assert [item.command for item in held.items[:2]] == [16, 178]
    assert [item.command for item in fence] == [5001] * 8 + [5002] * 4


def test_an_upload_that_is_cancelled_midway_says_that_the_mission_is_incomplete():
    upload = Upload(
        plan_survey([BAY.area(COVE)], PlanSettings(spacing_m=2, direction_deg=0)).mission
    )
    with (
        Simulator(WAITING, 0, 0, speed=5) as boat,
        open_mission_client(Settings(**boat.settings)) as line,
        pytest.raises(LinkError, match=r"cancelled. .* is now incomplete"),
    ):
        line.run(upload, lambda: upload.progress > 0)


def test_live_shows_the_coverage_that_its_surface_then_has(tmp_path):
    BAY.write_geojson(tmp_path / "cove.geojson", Cove=shapely.box(-70, -40, -30, 0))
    # Its lines stay in the cove, however long the command takes to start.
    with Simulator(Scenario(area=(-66, -30, -40, -10)), 0, 0, speed=5) as boat:
        links = f"--ros {boat.settings['ros_url']} --mavlink {boat.settings['mavlink']}"
        command = f"live {links} --profile sea-bed --area cove.geojson --out a.tif"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([*TALKATIVE, *command.split()], cwd=tmp_path, **pipes) as live:
            watchdog = threading.Timer(PATIENCE_S, live.kill)
            watchdog.start()
            assert any(re.search(r"Area +Cove: 1,600 m² · [1-9]", line) for line in live.stderr)
            live.send_signal(signal.SIGINT)
            last_words, _ = live.communicate()
            watchdog.cancel()
    files = [str(tmp_path / name) for name in ("a.tif", "cove.geojson")]
    afterwards = CliRunner().invoke(main, ["coverage", *files]).stdout
    assert "% measured" in afterwards
    assert last_words.splitlines()[0] == afterwards.splitlines()[0]
