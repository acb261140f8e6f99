"""Builds the floor or the cave from soundings."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..georeference import Soundings
from ..kernel import Floats, Integers
from ..sensors import PointStatus
from ..settings import Settings
from ..settings.groups.grid import USUAL_CELL_M
from ..surface import TILE, Surface
from ..surface.cave import TILES_A_CHUNK, Volume
from .automatic import Resolution

_TILES_A_ROUND = 128


class Gridder:
    """A cave's `surface` stays empty, and a floor has no `volume`."""

    def __init__(self, settings: Settings) -> None:
        self.resolution = Resolution()
        self._settings = settings
        self._start(settings.cell_m or USUAL_CELL_M)

    @property
    def is_empty(self) -> bool:
        return not (self.volume.triangles if self.volume else self.surface.measured_cells)

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        self.surface.limit(settings.max_tiles)
        if self.volume:
            self.volume.max_chunks = settings.max_tiles // TILES_A_CHUNK
            self.volume.require(min(settings.min_samples, settings.memory or math.inf))

    def drop_stray_returns(self) -> None:
        """An empty cave may hold returns that are too few to mesh."""
        if self.volume:
            self._start(self.surface.cell_m)

    def touch_all(self) -> None:
        (self.volume or self.surface).touch_all()

    def add(self, soundings: Soundings) -> None:
        """Flags the soundings for which there is no room."""
        if self.volume:
            self._add_to_cave(self.volume, soundings)
            return
        if self._settings.cell_m is None and self.is_empty:
            self._choose_cell(soundings)
        self.resolution.observe(soundings)
        if soundings.messages:
            pings = [(rows, ping.timed.ground_s) for ping, rows in soundings.by_ping()]
            self._add_to_floor(soundings, self._settings.memory, pings)
        elif soundings.is_restored:
            self._add_to_floor(soundings, self._settings.memory)
        else:  # a table is in no order of time that matters, so its cells forget nothing
            kept = np.flatnonzero(soundings.kept)
            for rows in rounds(soundings.xyz, kept, self.surface.cell_m):
                self._add_to_floor(part := soundings.rows(rows), 0)
                soundings.statuses[rows] = part.statuses

    def _start(self, cell_m: float) -> None:
        self.surface = Surface(cell_m, estimator=self._settings.estimator)
        self.volume = Volume(cell_m) if self._settings.is_volume else None
        self.configure(self._settings)

    def _choose_cell(self, soundings: Soundings) -> None:
        cell_m = self.resolution.cell_m(soundings)
        if cell_m and cell_m != self.surface.cell_m:
            shoals = self.surface.shoals  # the first pings may all have been dropped
            self._start(cell_m)
            self.surface.shoals = shoals

    def _add_to_floor(
        self, soundings: Soundings, memory: int, pings: list[tuple[slice, float]] | None = None
    ) -> None:
        found_room = self.surface.add(
            soundings.xyz,
            memory,
            skipped=soundings.statuses,
            tpu=soundings.tpu,
            intensities_db=soundings.intensities_db,
            pings=pings,
            times_s=None if pings else soundings.times_s,
        )
        if np.count_nonzero(found_room) + np.count_nonzero(soundings.statuses) < len(found_room):
            soundings.statuses[soundings.kept & ~found_room] = PointStatus.SURFACE_FULL

    def _add_to_cave(self, volume: Volume, soundings: Soundings) -> None:
        kept = soundings.kept
        for _, rows in soundings.by_ping():
            if len(own := rows.start + np.flatnonzero(kept[rows])):
                rays = soundings.xyz[own], soundings.origins[own]
                found_room = volume.add(*rays, self._settings.memory)
                soundings.statuses[own[~found_room]] = PointStatus.SURFACE_FULL


def rounds(xyz: Floats, rows: Integers, cell_m: float) -> Iterator[Integers]:
    """Yields the rows in groups that touch each cell once, so that every row is one sample.

    A group has few tiles, because they must all be in memory together.
    """
    cells = np.floor(xyz[rows, :2] / cell_m)
    tiles = cells // TILE
    order = np.lexsort((*cells.T, *tiles.T))
    tile_starts = np.flatnonzero(_are_first(tiles[order]))
    for batch in np.split(order, tile_starts[_TILES_A_ROUND::_TILES_A_ROUND]):
        places = np.arange(len(batch))
        turns = places - np.maximum.accumulate(places * _are_first(cells[batch]))
        by_turn = rows[batch[np.argsort(turns, kind="stable")]]
        yield from filter(len, np.split(by_turn, np.cumsum(np.bincount(turns))))


def _are_first(pairs: Floats) -> NDArray[np.bool_]:
    """Returns which rows differ from the one before."""
    return np.append(True, np.any(np.diff(pairs, axis=0), axis=1))[: len(pairs)]
