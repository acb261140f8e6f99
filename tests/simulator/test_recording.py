import shlex

import pytest
from click.testing import CliRunner

from rossurface_plugin.cli import main
from rossurface_plugin.simulator import Scenario, record
from rossurface_plugin.sources.bags import Bag
from rossurface_plugin.sources.readers.tlog import read_tlog
from support.scene import check_against_the_scene


def test_the_same_seed_gives_the_same_files(tmp_path):
    def files(name, seed, sensor="imaging"):
        scenario = Scenario(sensor=sensor, ros1=True, jitter_ms=20, seed=seed)
        made = record(scenario, tmp_path / name, 1)
        return made.bag.read_bytes(), made.tlog.read_bytes()

    first, again, other = files("a", 1), files("b", 1), files("c", 2)
    assert first == again
    assert first[0] != other[0] and first[1] != other[1]


def test_the_commands_that_a_recording_prints_build_and_check_its_surface(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = "--record 'a day' --extent -20,0,-19,12 --sensor all --lidar-points 50 --delay 90"
    _, process, compare = CliRunner().invoke(main, f"simulate {flags}").output.splitlines()
    assert len(Bag(tmp_path / "a day" / "survey").types) == 9
    assert CliRunner().invoke(main, shlex.split(process)[1:]).exit_code == 0
    check_against_the_scene(tmp_path / "surface.tif", least_cells=1500)
    assert "measured" in CliRunner().invoke(main, shlex.split(compare)[1:]).output
    assert (tmp_path / "map.png").exists()


@pytest.mark.parametrize("flags", ["--scene cave", "--no-gps"])
def test_what_compare_cannot_check_gets_only_the_command_to_build_it(tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    _, process = (
        CliRunner().invoke(main, f"simulate --record a --duration 4 {flags}").output.splitlines()
    )
    assert CliRunner().invoke(main, words := shlex.split(process)[1:]).exit_code == 0
    assert (tmp_path / words[-1]).stat().st_size > 1000


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--scene atlantis", "There is no scene or file 'atlantis'. Choose terrain"),
        ("--mission nowhere.plan", "nowhere.plan"),
        ("--waves 9", "from 0 to 2"),
        ("--speed 0", "from 0.1 to 50"),
        ("--record .", "is in use"),
        ("--record a/b/c --duration 1", "Cannot write"),
        ("--record a --mission none", "--duration"),
        ("--record a --duration nan", "--duration"),
        ("--record a --sitl tcp:127.0.0.1:5762", "cannot be recorded"),
    ],
)
def test_a_mistake_gets_one_sentence(tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.txt").touch()
    result = CliRunner().invoke(main, f"simulate --port 0 --mavlink-port 0 {flags}")
    (line,) = result.output.splitlines()
    assert result.exit_code == 1 and cause in line
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


def test_the_log_alone_holds_the_echo_sounders_pings(tmp_path):
    made = record(Scenario(no_ros=True), tmp_path / "trip", 3)
    assert made.simulation.settings()["links"] == "mavlink"
    pings = [each.fields["range"] for each in Bag(made.bag).events("/ping1d/range")]
    depths = [each.range_m for each in read_tlog(made.tlog) if hasattr(each, "range_m")]
    assert depths[:25] == pytest.approx(pings[:25], abs=0.0051)
