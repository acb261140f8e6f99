"""Writes an engine to a folder of the user's own cache, and reads it back."""

import os
import pickle  # nosec B403 (it reads only the user's own cache, and never a file of a job)
import shutil
from pathlib import Path
from typing import IO, Any

import zstandard

from ..surface.store import Store
from ..surface.tile_cache import DiskPages

_OBJECTS, _PAGES = "engine.zst", "pages.zst"


def write_copy(value: object, folder: Path, work_folder: Path | None) -> None:
    """Files that the engine keeps in `work_folder` are linked into `folder`."""
    with _compressing(folder / _OBJECTS) as objects, _compressing(folder / _PAGES) as pages:
        _Writer(objects, pages, folder, work_folder).dump(value)


def read_copy(folder: Path, work_folder: Path | None) -> Any:
    with (
        zstandard.open(folder / _OBJECTS, "rb") as objects,
        zstandard.open(folder / _PAGES, "rb") as pages,
    ):
        value = _Reader(objects, pages, folder, work_folder).load()
        if objects.read() or pages.read():  # a stream's checksum is at its end
            raise OSError("the copy is damaged")
    return value


def _compressing(path: Path) -> Any:
    return zstandard.open(path, "wb", zstandard.ZstdCompressor(-1, write_checksum=True))


class _Writer(pickle.Pickler):
    """Tiles that are on the disk go to a stream of their own, because a pickle holds all it has."""

    def __init__(
        self, objects: IO[bytes], pages: IO[bytes], folder: Path, work_folder: Path | None
    ) -> None:
        super().__init__(objects, pickle.HIGHEST_PROTOCOL)
        self._pages, self._folder, self._work_folder = pages, folder, work_folder

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Store):  # a copy lacks the unused slots
            return value.copy(may_page_out=False).__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        return NotImplemented

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, DiskPages):
            sizes = []
            for key in value:
                self._pages.write(page := value.read(key))
                sizes.append((key, len(page)))
            return "pages", sizes
        if isinstance(value, Path) and value == self._work_folder:
            return "folder", None
        if isinstance(value, Path) and value.parent == self._work_folder:
            if not value.exists():
                return "file", (value.name, None)
            _link(value, self._folder / value.name)
            return "file", (value.name, value.stat().st_size)
        return None


class _Reader(pickle.Unpickler):  # nosec B301
    def __init__(
        self, objects: IO[bytes], pages: IO[bytes], folder: Path, work_folder: Path | None
    ) -> None:
        super().__init__(objects)
        self._pages, self._folder, self._work_folder = pages, folder, work_folder

    def persistent_load(self, saved: Any) -> Any:
        kind, details = saved
        if kind == "pages":
            pages: DiskPages[Any] = DiskPages()
            for key, size in details:
                pages.write(key, self._pages.read(size))
            return pages
        if self._work_folder is None:
            raise OSError("there is no folder for the engine's files")
        if kind == "folder":
            return self._work_folder
        name, size = details
        if size is not None:
            if (self._folder / name).stat().st_size != size:  # a resumed survey has added to it
                raise OSError(f"{name} has changed")
            _link(self._folder / name, self._work_folder / name)
        return self._work_folder / name


def _link(path: Path, twin: Path) -> None:
    twin.unlink(missing_ok=True)
    try:
        os.link(path, twin)
    except OSError:  # some file systems have no hard links
        shutil.copyfile(path, twin)
