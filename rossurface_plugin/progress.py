"""Callbacks through which long work reports its progress and is cancelled."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

from .errors import CancelledError

Progress = Callable[[float], object]  # takes the share that is done, and may raise CancelledError
Cancelled = Callable[[], bool]
Item = TypeVar("Item")


def ignore_progress(_: float) -> None:
    """The default where no progress is shown."""


def never_cancelled() -> bool:
    return False


def part(progress: Progress, start: float, end: float) -> Progress:
    """Returns the callback for a stage that runs from `start` to `end` of the whole."""
    return lambda share: progress(start + (end - start) * share)


def stoppable(progress: Progress, cancelled: Cancelled) -> Progress:
    def report(share: float) -> None:
        progress(share)
        if cancelled():
            raise CancelledError

    return report


def stepping(items: Collection[Item], progress: Progress) -> Iterator[Item]:
    for item, own in staged(items, progress):
        own(0)
        yield item


def staged(items: Collection[Item], progress: Progress) -> Iterator[tuple[Item, Progress]]:
    """Yields each item with a callback for its equal part of the progress."""
    for number, item in enumerate(items):
        yield item, part(progress, number / len(items), (number + 1) / len(items))
