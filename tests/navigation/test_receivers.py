"""RTK heights from whichever receiver has them, and from no false one."""

import struct

import numpy as np
import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from rossurface_plugin import events
from rossurface_plugin.engine import Engine
from rossurface_plugin.errors import InputError
from rossurface_plugin.sources import FileSource
from rossurface_plugin.sources.readers.dataflash import read_dataflash
from support.dataflash import dataflash_bytes
from support.files import packet, tlog_records, write_bag
from support.voyage import Voyage

VOYAGE, MAKE = Voyage(), mavlink.MAVLink(None)
GEOID_M, PLAIN, RTK = 44, 3, 6


def first(boot_ms, place, fix=RTK, error_m=0, undulation_m=GEOID_M):
    altitude_mm = (100 + error_m) * 1000
    values = boot_ms * 1000, fix, *place, altitude_mm, 70, 90, 0, 0, 20
    return MAKE.gps_raw_int_encode(*values, alt_ellipsoid=altitude_mm + undulation_m * 1000)


def second(boot_ms, place, error_m=0, yaw=0):
    altitude_mm = (100 + error_m) * 1000
    values = boot_ms * 1000, RTK, *place, altitude_mm, 70, 90, 0, 0, 20, 0, 0
    return MAKE.gps2_raw_encode(*values, yaw=yaw, alt_ellipsoid=altitude_mm + GEOID_M * 1000)


def survey(tmp_path, *receivers):
    """The autopilot's altitude climbs by 0.1 m, and only RTK takes that out."""
    telemetry = VOYAGE.telemetry(climb=0.01)
    records = tlog_records(telemetry)
    for each in [each for each in telemetry if isinstance(each, events.Position)][::2]:
        place = round(each.place.latitude * 1e7), round(each.place.longitude * 1e7)
        stamp = struct.pack(">Q", round(each.arrival_s * 1e6))
        records += [stamp + packet(make(each.boot_ms, place, **how)) for make, how in receivers]
    (tmp_path / "a.tlog").write_bytes(b"".join(sorted(records, key=lambda record: record[:8])))
    paths = [tmp_path / "a.tlog", write_bag(tmp_path / "a.bag", VOYAGE.pings())]
    engine = Engine(VOYAGE.settings(vertical="rtk", geoid=GEOID_M))
    engine.run(FileSource(paths, engine.settings))
    return engine


@pytest.mark.parametrize(
    "receivers",
    [
        [(first, {"fix": PLAIN, "error_m": 3}), (second, {})],
        [(second, {"error_m": 1}), (first, {})],
    ],
    ids=["the second alone has RTK", "both have"],
)
def test_the_height_is_of_one_receiver_that_has_rtk(tmp_path, receivers):
    engine = survey(tmp_path, *receivers)
    assert engine.status().points_used == 3050
    assert np.abs(VOYAGE.errors(engine)).max() < 0.03
    assert not engine.status().warnings


@pytest.mark.parametrize(
    ("receivers", "cause"),
    [
        ([(first, {"undulation_m": 0})], "only repeats its altitude"),
        ([(first, {"fix": PLAIN}), (second, {"yaw": 9000})], "no RTK fixed solution"),
    ],
    ids=["a false ellipsoidal height", "a moving base"],
)
def test_what_only_looks_like_rtk_is_refused(tmp_path, receivers, cause):
    with pytest.raises(InputError, match=cause):
        survey(tmp_path, *receivers).check_surface()


def test_an_undulation_with_the_wrong_sign_is_corrected(tmp_path):
    engine = survey(tmp_path, (first, {"undulation_m": -GEOID_M}))
    assert np.abs(VOYAGE.errors(engine)).max() < 0.03
    assert "sign" in engine.status().warnings[0]


@pytest.mark.parametrize(("second_type", "heights_m"), [(1, {109.0}), (18, set())])
def test_the_second_receiver_of_a_dataflash_log(tmp_path, second_type, heights_m):
    rows = [("PARM", 0, "GPS2_TYPE", second_type)]
    for time in range(1, 5):
        for instance, (fix, altitude_m) in enumerate([(PLAIN, 68), (RTK, 65)]):
            rows.append(("GPS", time, instance, fix, time * 1000, 2400, 45, 10, altitude_m))
            rows.append(("GPA", time, instance, 1, -GEOID_M))
    (tmp_path / "a.bin").write_bytes(dataflash_bytes(rows))
    log = read_dataflash(tmp_path / "a.bin").log
    antennas = [each.antenna for each in log if isinstance(each, events.GpsStatus)]
    assert {each.ellipsoid_m for each in antennas if each} == heights_m
