"""The files of the map's raster: in GDAL's memory while it is small, and then on the disk."""

import shutil
import uuid
from collections import deque
from contextlib import ExitStack, suppress

from filelock import FileLock
from osgeo import gdal

from ...disk import scratch_folder
from .. import own_folder

_PREFIX, _IN_MEMORY = "map-", "/vsimem/rossurface"


class RasterFiles:
    """The painting thread creates the files, and the GUI thread removes them."""

    def __init__(self) -> None:
        self._paths: deque[str] = deque()
        self._folder = ""
        self._opened = ExitStack()

    def new(self, is_small: bool) -> str:
        if not (is_small or self._folder):
            with suppress(OSError):  # then it stays in memory
                self._folder = self._make_folder()
        self._paths.append(path := f"{self._folder or _IN_MEMORY}/{uuid.uuid4().hex}.tif")
        return path

    def use_memory(self) -> None:
        self._folder = _IN_MEMORY

    def remove_before(self, path: str | None) -> None:
        """Removes the files older than this one. No layer may still read them."""
        while self._paths and self._paths[0] != path:
            outgrown = self._paths.popleft()
            for name in (outgrown, f"{outgrown}.aux.xml"):  # QGIS's statistics are in the second
                with suppress(RuntimeError):  # Windows may keep it locked
                    if gdal.VSIStatL(name):
                        gdal.Unlink(name)

    def close(self) -> None:
        self.remove_before(None)
        self._opened.close()

    def _make_folder(self) -> str:
        """Avoids the temporary folder, for which QGIS warns of lost data on quitting."""
        parent = own_folder()
        # An unlocked folder was left by a crash, or held a file that Windows kept locked.
        for left in parent.glob(f"{_PREFIX}*"):
            with suppress(OSError):
                with FileLock(left / "lock", timeout=0):
                    pass
                shutil.rmtree(left)
        folder = self._opened.enter_context(scratch_folder(parent, _PREFIX))
        self._opened.enter_context(FileLock(folder / "lock", thread_local=False))
        return str(folder)
