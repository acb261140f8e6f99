"""The geometry and the timing alone: exact sensors, and poses that MAVLink has not rounded."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from pyproj import Transformer

from rossurface_plugin import events
from rossurface_plugin.engine import Engine
from rossurface_plugin.kernel import Floats
from rossurface_plugin.simulator import Scenario
from rossurface_plugin.simulator.run import SimulatedRun
from rossurface_plugin.simulator.sensors import Payload
from rossurface_plugin.simulator.vehicle.state import state_at

from ..surveys import advised
from .table import Row, Rows

# Askew and off centre, so that no sign can hide. Short lines bring turns.
_EXACT = Scenario(
    clean=True,
    sonar_fan_deg=0,
    sector_beam_deg=0,
    sector_fan_deg=0,
    lidar_points=1000,
    lever_frd=(0.4, -0.3, 0.6),
    lidar_mount_deg=(172, 6, 25),
    down_mount_deg=(4, -83, 10),
    profiler_mount_deg=(5, -8, 12),
    sector_mount_deg=(-3, -80, 7),
    detections_mount_deg=(3, -6, 9),
    waves_m=0.5,
    spacing_m=8,
)
# Far from the scene's zero, and so from where its north is true.
_COPTER = replace(_EXACT, scene="terrain", area=(900, 700, 930, 712))
_BOAT = replace(_EXACT, scene="garda", area=(1280, 294, 1300, 302))
_SCENARIOS = [
    *(replace(_COPTER, sensor=name) for name in ("lidar", "slam", "scan")),
    *(replace(_BOAT, sensor=name) for name in ("multibeam", "echo-sounder", "imaging")),
    replace(_BOAT, sensor="detections"),
    replace(_BOAT, sensor="sector", sector_range_m=90),
    replace(_EXACT, scene="cave", sensor="profiler"),
]


def exact_chain(folder: Path, quick: bool) -> Rows:
    still_s, moving_s = ((3.0, 4.5), (13.0, 14.5)) if quick else ((2.0, 12.0), (2.0, 30.0))
    still = [_misses_m(_at_rest(each), *still_s) for each in _SCENARIOS]
    worst_mm = 1e3 * np.concatenate(still).max()
    name = "The chain with no noise, every sensor and frame, keeping station"
    yield Row(name, "0.0 mm", "under 1 mm", f"worst {worst_mm:.1f} mm", bool(worst_mm < 1))
    moving_mm = 1e3 * np.concatenate([_misses_m(each, *moving_s) for each in _SCENARIOS])
    worst_mm, within = moving_mm.max(), np.mean(moving_mm < 1)
    ours = f"worst {worst_mm:.1f} mm, {100 * within:.2f} % under 1 mm"
    # Twenty attitudes a second cannot follow all of a copter's lean into a turn.
    name = "… under way, through turns"
    yield Row(name, "", "under 1 mm", ours, bool(worst_mm < 1), (worst_mm, 1 - within))


def _at_rest(scenario: Scenario) -> Scenario:
    """At a place on its lines, and still rocked by the waves or the wind."""
    east, north, up, *_ = SimulatedRun(scenario).track.poses(np.array([12.0]))[0].tolist()
    return replace(scenario, pose=(east, north, up, 40))


def _misses_m(scenario: Scenario, from_s: float, until_s: float) -> Floats:
    """How far each point is placed from where its ray met the scene."""
    simulation = SimulatedRun(scenario)
    site, (channel,) = simulation.scene.site, simulation.channels
    home = site.place(*simulation.home)
    stream: list[events.Event] = [events.Home(0, home), events.Origin(0, home)]
    for step in range(round(20 * (from_s - 2)), round(20 * (until_s + 1))):
        time_s, boot_ms = step / 20, 60_000 + 50 * step
        state = state_at(time_s, simulation.track, site, scenario)
        stream.append(events.Attitude(time_s, boot_ms, state.euler_rad, state.rates_rad_s))
        if step % 2 == 0:
            stream.append(events.Position(time_s, boot_ms, state.place, state.velocity_ned))

    payload, targets = Payload([channel]), []
    while (time_s := payload.next_s) < until_s:
        for reading in payload.step(time_s, [channel.topic] * (time_s > from_s)):
            stamp = dict(
                zip(("sec", "nanosec"), divmod(round(reading.stamp_s * 1e9), 10**9), strict=True)
            )
            header = {"stamp": stamp, "frame_id": channel.sensor.frame_id}
            fields = reading.measurement.fields | {"header": header}
            stream.append(events.SensorMessage(time_s, channel.topic, fields))
            targets.append(reading.measurement.targets)

    engine = Engine(
        advised(simulation.settings(), spikes="off", range_m=(0, 200), surfaces="floor")
    )
    points: list[Floats] = []
    engine.consumers.append(lambda soundings: points.append(soundings.xyz[soundings.kept]))
    engine.run(sorted(stream, key=lambda event: event.arrival_s))
    x, y, height = np.concatenate(points).T
    east, north = Transformer.from_crs(engine.crs, site.crs, always_xy=True).transform(x, y)
    placed, true = (
        np.column_stack([east, north, height - site.zero.altitude_m]),
        np.concatenate(targets),
    )
    return np.linalg.norm(placed - true[np.isfinite(true[:, 0])], axis=1)
