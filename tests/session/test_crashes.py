"""`kill -9` on the real command."""

import signal
import subprocess
import sys
import time

import rasterio
from mcap.reader import make_reader

from rossurface_plugin.recording.folder import Recording, last_interrupted, recordings_in
from rossurface_plugin.recording.parts import PartReader
from rossurface_plugin.settings import Settings
from rossurface_plugin.settings.setups import setup_text
from rossurface_plugin.simulator import Scenario, Simulator
from support.outings import played
from support.scene import check_against_the_scene


def start(boat, folder, *more):
    (folder / "boat.toml").write_text(setup_text(Settings.for_profile(**boat.settings)))
    command = [sys.executable, "-m", "rossurface_plugin.cli", "live", *more]
    command += [
        "--settings",
        folder / "boat.toml",
        "--recordings",
        folder,
        "--out",
        folder / "a.tif",
    ]
    pipes = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    live = subprocess.Popen(command, text=True, **pipes)
    assert any("Accumulating" in line for line in live.stderr)
    return live


def test_a_survey_that_is_killed_twice_loses_at_most_a_second_each_time(tmp_path):
    resume, points = [], 0
    with Simulator(Scenario(waves_m=0.05), 0, 0, speed=2) as boat:
        for part in (1, 2):  # a new survey, and a resumed one
            with start(boat, tmp_path, *resume) as live:
                assert last_interrupted(tmp_path) is None  # while it lives
                time.sleep(1.2)  # or it would have less than a second to lose
                killed_s = time.time()
                live.kill()
            folder = last_interrupted(tmp_path).folder
            resume = ["--resume", folder]
            newest_s = {
                type(item): item.arrival_s
                for item in PartReader(folder, max(Recording(folder).parts()))
            }
            assert len(newest_s) == 2
            assert killed_s - min(newest_s.values()) < 1, part
            before, points = points, played(folder).status().points_used
            assert points > before
        with start(boat, tmp_path, *resume) as live:
            live.send_signal(signal.SIGINT)
            assert "cut short" not in live.communicate()[1]
    assert (live.returncode, recordings_in(tmp_path)) == (0, [folder])
    assert last_interrupted(tmp_path) is None
    for path in folder.glob("*.mcap"):
        with path.open("rb") as stream:
            assert make_reader(stream).get_summary().statistics
    with rasterio.open(tmp_path / "a.tif") as raster:
        assert raster.read(2, masked=True).sum() == played(folder).status().points_used > points
    check_against_the_scene(tmp_path / "a.tif", least_cells=1000)
