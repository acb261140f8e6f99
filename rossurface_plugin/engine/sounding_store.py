"""Keeps a survey's soundings on the disk by tile, as the filters left them.

Soundings are gathered in chunks. A chunk is sorted by tile and appended to one file, and an index
in memory says where each tile's run of it is. No edit ever changes the file.
"""

import copy
import math
import secrets
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..disk import DISK_FULL, cause_of
from ..edits import PingSpan, SoundingIds, is_editable
from ..errors import InputError
from ..georeference import Soundings
from ..kernel import Bytes, Floats, Heights, Integers, Records, kernel
from ..surface.running_mean import TPU
from ..surface.tiles import TILE, locate
from .tracks import Tracks

NO_SECOND = -1
_CHUNK_ROWS = 2**18
_WIDEST_TILE_M, _LEAST_TILE_CELLS = 16.0, 8  # large cells get smaller tiles, which read faster
_LEAST_FREE_BYTES = 2**30
_CLOCK_MASK = 2**30 - 1  # the cells keep no more of a time than this

ROW = np.dtype(
    [
        ("xyz", "f8", 3),
        ("ping", "i8"),
        ("tpu", TPU),
        ("intensity_db", "f4"),
        ("second", "i4"),
        ("beam", "u4"),
        ("order", "u4"),  # in which the rows of its chunk reached the surface
        ("sample", "u4"),  # rows of a chunk that share this are one sample in each cell
        ("batch", "u2"),  # its place in `SoundingStore.batches`
        ("status", "u1"),
    ]
)
_RUN_FIELDS = "chunk", "start", "count", "column", "row", "first_ping", "last_ping"
_RUN = np.dtype([(name, "i8") for name in _RUN_FIELDS])

Mask = NDArray[np.bool_]


class BatchKind(NamedTuple):
    """What many batches have in common."""

    source: str
    memory: int
    has_tpu: bool
    has_intensities: bool
    is_restored: bool
    is_table: bool  # each of its rows is a sample


class SoundingStore:
    """If the disk fails, the store gives up and says why, and the survey goes on."""

    def __init__(self, folder: Path, most_rows: float = math.inf) -> None:
        """Deletes the earlier stores in the folder. It also gives up beyond `most_rows`."""
        self.most_rows = most_rows
        self.batches: list[BatchKind] = []
        self.tracks = Tracks()
        self.tile_m, self.problem = 0.0, ""
        self._path = folder / f"{secrets.token_hex(6)}.soundings"
        self._runs: list[Records] = []
        self._chunk = np.zeros(0, ROW)
        self._waiting = self._written = self._chunks = 0
        self._cell_m = 0.0
        for earlier in folder.glob("*.soundings"):
            with suppress(OSError):
                earlier.unlink()

    def __len__(self) -> int:
        return self._written + self._waiting

    @property
    def is_whole(self) -> bool:
        try:
            size = self._path.stat().st_size if self._written else 0
        except OSError:
            return False
        return size == self._written * ROW.itemsize and not self.problem

    def add(
        self,
        soundings: Soundings,
        rows: Integers,
        samples: Integers,
        times_s: Floats,
        memory: int,
        cell_m: float,
    ) -> None:
        """Takes `rows` in the order of gridding. `samples` and `times_s` are further columns."""
        if self.problem:
            return
        self._cell_m = cell_m
        rows = rows[is_editable(soundings.statuses, soundings.xyz)[rows]]
        if self._waiting + len(rows) > len(self._chunk):
            self.flush()
            self._chunk = np.empty(max(_CHUNK_ROWS, len(rows)), ROW)
        has = bool(len(soundings.tpu)), bool(len(soundings.intensities_db))
        is_table = not (soundings.messages or soundings.is_restored)
        batch = BatchKind(soundings.source, memory, *has, soundings.is_restored, is_table)
        if batch not in self.batches:
            self.batches.append(batch)
        own = soundings.xyz, soundings.statuses, soundings.tpu, soundings.intensities_db
        names = soundings.pings, soundings.beams, self.batches.index(batch)
        _pack(self._chunk, self._waiting, rows, samples, times_s, *own, *names)
        self._waiting += len(rows)
        if not soundings.is_restored:
            self.tracks.add(soundings)

    def flush(self) -> None:
        rows, self._chunk, self._waiting = self._chunk[: self._waiting], np.zeros(0, ROW), 0
        if not len(rows) or self.problem:
            return
        if self._written + len(rows) > self.most_rows:
            self._give_up("The soundings were not kept, because there are so many.")
            return
        self.tile_m = self.tile_m or max(
            min(TILE * self._cell_m, _WIDEST_TILE_M), _LEAST_TILE_CELLS * self._cell_m
        )
        keys, tiles, _ = locate(np.ascontiguousarray(rows["xyz"]), self.tile_m / TILE)
        rows = np.take(rows, np.argsort(tiles.astype(np.min_scalar_type(len(keys))), kind="stable"))
        runs = np.zeros(len(keys), _RUN)
        runs["chunk"], runs["count"] = self._chunks, np.bincount(tiles)
        starts = np.cumsum(runs["count"]) - runs["count"]
        runs["start"], (runs["column"], runs["row"]) = self._written + starts, keys.T
        runs["first_ping"] = np.minimum.reduceat(rows["ping"], starts)
        runs["last_ping"] = np.maximum.reduceat(rows["ping"], starts)
        try:
            self._append(rows)
        except OSError as error:
            self._give_up(
                f"The soundings cannot be kept in {self._path.parent} ({cause_of(error)}), so they "
                "cannot be edited. Make room there."
            )
            return
        self._runs.append(runs)
        self._written, self._chunks = self._written + len(rows), self._chunks + 1

    def snapshot(self) -> "SoundingStore":
        """Returns the rows so far, for another thread to read while more are added."""
        runs = self.runs
        twin = copy.copy(self)
        twin._runs, twin.batches = [runs], [*self.batches]
        return twin

    # Each of these methods chooses among `runs`, and `read` then reads the choice.

    @property
    def runs(self) -> Records:
        self.flush()
        if len(self._runs) != 1:
            self._runs = [np.concatenate([np.zeros(0, _RUN), *self._runs])]
        return self._runs[0]

    def centres(self) -> Floats:
        """Returns x and y of the middle of each run's tile."""
        runs = self.runs
        return (np.column_stack([runs["column"], runs["row"]]) + 0.5) * self.tile_m

    def runs_near(self, places: Floats, reach_m: float) -> Mask:
        """Chooses the tiles that meet the square around any of the places."""
        runs = self.runs
        steps = np.linspace(-reach_m, reach_m, math.ceil(2 * reach_m / self.tile_m) + 1)
        moved = (np.add(places, (x, y)) for x in steps for y in steps)
        wanted = [np.unique(square_ids(each, self.tile_m)) for each in moved]
        return np.isin(runs["column"] << 32 ^ runs["row"], np.concatenate(wanted))

    def runs_of(self, named: SoundingIds | PingSpan) -> Mask:
        """Chooses the runs that may hold these soundings."""
        firsts, lasts = self.runs["first_ping"], self.runs["last_ping"]
        if isinstance(named, PingSpan):
            return np.asarray((firsts <= named.last) & (lasts >= named.first))
        return np.searchsorted(named.pings, firsts) < np.searchsorted(named.pings, lasts, "right")

    def read(self, chosen: Mask) -> Iterator[Records]:
        """Yields the rows of each chunk in turn, the oldest first."""
        runs = self.runs[chosen]
        if not len(runs):
            return
        try:
            with self._path.open("rb", buffering=0) as file:
                for own in np.split(runs, np.flatnonzero(np.diff(runs["chunk"])) + 1):
                    rows, done = np.empty(own["count"].sum(), ROW), 0
                    for start, size in _joined(own):
                        file.seek(start)
                        if file.readinto(rows.view(np.uint8)[done : done + size].data) != size:
                            raise OSError("the file is cut short")
                        done += size
                    yield rows
        except OSError as error:
            raise InputError(
                f"The stored soundings cannot be read ({cause_of(error)}). Rebuild the surface."
            ) from None

    def _give_up(self, problem: str) -> None:
        self.problem = problem
        with suppress(OSError):
            self._path.unlink()

    def _append(self, rows: Records) -> None:
        """The store leaves as much of the disk free as it takes, and never fills it."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        needed = max((self._written + len(rows)) * ROW.itemsize, _LEAST_FREE_BYTES)
        if shutil.disk_usage(self._path.parent).free < needed:
            raise OSError(DISK_FULL)
        with self._path.open("ab") as file:
            file.write(rows.view(np.uint8).data)


def square_ids(places: Floats, side_m: float) -> Integers:
    """Returns one number for the square that each place is in."""
    squares = np.floor(places[:, :2] / side_m).astype(np.int64)
    return squares[:, 0] << 32 ^ squares[:, 1]


def _joined(runs: Records) -> list[list[int]]:
    """Returns the offset and size in bytes of each stretch of the file that the runs make."""
    starts, ends = runs["start"], runs["start"] + runs["count"]
    breaks = starts[1:] != ends[:-1]
    starts, ends = starts[np.append(True, breaks)], ends[np.append(breaks, True)]
    stretches: list[list[int]] = (np.column_stack([starts, ends - starts]) * ROW.itemsize).tolist()
    return stretches


@kernel
def _pack(
    chunk: Records,
    start: int,
    rows: Integers,
    samples: Integers,
    times_s: Floats,
    xyz: Floats,
    statuses: Bytes,
    tpu: Records,
    intensities_db: Heights,
    pings: Integers,
    beams: Integers,
    batch: int,
) -> None:
    sample = start  # is named by the order of its first row
    for at in range(len(rows)):
        row, packed = rows[at], chunk[start + at]
        if at and samples[row] != samples[rows[at - 1]]:
            sample = start + at
        for axis in range(3):
            packed["xyz"][axis] = xyz[row, axis]
        if len(tpu):
            packed["tpu"] = tpu[row]
        packed["intensity_db"] = intensities_db[row] if len(intensities_db) else np.nan
        is_timed = math.isfinite(times_s[row])
        packed["second"] = int(times_s[row]) & _CLOCK_MASK if is_timed else NO_SECOND
        packed["ping"], packed["beam"] = pings[row], beams[row]
        packed["order"], packed["sample"] = start + at, sample
        packed["batch"], packed["status"] = batch, statuses[row]
