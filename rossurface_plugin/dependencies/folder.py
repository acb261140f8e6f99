"""The folder in a QGIS profile that holds the packages which that QGIS lacks."""

from __future__ import annotations

import importlib
import platform
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from .requirements import version_of


class PackageFolder:
    """pip fills a draft, so an installation that fails or is stopped leaves no trace."""

    def __init__(self, parent: Path) -> None:
        # One profile may serve several QGISes, and compiled packages suit only one of them.
        python = "{}{}".format(*sys.version_info)
        numpy = "".join(version_of("numpy").split(".")[:2])
        self.path = parent / f"py{python}-numpy{numpy}-{platform.machine().lower()}"
        self.draft = parent / f"{self.path.name}-draft"
        self._next = parent / f"{self.path.name}-next"

    def put_on_path(self) -> None:
        """Puts the folder first, because it also replaces packages that are too old in QGIS."""
        is_first_use = str(self.path) not in sys.path
        if self._next.is_dir() and (is_first_use or not self._is_in_use()):
            self.discard_draft()  # one that a crash left would be in the way
            with suppress(OSError):  # on Windows, another QGIS may hold its libraries
                if self.path.exists():
                    self.path.rename(self.draft)
                self._next.rename(self.path)
            self.discard_draft()
        if self.path.is_dir() and is_first_use:
            sys.path.insert(0, str(self.path))
        importlib.invalidate_caches()

    def accept_draft(self) -> bool:
        """Returns whether the new packages can be used without a restart."""
        shutil.rmtree(self._next, ignore_errors=True)
        self.draft.rename(self._next)
        return not self._is_in_use()

    def discard_draft(self) -> None:
        shutil.rmtree(self.draft, ignore_errors=True)

    def _is_in_use(self) -> bool:
        """Whether Python has already loaded another copy of one of the new packages."""
        names = {path.name.partition(".")[0] for path in self._next.iterdir()}
        return any(getattr(sys.modules.get(name), "__file__", None) for name in names)
