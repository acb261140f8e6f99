"""Warnings that outlast their settings, as the soundings that they were of are still there."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..events import KeyedWarning


@dataclass(frozen=True)
class InheritedWarnings:
    _each: tuple[tuple[str, str], ...] = ()  # a warning, and whose it was

    def and_those(self, active_warnings: Iterable[KeyedWarning], whose: str) -> "InheritedWarnings":
        return InheritedWarnings((*self._each, *((text, whose) for _, text in active_warnings)))

    def beside(self, active_warnings: Mapping[str, str]) -> dict[str, str]:
        """What is true now as well is said once."""
        earlier = {
            f"earlier: {text}": f"{whose}: {text}"
            for text, whose in self._each
            if text not in active_warnings.values()
        }
        return {**earlier, **active_warnings}
