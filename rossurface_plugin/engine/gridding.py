"""Builds the floor or the cave from soundings."""

import math
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from ..edits import EditHistory, Verdict, edited_statuses, is_editable
from ..georeference import Soundings
from ..georeference.soundings import NO_ORIGINS
from ..kernel import Bytes, Integers
from ..sensors import PointStatus
from ..settings import Settings
from ..settings.groups.grid import USUAL_CELL_M
from ..surface import Surface
from ..surface.cave import TILES_A_CHUNK, Volume
from .automatic import Resolution
from .regridding import note_accepted, regrid
from .sounding_store import SoundingStore
from .table_parts import parts_of


class Gridder:
    """A cave's `surface` stays empty, and a floor has no `volume`.

    An edit changes no choice, such as the cell size or the order of gridding. So a cell that is
    gridded again after an edit is the same as in a rebuild.
    """

    def __init__(self, settings: Settings, edits: EditHistory, store: SoundingStore | None) -> None:
        self.resolution, self.edits, self.store = Resolution(), edits, store
        self.executor: Executor | None = None  # for the `surface`, which waits for it when read
        self._settings = settings
        self._has_soundings = self._has_single_beam = False
        self._unedited: Surface | None = None
        self._start(settings.cell_m or USUAL_CELL_M)

    @property
    def is_empty(self) -> bool:
        return not self.volume.triangles if self.volume else self.surface.is_empty

    @property
    def unedited(self) -> Surface:
        """Returns the lines that are on, without other edits. They judge a single beam's shoals.

        It is kept apart only once there is a single beam, because that doubles the gridding.
        """
        return self._unedited or self.surface

    def edit(self, edits: EditHistory) -> Integers:
        """Regrids what the store holds. Returns how the count of each status changes."""
        self._keep_unedited(edits)
        counts = np.zeros(len(PointStatus), np.int64)
        if self.store:
            counts = regrid(self.surface, self.store, self.edits, edits)
            if self._unedited:
                regrid(self._unedited, self.store, self.edits.only_switches, edits.only_switches)
        self.edits = edits
        return counts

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

    def begin(self, soundings: Soundings) -> None:
        """Chooses the cell size, if these are the first soundings that are kept."""
        if not (self.volume or self._has_soundings):
            self._has_soundings = bool(soundings.kept.any())
            if self._settings.cell_m is None:
                self._choose_cell(soundings)

    def add(self, soundings: Soundings) -> Soundings:
        """Returns the soundings as edited, and flags in those the ones that found no room."""
        edited, verdicts = self._edited(soundings)
        if self.volume:
            self._add_to_cave(self.volume, edited)
            return edited
        self.begin(soundings)
        if len(soundings.classes) or edited is not soundings:
            self._add_cover(edited)
        self.resolution.observe(soundings)
        self._has_single_beam |= self._has_soundings and _are_of_a_single_beam(soundings)
        self._keep_unedited(self.edits)
        if soundings.messages or soundings.is_restored:
            self._add_pings(soundings, edited)
        else:
            self._add_table(soundings, edited)
        if verdicts is not None:
            note_accepted(self.surface, soundings.xyz, verdicts)
        return edited

    def _edited(self, soundings: Soundings) -> tuple[Soundings, Bytes | None]:
        """Returns their verdicts too, if they have any. A spike that was edited is not restored."""
        if not self.edits:
            return soundings, None
        verdicts = self.edits.verdicts(soundings.source, soundings.pings, soundings.beams)
        if not verdicts.any():
            return soundings, None
        if soundings.is_restored:
            return soundings.rows(verdicts == Verdict.NONE), None
        verdicts[~is_editable(soundings.statuses, soundings.xyz)] = Verdict.NONE
        edited = replace(soundings, statuses=edited_statuses(soundings.statuses, verdicts))
        return edited, verdicts

    def _add_cover(self, edited: Soundings) -> None:
        is_cover = edited.statuses == PointStatus.ABOVE_GROUND
        if len(edited.classes) or is_cover.any():
            self.surface.add_cover(edited.xyz, is_cover)

    def _keep_unedited(self, edits: EditHistory) -> None:
        if edits and self._has_single_beam and self._unedited is None:
            self._unedited = self.surface.copy()

    def _switched(self, soundings: Soundings) -> Soundings:
        is_off = self.edits.is_off(soundings.source, soundings.pings)
        statuses = np.where(is_off, np.uint8(PointStatus.REJECTED), soundings.statuses)
        return replace(soundings, statuses=statuses)

    def _add_pings(self, soundings: Soundings, edited: Soundings) -> None:
        memory = self._settings.memory
        pings = [(rows, ping.timed.ground_s) for ping, rows in soundings.by_ping()]
        if self.store is not None:
            samples, times_s = np.zeros(len(soundings), np.int64), soundings.times_s.copy()
            for rows, time_s in pings:
                samples[rows], times_s[rows] = rows.start, time_s
            every = np.arange(len(soundings))
            self.store.add(soundings, every, samples, times_s, memory, self.surface.cell_m)
        if self._unedited:
            _add_to_floor(self._unedited, self._switched(soundings), memory, pings)
        _add_to_floor(self.surface, edited, memory, pings, self.executor)

    def _add_table(self, soundings: Soundings, edited: Soundings) -> None:
        """A table is in no order of time that matters, so its cells forget nothing."""
        is_kept = soundings.kept
        parts = parts_of(soundings.xyz, np.flatnonzero(is_kept), self.surface.cell_m)
        dropped = np.flatnonzero(~is_kept)
        if self.store is not None:
            order, samples = np.concatenate([*parts, dropped]), np.arange(len(soundings))
            self.store.add(soundings, order, samples, soundings.times_s, 0, self.surface.cell_m)
        for rows in parts if self._unedited else ():
            _add_rows(self.unedited, self._switched(soundings), rows)
        for rows in (*parts, dropped[edited.kept[dropped]]):  # last, those that were accepted
            _add_rows(self.surface, edited, rows, self.executor)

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

    def _add_to_cave(self, volume: Volume, soundings: Soundings) -> None:
        kept = soundings.kept
        for _, rows in soundings.by_ping():
            if len(own := rows.start + np.flatnonzero(kept[rows])):
                rays = soundings.xyz[own], soundings.origins[own]
                found_room = volume.add(*rays, self._settings.memory)
                soundings.statuses[own[~found_room]] = PointStatus.SURFACE_FULL


def _are_of_a_single_beam(soundings: Soundings) -> bool:
    if soundings.messages:
        return len(soundings) == len(soundings.messages)
    return bool(len(soundings.origins)) and not soundings.beams.any()  # a LAS has no origins


def _add_rows(
    surface: Surface, table: Soundings, rows: Integers, executor: Executor | None = None
) -> None:
    """The rows are in rising order."""
    if len(rows) == len(table):
        _add_to_floor(surface, table, 0, None, executor)
    elif len(rows):
        unused = table.lines[:0]  # a column that is empty is not copied
        part = replace(table, lines=unused, pings=unused, beams=unused, origins=NO_ORIGINS)
        _add_to_floor(surface, part := part.rows(rows), 0, None, executor)
        table.statuses[rows] = part.statuses


def _add_to_floor(
    surface: Surface,
    soundings: Soundings,
    memory: int,
    pings: list[tuple[slice, float]] | None,
    executor: Executor | None = None,
) -> None:
    """With None for `pings`, the soundings are a table's."""
    found_room = surface.add(
        soundings.xyz,
        memory,
        skipped=soundings.statuses,
        tpu=soundings.tpu,
        intensities_db=soundings.intensities_db,
        pings=pings,
        times_s=None if soundings.messages else soundings.times_s,
        is_table=pings is None,
        executor=executor,
    )
    if np.count_nonzero(found_room) + np.count_nonzero(soundings.statuses) < len(found_room):
        soundings.statuses[soundings.kept & ~found_room] = PointStatus.SURFACE_FULL
