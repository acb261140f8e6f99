"""Keeps tiles on the disk, because a day's survey has more of them than memory should hold."""

import pickle  # nosec B403 (it reads only what this process wrote, from a file with no name)
import tempfile
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator, Mapping, MutableMapping
from typing import IO, Generic, TypeVar

from ..disk import folder_for_large_files
from .tile_index import Key, TileIndex

Value = TypeVar("Value")
_HELD = 1024
_PASSING_SHARE = 8  # a cache whose values are read only once holds this many times fewer
_BLOCK_BYTES = 1024
_MOST_BLOCKS = 2**20  # in one page


class _ScratchFile:
    """A file with no name, so that a crash cannot leave it behind."""

    def __init__(self) -> None:
        self.lock, self.end = threading.Lock(), 0
        self.users: weakref.WeakSet[object] = weakref.WeakSet()
        self._stream: IO[bytes] | None = None

    def at(self, offset: int) -> IO[bytes]:
        if self._stream is None:
            folder = folder_for_large_files()
            self._stream = tempfile.TemporaryFile(buffering=0, dir=folder)  # noqa: SIM115
            weakref.finalize(self, self._stream.close)
        self._stream.seek(offset)
        return self._stream


class DiskPages(Generic[Key]):
    """Bytes by key. A copy shares the file, and no page is overwritten while there is a copy."""

    def __init__(self, original: "DiskPages[Key] | None" = None) -> None:
        self._file: _ScratchFile = original._file if original else _ScratchFile()
        self._places: TileIndex[Key] = original._places.copy() if original else TileIndex()
        self._file.users.add(self)

    def __contains__(self, key: Key) -> bool:
        return key in self._places

    def __iter__(self) -> Iterator[Key]:
        return iter(self._places)

    @property
    def is_empty(self) -> bool:
        return not self._places

    def open(self) -> None:
        """Raises OSError if there is nowhere to write."""
        with self._file.lock:
            self._file.at(0)

    def write(self, key: Key, content: bytes) -> None:
        """Raises OSError."""
        file = self._file
        with file.lock:
            start, room = _extent(self._places.get(key, 0))
            if len(content) > room or len(file.users) > 1:
                start, room = file.end, len(content) + -len(content) % _BLOCK_BYTES
            if file.at(start).write(content) != len(content):
                raise OSError("the disk is full")
            self._places[key] = (start * _MOST_BLOCKS + room) // _BLOCK_BYTES
            file.end = max(file.end, start + room)

    def read(self, key: Key) -> bytes:
        """Returns the content, perhaps with padding after it."""
        start, room = _extent(self._places[key])
        with self._file.lock:
            return self._file.at(start).read(room)


def _extent(place: int) -> tuple[int, int]:
    """Returns a page's start and its room, in bytes."""
    start, room = divmod(place, _MOST_BLOCKS)
    return start * _BLOCK_BYTES, room * _BLOCK_BYTES


class TileCache(MutableMapping[Key, Value]):
    """A dictionary that moves its least used values to the disk, as long as the disk has room.

    Any thread may read it. A value must not change, and may come back as a copy. The keys have no
    order.
    """

    def __init__(self, is_read_once: bool = False) -> None:
        self._is_written: TileIndex[Key] = TileIndex()
        self._held: OrderedDict[Key, Value] = OrderedDict()
        self._pages: DiskPages[Key] = DiskPages()
        self._room = _HELD // _PASSING_SHARE if is_read_once else _HELD
        self._lock = threading.Lock()

    def __getitem__(self, key: Key) -> Value:
        with self._lock:
            if not ((is_held := key in self._held) or key in self._is_written):
                raise KeyError(key)
            value = self._held[key] if is_held else pickle.loads(self._pages.read(key))  # nosec B301
            self._hold(key, value)
            return value

    def __setitem__(self, key: Key, value: Value) -> None:
        with self._lock:
            self._is_written[key] = False
            self._hold(key, value)

    def __delitem__(self, key: Key) -> None:
        with self._lock:
            del self._is_written[key]
            self._held.pop(key, None)

    def __contains__(self, key: object) -> bool:
        return key in self._held or key in self._is_written

    def __iter__(self) -> Iterator[Key]:
        return iter(self._is_written)

    def __len__(self) -> int:
        return len(self._is_written)

    def _hold(self, key: Key, value: Value) -> None:
        self._held[key] = value
        self._held.move_to_end(key)
        if len(self._held) <= self._room:
            return
        oldest = next(iter(self._held))
        try:
            if not self._is_written[oldest]:
                self._pages.write(oldest, pickle.dumps(self._held[oldest], pickle.HIGHEST_PROTOCOL))
        except OSError:
            self._room += _HELD
        else:
            self._is_written[oldest] = True
            del self._held[oldest]


class LazyMapping(Mapping[Key, Value]):
    """Each value is fetched when it is asked for, so that they are never all in memory at once."""

    def __init__(self, keys: Collection[Key], fetch: Callable[[Key], Value]) -> None:
        self._keys, self._fetch = dict.fromkeys(keys), fetch

    def __getitem__(self, key: Key) -> Value:
        if key not in self._keys:
            raise KeyError(key)
        return self._fetch(key)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[Key]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)
