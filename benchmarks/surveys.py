"""A simulated survey, taken the whole way: recorded, processed, exported and read back."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from pyproj import Transformer
from rasterio.transform import from_origin

from rossurface_plugin.comparison import Errors, Raster, against_scene
from rossurface_plugin.engine import Engine
from rossurface_plugin.events import Event
from rossurface_plugin.export import write_survey
from rossurface_plugin.kernel import Floats
from rossurface_plugin.settings import Settings
from rossurface_plugin.simulator import Scenario, record
from rossurface_plugin.simulator.recording import EPOCH_S, SimulatedRecording
from rossurface_plugin.simulator.scenes import Box, Scene
from rossurface_plugin.simulator.sensors import Measurement
from rossurface_plugin.sources import FileSource
from rossurface_plugin.surface.tiles import TILE, TileKey

ON_THE_WATER: dict[str, Any] = {"vertical": "water", "heave": "on"}

Alteration = Callable[[Iterable[Event]], Iterable[Event]]


@dataclass(frozen=True)
class Result:
    surface: Raster
    scene: Scene

    @cached_property
    def measured(self) -> Errors:
        return known(against_scene(self.surface, self.scene).measured)

    def soundings(self) -> int:
        with rasterio.open(self.surface.path) as raster:
            return int(raster.read(raster.descriptions.index("count") + 1, masked=True).sum())

    def cells_at(self, points: Floats) -> tuple[np.ndarray, np.ndarray]:
        """The row and the column that each point of the scene falls in, or the nearest."""
        transformer = Transformer.from_crs(self.scene.site.crs, self.surface.crs, always_xy=True)
        pixels = ~self.surface.transform * transformer.transform(points[:, 0], points[:, 1])
        limits = np.array(self.surface.heights.shape)[:, None] - 1
        rows, columns = np.clip(np.floor(pixels[::-1]), 0, limits).astype(int)
        return rows, columns

    def drawn_share(self, area: Box) -> float:
        """With the holes filled."""
        east, north = np.meshgrid(np.arange(*area[::2]) + 0.5, np.arange(*area[1::2]) + 0.5)
        cells = self.cells_at(np.column_stack([east.ravel(), north.ravel()]))
        return float(np.isfinite(self.surface.heights[cells]).mean())


class Survey:
    def __init__(self, folder: Path, scenario: Scenario, duration_s: float | None = None) -> None:
        self._folder = _unused(folder, "")
        # A ROS 1 bag is the quickest to write and to read.
        self.recording = record(replace(scenario, ros1=True), self._folder, duration_s)
        self.simulation = self.recording.simulation

    def engine(self, alter: Alteration = iter, **changes: Any) -> Engine:
        return replayed(self.recording, alter, **changes)

    def processed(self, until_s: float = np.inf, **changes: Any) -> Result:
        so_far = partial(takewhile, lambda event: event.arrival_s - EPOCH_S <= until_s)
        return exported(self.engine(so_far, **changes), self.simulation.scene, self._folder)

    def truth(self) -> Iterator[Measurement]:
        channel, until_s = self.simulation.channels[0], self.recording.duration_s
        indices = takewhile(lambda index: channel.sensor.span_s(index)[1] <= until_s, count())
        return map(channel.measure, indices)


def replayed(recording: SimulatedRecording, alter: Alteration = iter, **changes: Any) -> Engine:
    """With the advised settings but for the changes, and with the events as `alter` leaves them."""
    engine = Engine(settings := advised(recording.simulation.settings(), **changes))
    engine.run(alter(FileSource([recording.bag, recording.tlog], settings)))
    return engine


def centres(
    engine: Engine, scene: Scene, keys: Sequence[TileKey], cells: np.ndarray
) -> tuple[Floats, Floats]:
    """East and north in the scene, of the cells that are marked in a stack of those tiles."""
    tiles, up, across = np.nonzero(cells)
    x, y = (
        np.array(keys)[tiles] * TILE + np.column_stack([across, up]) + 0.5
    ).T * engine.surface.cell_m
    return Transformer.from_crs(engine.crs, scene.site.crs, always_xy=True).transform(x, y)


def level_bed(folder: Path) -> Path:
    """A scene that is 14 m deep all over."""
    grid = {"crs": "EPSG:32632", "transform": from_origin(629_000, 5_040_000, 200, 200)}
    with rasterio.open(
        bed := folder / "level.tif", "w", "GTiff", 9, 9, 1, dtype="float32", **grid
    ) as raster:
        raster.write(np.full((1, 9, 9), -14, "float32"))
    return bed


def exported(engine: Engine, scene: Scene, folder: Path) -> Result:
    (path,) = write_survey(engine.survey(), _unused(folder, ".tif"))
    return Result(Raster(path), scene)


def _unused(folder: Path, suffix: str) -> Path:
    return next(path for n in count() if not (path := folder / f"{n}{suffix}").exists())


def advised(texts: Mapping[str, Any], **changes: Any) -> Settings:
    """The settings that the simulator prints, but for these changes."""
    return Settings.for_profile(**{**texts, **changes})


def known(errors: Errors | None) -> Errors:
    assert errors, "no cell was measured"
    return errors
