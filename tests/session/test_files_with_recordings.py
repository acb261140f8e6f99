"""The corrections of a job that joins a recording with a table, or with another day."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from rossurface_plugin.batch.inputs import Inputs, play
from rossurface_plugin.engine import Engine
from rossurface_plugin.errors import InputError
from rossurface_plugin.georeference.height_correction import HeightCorrection
from rossurface_plugin.job import SavedJob, write_job
from rossurface_plugin.progress import ignore_progress, never_cancelled
from rossurface_plugin.session.height_correction import height_basis
from support.outings import write_recording
from support.voyage import DEPTH, EPOCH, GRADIENT, Voyage

VOYAGE = Voyage()
STREAM = [*VOYAGE.telemetry(end=4), VOYAGE.home(), *VOYAGE.pings(end=3)]


def moment(seconds):
    return f"{datetime.fromtimestamp(EPOCH + seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def table(folder, title="depth (m)", value=10):
    """It lies 60 m east of the recording, 10 m under the water, and is ten minutes later."""
    places = enumerate(VOYAGE.place(60 + n) for n in range(10))
    rows = (f"{moment(600 + n)},{at.latitude},{at.longitude},{value}\n" for n, at in places)
    (path := folder / "a.csv").write_text(f"time,lat,lon,{title}\n{''.join(rows)}")
    return path


def tide(folder):
    """It stands at 1 m for the recording, and at 2 m for the table."""
    rows = (f"{moment(at_s)},{m}\n" for at_s, m in ((-600, 1), (300, 1), (500, 2), (1200, 2)))
    (path := folder / "tide.csv").write_text(f"time,level (m)\n{''.join(rows)}")
    return path


def recording(folder, later_s=0, **values):
    settings = VOYAGE.settings(**{"vertical": "water", "cell_m": 0.1} | values)
    stream = [replace(each, arrival_s=each.arrival_s + later_s) for each in STREAM]
    return write_recording(folder, sorted(stream, key=lambda each: each.arrival_s), settings)


def raised_m(project, settings):
    """Returns how far the recording's bed and the table's lie above the uncorrected truth."""
    play(project, engine := Engine(settings), ignore_progress, never_cancelled)
    east, north, heights = VOYAGE.local_cells(engine)
    of_pings = (heights + DEPTH - GRADIENT[0] * east - GRADIENT[1] * north)[east < 50]
    assert east[east > 50].mean() == pytest.approx(64.5, abs=0.1)
    return pytest.approx((np.median(of_pings), np.median(heights[east > 50]) + 10), abs=0.02)


def test_a_table_takes_the_recordings_tide_and_not_its_lever_arm(tmp_path):
    paths = [table(tmp_path), recording(tmp_path, tide=tide(tmp_path))]
    project, settings = Inputs(paths, {}).open()
    write_job(SavedJob.of(project, settings), job := tmp_path / "a.rsjob")
    assert raised_m(project, settings) == (1, 2)
    assert raised_m(*Inputs([job], {}).open()) == (1, 2)


def test_a_table_that_was_opened_first_does_not_keep_the_recordings_tide_out(tmp_path):
    paths = [table(tmp_path), recording(tmp_path, tide=tide(tmp_path))]
    write_job(SavedJob(paths, {}, {"cell_m": "0.1", "draft_m": "0.3"}), job := tmp_path / "a.rsjob")
    assert raised_m(*Inputs([job], {}).open()) == (1, 1.7)


def test_a_given_cast_corrects_both_and_a_recorded_one_only_its_recording(tmp_path):
    (cast := tmp_path / "cast.csv").write_text("depth (m),speed (m/s)\n0,1470\n40,1470\n")
    pings_m = 0.02 * (DEPTH - VOYAGE.lever[2] - GRADIENT[0] * 3)
    paths = [table(tmp_path), recording(tmp_path, sound_speed=cast)]
    recorded = raised_m(*Inputs(paths, {}).open())
    assert recorded.expected == pytest.approx((pings_m, 0), abs=0.05)
    assert raised_m(*Inputs(paths, {"sound_speed": cast}).open()) == (recorded.expected[0], 0.2)


def test_a_height_correction_moves_both_and_an_adjustment_leaves_the_table(tmp_path):
    paths = [table(tmp_path), recording(tmp_path, water_level_m=408)]
    project, settings = Inputs(paths, {"adjust": "on"}).open()
    correction = HeightCorrection(0.25, basis=height_basis(settings))
    project.set_section("height_correction", correction.as_section())
    assert raised_m(project, settings) == (408.25, 408.25)


def test_a_recording_on_another_zero_is_refused_and_not_left_out(tmp_path):
    paths = [table(tmp_path, "elevation (m)", 398), recording(tmp_path)]
    with pytest.raises(InputError, match=r"another zero.*--water-level"):
        raised_m(*Inputs(paths, {}).open())
    assert raised_m(*Inputs(paths, {"water_level_m": 408}).open()) == (408, 408)


def test_an_earlier_days_tide_is_not_dropped_for_a_day_that_has_none(tmp_path):
    first, later = recording(tmp_path, tide=tide(tmp_path)), recording(tmp_path, later_s=800)
    with pytest.raises(InputError, match=r"cannot be applied.*--tide"):
        raised_m(*Inputs([first, later], {}).open())
