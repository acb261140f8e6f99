"""What the subcommands print. Text from files and vehicles is never read as markup."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import ExportError
from ..settings import Settings

if TYPE_CHECKING:
    from ..engine import Engine


def say(text: str, err: bool = False, alarm: bool = False) -> None:
    """One line, without the control characters that could drive the terminal."""
    line = "".join(each if each.isprintable() else "?" for each in text)
    if alarm and sys.stderr.isatty():
        line = click.style(f"\a{line}", fg="white", bg="red", bold=True)
    click.echo(line, err=err)


def check_target(out: Path, settings: Settings) -> None:
    """Fail now, and not after a day's survey."""
    from ..export import check_writable
    from ..sources.reference import check_reference

    if out.suffix.lower() not in (".tif", ".tiff"):
        raise ExportError(
            f"The surface is a GeoTIFF: give --out a name that ends in .tif, not {out}."
        )
    check_writable(out)
    check_reference(settings.reference)


def summarise(engine: Engine, written: list[Path]) -> None:
    status = engine.status()
    for line in (status.sensor, *status.totals()):
        say(line)
    for warning in status.warnings:
        say(f"Warning: {warning}", err=True)
    say(f"Wrote {', '.join(map(str, written))}: {status.headline}")


@contextmanager
def stop_signals() -> Iterator[threading.Event]:
    """Ctrl-C, a plain kill and a closed terminal set the event, and interrupt nothing."""
    stop = threading.Event()
    names = [name for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    previous = {getattr(signal, name): signal.getsignal(getattr(signal, name)) for name in names}
    for number, handler in previous.items():
        if number == signal.SIGINT or handler != signal.SIG_IGN:  # nohup means what it says
            signal.signal(number, lambda *_: stop.set())
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
