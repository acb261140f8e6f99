"""Tiles as they are drawn, of which a day's survey has more than memory should hold."""

import pickle  # nosec B403 (it reads only what this process wrote, from a file with no name)
import tempfile
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator, KeysView, Mapping, MutableMapping
from typing import IO, TypeVar

from .pages import scratch_folder

Key = TypeVar("Key")
Value = TypeVar("Value")
_HELD = 1024
_PAGE_BYTES = 1024
_NOWHERE = (0, 0)


class TileCache(MutableMapping[Key, Value]):
    """A dictionary whose least used values wait on the disk, or in memory if that is full.

    Any thread may read it. A value must not change, and may come back as a copy.
    """

    def __init__(self) -> None:
        self._places: dict[Key, tuple[int, int]] = {}  # the start and the room of each in the file
        self._held: OrderedDict[Key, Value] = OrderedDict()
        self._unwritten: set[Key] = set()
        self._file: IO[bytes] | None = None
        self._end, self._room = 0, _HELD
        self._lock = threading.Lock()

    def __getitem__(self, key: Key) -> Value:
        with self._lock:
            if key in self._held:
                self._held.move_to_end(key)
                return self._held[key]
            start, size = self._places[key]
            value: Value = pickle.loads(self._at(start).read(size))  # nosec B301
            self._hold(key, value)
            return value

    def __setitem__(self, key: Key, value: Value) -> None:
        with self._lock:
            self._places.setdefault(key, _NOWHERE)
            self._unwritten.add(key)
            self._hold(key, value)

    def __delitem__(self, key: Key) -> None:
        with self._lock:
            del self._places[key]
            self._held.pop(key, None)
            self._unwritten.discard(key)

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __iter__(self) -> Iterator[Key]:
        return iter(list(self._places))  # which another thread may add to meanwhile

    def __len__(self) -> int:
        return len(self._places)

    def keys(self) -> KeysView[Key]:
        return self._places.keys()

    def _hold(self, key: Key, value: Value) -> None:
        self._held[key] = value
        self._held.move_to_end(key)
        if len(self._held) > self._room:
            try:
                self._put_away(next(iter(self._held)))
            except OSError:
                self._room += _HELD

    def _put_away(self, key: Key) -> None:
        if key in self._unwritten:
            data = pickle.dumps(self._held[key], pickle.HIGHEST_PROTOCOL)
            start, size = self._places[key]
            if len(data) > size:
                start, size = self._end, len(data) + -len(data) % _PAGE_BYTES
            if self._at(start).write(data) != len(data):
                raise OSError("the disk is full")
            self._places[key], self._end = (start, size), max(self._end, start + size)
            self._unwritten.remove(key)
        del self._held[key]

    def _at(self, start: int) -> IO[bytes]:
        if self._file is None:
            self._file = tempfile.TemporaryFile(buffering=0, dir=scratch_folder())  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._file.seek(start)
        return self._file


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
