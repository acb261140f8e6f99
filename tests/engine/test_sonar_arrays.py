"""Echoes are made forwards, from points on the bed, with no cones and none of our geometry."""

from functools import cache

import numpy as np
import pytest
from pyproj import Transformer

from rossurface_plugin import events
from rossurface_plugin.engine import Engine
from rossurface_plugin.errors import SettingError
from support import messages
from support.voyage import ANGLES, EPOCH, Voyage, cells, swap, turn

SPEED = 1480.0
SENDER = (1.0, -2.0, 3.0), (0.5, -0.3, 0.4)  # the mount and the lever arm


WIDE = np.radians(np.linspace(-55, 55, 96))


class Straight(Voyage):
    def position(self, time):
        return np.stack([0 * time, 2.2 * time, 0 * time], axis=-1)

    def euler(self, time):
        return np.stack([0.07 * np.sin(2.3 * time), 0.03 * np.cos(1.3 * time), 0 * time], axis=-1)


def array_at(voyage, times, mount, lever):
    """Returns the place, and the forward and right axes."""
    body = turn(voyage.euler(times))
    axes = (swap(body.apply(axis)) for axis in turn(np.radians(mount)).apply(np.eye(3)[:2]))
    return voyage.position(times) + swap(body.apply(lever)), *axes


def ping(voyage, time, depth, receiver, is_frozen=False):
    """Three sectors, each with its own delay and tilt. Returns the message and the true points."""
    delays, tilts = (np.resize(each, len(ANGLES)) for each in ([0, 0.01, 0.02], [0.05, 0, -0.03]))
    start, forward, right = array_at(voyage, time + delays, *SENDER)
    down = np.cross(forward, right)
    fan = right * np.sin(ANGLES)[:, None] + down * np.cos(ANGLES)[:, None]
    rays = forward * np.sin(tilts)[:, None] + fan * np.cos(tilts)[:, None]
    out = (start[:, 2] + depth) / -rays[:, 2]
    points, back = start + rays * out[:, None], out
    for _ in range(4):
        heard = time + delays + (0 if is_frozen else (out + back) / SPEED)
        end, _, right = array_at(voyage, heard, *receiver)
        back = np.linalg.norm(points - end, axis=1)
    angles = np.arcsin(((points - end) * right).sum(axis=1) / back)
    more = {"tx_delays": delays.astype("f4"), "tx_angles": tilts.astype("f4")}
    fields = messages.detections((out + back) / 2, angles, voyage.arrival(time), **more)
    return events.SensorMessage(voyage.arrival(heard.max()), "/sonar", fields), points


def errors_m(depth, receiver=SENDER, is_frozen=False, **values):
    voyage, found = Voyage(mount=SENDER[0], lever=SENDER[1]), []
    made = [ping(voyage, time, depth, receiver, is_frozen) for time in np.arange(3.03, 7, 0.9)]
    engine = Engine(voyage.settings(spikes="off", cell_m=5, **{"time": "stamp"} | values))
    engine.consumers.append(lambda soundings: found.append(soundings.xyz))
    stream = [*voyage.telemetry(0, 9), *(message for message, _ in made)]
    engine.run(sorted(stream, key=lambda event: event.arrival_s))
    x, y, heights = np.concatenate(found).T
    east, north = Transformer.from_crs(engine.crs, voyage.crs, always_xy=True).transform(x, y)
    ours = np.column_stack([east, north, heights - voyage.altitude])
    return np.linalg.norm(ours - np.concatenate([points for _, points in made]), axis=1)


@pytest.mark.parametrize("time", ["stamp", "arrival"])
def test_each_angle_is_taken_with_the_attitude_at_its_reception(time):
    assert errors_m(150, time=time).max() < 0.05
    assert errors_m(150, time=time, receive_attitude="transmission").max() > 5


def test_angles_that_are_already_at_transmission():
    assert errors_m(150, is_frozen=True, receive_attitude="transmission").max() < 0.05


@pytest.mark.parametrize("mount", [(0.5, 1, 2), (25, -2, 181)])
@pytest.mark.parametrize("crs", [None, "EPSG:3857"])
def test_a_receive_array_apart_from_the_transmitter(mount, crs):
    receiver = mount, (-1.0, 0.6, 0.5)
    typed = {"receiver_mount_deg": mount, "receiver_lever_frd": receiver[1], "crs": crs}
    assert errors_m(10, receiver, **typed).max() < 0.01
    assert np.median(errors_m(10, receiver)) > 0.2


@cache
def rolling_survey(is_frozen, seed, latency_s=0.0):
    """A sonar with fixed beams, 20 m over sand waves. Returns the events, and the bed."""
    voyage, random = Straight(mount=(0, 0, 0)), np.random.default_rng(seed)
    waves = [(length, *random.uniform(0, 6, 2)) for length in (5, 11, 19, 37)]

    def bed(east, north):
        along = ((n, east * np.cos(way) + north * np.sin(way), at) for n, way, at in waves)
        return -20 + sum(0.008 * n * np.sin(2 * np.pi * x / n + at) for n, x, at in along)

    times = np.repeat(np.arange(1.03, 13, 0.1), len(WIDE))
    across, ranges = np.resize(WIDE, len(times)), np.full(len(times), 25.0)
    start, forward, _ = array_at(voyage, times, voyage.mount, voyage.lever)
    for _ in range(12):  # each beam lies in the fan as sent, at its angle from the array as heard
        end, _, right = array_at(
            voyage, times + (not is_frozen) * ranges / 740, voyage.mount, voyage.lever
        )
        skew = (right * forward).sum(axis=1, keepdims=True)
        side = (right - skew * forward) / np.sqrt(1 - skew**2)
        sines = (np.sin(across) + ((end - start) * right).sum(axis=1) / ranges)[:, None]
        rays = side * sines + np.cross(forward, side) * np.sqrt(1 - sines**2)
        points = start + rays * ranges[:, None]
        ranges = (bed(*points.T[:2]) - start[:, 2]) / rays[:, 2]
    ranges = (ranges + np.linalg.norm(points - end, axis=1)) / 2 + random.normal(
        0, 0.02, len(times)
    )
    stream = voyage.telemetry(0, 14)
    for time, own in zip(times[:: len(WIDE)], ranges.reshape(-1, len(WIDE)), strict=True):
        fields = messages.detections(own, WIDE, voyage.arrival(time + latency_s))
        stream.append(events.SensorMessage(voyage.arrival(time + 0.1), "/sonar", fields))
    return voyage, sorted(stream, key=lambda event: event.arrival_s), bed


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("is_frozen", [False, True])
def test_the_pings_show_which_attitude_their_angles_belong_to(is_frozen, seed):
    voyage, stream, bed = rolling_survey(is_frozen, seed)
    engine = voyage.run(stream, time="stamp", cell_m=0.1)
    east, north, heights = voyage.local_cells(engine)
    assert np.std(heights - bed(east, north)) < 0.02
    assert engine.status().points_used == 120 * len(WIDE)
    assert ("the attitude at transmission" in engine.status().chosen) == is_frozen


@pytest.mark.parametrize("latency_s", [-0.04, -0.01, 0.01, 0.1])
def test_a_wrong_latency_is_not_taken_for_it(latency_s):
    voyage, stream, _ = rolling_survey(False, 0, latency_s)
    assert "transmission" not in voyage.run(stream, time="stamp").status().chosen


def test_ticks_do_not_change_the_trial_and_its_pings_come_after_a_silence():
    voyage, stream, _ = rolling_survey(True, 0)
    stream = [
        e for e in stream if not isinstance(e, events.SensorMessage) or e.arrival_s < EPOCH + 9
    ]
    ticks = [events.Tick(EPOCH + time) for time in np.arange(0, 14, 0.037)]
    live, replayed = (voyage.run(each, time="stamp") for each in (stream + ticks, stream))
    assert np.array_equal(cells(live.surface), cells(replayed.surface))
    engine = Engine(voyage.settings(time="stamp"))
    for event in stream:
        engine.feed(event)
    assert engine.status().points_used == live.status().points_used


def test_a_receiver_is_refused_where_there_are_no_travel_times():
    voyage = Voyage()
    engine = voyage.run([*voyage.telemetry(0, 3), *voyage.pings(1, 2)], receiver_lever_frd="1,0,0")
    with pytest.raises(SettingError, match="only a multibeam's travel times"):
        engine.check_corrections(["receiver_lever_frd"])
