"""Made-up surveys of a known plane, as recordings."""

import json
import shutil
import time
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
import rasterio
import shapely
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from rossurface_plugin.cli import main
from rossurface_plugin.engine import Engine
from rossurface_plugin.errors import InputError, RosSurfaceError
from rossurface_plugin.events import Event, Heartbeat, Tick
from rossurface_plugin.recording.edits import Rejection
from rossurface_plugin.recording.folder import Recording
from rossurface_plugin.recording.journal import EntryKind
from rossurface_plugin.recording.parts import PartReader
from rossurface_plugin.recording.recorder import Recorder
from rossurface_plugin.sensors import PointStatus
from rossurface_plugin.session import SurveyProject
from rossurface_plugin.session.playback_speed import PlaybackSpeed
from support.outings import assert_same, cells, played, write_recording
from support.voyage import EPOCH, Voyage

VOYAGE = Voyage()
FORMAT_1 = Path(__file__).parents[1] / "data" / "recording-format-1"
DAY_S = 86_400


def outing(days=0, system=1):
    stream = sorted(
        [*VOYAGE.telemetry(), VOYAGE.home(), *VOYAGE.pings()], key=lambda e: e.arrival_s
    )
    stream = [
        replace(each, system=system) if isinstance(each, Heartbeat) else each for each in stream
    ]
    return [replace(each, arrival_s=each.arrival_s + days * DAY_S) for each in stream]


def process(*arguments):
    return CliRunner().invoke(main, ["process", *map(str, arguments)], catch_exceptions=False)


def test_a_stored_recording_opens_whole_with_its_change_its_correction_and_its_rejection():
    engine = played(FORMAT_1)
    status = engine.status()
    assert (status.messages, status.points[PointStatus.REJECTED]) == (15, 2 * 61)
    assert (engine.settings.lever_frd, engine.settings.range_m) == (VOYAGE.lever, (0.5, 90))
    assert status.points_used == 13 * 61
    assert np.abs(VOYAGE.errors(engine)).max() < 0.03
    assert not status.warnings


def test_flags_correct_a_recording_for_one_run_only(tmp_path):
    folder = write_recording(tmp_path, outing(), VOYAGE.settings(lever_frd="0,0,0", cell_m=1))
    assert np.abs(VOYAGE.errors(played(folder, cell_m="0.02"))).max() > 0.3
    assert np.abs(VOYAGE.errors(played(folder, cell_m="0.02", lever_frd=VOYAGE.lever))).max() < 0.03
    assert (
        process(folder / "journal.jsonl", "--cell", 2, "--out", tmp_path / "a.tif").exit_code == 0
    )
    with rasterio.open(tmp_path / "a.tif") as raster:
        assert raster.res == (2, 2)
        assert json.loads(raster.tags()["SETTINGS"])["mount_deg"] == "0,-90,0"
    assert played(folder).surface.cell_m == 1


def test_several_days_make_one_surface_in_which_none_is_forgotten(tmp_path):
    """The second day's boat is another one, and reads a metre deeper."""
    water = {"vertical": "water", "water_level_m": 50, "memory": 1}
    first = write_recording(tmp_path, outing(), VOYAGE.settings(cell_m=5, **water))
    lower = VOYAGE.settings(cell_m=1, **water | {"water_level_m": 49})
    second = write_recording(tmp_path, outing(days=1, system=2), lower)
    alone, both = played(first, memory="unlimited"), played(second, first, second, cell_m="5")
    assert both.status().points_used == 2 * alone.status().points_used
    assert cells(both) == pytest.approx(cells(alone) - 0.5, abs=0.001)
    assert both.status().water_level_m == 49

    third = write_recording(tmp_path, outing(days=2), VOYAGE.settings())
    with pytest.raises(InputError, match=r"another Height source \(--vertical\)"):
        played(first, third)


def test_soundings_are_rejected_by_polygon_and_by_time(tmp_path):
    folder = write_recording(tmp_path, outing(), VOYAGE.settings())
    corners = [VOYAGE.to_degrees(*each) for each in shapely.box(0, -50, 6, 50).exterior.coords]
    (tmp_path / "bad.geojson").write_text(shapely.to_geojson(shapely.Polygon(corners)))
    east, *_ = VOYAGE.local_cells(played(folder))
    inside = np.count_nonzero((east > 0) & (east < 6))
    told = process(
        folder, "--reject", tmp_path / "bad.geojson", "--cell", 1, "--out", tmp_path / "a.tif"
    )
    assert inside > 300
    assert any(f"{inside + slip:,} rejected" in told.stdout for slip in range(-4, 5))

    start, end = (datetime.fromtimestamp(EPOCH + each, UTC) for each in (2, 4))
    span = f"{start:%Y-%m-%d %H:%M:%S}/{end:%H:%M:%S}Z"
    told = process(folder, "--reject-time", span, "--cell", 1, "--out", tmp_path / "a.tif")
    assert f"{10 * 61} rejected" in told.stdout
    told = process(
        folder, "--reject-time", "2001-01-01T10:00/11:00", "--cell", 1, "--out", tmp_path / "a.tif"
    )
    assert "Nothing was rejected" in told.stderr
    for wrong in ("14:02", f"{end:%Y-%m-%dT%H:%M:%S}/{start:%H:%M:%S}"):
        assert process(folder, "--reject-time", wrong, "--out", tmp_path / "a.tif").exit_code == 1
    assert not (folder / "edits.json").exists()


@settings(max_examples=25)
@given(st.floats(0, 1), st.floats(0, 1), st.floats(0, 1), st.booleans())
def test_files_cut_anywhere_give_a_start_of_what_they_held(tmp_path, mcap, tlog, journal, zeros):
    """A flat battery may leave zeros where the data was to go."""
    folder = shutil.copytree(FORMAT_1, tmp_path / "cut", dirs_exist_ok=True)
    for name, share in (("0001.mcap", mcap), ("0001.tlog", tlog), ("journal.jsonl", journal)):
        data = (folder / name).read_bytes()
        (folder / name).write_bytes(data[: round(share * len(data))] + b"\0" * 40 * zeros)
    whole, cut = (list(PartReader(each, 1).messages()) for each in (FORMAT_1, folder))
    assert cut == whole[: len(cut)]
    Recording(folder).seal()
    assert list((sealed := PartReader(folder, 1)).messages()) == cut
    assert sum(1 for _ in sealed.packets()) <= 102
    assert not sealed.cut_short
    try:
        assert played(folder).status().messages == len(cut)
    except RosSurfaceError as error:
        assert "journal" in str(error) or "holds no survey" in str(error)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("journal.jsonl", '"format": 1', '"format": 3', "Update ROS Surface"),
        ("journal.jsonl", '"cell_m"', '"cell"', "unknown setting, 'cell'"),
        ("journal.jsonl", '"begin"', '"begun"', "Line 2"),
        ("edits.json", '"start_s"', '"start"', "edits.json"),
    ],
)
def test_a_file_that_was_edited_wrongly_is_named(tmp_path, name, old, new, cause):
    folder = shutil.copytree(FORMAT_1, tmp_path / "edited")
    (folder / name).write_text((folder / name).read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        played(folder)


def test_no_password_and_no_folder_of_this_computer_is_recorded(tmp_path):
    own = VOYAGE.settings(ros_url="ws://ada:secret@boat:9090", ca_file="/home/ada/boat.pem")
    folder = write_recording(tmp_path, outing(), own)
    assert "ada" not in (folder / "journal.jsonl").read_text()
    assert SurveyProject([folder]).settings(own) == own
    assert_same(played(folder, max_tiles="4").surface, played(folder).surface)


def test_the_pacer_keeps_to_its_speed_skips_a_night_and_ticks_while_paused(monkeypatch):
    now_s, pacer = [0.0], PlaybackSpeed()
    monkeypatch.setattr(time, "monotonic", lambda: now_s[0])
    monkeypatch.setattr(time, "sleep", lambda s: now_s.__setitem__(0, now_s[0] + max(s, 1e-6)))
    pacer.speed = 5
    stream = [Event(EPOCH + day * DAY_S + n / 10) for day in (0, 1) for n in range(101)]
    assert [each for each in pacer.paced(stream, bool) if not isinstance(each, Tick)] == stream
    assert now_s[0] == pytest.approx((10 + 2 + 10) / 5, abs=0.01)
    pacer.is_paused, until_s = True, now_s[0] + 3
    assert len(list(pacer.paced(stream[:1], lambda: now_s[0] > until_s))) > 50


def test_edits_of_one_day_leave_the_others_alone(tmp_path):
    water = VOYAGE.settings(cell_m=5, vertical="water", water_level_m=50)
    days = [write_recording(tmp_path, outing(days=day), water) for day in (0, 1)]
    whole = played(days[0]).status().points_used
    everywhere = shapely.Point(VOYAGE.longitude, VOYAGE.latitude).buffer(0.1).wkt
    SurveyProject(days[:1]).set_rejections([Rejection(0, EPOCH + 9 * DAY_S, everywhere)])
    assert played(*days).status().points_used == whole

    both = SurveyProject(days)
    both.set_rejections([])
    both.correct({"water_level_m": "49", "cell_m": "2"})
    assert [played(day).settings.water_level_m for day in days] == [50, 49]
    assert played(days[0]).status().points_used == whole

    untyped = write_recording(tmp_path, outing(days=2), replace(water, water_level_m=None))
    assert "Only some of these surveys" in " ".join(played(*days, untyped).status().warnings)


def test_a_crash_keeps_the_joined_days_and_a_false_start_keeps_the_offer(tmp_path):
    monday, today = (write_recording(tmp_path, outing(day), VOYAGE.settings()) for day in (0, 1))
    SurveyProject([monday]).begin(Recording(today))
    lines = (today / "journal.jsonl").read_text().splitlines(keepends=True)
    (today / "journal.jsonl").write_text("".join(lines[:-1]))
    with Recorder(Recording(today)):
        pass
    (survey_project := SurveyProject()).resume(today)
    assert (survey_project.current.folder, survey_project.names) == (
        today,
        [monday.name, today.name],
    )


def test_a_joined_day_is_whole_after_its_clear_and_after_another_days_change_of_vehicle(tmp_path):
    """On a one-way link home is told once, here before the Clear."""
    settings, first = VOYAGE.settings(vertical="water"), outing()
    first.insert(len(first) // 2, EntryKind.CLEAR)
    first.append(Heartbeat(first[-1].arrival_s, 2))
    days = [write_recording(tmp_path, each, settings) for each in (first, outing(days=1))]
    assert played(*days).status().points_used == sum(
        played(each).status().points_used for each in days
    )


@pytest.mark.parametrize("days", [1, 2])
def test_the_events_of_a_project_can_be_listed_first_and_fed_afterwards(days, tmp_path):
    settings, stream = VOYAGE.settings(vertical="water"), outing()
    stream.insert(len(stream) // 4, EntryKind.CLEAR)
    stream.insert(len(stream) // 2, replace(settings, lever_frd=(0, 0, 1)))
    paths = [write_recording(tmp_path, each, settings) for each in (stream, outing(1))[:days]]
    project = SurveyProject(paths)
    start_s = stream[-1].arrival_s - 2
    project.set_rejections([Rejection(start_s, start_s + 1)])
    engine = Engine(project.settings(settings))
    engine.run(list(project.play(engine.settings)))
    assert_same(engine.surface, played(*paths).surface)
    assert engine.status().points[PointStatus.REJECTED]


def test_a_change_that_was_refused_live_does_not_switch_the_topic_in_a_replay(tmp_path):
    settings, stream = VOYAGE.settings(), outing()
    whole = played(write_recording(tmp_path, stream, settings))
    stream.insert(len(stream) // 2, replace(settings, cell_m=7, topic="/other"))
    assert_same(played(write_recording(tmp_path, stream, settings)).surface, whole.surface)


def test_days_that_each_rest_on_a_barometer_are_told_of(tmp_path):
    days = [write_recording(tmp_path, outing(day)[:80], VOYAGE.settings()) for day in (0, 1)]
    assert "can differ by metres" in " ".join(played(*days).status().warnings)
    assert not played(*days, vertical="water").status().warnings


def test_a_recording_of_format_1_keeps_its_heights_and_its_filling():
    used = played(FORMAT_1).survey().settings
    assert (used.vertical, used.heave, used.memory, used.fill_cells) == ("vehicle", "off", 20, 4)
    assert played(FORMAT_1, cell_m="1").survey().settings.fill_cells == 4


def test_a_recording_of_format_2_opens_with_its_automatic_settings():
    engine = played(FORMAT_1.with_name("recording-format-2"), cell_m="0.02")
    assert (engine.settings.mount_deg, engine.in_force.vertical) == (None, "water")
    assert engine.status().points_used == 8 * 61
    assert np.abs(VOYAGE.errors(engine)).max() < 0.03


def test_another_profile_empties_the_mount_that_a_recording_holds():
    assert played(FORMAT_1, profile="sea-bed").settings.mount_deg == (0, -90, 0)
    assert played(FORMAT_1, profile="multibeam").settings.mount_deg is None
