"""Over real sockets, with the simulated boat."""

import re
import signal
import subprocess
import threading
from contextlib import contextmanager

import pytest
import shapely
from click.testing import CliRunner

from rossurface_plugin.cli import main
from rossurface_plugin.engine import Engine, warm_up
from rossurface_plugin.errors import LinkError
from rossurface_plugin.events import Position
from rossurface_plugin.settings import Settings
from rossurface_plugin.simulator import Scenario, Simulator
from rossurface_plugin.sources import LiveSource
from rossurface_plugin.sources.mavlink_link import mission_line
from rossurface_plugin.surface.relief import Relief
from rossurface_plugin.survey.areas import reprojected
from rossurface_plugin.survey.coverage import Coverage
from rossurface_plugin.survey.gaps import whole_gaps
from rossurface_plugin.survey.infill import plan_infill
from rossurface_plugin.survey.mission_files import read_mission
from rossurface_plugin.survey.planner import plan_survey
from rossurface_plugin.survey.settings import CoverageSettings, PlanSettings
from rossurface_plugin.survey.tally import Tally
from rossurface_plugin.survey.upload import Upload
from support.lakes import Spot
from support.links import PATIENCE_S, wait_until

BAY = Spot(45.499, 10.653)  # the simulator's
COVE = shapely.box(-40, -40, 50, 30) - shapely.box(-5, 5, 15, 40) - shapely.box(25, -22, 33, -14)
WAITING = Scenario(mission="none", pose="-30,-30,0,0", waves_m=0.1)


@contextmanager
def surveying(settings):
    """The engine runs on a thread, as in QGIS. The lock makes it pause."""
    warm_up(bool)
    stop, lock, track = threading.Event(), threading.Lock(), []
    engine, source = Engine(settings), LiveSource(settings, stop.is_set)

    def feed():
        for event in source:
            with lock:
                engine.feed(event)
            if isinstance(event, Position):
                track.append((event.place.longitude, event.place.latitude))

    thread = threading.Thread(target=feed)
    thread.start()
    try:
        yield engine, source.missions, lock, track
    finally:
        stop.set()
        thread.join()


def test_plan_upload_survey_find_the_gap_and_fill_it():
    areas = [BAY.area(COVE)]
    lanes = PlanSettings(distance_m=8, speed_m_s=4, margin_m=3, go_home=False)
    with Simulator(WAITING, 0, 0, speed=20) as boat:
        settings = Settings.for_profile(**boat.settings | {"cell_m": 1})
        with surveying(settings) as (engine, line, lock, track):
            relief = Relief(settings.cell_m, settings.fill_cells)
            wait_until(lambda: engine.surface.tiles)
            coverage = Coverage(areas, Tally(engine.crs.to_wkt(), 1, 4), CoverageSettings())

            def position():
                place = line.find_vehicle().position
                return place.latitude, place.longitude

            def catch_up():
                with lock:
                    tiles = {k: engine.surface.measured(k) for k in engine.surface.take_changes()}
                coverage.update({k: tile.counts for k, tile in relief.update(tiles).items()})

            def sail(plan):
                wait_until(lambda: catch_up() or not boat.is_under_way)
                end = shapely.Point(BAY.track(plan.mission).coords[-1])
                wait_until(lambda: end.distance(shapely.Point(*BAY.in_metres(track[-1:]))) < 1)
                catch_up()
                return coverage.report()[0]

            survey = plan_survey(areas, lanes, position())
            line.carry(Upload(survey.mission))
            wait_until(lambda: coverage.report()[0].measured > 0.3 or catch_up())
            boat.sensors_running, until_s, silent = False, boat.time_s + 15, []
            wait_until(lambda: silent.append(position()[::-1]) or boat.time_s > until_s)
            boat.sensors_running = True
            assert (before := sail(survey)).measured < 0.97

            gaps = whole_gaps(coverage.gaps.pieces.values())
            largest = reprojected(gaps[0], coverage.tally.crs, BAY.crs)
            assert shapely.LineString(BAY.in_metres(silent)).buffer(30).contains(largest)

            infill = plan_infill(areas, gaps, coverage.tally.crs, lanes, position())
            line.carry(Upload(infill.mission))
            assert (after := sail(infill)).measured >= 0.995
    print(before, after, gaps[0].area, survey.headline, infill.headline)
    assert infill.length_m < survey.length_m / 2
    assert COVE.contains(shapely.LineString(BAY.in_metres(track)))


def test_the_commands_upload_after_asking_and_download(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    BAY.write_geojson(tmp_path / "cove.geojson", Cove=COVE)

    def run(arguments, typed=""):
        return CliRunner().invoke(main, arguments.split(), input=typed, catch_exceptions=False)

    run("plan cove.geojson --direction 0 --out a.plan")
    with Simulator(WAITING, 0, 0, speed=5) as boat:
        link = f"--mavlink {boat.settings['mavlink']}"
        assert run(f"mission upload a.plan {link}", "n\n").exit_code == 1
        assert not boat.is_under_way
        assert "verified" in run(f"mission upload a.plan {link}", "y\n").stdout
        run(f"mission download {link} --out b.waypoints")
    assert read_mission("b.waypoints").waypoints == read_mission("a.plan").waypoints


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
    with Simulator(Scenario(), 0, 0, speed=5) as boat:
        links = f"--ros {boat.settings['ros_url']} --mavlink {boat.settings['mavlink']}"
        command = f"rossurface live {links} --profile sea-bed --area cove.geojson --out a.tif"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command.split(), cwd=tmp_path, **pipes) as live:
            watchdog = threading.Timer(PATIENCE_S, live.kill)
            watchdog.start()
            assert any(re.search(r"Area +Cove: 1,600 m² · [1-9]", line) for line in live.stderr)
            live.send_signal(signal.SIGINT)
            last_words, _ = live.communicate()
            watchdog.cancel()
    files = [str(tmp_path / name) for name in ("a.tif", "cove.geojson")]
    afterwards = CliRunner().invoke(main, ["coverage", *files]).stdout
    assert last_words.splitlines()[0] == afterwards.splitlines()[0]
