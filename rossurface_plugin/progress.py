"""How long work tells how far it has come, and so lets itself be stopped."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

from .errors import CancelledError

Progress = Callable[[float], object]  # takes the share that is done, and may raise CancelledError
Cancelled = Callable[[], bool]
Item = TypeVar("Item")


def ignore_progress(_: float) -> None:
    """For work that nobody watches."""


def never_cancelled() -> bool:
    return False


def part(progress: Progress, start: float, end: float) -> Progress:
    """For a stage that takes up this part of the whole."""
    return lambda share: progress(start + (end - start) * share)


def stoppable(progress: Progress, cancelled: Cancelled) -> Progress:
    def tell(share: float) -> None:
        progress(share)
        if cancelled():
            raise CancelledError

    return tell


def stepping(items: Collection[Item], progress: Progress) -> Iterator[Item]:
    for item, own in staged(items, progress):
        own(0)
        yield item


def staged(items: Collection[Item], progress: Progress) -> Iterator[tuple[Item, Progress]]:
    """Each with an equal part of the progress, for the work on it to tell."""
    for number, item in enumerate(items):
        yield item, part(progress, number / len(items), (number + 1) / len(items))
