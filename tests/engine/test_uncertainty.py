"""A sounding's uncertainty, and the estimators from the simulator to the exports."""

from dataclasses import replace

import numpy as np
import pytest
import rasterio
from scipy.spatial.transform import Rotation

from benchmarks.estimators import measured_cells, run, special_order
from benchmarks.surveys import Survey
from rossurface_plugin import events
from rossurface_plugin.engine import Engine
from rossurface_plugin.engine.table_parts import parts_of
from rossurface_plugin.export import export_survey
from rossurface_plugin.georeference.tpu import TpuModel
from rossurface_plugin.navigation.motion import RecentMotion
from rossurface_plugin.settings import Settings
from rossurface_plugin.settings.accuracies import ACCURACIES
from rossurface_plugin.settings.profiles import PROFILES
from rossurface_plugin.simulator import Scenario
from rossurface_plugin.surface.estimators import ESTIMATORS
from support.exports import read_xyz
from support.outings import assert_same, cells, played, write_recording
from support.voyage import Voyage

EXACT = {"position_sd_m": "0,0", "attitude_sd_deg": "0,0", "range_sd": "0,0,0"}
EXACT |= {"beam_sd_deg": 0, "timing_sd_ms": 0}
BEAM = np.array([[0.0, 30.0, -20.0]])
VOYAGE = Voyage()
STREAM = sorted(VOYAGE.telemetry() + VOYAGE.pings(), key=lambda event: event.arrival_s)


def deviations(budget, points=BEAM, motion=None):
    found = budget.of_points(points, (0.0, 0.0, 0.0), motion)[0]
    return np.sqrt([found["random"] + found["systematic"], found["horizontal"]])


def test_every_profile_has_its_accuracies():
    assert ACCURACIES.keys() == PROFILES.keys()


@pytest.mark.parametrize(
    ("stated", "axis"),
    [({"attitude_sd_deg": "0.5,0"}, "x"), ({"attitude_sd_deg": "0,0.5"}, "z")]
    + [({"beam_sd_deg": 0.5}, "x")],
)
def test_an_angles_share_is_what_turning_the_beam_gives(stated, axis):
    angles = np.random.default_rng(0).normal(0, 0.5, (5000, 1))
    spread = Rotation.from_euler(axis, angles, degrees=True).apply(BEAM[0]).std(axis=0)
    expected = [spread[2], np.hypot(*spread[:2])]
    assert deviations(TpuModel(Settings(**EXACT | stated))) == pytest.approx(expected, 0.03, 1e-9)


def test_the_ranges_share():
    budget = TpuModel(Settings(**EXACT | {"range_sd": "0,1,0"}))
    assert deviations(budget) == pytest.approx([0.2, 0.3])


def test_timing_counts_only_in_motion():
    budget = TpuModel(Settings(**EXACT | {"timing_sd_ms": 50}))
    assert deviations(budget) == pytest.approx([0, 0])
    motion = RecentMotion((3.0, 4.0, 1.0))
    assert deviations(budget, motion=motion) == pytest.approx([0.05, 0.25])
    motion.observe_velocity((0.0, 0.0, 0.0))
    for _ in range(200):
        motion.observe_rates((0.2, 0.0, 0.0))
    assert deviations(budget, motion=motion) == pytest.approx([0.3, 0.2], 0.001)


def test_the_fix_sets_the_positions_share_but_not_a_boats_height():
    exact = EXACT | {"position_sd_m": None}
    aloft, afloat = TpuModel(Settings(**exact)), TpuModel(Settings(**exact, vertical="water"))
    assert deviations(aloft) == pytest.approx([2.5, 1.5])
    assert deviations(afloat) == pytest.approx([0.05, 1.5])
    aloft.observe_fix(events.GpsStatus(0, events.FixType.RTK_FIXED, None))
    assert deviations(aloft) == pytest.approx([0.04, 0.02])


@pytest.fixture(scope="module")
def lane(tmp_path_factory):
    """The start of one lane northward, with bubbles."""
    scenario = Scenario(scene="seabed", sensor="multibeam")
    return Survey(tmp_path_factory.mktemp("lane"), scenario, 15.0)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_uncertainty_holds_the_true_error_and_grows_with_noise(lane, estimator):
    quiet, noisy = (measured_cells(run(lane, m, estimator=estimator), lane) for m in (0, 0.2))
    for found in (quiet, noisy):
        assert np.mean(np.abs(found["error"]) <= found["uncertainty"]) >= 0.95
    assert np.median(noisy["uncertainty"]) > 1.5 * np.median(quiet["uncertainty"])


def test_cube_alone_meets_special_order_and_is_least_sure_in_the_outer_beams(lane):
    engine = run(lane, estimator="cube", spikes="off")
    found = measured_cells(engine, lane)
    assert np.abs(found["error"]).max() < 0.25 < np.ptp(found["highest"] - found["lowest"])
    assert special_order(engine, found) >= 0.95
    abeam_m = np.abs(found["east"] - np.median(found["east"]))
    for band in ("uncertainty", "horizontal_uncertainty"):
        assert np.median(found[band][abeam_m > 14]) > 1.15 * np.median(found[band][abeam_m < 4])


def test_a_recording_keeps_the_estimator_and_its_export_has_the_bands(tmp_path):
    settings = VOYAGE.settings(cell_m=1, estimator="cube", position_sd_m="0.1,0.5")
    folder = write_recording(tmp_path, STREAM, settings)
    again = played(folder)
    assert again.settings.estimator == "cube"
    assert_same(again.surface, played(folder, max_tiles="1").surface)
    assert np.sqrt(np.mean(VOYAGE.errors(again) ** 2)) < 0.08

    export_survey(again.survey(), [tmp_path / "a.tif", tmp_path / "a.xyz"])
    with rasterio.open(tmp_path / "a.tif") as raster:
        bands = dict(zip(raster.descriptions, raster.read(masked=True), strict=True))
        units = dict(zip(raster.descriptions, raster.units, strict=True))
    assert (units["uncertainty"], units["strength"] or "") == ("m", "")
    is_filled = (bands["filled"] == 1).filled(False)
    for name in ("uncertainty", "horizontal_uncertainty", "hypotheses", "strength"):
        measured = bands[name][~is_filled].compressed()
        assert np.array_equal(np.sort(measured), np.sort(cells(again, name)))
        assert (bands[name].mask[is_filled] == (name != "uncertainty")).all()
    stated_m = read_xyz(tmp_path / "a.xyz")[1]["uncertainty"]
    assert np.nanmin(stated_m) == pytest.approx(1.96 * 0.5, abs=0.05)


def test_a_tables_rows_have_their_own_times_and_go_through_the_estimator():
    steps = np.tile(np.arange(40), 3)
    depths_m, times_s = np.repeat([10.0, 10.5, 10.1], 40), 1.8e9 + np.arange(120.0)
    place, unknown = (9 + 1e-4 * steps, np.full(120, 45.0)), np.full(120, np.nan)
    table = events.TableRows(
        0,
        "a.csv",
        events.VerticalReference.WATER,
        *place,
        depths_m,
        np.zeros(120),
        unknown,
        times_s,
    )
    engine = Engine(Settings.for_profile("sea-bed", estimator="median", spikes="off"))
    engine.run([table])
    assert cells(engine) == pytest.approx(-10.1)
    assert cells(engine, "disagreement") == pytest.approx(0.5)
    status = engine.status()
    assert dict(status.lines())["Passes"].startswith("differ by 50 cm in 40 cells")
    assert "differ by 50 cm" in status.active_warnings["passes"]
    assert status.headline.endswith("median")


def test_a_wide_table_is_added_a_few_tiles_at_a_time():
    points = np.repeat(np.arange(1000.0) * 32, 2)[:, None] * np.ones(3)
    parts = parts_of(points, np.arange(2000), 1.0)
    assert [len(rows) for rows in parts] == [256] * 7 + [208]
    assert np.concatenate(parts).tolist() == list(range(2000))


def test_a_cave_says_that_it_has_no_estimator():
    settings = Settings(surfaces="3d", estimator="cube")
    assert "not used" in Engine(settings).status().active_warnings["unused estimator"]
    assert not Engine(replace(settings, estimator="mean")).status().active_warnings
