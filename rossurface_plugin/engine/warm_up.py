"""Compiles the kernels of a live survey at its start, so that the surface is not thinned later."""

import numpy as np

from ..events import Attitude, Event, GeodeticPosition, Home, Origin, Position, SensorMessage
from ..ground import GroundModel
from ..progress import Cancelled, never_cancelled
from ..settings import Settings
from ..surface import Surface
from .engine import Engine


def warm_up(
    cancelled: Cancelled = never_cancelled, surfaces: str = "floor", estimator: str = "mean"
) -> None:
    """Runs a tiny survey. It takes seconds the first time, and then comes from numba's cache."""
    engine = Engine(
        Settings.for_profile("sea-bed", surfaces=surfaces, sound_speed=1480, estimator=estimator)
    )
    for event in _tiny_survey():
        if cancelled():
            return
        engine.feed(event)
    engine.status()  # this also compiles the meshing of a cave
    for key in engine.surface.tiles:
        engine.surface.measured(key)


def warm_up_ground() -> None:
    """Does the same for the ground filter."""
    model, surface = GroundModel(), Surface(1.0)
    east, north = np.mgrid[:40, :40].reshape(2, -1) + 0.5
    is_roof = np.hypot(east - 20, north - 20) < 7
    points, statuses = np.column_stack([east, north, 6.0 * is_roof]), np.zeros(len(east), np.uint8)
    model.add(points, statuses)
    model.update()
    model.classify(points, statuses)
    surface.add_cover(points, statuses == 0)


def _tiny_survey() -> list[Event]:
    here, still = GeodeticPosition(45.0, 9.0, 0.0), (0.0, 0.0, 0.0)
    survey: list[Event] = [Origin(0.0, here), Home(0.0, here)]
    for step in range(3):
        survey += [
            Attitude(step, step * 1000, still, still),
            Position(step, step * 1000, here, still),
        ]
    stamp = {"sec": 1, "nanosec": 0}
    fan = {"angle_min": 0, "angle_increment": 0.01, "time_increment": 0, "ranges": [10.0] * 9}
    fan |= {"header": {"stamp": stamp, "frame_id": "sonar"}, "range_min": 0, "range_max": 99}
    names = enumerate(("x", "y", "z", "time"))
    cloud: dict[str, object] = {
        "header": {"stamp": stamp, "frame_id": "map"},
        "fields": [{"name": name, "offset": 4 * at, "datatype": 7} for at, name in names],
        "data": np.ones((9, 4), "<f4").tobytes(),
    }
    cloud |= {"height": 1, "width": 9, "point_step": 16, "is_bigendian": False}
    ping = {"header": fan["header"], "ping_info": {"sound_speed": 1500}, "flags": []}
    ping |= {"two_way_travel_times": [0.01] * 9, "rx_angles": np.linspace(-1, 1, 9) / 10}
    ping |= {"tx_angles": [], "tx_delays": [], "intensities": [-20.0] * 9}
    own_cloud = cloud | {"header": fan["header"]}
    return [*survey, *(SensorMessage(1.5, "", each) for each in (fan, cloud, own_cloud, ping))]
