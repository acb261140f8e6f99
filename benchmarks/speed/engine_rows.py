"""The engine alone, against plain numpy and GMT."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from rossurface_plugin.engine import BATCH_POINTS, Engine
from rossurface_plugin.georeference.tpu import TpuModel
from rossurface_plugin.settings import Settings
from rossurface_plugin.sources import FileSource
from rossurface_plugin.surface import TILE, Surface

from .baseline import Baseline
from .figure import Figure, Figures, aside
from .flight import MESSAGES, SETTINGS, fly
from .gmt import gmt_s
from .timing import best_s

_CUBE_PINGS = 3000


def engine_alone(folder: Path) -> Figures:
    flight = fly(folder, MESSAGES)
    events = list(FileSource([flight.bag, flight.tlog], SETTINGS))
    baseline = Baseline(events, SETTINGS)
    engine, placed = Engine(SETTINGS), []
    engine.consumers.append(lambda soundings: placed.append(soundings.xyz[soundings.kept]))
    engine.run(events)
    _check_same_work(engine, baseline)
    soundings, feed_cube = _cube_work()
    rivals = {
        "baseline": baseline.heights,
        "engine": lambda: Engine(SETTINGS, BATCH_POINTS).run(events),
    }
    times_s = best_s(rivals | {"cube": feed_cube})
    rate, points = flight.points / times_s["engine"], np.concatenate(placed)
    yield aside("The engine, from message bytes to cells", _rate(rate))
    for peer, peer_rate, target in (
        ("the numpy baseline", flight.points / times_s["baseline"], 2),
        ("GMT's `xyz2grd`", len(points) / gmt_s(points, SETTINGS.cell_m, folder), 3),
    ):
        ours = f"{rate / peer_rate:.2f} ×, against {_rate(peer_rate)}"
        yield Figure(f"… against {peer}", f"{target} ×", ours, rate / peer_rate >= target)
    yield aside("CUBE alone", _rate(soundings / times_s["cube"]))


def _cube_work() -> tuple[int, Callable[[], None]]:
    """How many soundings, and the work: a 120° swath, 16 m deep, with pings 0.2 m apart."""
    random, budget, pings = (
        np.random.default_rng(0),
        TpuModel(Settings.for_profile("multibeam")),
        [],
    )
    across_m = 16 * np.tan(np.radians(np.linspace(-60, 60, 256)))
    for ping in range(_CUBE_PINGS):
        along_m = 0.2 * ping
        points = np.column_stack([across_m, along_m + across_m / 20, random.normal(-16, 0.03, 256)])
        pings.append((points, budget.of_points(points, (0.0, along_m, 0.0)), ping / 10))

    def work() -> None:
        surface = Surface(0.5, estimator="cube")
        for points, tpu, time_s in pings:
            surface.add(points, tpu=tpu, pings=[(slice(None), time_s)])

    return 256 * _CUBE_PINGS, work


def _check_same_work(engine: Engine, baseline: Baseline) -> None:
    theirs, misses_m = baseline.heights(), []
    for key in engine.surface.tiles:
        left, bottom = TILE * np.array(key) - baseline.corner
        own = engine.surface.band("elevation", key)
        misses_m.append(own - theirs[bottom : bottom + TILE, left : left + TILE])
    cells = np.isfinite(theirs).sum()
    if np.isfinite(misses_m).sum() < 0.99 * cells or np.nanmedian(np.abs(misses_m)) > 0.005:
        raise SystemExit("The engine and the baseline give different surfaces.")


def _rate(points_per_s: float) -> str:
    return f"{points_per_s / 1e6:.1f} million points a second"
