"""Over real sockets, with the simulated boat."""

import math
import re
import signal
import subprocess
import threading
import time
from dataclasses import replace

import pytest
import shapely
from click.testing import CliRunner
from shapely.ops import substring

from rossurface_plugin.cli import main
from rossurface_plugin.engine import Engine, State, warm_up
from rossurface_plugin.errors import LinkError
from rossurface_plugin.events import Position, SensorMessage
from rossurface_plugin.render.relief import Relief
from rossurface_plugin.settings import Settings
from rossurface_plugin.simulator import Scenario, Simulator
from rossurface_plugin.sources import LiveSource
from rossurface_plugin.sources.links.mavlink import mission_line
from rossurface_plugin.survey.areas import reprojected
from rossurface_plugin.survey.coverage.gaps import whole_gaps
from rossurface_plugin.survey.coverage.shares import Coverage
from rossurface_plugin.survey.coverage.tally import Tally
from rossurface_plugin.survey.missions.download import Download
from rossurface_plugin.survey.missions.files import read_mission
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


class Station:
    """What the dock does: the engine runs on a thread, and coverage follows its changed tiles."""

    def __init__(self, settings, areas):
        warm_up(bool)
        self._stop, self._lock, self._areas = threading.Event(), threading.Lock(), areas
        self._engine, self._source = Engine(settings), LiveSource(settings, self._stop.is_set)
        self._relief, self._stamp_s = Relief(settings.cell_m, settings.fill_cells), 0
        self._thread = threading.Thread(target=self._feed)
        self.line, self.track = self._source.missions, []

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()

    def _feed(self):
        for event in self._source:
            with self._lock:
                self._engine.feed(event)
            if isinstance(event, Position):
                self.track.append((event.place.longitude, event.place.latitude))
            elif isinstance(event, SensorMessage):
                stamp = event.fields["header"]["stamp"]
                self._stamp_s = stamp["sec"] + stamp["nanosec"] / 1e9

    def position(self):
        place = self.line.find_vehicle().position
        return place.latitude, place.longitude

    def begin(self):
        wait_until(lambda: self._engine.status().state is State.ACCUMULATING and self.track[200:])
        tally = Tally(self._engine.crs.to_wkt(), self._relief.cell_m, self._relief.fill_cells)
        self.coverage = Coverage(self._areas, tally, CoverageSettings(gap_m=2))

    def catch_up(self):
        """With all that the sonar has sent by now, however far behind a busy computer is."""
        now_s, surface = time.time(), self._engine.surface
        wait_until(lambda: self._stamp_s > now_s)
        with self._lock:
            tiles = {key: surface.measured(key) for key in surface.take_changes()}
        self.coverage.update({key: tile.counts for key, tile in self._relief.update(tiles).items()})
        return self.coverage.report()[0]


def test_plan_upload_survey_find_the_gap_and_fill_it():
    areas = [BAY.area(COVE)]
    lanes = PlanSettings(spacing_m=20, direction_deg=90, speed_m_s=4, margin_m=3, go_home=False)
    with (
        Simulator(WAITING, 0, 0, speed=8) as boat,
        Station(Settings.for_profile(**boat.settings | {"cell_m": 1}), areas) as station,
    ):
        station.begin()
        survey = plan_survey(areas, lanes, station.position())
        station.line.carry(Upload(survey.mission))
        wait_until(lambda: boat.is_under_way)
        boat.silence(for_s=24, after_s=8)
        wait_until(lambda: not boat.is_under_way)
        before = station.catch_up()
        assert 0.5 < before.measured < 0.98

        gaps, crs = whole_gaps(station.coverage.gaps.pieces.values()), station.coverage.tally.crs
        silent = substring(BAY.track(survey.mission, START), 4 * 6, 4 * 36)
        found = shapely.union_all([reprojected(gap, crs, BAY.crs) for gap in gaps])
        assert (found & silent.buffer(20)).area > max(100, found.area / 2)

        infill = plan_infill(areas, gaps, crs, lanes, station.position())
        station.line.carry(Upload(infill.mission))
        end = BAY.track(infill.mission, START).coords[-1]
        wait_until(lambda: math.dist(BAY.in_metres(station.track[-1:])[0], end) < 1)
        wait_until(lambda: not boat.is_under_way)
        after = station.catch_up()
    assert after.measured >= 0.995
    assert infill.length_m < 0.7 * survey.length_m
    assert COVE.contains(shapely.LineString(BAY.in_metres(station.track)))


def test_the_commands_upload_after_asking_and_download(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    BAY.write_geojson(tmp_path / "cove.geojson", Cove=COVE)

    def run(arguments, typed=""):
        return CliRunner().invoke(main, arguments.split(), input=typed, catch_exceptions=False)

    launch = "{},{}".format(*BAY.position(-30, 12))
    run(f"plan cove.geojson --direction 90 --spacing 200 --launch {launch} --out a.plan")
    with Simulator(replace(WAITING, pose="30,15,0,0"), 0, 0, speed=2) as boat:
        link = f"--mavlink {boat.settings['mavlink']}"
        assert "--area FILE" in run(f"mission upload a.plan {link} --yes").stderr
        upload = f"mission upload a.plan {link} --area cove.geojson"
        assert run(upload, "n\n").exit_code == 1
        assert "0 waypoints" in run(f"mission download {link} --out b.waypoints").stdout
        assert "and the fence, and verified" in run(f"{upload} --fence", "y\n").stdout
        wait_until(lambda: boat.is_under_way)
        assert "is running a mission" in run(f"{upload} --yes").stderr
        run(f"mission download {link} --out c.waypoints")
        with mission_line(Settings(**boat.settings)) as line:
            fence = line.carry(fetched := Download(FENCE)) and fetched.items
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
        mission_line(Settings(**boat.settings)) as line,
        pytest.raises(LinkError, match=r"cancelled. .* is now incomplete"),
    ):
        line.carry(upload, lambda: upload.progress > 0)


def test_live_shows_the_coverage_that_its_surface_then_has(tmp_path):
    BAY.write_geojson(tmp_path / "cove.geojson", Cove=shapely.box(-70, -40, -30, 0))
    # Its lanes stay in the cove, however long the command takes to start.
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
    live, filed = (
        [float(each) for each in re.findall(r"([\d.]+) %", text.splitlines()[0])]
        for text in (last_words, afterwards)
    )
    assert live == pytest.approx(filed, abs=0.15)  # the cells at the edge are weighed by block
    assert len(live) == 3
