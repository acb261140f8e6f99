"""A telemetry log of an echo sounder that is slow and late, and whose readings are repeated."""

import struct

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from rossurface_plugin import events
from support.files import packet, tlog_records
from support.voyage import Voyage

VOYAGE, MAKE = Voyage(), mavlink.MAVLink(None)


def out_and_back(path, ping_hz, depth_m, lag_s, duration_s=240):
    """Up and down one line of 60 m, at up to 2.4 m/s, and never quite on it."""
    random = np.random.default_rng(0)

    def position(time):
        return np.array([30 * np.sin(time / 12.7), 0.4 * np.sin(time / 5)])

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
            range_m = depth_m + 0.1 * (east + 30 + 3 * np.sin(east / 7)) + random.normal(0, 0.02)
        values = 400_000 + step * 100, 20, 5000, round(range_m * 100), 1, 0, 25, 255
        stamp = struct.pack(">Q", round(VOYAGE.arrival(time) * 1e6))
        records.append(stamp + packet(MAKE.distance_sensor_encode(*values)))
    path.write_bytes(b"".join(sorted(records, key=lambda record: record[:8])))
    return path
