"""Keeps the finished engines of jobs, so that an unchanged job reopens without a rebuild.

An entry is a pickle. So the cache's folder must be the user's own, and no job or project names it.
"""

import hashlib
import os
import shutil
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyproj

from ..disk import scratch_folder
from ..engine import Engine, VehiclePose
from ..navigation.datum_shift import grid_folders
from ..recording import edits
from ..session.sections import of_the_surface
from .checksums import files_in
from .engine_copy import read_copy, write_copy
from .saved_job import SavedJob, absolute

MOST_BYTES = 4 * 2**30
_MOST_ENTRIES = 20
_FREE_SHARE = 4  # the cache takes at most this part of the room that the disk has for it
_DRAFT, _DRAFT_S = "draft-", 3600

Stamps = Mapping[Path, object]  # each input's size and time of change


class CachedSurface(NamedTuple):
    engine: Engine
    track: list[VehiclePose]
    time_s: float  # of the last event


def stamps_of(paths: Iterable[Path]) -> dict[Path, object]:
    return {absolute(path): _stamp(path) for path in paths}


def key_of(job: SavedJob, stamps: Stamps) -> str:
    """A section that does not change the surface is no part of the key."""
    job = job.with_paths(absolute)
    sections = {name: _sorted(job.sections.get(name)) for name in sorted(of_the_surface())}
    made_from = replace(job, sections=sections), [stamps[path] for path in job.inputs], _CODE
    grids = sorted(path.name for folder in grid_folders() for path in folder.glob("*.tif"))
    return hashlib.sha256(ascii((made_from, grids)).encode()).hexdigest()[:32]


class SurfaceCache:
    def __init__(self, folder: Path, most_bytes: int = MOST_BYTES) -> None:
        self._folder, self._most_bytes = folder, most_bytes

    def get(self, key: str, work_folder: Path | None = None) -> CachedSurface | None:
        """An entry that cannot be read is removed."""
        if not (entry := self._folder / key).is_dir():
            return None
        try:
            found: CachedSurface = read_copy(entry, work_folder)
            os.utime(entry)
        except Exception:  # a damaged pickle can raise any error
            shutil.rmtree(entry, ignore_errors=True)
            return None
        return found

    def put(self, key: str, surface: CachedSurface, work_folder: Path | None = None) -> None:
        """Removes the entries that were used longest ago, to make room. Raises OSError."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if (entry := self._folder / key).is_dir():
            return
        room = shutil.disk_usage(self._folder).free + sum(map(_size, self._folder.iterdir()))
        most_bytes = min(self._most_bytes, room // _FREE_SHARE)
        if surface.engine.surface.size_bytes > most_bytes:
            return
        with scratch_folder(self._folder, _DRAFT) as draft:
            write_copy(surface, draft, work_folder)
            if _size(draft) <= most_bytes:
                draft.rename(entry)
        self._trim(most_bytes)

    def _trim(self, most_bytes: int) -> None:
        total, used_s = 0, {each: each.stat().st_mtime for each in self._folder.iterdir()}
        for count, entry in enumerate(sorted(used_s, key=used_s.__getitem__, reverse=True)):
            if entry.name.startswith(_DRAFT):  # another QGIS is writing it, or a crash left it
                is_kept = time.time() < used_s[entry] + _DRAFT_S
            else:
                total += _size(entry)
                is_kept = total <= most_bytes and count < _MOST_ENTRIES
            if not is_kept:
                shutil.rmtree(entry, ignore_errors=True)


def _size(folder: Path) -> int:
    return sum(each.stat().st_size for each in folder.glob("*"))


def _stamp(path: Path) -> object:
    with suppress(OSError):
        files = (
            [each for each in files_in(path) if each.name != edits.NAME]
            if path.is_dir()
            else [path]
        )
        return [(each.name, each.stat().st_size, each.stat().st_mtime_ns) for each in files]
    return None


def _sorted(value: Any) -> Any:
    """A job's file may give a table's keys back in another order."""
    if isinstance(value, Mapping):
        return {key: _sorted(value[key]) for key in sorted(value)}
    return [*map(_sorted, value)] if isinstance(value, list) else value


def _code_version() -> object:
    """Any change of the code counts, because a pickle depends on the layout of its classes."""
    package = Path(__file__).parents[1]
    sources = [_stamp(path) for path in sorted(package.rglob("*.py"))]
    return (
        __name__,
        sources,
        sys.version,
        np.__version__,
        pyproj.__version__,
        pyproj.proj_version_str,
    )


_CODE = _code_version()  # at import, because the files may be updated while this code runs
