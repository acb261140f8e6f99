"""A value that the data do not give is asked for, and an old recording keeps its surface."""

import json
import shlex
from dataclasses import replace

import numpy as np
import pytest
import rasterio
from click.testing import CliRunner

from rossurface_plugin.batch.targets import Targets
from rossurface_plugin.cli import main
from rossurface_plugin.cli.live import _write
from rossurface_plugin.errors import InputError, SettingError, UnknownValueError
from rossurface_plugin.events import SensorMessage
from rossurface_plugin.export import write_survey
from rossurface_plugin.session import SurveyProject
from rossurface_plugin.settings import Settings
from rossurface_plugin.settings.export import ExportSettings
from support import messages
from support.outings import played, write_recording
from support.voyage import EPOCH

COLD_LAKE_M_S = 1426.2  # at 5 °C, from Del Grosso and Mader's table for pure water
QUAY = {"profile": "multibeam", "pose": "45,9,0", "cell_m": 1, "links": "ros"}


def cold_lake(folder):
    """The bed is 20 m under the sonar, which gives only travel times."""
    fields = messages.detections([20 * 1500 / COLD_LAKE_M_S], [0], speed=0)
    pings = [SensorMessage(EPOCH + n, "/sonar", fields) for n in range(3)]
    return write_recording(folder, pings, Settings(**QUAY))


def process(*arguments):
    return CliRunner().invoke(main, ["process", *map(str, arguments)], catch_exceptions=False)


def height(path):
    with rasterio.open(path) as raster:
        return float(np.nanmedian(raster.read(1, masked=True).filled(np.nan)))


def test_travel_times_with_no_sound_speed_are_refused_until_one_is_given(tmp_path):
    recording, out = cold_lake(tmp_path), tmp_path / "a.tif"
    refused = process(recording, "--out", out, "--placed-points", tmp_path / "a.csv")
    assert refused.exit_code and "(--sound-speed)" in refused.output
    assert not list(tmp_path.glob("a.*"))
    for speed in ("fresh:5", "Fresh 41 °F", COLD_LAKE_M_S):
        done = process(recording, "--sound-speed", speed, "--out", out)
        assert height(out) == pytest.approx(-20, abs=0.005) and "assumed" not in done.output


def test_the_surface_is_still_built_and_is_written_if_it_is_the_only_copy(tmp_path):
    engine = played(cold_lake(tmp_path))
    assert (engine.status().points_used, engine.status().unknown) == (3, ("sound_speed",))
    with pytest.raises(UnknownValueError):
        write_survey(engine.survey(), tmp_path / "a.tif")
    assert write_survey(engine.survey().as_spare(), tmp_path / "a.tif")
    assert write_survey(replace(engine.survey(), is_unrecorded=True), tmp_path / "b.tif")


def test_a_live_survey_names_the_command_that_writes_its_surface(tmp_path):
    recording, out = cold_lake(tmp_path), tmp_path / "a.tif"
    targets = Targets([out], ExportSettings())
    with pytest.raises(InputError, match="whole survey is recorded") as refusal:
        _write(played(recording), targets, SurveyProject([recording]))
    assert not list(tmp_path.glob("*.tif"))
    command = str(refusal.value).partition("rossurface process")[2].replace("VALUE", "fresh:5")
    process(*shlex.split(command))
    assert height(out) == pytest.approx(-20, abs=0.005)


def test_a_recording_of_format_1_still_gives_its_surface_at_1500(tmp_path):
    journal = (recording := cold_lake(tmp_path)) / "journal.jsonl"
    lines = [json.loads(line) for line in journal.read_text().splitlines()]
    for line in lines:
        line.get("settings", {}).pop("unknowns", None)
    lines[0]["format"] = 1
    journal.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    assert "1500 m/s is assumed" in process(recording, "--out", tmp_path / "a.tif").output
    assert height(tmp_path / "a.tif") == pytest.approx(-20 * 1500 / COLD_LAKE_M_S, abs=0.005)


def test_the_water_and_its_temperature_give_the_speed():
    assert Settings(sound_speed="sea:10").sound_speed == pytest.approx(1489.8, abs=0.2)  # UNESCO
    with pytest.raises(SettingError, match="temperature from -2 to 40"):
        Settings(sound_speed="fresh:60")


@pytest.mark.parametrize(("place", "is_asked"), [("35.3,-80.7", True), ("53.1,8.6", False)])
def test_a_tide_with_no_unit_is_refused_where_feet_are_usual(tmp_path, place, is_asked):
    table, tide, out = (tmp_path / name for name in ("a.csv", "gauge.csv", "a.tif"))
    table.write_text(f"time,lat,lon,depth (m)\n2026-06-01T10:00:00Z,{place},5\n")
    tide.write_text("time,level\n2026-06-01T09:30:00Z,2.5\n2026-06-01T10:30:00Z,2.5\n")
    flags = table, "--tide", tide, "--cell", 1, "--out", out
    done = process(*flags)
    assert (bool(done.exit_code), out.exists()) == (is_asked, not is_asked)
    assert "(--tide-unit)" in done.output
    process(*flags, "--tide-unit", "ft")
    assert height(out) == pytest.approx(2.5 * 0.3048 - 5, abs=0.001)
