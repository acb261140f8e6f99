"""Gives freed memory back to the system, which QGIS would otherwise keep until it ends."""

import ctypes
import gc
import mmap
import platform
import typing
from functools import partial
from pathlib import Path

from qgis.PyQt.QtCore import QObject, QTimer

from .tasks.controller import Controller
from .tasks.engine_channel import Update
from .tasks.exports import Exports

_CHECK_MS = 1000
_MOST_GROWTH_BYTES = 16 * 2**20
_LARGE_CELLS = 1_000_000
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_MOST_IDLE_BYTES = 4 * 2**20  # at the end of each heap


class MemoryRelease(QObject):
    """glibc has up to eight heaps for each core, and each new thread takes the next one.

    Each heap keeps what was freed within it, and up to 64 MB at its end. So the memory of QGIS
    would grow with every survey. Other systems return freed memory by themselves.
    """

    def __init__(self, controller: Controller, exports: Exports) -> None:
        super().__init__(controller)
        self._controller, self._cells = controller, 0
        self._least_bytes = 0  # since the last trim
        self._glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
        self._has_garbage = False
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._check)
        controller.changed.connect(self._begin)
        controller.updated.connect(self._note_size)
        for signal in (controller.cleared, controller.restarted, exports.done):
            signal.connect(self._note_garbage)

    def close(self) -> None:
        """The unloaded modules and their engine refer to each other, so they need the collector."""
        self._timer.stop()
        for clear_cache in getattr(typing, "_cleanups", ()):  # these hold our generic classes
            clear_cache()
        # A function of ours would itself keep the modules alive.
        QTimer.singleShot(_CHECK_MS, gc.collect)
        if self._glibc:
            QTimer.singleShot(_CHECK_MS + _CHECK_MS // 2, partial(self._glibc.malloc_trim, 0))

    def _begin(self) -> None:
        if self._controller.has_job and not self._timer.isActive():
            self._timer.start(_CHECK_MS)
            if self._glibc:
                self._glibc.mallopt(_M_MMAP_THRESHOLD, _MOST_IDLE_BYTES)
                self._glibc.mallopt(_M_TRIM_THRESHOLD, _MOST_IDLE_BYTES)

    def _note_size(self, update: Update) -> None:
        self._cells = update.status.cells

    def _note_garbage(self, *_: object) -> None:
        """Collecting pauses QGIS for a moment, which only a large surface is worth."""
        self._has_garbage |= self._cells > _LARGE_CELLS

    def _check(self) -> None:
        is_due = self._has_garbage or not self._controller.has_job
        if self._has_garbage:
            self._has_garbage = False
            gc.collect()
        if self._glibc:
            self._least_bytes = min(self._least_bytes, used_bytes := _used_bytes())
            if is_due or used_bytes > self._least_bytes + _MOST_GROWTH_BYTES:
                self._glibc.malloc_trim(0)
                self._least_bytes = _used_bytes()
        if not self._controller.has_job:
            self._cells = 0
            self._timer.stop()


def _used_bytes() -> int:
    """The pages of libraries do not count, because the system drops them when it likes."""
    _, resident, of_files, *_ = map(int, Path("/proc/self/statm").read_text().split())
    return (resident - of_files) * mmap.PAGESIZE
