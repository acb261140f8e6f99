"""The patch test of an echo sounder's log as it comes: slow, late and repeated."""

import struct

import numpy as np
import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from rossurface_plugin import events
from rossurface_plugin.calibration import calibrate
from rossurface_plugin.logbook import Logbook
from rossurface_plugin.settings import Settings
from support.files import packet, tlog_records
from support.voyage import Voyage

VOYAGE, MAKE = Voyage(), mavlink.MAVLink(None)


def out_and_back(path, ping_hz, depth_m, lag_s, seed=0, duration_s=240, slope=0.1):
    """Up and down one line of 60 m, at up to 2.4 m/s, and never quite on it."""
    random = np.random.default_rng(seed)

    def position(time):
        return np.array([30 * np.sin(time / 12.7), 0.4 * np.sin(time / 5 + seed)])

    stream = []
    for time in np.arange(0, duration_s, 0.2):
        at_s, boot_ms = VOYAGE.arrival(time), 400_000 + round(time * 1000)
        east, north = (position(time + 0.01) - position(time - 0.01)) / 0.02
        yaw = np.pi / 2 * np.sign(east)
        stream.append(events.Attitude(at_s, boot_ms, (0, 0, yaw), (0, 0, 0)))
        place = VOYAGE.place(*position(time))
        stream.append(events.Position(at_s, boot_ms, place, (north, east, 0)))
    records = tlog_records([events.Heartbeat(VOYAGE.arrival(0), 1), *stream])
    for step in range(10, duration_s * 10):
        time = step / 10
        if step % round(10 / ping_hz) == 0:
            east = position(time - lag_s)[0]
            range_m = depth_m + slope * (east + 30 + 3 * np.sin(east / 7)) + random.normal(0, 0.02)
        values = 400_000 + step * 100, 20, 5000, round(range_m * 100), 1, 0, 25, 255
        stamp = struct.pack(">Q", round(VOYAGE.arrival(time) * 1e6))
        records.append(stamp + packet(MAKE.distance_sensor_encode(*values)))
    path.write_bytes(b"".join(sorted(records, key=lambda record: record[:8])))
    return path


@pytest.mark.parametrize(("ping_hz", "depth_m", "lag_ms"), [(1, 2, 900), (5, 12, 400)])
def test_the_lag_is_found_with_no_flags(tmp_path, ping_hz, depth_m, lag_ms):
    log = out_and_back(tmp_path / "a.tlog", ping_hz, depth_m, lag_ms / 1000)
    found = calibrate(Logbook([log]), Settings())
    lag = found.findings[3]
    assert abs(lag.change - lag_ms) < lag.uncertainty
    assert found.flags == f"--lag {found.lag_ms:g}"
    assert found.after_m < found.before_m / 3
