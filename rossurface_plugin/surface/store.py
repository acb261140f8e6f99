"""Where each tile's cells are: in a slot of the arrays in memory, or on the disk."""

import copy
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..kernel import Bytes, Floats, Integers, Records, kernel
from .tile_cache import DiskPages
from .tiles import NO_TILE, TILE, TileKey, cell_in_tile, find_cells, key_of, locate, tile_of

_TILE_CELLS = TILE * TILE
NONE_SKIPPED = np.zeros(0, np.uint8)
_NO_ROOM, _SKIPPED = -1, -2
_ROOM_SHARE = 16  # of the tiles in memory go to the disk at once
_BYTES_A_TILE = 8 * 1024  # the memory that each of `max_tiles` stands for
_ALWAYS_HELD = 256  # tiles, whatever their size, unless `max_tiles` is lower
_GROWTH = 4096  # tiles
_INDEX_SIDE = 128
_ENTRY = np.dtype([("column", "i8"), ("row", "i8"), ("end", "i8")])  # its slot plus one, or 0


class Store:
    """Holds `layers`, which are arrays with one record for each cell. Growth replaces them.

    A tile may be only reached: it holds what soundings beside it have left there, and is no part
    of the surface until one falls in it.
    """

    def __init__(self, cell_m: float, dtypes: Sequence[np.dtype[Any]], max_tiles: int) -> None:
        self.max_tiles = max_tiles
        self.layers: list[Records] = [np.zeros(0, dtype) for dtype in dtypes]
        self.measured: dict[TileKey, None] = {}
        self._cell_m = cell_m
        self._slots: dict[TileKey, int] = {}  # of the tiles in memory
        self._owners: dict[int, TileKey] = {}
        self._free: list[int] = []
        self._pages = DiskPages[TileKey]()
        self._tile_bytes = _TILE_CELLS * sum(dtype.itemsize for dtype in dtypes)
        self._indexes = list(np.zeros((2, _INDEX_SIDE**2), _ENTRY))  # of measured, and reached
        self._used = np.zeros(0, np.int64)  # the last message to use each slot
        self._message = self._taken = 0
        self._changed: set[TileKey] = set()  # beside those that `_used` tells of
        self._emptied: set[TileKey] = set()  # by an edit

    def __contains__(self, key: TileKey) -> bool:
        """Whether the tile is measured or reached."""
        return key in self._slots or key in self._pages

    @property
    def room(self) -> int:
        """Returns how many tiles are held in memory."""
        by_size = self.max_tiles * _BYTES_A_TILE // self._tile_bytes
        return min(self.max_tiles, max(by_size, _ALWAYS_HELD))

    def find(
        self, points: Floats, skipped: Bytes = NONE_SKIPPED, is_reached: bool = False
    ) -> Integers:
        """Returns each point's place in the layers: negative if it is skipped or finds no room.

        Points that are only reached belong to the same message as the last that were not.
        """
        self._message += not is_reached
        index = self._indexes[is_reached]
        places = np.empty(len(points), np.int64)
        if _look_up(points, skipped, self._cell_m, index, self._used, self._message, places):
            missed = np.flatnonzero(places == _NO_ROOM)
            keys, tiles, cells = locate(points.take(missed, axis=0), self._cell_m)
            wanted = [(column, row) for column, row in keys.tolist()]
            has_room = self._make_room(wanted)
            slots = np.array([self._slot_for(key, has_room, is_reached) for key in wanted])
            places[missed] = slots[tiles] * _TILE_CELLS + cells
        return places

    def tile(self, key: TileKey) -> list[Records]:
        """Returns a tile's cells in each layer. They are valid until more is added."""
        if (slot := self._slots.get(key)) is not None:
            return [layer[slot * _TILE_CELLS : (slot + 1) * _TILE_CELLS] for layer in self.layers]
        page = bytearray(self._pages.read(key) if key in self._pages else self._tile_bytes)
        start, parts = 0, []
        for layer in self.layers:
            parts.append(np.frombuffer(page, layer.dtype, _TILE_CELLS, start))
            start += parts[-1].nbytes
        return parts

    def tile_to_change(self, key: TileKey) -> list[Records]:
        """Brings the tile into memory, even beyond the limit if the disk has no room."""
        self._message += 1
        self._make_room([key])
        self._slot_for(key, has_room=True, is_reached=True)
        return self.tile(key)

    def set_measured(self, key: TileKey, is_measured: bool) -> None:
        if is_measured:
            self.measured[key] = None
        elif key in self.measured:
            del self.measured[key]
            self._indexes[0][_entry_of(key)] = (0, 0, 0)
            self._emptied.add(key)

    def take_changes(self) -> set[TileKey]:
        """A tile that an edit has emptied is among them, though it is no longer measured."""
        emptied, self._emptied = self._emptied, set()
        slots = np.flatnonzero(self._used > self._taken).tolist()
        changed = self._changed.union(self._owners[slot] for slot in slots)
        self._changed, self._taken = set(), self._message
        return emptied | {key for key in changed if key in self.measured}

    def touch(self, key: TileKey) -> None:
        self._changed.add(key)

    def touch_all(self) -> None:
        self._changed |= self.measured.keys()

    def copy(self, may_page_out: bool = True) -> "Store":
        """Returns a copy that shares the tiles on the disk, as they are now.

        If some tiles are on the disk, the others go there too, so the copy takes no memory.
        """
        if may_page_out and not self._pages.is_empty:
            with suppress(OSError):
                self._page_all_out()
        twin, slots = copy.copy(self), len(self._slots) + len(self._free)
        twin.layers = [_resized(layer, slots * _TILE_CELLS) for layer in self.layers]
        twin.measured, twin._slots = dict(self.measured), dict(self._slots)
        twin._owners, twin._free = dict(self._owners), [*self._free]
        twin._pages = DiskPages(self._pages)
        twin._indexes = list(np.zeros((2, _INDEX_SIDE**2), _ENTRY))
        twin._used, twin._changed, twin._emptied = np.zeros(slots, np.int64), set(), set()
        return twin

    def _make_room(self, keys: list[TileKey]) -> bool:
        """Makes room for one message's tiles, even if they are more than the limit."""
        lacking = sum(key not in self._slots for key in keys)
        if not lacking or (excess := len(self._slots) + lacking - self.room) <= 0:
            return True
        in_use = {self._owners[n] for n in np.flatnonzero(self._used == self._message).tolist()}
        others = list(self._slots.keys() - in_use - set(keys))
        distances = np.hypot(*(np.reshape(others, (-1, 2)) - np.mean(keys, axis=0)).T)
        try:
            self._pages.open()
            for at in np.argsort(-distances)[: excess + self.room // _ROOM_SHARE]:
                self._page_out(others[at])
        except OSError:
            return False
        return True

    def _page_all_out(self) -> None:
        for key in list(self._slots):
            self._page_out(key)
        self._free = []
        self._grow(0)

    def _page_out(self, key: TileKey) -> None:
        self._pages.write(key, b"".join(part.view(np.uint8).data for part in self.tile(key)))
        slot = self._slots.pop(key)
        if self._used[slot] > self._taken:
            self._changed.add(key)
        self._used[slot] = 0
        self._free.append(slot)
        del self._owners[slot]
        for index in self._indexes:
            index[_entry_of(key)] = (0, 0, 0)

    def _slot_for(self, key: TileKey, has_room: bool, is_reached: bool) -> int:
        """Returns the tile's slot, or -1 if there is no room."""
        if (slot := self._slots.get(key)) is None:
            if not has_room and len(self._slots) >= self.room:
                return -1
            is_used_again = bool(self._free)
            slot = self._free.pop() if is_used_again else len(self._slots)
            if slot == len(self._used):
                # In few steps, as zeros take no memory until they are used.
                within = min(self.room, 2 * slot + _GROWTH)
                self._grow(within if within > slot else slot + 16 + slot // 4)
            stored = self.tile(key) if key in self._pages else None
            self._slots[key], self._owners[slot] = slot, key
            for at, part in enumerate(self.tile(key) if stored or is_used_again else ()):
                part.view(np.uint8)[:] = stored[at].view(np.uint8) if stored else 0
        if not is_reached:
            self.measured[key] = None
        self._used[slot] = self._message
        self._indexes[is_reached][_entry_of(key)] = (*key, slot + 1)
        return slot

    def _grow(self, slots: int) -> None:
        self.layers = [_resized(layer, slots * _TILE_CELLS) for layer in self.layers]
        self._used = _resized(self._used, slots)


def _entry_of(key: TileKey) -> int:
    return key[0] % _INDEX_SIDE * _INDEX_SIDE + key[1] % _INDEX_SIDE


def _resized(array: Records, length: int) -> Records:
    """Copies as bytes, because numpy copies records one field at a time."""
    resized, kept = np.zeros(length, array.dtype), array[:length].view(np.uint8)
    resized.view(np.uint8)[: len(kept)] = kept
    return resized


@kernel
def _look_up(
    points: Floats,
    skipped: Bytes,
    cell_m: float,
    index: Records,
    used: Integers,
    message: int,
    places: Integers,
) -> bool:
    """Fills in `places`, and returns whether any is missing. The index wraps, so it can forget."""
    find_cells(points, cell_m, places)
    tile, start, has_missed = NO_TILE, _NO_ROOM, False
    for point in range(len(points)):
        if len(skipped) and skipped[point]:
            places[point] = _SKIPPED
            continue
        cell = places[point]
        if tile_of(cell) != tile:  # most follow their neighbour
            tile, start, (column, row) = tile_of(cell), _NO_ROOM, key_of(cell)
            entry = index[(column & (_INDEX_SIDE - 1)) * _INDEX_SIDE | (row & (_INDEX_SIDE - 1))]
            if entry["column"] == column and entry["row"] == row and entry["end"]:
                used[entry["end"] - 1], start = message, (entry["end"] - 1) * _TILE_CELLS
            has_missed |= start < 0
        places[point] = start | cell_in_tile(cell)  # _NO_ROOM has all its bits set, so it stays
    return has_missed
