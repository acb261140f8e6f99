import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import rasterio
from click.testing import CliRunner

from rossurface_plugin.cli import main
from rossurface_plugin.job import read_job
from rossurface_plugin.settings import SPECS
from rossurface_plugin.simulator import Simulator
from support.files import write_bag, write_tlog
from support.links import PATIENCE_S, TALKATIVE, free_port
from support.scene import check_against_the_scene
from support.voyage import Voyage


@contextmanager
def running(arguments, folder, program=("rossurface",)):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*program, *arguments.split()], cwd=folder, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(process, pattern, most_lines=30):
    """Gives up on a survey that only repeats itself."""
    seen = []
    for line in process.stdout:
        seen.append(line)
        if match := re.search(pattern, line):
            return match
        if len(seen) > most_lines:
            break
    raise AssertionError(f"{pattern} is not in {seen}")


@contextmanager
def boat(folder, options=""):
    arguments = f"simulate --port 0 --mavlink-port {free_port()} --speed 4 {options}"
    with running(arguments, folder) as simulator:
        yield read_until(simulator, "^rossurface (live .*)")[1]
        simulator.send_signal(signal.SIGINT)
        assert simulator.wait(PATIENCE_S) == 0


@pytest.fixture
def command():
    """The boat is served by this process, which saves the start of another."""
    with Simulator(None, 0, 0, speed=2) as boat:
        flags = (f"--{SPECS[name].flag}={text}" for name, text in boat.settings.items())
        yield f"live {' '.join(flags)}"


@pytest.mark.parametrize(
    ("simulated", "flags", "ending"),
    [("", "", signal.SIGINT), ("--ros1", "--transport json", signal.SIGTERM)],
)
def test_the_command_that_simulate_prints_surveys_its_bed(tmp_path, simulated, flags, ending):
    # Waves enough to show a lost attitude, and too low to magnify a busy computer's delays.
    with boat(tmp_path, f"--waves 0.05 {simulated}") as command:
        listed = CliRunner().invoke(main, ["topics", *command.split()[1:3]])
        assert listed.output == "/sonar/multibeam  LaserScan\n"
        with running(f"{command} {flags} --save-job a.rsjob", tmp_path, TALKATIVE) as live:
            read_until(live, r"Accumulating: ([2-9]|\d\d+),\d+ cells", 1000)
            live.send_signal(ending)
            read_until(live, "Wrote surface.tif", 1000)
            assert live.wait(PATIENCE_S) == 0
    check_against_the_scene(tmp_path / "surface.tif", least_cells=1000)
    (recording,) = read_job(tmp_path / "a.rsjob").inputs
    assert (recording / "0001.mcap").stat().st_size


def test_a_live_surface_is_saved_elsewhere_if_its_folder_has_gone(command, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (tmp_path / "stick").mkdir()
    with running(f"{command} --out stick/a.tif", tmp_path) as live:
        read_until(live, "Accumulating")
        shutil.rmtree(tmp_path / "stick")
        live.send_signal(signal.SIGINT)
        with rasterio.open(read_until(live, r"saved as (\S+) instead")[1]) as raster:
            assert raster.read(2, masked=True).sum() > 0
        assert live.wait(PATIENCE_S) == 1


def test_an_unrecorded_survey_keeps_a_file_that_appeared_and_is_itself_kept(command, tmp_path):
    with running(f"{command} --record off --out a.tif", tmp_path) as live:
        read_until(live, "Accumulating")
        (tmp_path / "a.tif").write_text("a client's file")
        live.send_signal(signal.SIGINT)
        spare = read_until(live, r"saved as (\S+) instead")[1]
        with running(f"{command} --out {spare}", tmp_path) as again:
            read_until(again, "is the only copy of a survey that was not recorded", 0)
    assert (tmp_path / "a.tif").read_text() == "a client's file"


def test_live_with_no_server_says_so_and_writes_nothing(tmp_path):
    links = f"--ros ws://127.0.0.1:{free_port(socket.SOCK_STREAM)}"
    links += f" --mavlink udpin:127.0.0.1:{free_port()}"
    with running(f"live {links} --out a.tif", tmp_path) as live:
        read_until(live, "No rosbridge: Cannot reach ws://.*connection refused")
        live.send_signal(signal.SIGINT)
        assert live.stdout.read().startswith("Error: There is no surface: cannot reach ws://")
        assert live.wait(PATIENCE_S) == 1
    assert not list(tmp_path.iterdir())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    voyage = Voyage()
    pings = voyage.pings()
    for ping in pings:
        ping.fields["header"]["frame_id"] = "[bold]\x1b[2Jsonar"
    write_bag(tmp_path / "a.bag", pings)
    write_tlog(tmp_path / "a.tlog", voyage.telemetry())
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_process_shows_progress_and_accounts_for_every_point(folder):
    result = CliRunner().invoke(
        main, "process a.bag a.tlog --profile sea-bed --points 40 --out a.tif"
    )
    assert result.exit_code == 0
    assert "100%" in result.stderr
    assert "2,000 points used, from 50 messages\nPoints dropped: 1,050 not sampled" in result.stdout
    assert "[bold]" in result.stdout
    assert "\x1b" not in result.stdout
    with rasterio.open(folder / "a.tif") as raster:
        assert raster.read(2, masked=True).sum() == 2000


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("process b.bag a.tlog --out a.tif", "b.bag: No such file"),
        ("process a.bag a.tlog --topic /x --out a.tif", "no topic /x"),
        ("process a.bag a.tlog --cell 0 --out a.tif", "(--cell) must be from 0.02 to 100"),
        ("process a.bag a.tlog --out a.tlog", "ends in .tif"),
        ("process a.bag a.tlog --out no/a.tif", "does not exist"),
        ("process a.bag --out a.tif", "Add the .tlog"),
        ("process a.tlog --out a.tif", "give a ROS bag"),
        ("process a.bag a.tlog --system 9 --out a.tif", "system id 9"),
        ("live --ros 127.0.0.1:9090 --out a.tif", "ws://HOST:9090"),
        ("live --mavlink udpin:127.0.0.1:{udp} --out a.tif", "is taken"),
        ("live --mavlink serial:no-such-port --out a.tif", "plugged in"),
        ("simulate --port {tcp}", "address already in use"),
    ],
)
def test_a_mistake_gets_one_sentence(folder, arguments, cause):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        ports = {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        result = CliRunner().invoke(main, arguments.format(**ports))
    assert result.exit_code == 1
    (line,) = result.output.splitlines()
    assert line.startswith("Error: ")
    assert cause in line
    assert sorted(path.name for path in folder.iterdir()) == ["a.bag", "a.tlog"]


def test_a_surface_above_the_water_is_not_written(folder):
    result = CliRunner().invoke(main, "process a.bag a.tlog --mount 180,0,0 --out a.tif")
    assert (result.exit_code, "above the water" in result.output.splitlines()[-1]) == (1, True)
    assert not (folder / "a.tif").exists()


def test_the_manuals_python_example_runs(folder):
    page = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text()
    (folder / "a.bag").rename("sonar.bag")
    (folder / "a.tlog").rename("flight.tlog")
    exec(re.search(r"```python(.*?)```", page, re.DOTALL)[1], {})
    with rasterio.open(folder / "lake.tif") as raster:
        assert raster.read(2, masked=True).sum() == 3050


def test_help_loads_no_heavy_library():
    code = (
        "import sys, rossurface_plugin.cli; print({'numpy', 'pyproj', 'qgis'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
