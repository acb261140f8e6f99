"""Tiles that wait on the disk, in a file that has no name and so cannot be left behind."""

import os
import tempfile
import threading
import weakref
from pathlib import Path
from typing import IO

from .tiles import TileKey


def scratch_folder() -> Path | None:
    """None stands for the usual temporary folder. On many a Linux, that is memory."""
    on_disk = "TMPDIR" not in os.environ and os.access("/var/tmp", os.W_OK)  # nosec B108
    return Path("/var/tmp") if on_disk else None  # nosec B108


class _PageFile:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users: weakref.WeakSet[Pages] = weakref.WeakSet()
        self.pages = 0
        self._stream: IO[bytes] | None = None

    def at(self, offset: int) -> IO[bytes]:
        if self._stream is None:
            folder = scratch_folder()
            self._stream = tempfile.TemporaryFile(buffering=0, dir=folder)  # noqa: SIM115
            weakref.finalize(self, self._stream.close)
        self._stream.seek(offset)
        return self._stream


class Pages:
    """A copy shares the file, and no page is written over while there is one."""

    def __init__(self, page_bytes: int, original: "Pages | None" = None) -> None:
        self.page_bytes = page_bytes
        self._file: _PageFile = original._file if original else _PageFile()
        self._numbers: dict[TileKey, int] = dict(original._numbers) if original else {}
        self._file.users.add(self)

    def __contains__(self, key: TileKey) -> bool:
        return key in self._numbers

    def open(self) -> None:
        """Raises OSError."""
        with self._file.lock:
            self._file.at(0)

    def write(self, key: TileKey, content: bytes) -> None:
        """Raises OSError."""
        file = self._file
        with file.lock:
            page = self._numbers.get(key, file.pages) if len(file.users) == 1 else file.pages
            if file.at(page * self.page_bytes).write(content) != self.page_bytes:
                raise OSError("the disk is full")
            self._numbers[key], file.pages = page, max(file.pages, page + 1)

    def read(self, key: TileKey) -> bytes:
        with self._file.lock:
            return self._file.at(self._numbers[key] * self.page_bytes).read(self.page_bytes)
