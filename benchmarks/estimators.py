"""The estimators' table in docs/accuracy.md: `python -m benchmarks.estimators`."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rossurface_plugin.engine import Engine
from rossurface_plugin.events import Event, SensorMessage
from rossurface_plugin.kernel import Floats
from rossurface_plugin.simulator import Scenario
from rossurface_plugin.surface.estimators import ESTIMATORS

from .surveys import Survey, centres

_BAY = Scenario(scene="seabed", sensor="multibeam")
_LAKE = Scenario(scene="garda-complex", sensor="multibeam", area=(230, 230, 450, 330))
_DURATION_S = 240.0
_SURVEYS: dict[str, tuple[Scenario, dict[str, Any]]] = {
    "Multibeam, clean": (replace(_BAY, clean=True), {}),
    "Multibeam": (_BAY, {}),
    "Multibeam, no spike filter": (_BAY, {"spikes": "off"}),
    "Multibeam, 15 cm more noise": (_BAY, {"noise_m": 0.15}),
    "Multibeam, rough lake": (_LAKE, {}),
    "Imaging sonar": (replace(_BAY, sensor="imaging"), {}),
    "Sector sonar": (replace(_BAY, sensor="sector"), {}),
    "Lidar": (Scenario(scene="terrain"), {}),
}


def run(survey: Survey, noise_m: float = 0.0, **changes: Any) -> Engine:
    """`noise_m` is added to a scan's ranges, and the settings are not told of it."""
    random = np.random.default_rng(0)

    def noisier(event: Event) -> Event:
        if not (noise_m and isinstance(event, SensorMessage)):
            return event
        ranges = np.asarray(event.fields["ranges"])
        ranges = ranges + random.normal(0, noise_m, len(ranges))
        return replace(event, fields={**event.fields, "ranges": ranges})

    return survey.engine(partial(map, noisier), **changes)


def measured_cells(engine: Engine, survey: Survey) -> dict[str, Floats]:
    """Each band, with the cell's `east` and `north` in the scene and its true `error`."""
    surface, scene, keys = engine.surface, survey.simulation.scene, list(engine.surface.tiles)
    values = np.array([surface.read(surface.bands, key) for key in keys], float)
    tiles, up, across = np.nonzero(is_measured := np.isfinite(values[:, 0]))
    cells = dict(zip(surface.bands, values[tiles, :, up, across].T, strict=True))
    east, north = centres(engine, scene, keys, is_measured)
    error = cells["elevation"] - scene.heights(east, north) - scene.site.zero.altitude_m
    return cells | {"east": east, "north": north, "error": error}


def special_order(engine: Engine, cells: dict[str, Floats]) -> float:
    """The share of cells within both of its uncertainties."""
    depths_m = (engine.status().water_level_m or 0.0) - cells["elevation"]
    is_within = cells["uncertainty"] <= np.hypot(0.25, 0.0075 * depths_m)
    return float(np.mean(is_within & (cells["horizontal_uncertainty"] <= 2)))


def rows(folder: Path) -> Iterator[str]:
    yield "| Survey | Estimator | RMS | Stated TVU | Within TVU | Special Order | Passes |"
    yield "|---|---|---|---|---|---|---|"
    recorded: dict[Scenario, Survey] = {}
    for name, (scenario, changes) in _SURVEYS.items():
        is_afloat = scenario.scene != "terrain"
        if scenario not in recorded:
            recorded[scenario] = Survey(folder, scenario, _DURATION_S if is_afloat else 60.0)
        for estimator in ESTIMATORS:
            engine = run(recorded[scenario], estimator=estimator, **changes)
            cells, status = measured_cells(engine, recorded[scenario]), engine.status()
            errors_m, stated_m = np.abs(cells["error"]), cells["uncertainty"]
            figures = [
                f"{100 * np.sqrt(np.mean(errors_m**2)):.1f} cm",
                f"{100 * np.median(stated_m):.0f} cm",
                f"{np.mean(errors_m <= stated_m):.1%}",
                f"{special_order(engine, cells):.1%}" * is_afloat,
                f"{100 * status.disagreement.median_m:.1f} cm" if status.disagreement else "",
            ]
            warned = ", warned" * ("passes" in status.active_warnings)
            first = name * (estimator == "mean")
            yield f"| {first} | {estimator} | {' | '.join(figures)}{warned} |"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for row in rows(Path(scratch)):
            print(row.replace("%", " %"), flush=True)
