"""Real vehicles' files. The expected facts were read with pymavlink, rosbags and mcap."""

import json
from datetime import UTC, datetime

import numpy as np
import pytest
from click.testing import CliRunner

from rossurface_plugin import events
from rossurface_plugin.cli import main
from rossurface_plugin.engine import Engine
from rossurface_plugin.errors import InputError
from rossurface_plugin.events import MOTIONS
from rossurface_plugin.export import write_survey
from rossurface_plugin.navigation import MapProjection, Vehicle
from rossurface_plugin.sensors import PointStatus
from rossurface_plugin.settings import Settings
from rossurface_plugin.sources import FileSource
from rossurface_plugin.sources.contents import contents
from rossurface_plugin.sources.readers.tlog import read_tlog
from support.voyage import cells, turn

AS_IT_IS = {"pose": "45.5,9,100", "mount_deg": "0,0,0", "range_m": "0,100", "spikes": "off"}


def process(path, **values):
    engine = Engine(Settings(**AS_IT_IS | values))
    engine.run(FileSource([path], engine.settings))
    return engine


@pytest.mark.parametrize(
    ("name", "attitudes", "positions", "place", "reboots"),
    [("copter", 1151, 1043, (-15.840, -47.927), 2), ("rov", 5245, 792, (48.386, -124.631), 0)],
)
def test_the_poses_of_real_logs(field_data, name, attitudes, positions, place, reboots):
    log = read_tlog(field_data / "mavlink" / f"{name}.tlog")
    fixes = [each.place for each in log if isinstance(each, events.Position)]
    assert (sum(isinstance(each, events.Attitude) for each in log), len(fixes)) == (
        attitudes,
        positions,
    )
    assert (fixes[0].latitude, fixes[0].longitude) == pytest.approx(place, abs=0.001)

    vehicle, posed, turned, delays = Vehicle(MapProjection()), 0, 0, []
    for event in log:
        (vehicle.handle_motion if isinstance(event, MOTIONS) else vehicle.handle_report)(event)
        if isinstance(event, events.Attitude) and vehicle.link.clock.is_known:
            uptime_s = event.boot_ms / 1000
            delays.append(vehicle.link.clock.uptime_at(event.arrival_s) - uptime_s)
            w, x, y, z = vehicle.link.trajectory.poses(np.array([uptime_s]))[1][0]
            turned += abs(turn(event.euler_rad).as_quat() @ [x, y, z, w]) > 1 - 1e-9
        elif isinstance(event, events.Position):
            posed += np.isfinite(
                vehicle.link.trajectory.poses(np.array([event.boot_ms / 1000]))[0]
            ).all()
    assert turned > 0.99 * attitudes
    # The copter's EKF is ready for 510. At other times its altitude swings through 700 m.
    assert posed == 510 if name == "copter" else posed > 0.96 * positions
    assert 0 <= np.median(delays) < 0.02
    assert np.percentile(np.abs(delays), 95) < 0.05
    assert vehicle.incidents.reboots == reboots
    assert vehicle.wild_fixes == 0


def test_a_log_with_no_fix_is_refused(field_data):
    paths = [field_data / "ros" / "ouster.mcap", field_data / "mavlink" / "rov-no-fix.tlog"]
    for given in (paths, paths[1:]):
        with pytest.raises(InputError, match=r"rov-no-fix\.tlog has no position"):
            FileSource(given, Settings())


def test_a_room_scanned_by_an_ouster(field_data):
    engine = process(field_data / "ros" / "ouster.mcap", time="stamp")
    assert cells(engine.surface, "count")[2].sum() == 91_525
    assert cells(engine.surface, "lowest")[2].min() == pytest.approx(100 - 1.79, abs=0.006)
    assert cells(engine.surface, "highest")[2].max() == pytest.approx(100 + 2.70, abs=0.006)
    assert engine.surface.measured_cells == pytest.approx(470, rel=0.05)


@pytest.mark.parametrize(("topic", "points"), [("/cloud", 45_804), ("/sick_lms_1xx/scan", 41_929)])
def test_a_sick_scanner(field_data, topic, points):
    status = process(field_data / "ros" / "sick.bag", topic=topic).status()
    assert (status.messages, status.points[PointStatus.KEPT]) == (89, points)


def facts(field_data, name, **values):
    return contents(field_data / name, Settings(**values))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mavlink/copter.tlog", {"system": 10, "attitudes": 1151, "positions": 1043}),
        ("mavlink/copter.tlog", {"duration_s": pytest.approx(141, abs=1)}),
        ("mavlink/copter.bin", {"attitudes": 341, "positions": 32, "soundings": 0}),
        ("mavlink/rov.tlog", {"duration_s": pytest.approx(263, abs=1), "soundings": 0}),
        (
            "mavlink/rov-no-fix.tlog",
            {"attitudes": 6210, "positions": 0}
            | {"sounders": [{"name": "DISTANCE_SENSOR/194/1", "messages": 919, "soundings": 0}]},
        ),
        (
            "soundings/lake.csv",
            {"soundings": 12_573, "skipped": {"rows left empty": 746}}
            | {"depth_m": pytest.approx([0.36, 4.42], abs=0.006)},
        ),
        (
            "soundings/blueboat.csv",
            {"soundings": 1758, "low_confidence": 530, "depth_m": pytest.approx([2.65, 97.32])}
            | {"start_s": 1703025363.629},
        ),
        ("soundings/deeper.csv", {"soundings": 36_180 - 7}),  # all from the first fix to the last
        (
            "soundings/harbour.csv",
            {"soundings": 3665 - 100}
            | {"skipped": {"row with no fix": 1, "rows with a depth of zero or less": 99}}
            | {"start_s": datetime(2021, 8, 26, 9, 39, 54, tzinfo=UTC).timestamp()},
        ),
        ("soundings/nmea.log", {"soundings": 142, "skipped": {}}),
    ],
)
def test_what_logs_and_tables_hold(field_data, name, expected):
    found = facts(field_data, name, min_confidence=90)
    assert {key: found[key] for key in expected} == expected


def test_the_records_of_a_dataflash_log(field_data):
    records = facts(field_data, "mavlink/copter.bin")["records"]
    assert [records[name] for name in ("ATT", "GPS", "POS")] == [341, 172, 32]


@pytest.mark.parametrize(
    ("name", "topic", "expected"),
    [("ouster.mcap", "/os1_cloud_node/points", (2, 91_525)), ("sick.bag", "/cloud", (89, 45_804))],
)
def test_what_bags_hold(field_data, name, topic, expected):
    topics = facts(field_data, f"ros/{name}")["topics"]
    assert [(t["messages"], t["points"]) for t in topics if t["name"] == topic] == [expected]


def test_a_bag_with_an_old_index_is_read_without_it(field_data):
    path = field_data / "ros" / "old-index.bag"
    status = process(path).status()
    assert status.messages == path.read_bytes().count(b"\x04\0\0\0op=\x02") > 200
    assert "index is unusable" in status.warnings[0]


@pytest.mark.parametrize(
    ("name", "first_m2"), [("lake", 2287), ("rov-survey", 21_512), ("copter-survey", 1864)]
)
def test_the_first_area_of_a_plan(field_data, name, first_m2):
    areas = facts(field_data, f"plans/{name}.plan")["areas"]
    assert areas[0]["area_m2"] == pytest.approx(first_m2, abs=1)


def test_files_of_other_things_are_never_taken_for_soundings(field_data):
    others = [field_data / "plans" / "mission.txt"]
    for folder in ("tide", "sound-speed", "grids", "charts"):
        others += (field_data / folder).iterdir()
    for path in others:
        with pytest.raises(InputError, match="no ROS bag" if path.suffix == ".bag" else path.name):
            FileSource([path], Settings())


def soundings(field_data, name, **values):
    engine = Engine(Settings(cell_m=1, **values))
    engine.run(FileSource([field_data / "soundings" / name], engine.settings))
    return engine


def test_a_lake_gives_its_map_and_its_coverage(field_data, tmp_path):
    engine = soundings(field_data, "lake.csv")
    assert (engine.crs.to_epsg(), engine.surface.measured_cells) == (32617, 945)
    assert np.median(cells(engine.surface)[2]) == pytest.approx(-2.21, abs=0.005)
    write_survey(engine.survey(), tmp_path / "lake.tif")
    paths = [str(tmp_path / "lake.tif"), str(field_data / "plans" / "lake.plan")]
    found = json.loads(CliRunner().invoke(main, ["coverage", *paths, "--json"]).stdout)
    assert found["areas"][0]["measured"] == pytest.approx(0.377, abs=0.001)


def test_a_harbours_spikes_go_and_its_bed_stays(field_data):
    raw, clean = (soundings(field_data, "harbour.csv", spikes=each) for each in ("off", "on"))
    assert cells(raw.surface, "lowest")[2].min() == pytest.approx(-32.6)
    assert cells(clean.surface, "lowest")[2].min() > -3.5  # the river outside is 3 m deep
    assert clean.status().points_used > 0.98 * raw.status().points_used


def test_an_nmea_depth_is_from_the_waterline(field_data):
    assert cells(soundings(field_data, "nmea.log").surface, "highest")[2].max() == -1.0
