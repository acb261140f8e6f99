"""What the subcommands print. Text from files and vehicles is never read as markup."""

from __future__ import annotations

import json
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ..batch.outcome import Outcome

JSON_FORMAT_VERSION = 1


def say(text: str, err: bool = False, alarm: bool = False) -> None:
    """Prints one line. Control characters are replaced, so they cannot drive the terminal."""
    line = "".join(each if each.isprintable() else "?" for each in text)
    if alarm and sys.stderr.isatty():
        line = click.style(f"\a{line}", fg="white", bg="red", bold=True)
    click.echo(line, err=err)


def say_json(figures: dict[str, Any]) -> None:
    click.echo(json.dumps({"format": JSON_FORMAT_VERSION} | figures))


def warn(text: str) -> None:
    say(f"Warning: {text}", err=True)


def print_outcome(outcome: Outcome, as_json: bool = False) -> None:
    for warning in outcome.warnings:
        warn(warning)
    if as_json:
        say_json(outcome.figures | {"warnings": outcome.warnings})
        return
    for line in outcome.lines:
        say(line)


@contextmanager
def progress_bar(title: str, logs: bool = False) -> Iterator[Callable[[float], None]]:
    """Yields a progress callback. Without a terminal, `logs` prints a line at each quarter."""
    from rich.console import Console
    from rich.progress import Progress

    console, quarters = Console(stderr=True), 0
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=1.0)

        def show(share: float) -> None:
            nonlocal quarters
            bar.update(task, completed=min(share, 0.99))  # the writing is still to come
            if logs and bar.disable and int(share * 4) > quarters:
                quarters = int(share * 4)
                say(f"{share:.0%}", err=True)

        yield show


@contextmanager
def stop_signals() -> Iterator[threading.Event]:
    """Ctrl-C, SIGTERM and a closed terminal set the event instead of interrupting."""
    stop = threading.Event()
    names = [name for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    previous = {getattr(signal, name): signal.getsignal(getattr(signal, name)) for name in names}
    for number, handler in previous.items():
        if number == signal.SIGINT or handler != signal.SIG_IGN:  # respects nohup
            signal.signal(number, lambda *_: stop.set())
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
