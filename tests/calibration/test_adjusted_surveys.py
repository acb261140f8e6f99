"""The adjustment from the command, on simulated surveys and on an echo sounder's table."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
import rasterio
from click.testing import CliRunner
from pyproj import Transformer

import rossurface
from benchmarks.navigation import KINDS, scored
from benchmarks.surveys import Survey, advised
from rossurface_plugin.calibration import adjustment, keep_adjusted, needs_adjusting
from rossurface_plugin.cli import main
from rossurface_plugin.engine import Engine
from rossurface_plugin.errors import CancelledError, InputError
from rossurface_plugin.georeference.adjustment import Adjustment
from rossurface_plugin.progress import ignore_progress, never_cancelled
from rossurface_plugin.session import SurveyProject
from rossurface_plugin.settings import Settings
from rossurface_plugin.settings.setups import read_setup, setup_text
from rossurface_plugin.simulator.vehicle.navigation_errors import compass_error_rad
from support.outings import assert_same


def test_a_plain_gps_survey_becomes_sharp_and_states_a_true_uncertainty(tmp_path):
    small = {"area": (-35, -12, 5, 20), "cruise_m_s": 3}
    survey = Survey(tmp_path, replace(KINDS["plain"], changes=small).scenario(1, tmp_path))
    before, after = scored(survey, "off"), scored(survey, "on")
    assert before.rms_m > 0.25
    assert after.rms_m < 0.05
    assert min(before.within, after.within) > 0.95
    assert before.stated_m < 3.5 * before.rms_m
    assert after.stated_m < before.stated_m / 2

    made, scenario, setup = survey.recording, survey.simulation.scenario, tmp_path / "boat.toml"
    setup.write_text(setup_text(advised(survey.simulation.settings(), lag_ms=0)))
    flags = [made.bag, made.tlog, "--settings", setup, "--save-settings", setup, "--json"]
    result = CliRunner().invoke(main, ["adjust", *map(str, flags)])
    assert json.loads(result.stdout)["adjustment"]["applied"]
    saved = Settings.for_profile(**read_setup(setup))
    assert saved.bias_deg == pytest.approx(scenario.misalignment_deg, abs=0.5)
    assert saved.lag_ms == pytest.approx(scenario.delay_ms, abs=10)
    for heading in np.radians([0, 90, 180, 270]):
        terms = [np.sin(heading), np.cos(heading), np.sin(2 * heading), np.cos(2 * heading)]
        true_deg = np.degrees(compass_error_rad(heading, scenario))
        assert np.dot(saved.deviation_deg, terms) == pytest.approx(-true_deg, abs=0.7)


def bed_depth(east, north):
    return 8 + 0.12 * east + 1.5 * np.sin(north / 14)


@pytest.fixture
def table(tmp_path):
    """Its depths are a second late, and the water falls by 30 cm."""
    along = np.arange(0, 80, 0.5)
    turned = [along[:: 1 - 2 * (n % 2)] for n in range(6)]
    legs = [np.c_[each, 0 * each + 5 + 14 * n] for n, each in enumerate(turned)]
    legs += [np.c_[0 * each + 5 + 14 * n, each] for n, each in enumerate(turned)]
    degrees = Transformer.from_crs("EPSG:32632", "EPSG:4326", always_xy=True)
    rows, noise = ["time,longitude,latitude,depth"], np.random.default_rng(0)
    for line, leg in enumerate(legs):
        late = leg - 4 * (leg[1] - leg[0])
        depths = bed_depth(*late.T) + 0.15 - 0.3 * line / 11 + noise.normal(0, 0.01, len(leg))
        places = degrees.transform(500_000 + leg[:, 0], 5_000_000 + leg[:, 1])
        for at, row in enumerate(zip(*places, depths, strict=True)):
            time = datetime.fromtimestamp(1.75e9 + 50 * line + at / 4, UTC).isoformat()
            rows.append("{},{:.8f},{:.8f},{:.3f}".format(time, *row))
    (path := tmp_path / "lake.csv").write_text("\n".join(rows))
    return path


def depth_errors(path):
    names = "elevation", "count"
    with rasterio.open(path) as raster:
        heights, counts = (raster.read(raster.descriptions.index(n) + 1) for n in names)
        east, north = raster.xy(*np.nonzero(counts > 0))
    return -heights[counts > 0] - bed_depth(np.subtract(east, 500_000), np.subtract(north, 5e6))


def test_a_single_beam_gets_its_latency_and_a_level_for_each_line(table):
    for adjust in ("off", "on"):
        result = rossurface.process(table, cell=0.5, adjust=adjust)
        result.write(table.with_name(f"{adjust}.tif"))
    assert depth_errors(table.with_name("off.tif")).std() > 0.2
    assert depth_errors(table.with_name("on.tif")).std() < 0.05
    assert "Latency" in result.summary
    assert "Position" not in result.summary


def test_a_saved_job_gives_its_adjusted_cells_without_solving_again(table, monkeypatch):
    def run(words):
        result = CliRunner().invoke(main, words.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    monkeypatch.chdir(table.parent)
    run("process lake.csv --cell 0.5 --adjust on --out a.tif --save-job a.rsjob")
    assert "Latency" in run("adjust a.rsjob")
    monkeypatch.setattr(adjustment, "solve", None)
    assert "Latency" in run("process a.rsjob --out b.tif")
    assert depth_errors("a.tif").std() < 0.05
    assert np.array_equal(depth_errors("a.tif"), depth_errors("b.tif"))
    run("lines a.rsjob --off 1")
    run("report a.rsjob --out a.html")
    assert "Adjustment of the navigation" in Path("a.html").read_text(encoding="utf-8")


def test_the_report_plots_the_corrections_and_says_what_they_cannot_show(table):
    page = table.with_name("report.html")
    result = CliRunner().invoke(main, ["report", str(table), "--adjust=on", f"--out={page}"])
    assert result.exit_code == 0, result.output
    text = page.read_text(encoding="utf-8")
    assert 'alt="The corrections, and the mismatch before and after"' in text
    assert "only as good as the mean of the GPS" in text
    assert "used as entered" not in text


def test_the_job_keeps_the_corrections_until_its_inputs_or_its_settings_change(table):
    job, settings = SurveyProject([table]), Settings(adjust="on", cell_m=1)
    with pytest.raises(CancelledError):
        keep_adjusted(job, settings, ignore_progress, lambda: True)
    keep_adjusted(job, settings, ignore_progress, never_cancelled)
    assert not needs_adjusting(job, replace(settings, cell_m=2))
    assert needs_adjusting(job, replace(settings, draft_m=0.4))

    def played(survey_project, **changes):
        survey_project.copy().play_into(engine := Engine(replace(settings, **changes)))
        return engine

    assert played(job).adjustment == Adjustment.from_section(job.section("adjustment"))
    assert played(job, draft_m=0.4).adjustment is None
    unadjusted = played(SurveyProject([table]), adjust="off")
    assert_same(played(job, adjust="off").surface, unadjusted.surface)

    table.write_text(table.read_text()[:-2000].rpartition("\n")[0])
    assert needs_adjusting(job, settings)
    job.set_section("adjustment", job.section("adjustment") | {"latency_ms": "soon"})
    with pytest.raises(InputError, match="adjustment cannot be read"):
        played(job)


def test_a_stored_adjustment_is_applied_without_being_found_again():
    job = Path(__file__).parents[1] / "data" / "adjustment-format-1.rsjob"
    on, off = (rossurface.process(job, adjust=each).grid().values for each in ("on", "off"))
    assert np.nanmedian(on - off) == pytest.approx(0.25, abs=1e-4)


def test_an_rtk_position_is_not_moved(tmp_path):
    kind = KINDS["rtk"]
    small = kind.changes | {"area": (-35, -12, 5, 20), "cruise_m_s": 3, "delay_ms": 150}
    survey = Survey(tmp_path, replace(kind, changes=small).scenario(1, tmp_path))
    before, after = scored(survey, "off"), scored(survey, "on")
    assert "Latency" in after.adjustment.parts
    assert "Position" not in after.adjustment.parts
    assert after.rms_m < before.rms_m / 2
