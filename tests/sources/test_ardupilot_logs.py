"""Logs as ArduPilot writes them. The real ones are of ArduRover in SITL, over a known bed."""

from contextlib import closing

import numpy as np
import pytest
import rasterio
from click.testing import CliRunner
from pymavlink import mavutil
from pyproj import Transformer

from rossurface_plugin import events
from rossurface_plugin.cli import main
from rossurface_plugin.engine import Engine
from rossurface_plugin.recording.folder import Recording
from rossurface_plugin.recording.journal import Entry, EntryKind, as_recorded
from rossurface_plugin.recording.parts import Packet
from rossurface_plugin.recording.recorder import Recorder
from rossurface_plugin.settings import Settings
from rossurface_plugin.simulator import Scenario, record
from rossurface_plugin.sources import FileSource
from rossurface_plugin.sources.autopilot_filter import AutopilotFilter
from rossurface_plugin.sources.readers.dataflash import read_dataflash
from support.dataflash import dataflash_bytes
from support.outings import assert_same, played
from support.slow_sounder import out_and_back
from support.voyage import EPOCH, cells

M_PER_DEG, WATER_M = 111_318.845, 65.0


def measured_cells(log, out, *flags):
    """Each one's count, and its errors in depth and in elevation."""
    result = CliRunner().invoke(main, ["process", str(log), "--out", str(out), *flags])
    assert result.exit_code == 0, result.output
    with rasterio.open(out) as raster:
        bands = dict(zip(raster.descriptions, raster.read(masked=True).filled(0), strict=True))
        at = np.nonzero(bands["count"] > 0)
        to_degrees = Transformer.from_crs(raster.crs, "EPSG:4326", always_xy=True).transform
        longitude, latitude = to_degrees(*map(np.array, raster.xy(*at)))
    east = (longitude - 10.65) * M_PER_DEG * np.cos(np.radians(45.5))
    true_m = 8 + 0.05 * east + 1.5 * np.sin((latitude - 45.5) * M_PER_DEG / 10)
    return (
        bands["count"][at],
        bands["depth"][at] - true_m,
        bands["elevation"][at] - WATER_M + true_m,
    )


@pytest.mark.parametrize(
    ("name", "pings", "worst_m"),
    [
        ("boat.BIN", (680, 696), 0.3),
        ("boat.tlog", (900, 993), 0.45),
        ("default-logging-one-spike.BIN", (140, 150), 0.2),
        ("start-before-ekf.tlog", (7, 10), 0.3),
        ("reboot.tlog", (180, 230), 0.3),
        ("upload-mid-mission.tlog", (20, 43), 0.3),
    ],
)
def test_a_real_log_gives_its_bed_with_no_flags(field_data, tmp_path, name, pings, worst_m):
    log = field_data / "ardupilot-sitl" / name
    counts, depth_errors, height_errors = measured_cells(log, tmp_path / "bed.tif")
    assert pings[0] <= counts.sum() <= pings[1]
    assert np.abs(depth_errors).max() < worst_m
    assert np.abs(height_errors).max() < worst_m + 0.2


def test_a_real_spike_that_is_logged_ten_times_goes_from_rfnd_too(field_data, tmp_path):
    log = field_data / "ardupilot-sitl" / "default-logging-one-spike.BIN"
    counts, errors, _ = measured_cells(log, tmp_path / "bed.tif", "--sounder", "RFND/0")
    assert 140 <= counts.sum() <= 151
    assert np.abs(errors).max() < 0.2


def boat_log(path, ready_s=0.0):
    """It lies still. Its sounder pings twice a second, and once out of its range."""
    rows = [("ORGN", 0, 1, 45, 10, 0 if ready_s else 65)]
    for step in range(100):
        time, ping = step / 10, step // 5
        altitude_m, range_m = 65 * (time >= ready_s), 5 + ping % 2 / 100
        status = 3 if ping == 15 else 4
        rows += [
            ("ATT", time, 0, 0, 0),
            ("POS", time, 45, 10, altitude_m, 65 * (time >= ready_s > 0)),
        ]
        rows += [("XKF4", time, 0, 167, 1), ("XKF4", time, 1, 895 if time >= ready_s else 231, 1)]
        rows += [("RFND", time + 0.01, 0, range_m, status, 25)]
        rows += [("DPTH", time, 0, 45, 10, range_m, 9)] * (step % 5 == 0)
    path.write_bytes(dataflash_bytes(rows))
    engine = Engine(Settings())
    engine.run(FileSource([path], engine.settings))
    return engine


def test_dpth_is_preferred_and_takes_its_status_from_rfnd(tmp_path):
    status = boat_log(tmp_path / "a.bin").status()
    assert (status.topic, status.messages, status.points_used) == ("DPTH/0", 20, 19)
    assert not any("RFND" in each for each in status.warnings)


def test_a_dataflash_log_waits_for_the_ekf_core_in_use(tmp_path):
    engine = boat_log(tmp_path / "a.bin", ready_s=4.9)
    assert cells(engine.surface)[2] == pytest.approx([60], abs=0.01)
    assert engine.status().points_used == 9
    log = read_dataflash(tmp_path / "a.bin").log
    assert [each.has_position for each in log if isinstance(each, events.EkfStatus)] == [
        False,
        True,
    ]


def test_a_simulated_boot_and_slow_sounder_leave_the_bed_as_it_is(tmp_path):
    def survey(name, **faults):
        scenario = Scenario(no_ros=True, clean=True, waves_m=0, **faults)
        made = record(scenario, tmp_path / name, duration_s=40)
        engine = Engine(Settings(lever_frd=made.simulation.lever_frd, cell_m=0.05))
        engine.run(FileSource([made.tlog], engine.settings))
        return engine.status().points_used, {(x, y): z for x, y, z in cells(engine.surface).T}

    _, plain = survey("plain")
    count, faulty = survey("faulty", ekf_wait_s=10, sounder_rate_hz=1)
    assert 29 <= count <= 31
    assert faulty == pytest.approx({place: plain[place] for place in faulty}, abs=0.02)


def test_repeats_give_the_same_cells_live_from_a_recording_and_from_a_log(tmp_path):
    log = out_and_back(tmp_path / "a.tlog", ping_hz=1, depth_m=5, lag_s=0, duration_s=40)
    settings, autopilot_filter = Settings(links="mavlink", cell_m=0.5), AutopilotFilter(0)
    live, recording = Engine(settings), Recording.create(tmp_path)
    with Recorder(recording) as recorder, closing(mavutil.mavlogfile(str(log))) as messages:
        recorder.add(Entry(EntryKind.BEGIN, EPOCH, as_recorded(settings)))
        for message in iter(messages.recv_msg, None):
            recorder.add(Packet(message._timestamp, bytes(message.get_msgbuf())))
            live.feed(events.Tick(message._timestamp))
            live.feed(autopilot_filter.handle_event(message, message._timestamp))
    live.finish()
    assert live.status().points_used == 39
    assert_same(played(recording.folder).surface, live.surface)
    assert_same(played(log, cell_m="0.5").surface, live.surface)
