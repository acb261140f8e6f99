"""What bad links and autopilots do to a voyage's events, and how far off its points then land."""

from dataclasses import replace

import numpy as np
from pyproj import Transformer

from rossurface_plugin import events
from rossurface_plugin.engine import Engine
from support.voyage import DEPTH, EPOCH, GRADIENT, Voyage

VOYAGE, END_S = Voyage(), 40
# At the edge of a gap a pose is carried on by its rates, which on this spinning boat costs 0.4 m.
MISPLACED_M = 0.5


def _during(event, start, length):
    return start <= event.arrival_s - EPOCH < start + length


def _is_ping(event):
    return isinstance(event, events.SensorMessage)


def _at(event, time):
    return replace(event, arrival_s=EPOCH + time)


def drop(stream, start, length, random, of_pings=False):
    return [e for e in stream if _is_ping(e) != of_pings or not _during(e, start, length)]


def freeze(stream, start, length, random, of_pings=False):
    """All that was held comes in a rush, in order."""
    speed = random.choice([3, 20, 1000])

    def held(event):
        time = event.arrival_s - EPOCH
        due = start + length + (time - start) / speed
        return _at(event, due) if _is_ping(event) == of_pings and start <= time < due else event

    return [held(each) for each in stream]


def flap(stream, start, length, random):
    for at in np.arange(start, start + length, 0.9):
        stream = random.choice([drop, freeze])(stream, at, random.uniform(0.1, 0.7), random)
    return stream


def lose(stream, start, length, random):
    return [
        e for e in stream if _is_ping(e) or not _during(e, start, length) or random.random() < 0.6
    ]


def double(stream, start, length, random):
    """A second route, such as a radio beside the Wi-Fi, which is slower by this much."""
    again = [each for each in stream if not _is_ping(each) and _during(each, start, 8)]
    return stream + [replace(each, arrival_s=each.arrival_s + length) for each in again]


def reorder(stream, start, length, random):
    return [
        replace(each, arrival_s=each.arrival_s + random.uniform(0, length / 2))
        if not _is_ping(each) and _during(each, start, 5) and random.random() < 0.5
        else each
        for each in stream
    ]


def wild_fixes(stream, start, length, random):
    return jump(stream, start, 0.35, random)


def jump(stream, start, length, random):
    north = random.choice([-1, 1]) * random.uniform(8, 300) / 111_000

    def moved(place):
        return replace(place, latitude=place.latitude + north)

    return [
        replace(each, place=moved(each.place))
        if isinstance(each, events.Position) and _during(each, start, length)
        else each
        for each in stream
    ]


def reboot(stream, start, length, random):
    since_ms = VOYAGE.boot_ms + round(start * 1000)
    return [
        replace(each, boot_ms=each.boot_ms - since_ms)
        if getattr(each, "boot_ms", 0) >= since_ms
        else each
        for each in drop(stream, start, length + 1, random)
    ]


def drop_pings(*how):
    return drop(*how, of_pings=True)


def freeze_pings(*how):
    return freeze(*how, of_pings=True)


# In the order in which they befall an event: on the vehicle, and then on its way.
FAULTS = (wild_fixes, reboot, lose, drop, drop_pings, flap, freeze, freeze_pings, reorder, double)


def mixture(stream, seed):
    """Three faults, which may overlap, and their names."""
    random, names = np.random.default_rng(seed), []
    for index in sorted(random.choice(len(FAULTS), 3, replace=False)):
        start, length = random.uniform(6, END_S - 16), random.uniform(0.3, 6)
        stream = FAULTS[index](stream, start, length, random)
        names.append(f"{FAULTS[index].__name__} at {start:.1f} for {length:.1f}")
    return stream, names


def errors_m(engine, points):
    to_local = Transformer.from_crs(engine.crs, VOYAGE.crs, always_xy=True)
    place = np.column_stack(to_local.transform(*points.T[:2]))
    return np.abs(points[:, 2] - (VOYAGE.altitude - DEPTH + place @ GRADIENT))


def survey(stream, **values):
    """The engine, and how far each point that it used lies off the bed."""
    engine, placed = Engine(VOYAGE.settings(cell_m=1, **values)), []
    engine.consumers.append(lambda batch: placed.append(batch.xyz[batch.kept]))
    engine.run(sorted(stream, key=lambda event: event.arrival_s))
    return engine, errors_m(engine, np.concatenate(placed))
