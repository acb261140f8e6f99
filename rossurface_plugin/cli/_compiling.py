"""Tells the user at a terminal why a first run is slow."""

import sys
from typing import Any

from numba.core import event

from ..kernel_cache import is_precompiled
from .output import say

_NOTE = "Compiling for this computer, only this once. `rossurface precompile` does it beforehand."


class _FirstCompilation(event.Listener):
    def __init__(self, more: str) -> None:
        self._text = f"{_NOTE} {more}".strip()

    def on_start(self, _: Any) -> None:
        text, self._text = self._text, ""
        if text and not is_precompiled():
            say(text, err=True)

    def on_end(self, _: Any) -> None:
        pass


def tell_of_compiling(more: str = "") -> None:
    if sys.stderr.isatty():
        event.register("numba:compile", _FirstCompilation(more))
