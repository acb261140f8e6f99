"""Single key presses in the terminal, without waiting for one."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


@contextmanager
def key_presses() -> Iterator[Callable[[], str]]:
    """Gives a function that returns what was typed since its last call."""
    if sys.platform == "win32":
        import msvcrt

        yield lambda: msvcrt.getwch() if msvcrt.kbhit() else ""
    else:
        import select
        import termios
        import tty

        def typed() -> str:
            if not (_is_in_front() and select.select([0], [], [], 0)[0]):
                return ""
            return os.read(0, 64).decode(errors="ignore")

        before = termios.tcgetattr(0) if _is_in_front() else None
        if before:
            tty.setcbreak(0)
        try:
            yield typed
        finally:
            if before and _is_in_front():
                with suppress(termios.error):
                    termios.tcsetattr(0, termios.TCSANOW, before)


def _is_in_front() -> bool:
    """A job in the background that touched its terminal would be stopped, survey and all."""
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False
