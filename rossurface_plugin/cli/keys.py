"""Reads single key presses from the terminal without blocking."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


@contextmanager
def key_presses() -> Iterator[Callable[[], str]]:
    """Yields a function that returns what was typed since its last call."""
    if sys.platform == "win32":
        import msvcrt

        yield lambda: msvcrt.getwch() if msvcrt.kbhit() else ""
    else:
        import select
        import termios
        import tty

        def typed() -> str:
            if not (_is_foreground() and select.select([0], [], [], 0)[0]):
                return ""
            return os.read(0, 64).decode(errors="ignore")

        before = termios.tcgetattr(0) if _is_foreground() else None
        if before:
            tty.setcbreak(0)
        try:
            yield typed
        finally:
            if before and _is_foreground():
                with suppress(termios.error):
                    termios.tcsetattr(0, termios.TCSANOW, before)


def _is_foreground() -> bool:
    """A background job that touches its terminal is suspended, which would stop the survey."""
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False
