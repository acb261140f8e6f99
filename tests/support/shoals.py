"""A level boat on straight lines, over hazards that are plain boxes."""

import numpy as np
from pyproj import Transformer

from rossurface_plugin import events
from support import messages
from support.voyage import EPOCH, Voyage

SITE, SPEED = Voyage(), 2.0
FAN = np.radians(np.linspace(-50, 50, 201))


def lanes(count, apart_m, step_m, length_m=40):
    """East and north of each ping, on lines that run north and south in turn."""
    north = np.arange(0, length_m, step_m)
    return np.concatenate(
        [
            np.column_stack([0 * north + lane * apart_m, north[:: -1 if lane % 2 else 1]])
            for lane in range(count)
        ]
    )


def write_table(path, places, depths):
    rows = np.column_stack([EPOCH + np.arange(len(depths)), *SITE.to_degrees(*places.T), depths])
    np.savetxt(path, rows, "%.8f", ",", header="time,lon,lat,depth", comments="")
    return path


def local(engine, x, y):
    return Transformer.from_crs(engine.crs, SITE.crs, always_xy=True).transform(x, y)


def stream(places, reading):
    """The boat's bow points north. `reading` makes a ping's event of its number and its time."""
    steps = np.diff(places, axis=0, prepend=places[:1] - (0, 0.5))
    times = np.cumsum(np.hypot(*steps.T)) / SPEED
    ticks = np.arange(-1, times[-1] + 1, 0.2)
    track = np.column_stack([np.interp(ticks, times, each) for each in places.T])
    found = [events.Heartbeat(EPOCH - 1, 1, is_boat=True), SITE.home(-1)]
    for tick, place, (east, north) in zip(
        ticks, track, np.gradient(track, 0.2, axis=0), strict=True
    ):
        at, boot_ms, level = EPOCH + tick, round(tick * 1000) + 50_000, (0.0, 0.0, 0.0)
        found.append(events.Attitude(at, boot_ms, level, level))
        found.append(events.Position(at, boot_ms, SITE.place(*place), (north, east, 0.0)))
    found += [reading(ping, time) for ping, time in enumerate(times.tolist())]
    return sorted(found, key=lambda event: event.arrival_s)


def range_topic(places, depths):
    def reading(ping, time):
        fields = messages.beam(float(depths[ping]), EPOCH + time)
        return events.SensorMessage(EPOCH + time, "/sonar", fields)

    return stream(places, reading)


def autopilot_depths(places, depths):
    def reading(ping, time):
        boot_ms = round(time * 1000) + 50_000
        return events.Depth(EPOCH + time, "DISTANCE_SENSOR/1/0", boot_ms, float(depths[ping]))

    return stream(places, reading)


def swath(places, ranges):
    """`ranges` has a row for each ping, by the angles of FAN."""

    def reading(ping, time):
        fields = messages.fan(ranges[ping], FAN, EPOCH + time)
        return events.SensorMessage(EPOCH + time, "/sonar", fields)

    return stream(places, reading)
