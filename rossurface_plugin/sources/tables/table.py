"""What was read from a table, and how."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...events import Event, Notice, TableRows
from ...kernel import Floats

_BATCH = 20_000


@dataclass(frozen=True)
class Table:
    path: Path
    kind: str
    soundings: TableRows
    assumed: list[str]
    skipped: Counter[str]  # rows, by a reason that reads well after their number
    headings_deg: Floats | None = None  # of each sounding; NaN where it is not known
    clock_s: Floats | None = None  # each one's time from some start, where there is no date

    def __len__(self) -> int:
        return len(self.soundings.down_m)

    @property
    def remarks(self) -> list[str]:
        skipped = ", ".join(f"{count:,} {why}" for why, count in self.skipped.items() if count)
        read = f"{self.path.name} was read with {'; '.join(self.assumed)}."
        return [read, *[f"Skipped in {self.path.name}: {skipped}."] * bool(skipped)]

    def events(self) -> Iterator[Event]:
        """In batches, so that a long table shows progress and can be cancelled."""
        yield from (Notice(0.0, remark) for remark in self.remarks)
        for start in range(0, len(self), _BATCH):
            yield self.soundings.part(slice(start, start + _BATCH))
