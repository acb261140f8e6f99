"""A survey over the simulator's real sockets."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from rossurface_plugin import events
from rossurface_plugin.comparison import against_surface
from rossurface_plugin.engine import Engine, warm_up
from rossurface_plugin.simulator import Scenario, Simulator
from rossurface_plugin.simulator.run import SimulatedRun
from rossurface_plugin.sources import LiveSource

from ..surveys import Result, advised, exported, known
from .table import Row, Rows, cm

_SPEEDS = (20, 10, 5)  # the first at which a busy computer can still run the simulator
_PATIENCE_S = 20
_FAST_ATTITUDES = 20  # in a row, and so time enough for the clock to be known


def sped_up(folder: Path, quick: bool) -> Rows:
    """Both runs are live. They set off in different waves, so their swaths' edges differ."""
    scenario, slower = Scenario(area=(-20, -25, -19, -9 if quick else 35)), 4 if quick else 1
    slow, _ = _surveyed_live(scenario, slower, folder)
    for faster in _SPEEDS:
        fast, has_kept_up = _surveyed_live(scenario, faster, folder)
        if has_kept_up:
            break
    apart = known(against_surface(fast.surface, slow.surface).measured)
    noise_m = np.sqrt(2) * slow.measured.rms  # of the difference between two such surveys
    has_them_all = fast.soundings() >= 0.95 * slow.soundings()
    ours = f"{cm(apart.rms)} RMS apart; {fast.soundings():,} and {slow.soundings():,} soundings"
    # The slower run is the yardstick, so it must be right itself.
    met = bool(apart.rms <= 1.25 * noise_m and has_them_all and slow.measured.rms < 0.04)
    yield Row(
        f"Live at ×{faster} against ×{slower}",
        "",
        f"the noise of two surveys, {cm(noise_m)}",
        ours,
        met,
    )


def _surveyed_live(scenario: Scenario, speed: float, folder: Path) -> tuple[Result, bool]:
    """Also returns whether the simulator kept up. The vehicle waits for fast telemetry."""
    warm_up()
    simulation = SimulatedRun(scenario)
    waiting = replace(scenario, mission="none", pose=(*simulation.home, 0))
    with Simulator(waiting, port=0, mavlink_port=0, speed=speed) as simulator:
        simulator.sensors_running, last_ms, fast = False, 0, 0
        settings = advised(simulator.settings)
        engine, deadline_s = Engine(settings), time.monotonic() + _PATIENCE_S
        for event in LiveSource(
            settings, lambda: simulator.sensors_running and not simulator.is_under_way
        ):
            engine.feed(event)
            assert simulator.sensors_running or time.monotonic() < deadline_s, "no fast telemetry"
            if isinstance(event, events.Attitude) and not simulator.sensors_running:
                fast = fast + 1 if event.boot_ms - last_ms <= 100 else 0
                last_ms = event.boot_ms
                if fast >= _FAST_ATTITUDES * speed:
                    simulator.run_mission(simulation.mission)
                    simulator.sensors_running = True
        engine.finish()
    return exported(engine, simulation.scene, folder), not simulator.has_fallen_behind
