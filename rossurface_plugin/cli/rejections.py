"""Rejections as flags."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import SettingError

if TYPE_CHECKING:
    from ..recording.edits import Rejection

_EVER_S = 2.0**33

area_option = click.option(
    "--reject",
    "rejected_areas",
    metavar="AREA",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Leaves out the soundings within this file's polygons. Repeatable.",
)
time_option = click.option(
    "--reject-time",
    "rejected_times",
    metavar="FROM/TO",
    multiple=True,
    help="Leaves out those between two times, such as 2026-06-01T14:02/14:05:30. They are local "
    "unless they end in Z or an offset. Repeatable.",
)


def rejections_from(areas: Iterable[Path], times: Iterable[str]) -> list[Rejection]:
    from ..recording.edits import Rejection
    from .declared import areas_from

    outlines = (area.shape.wkt for path in areas for area in areas_from(path, ()))
    by_place = [Rejection(0, _EVER_S, outline) for outline in outlines]
    return [*by_place, *(Rejection(*_span_s(text)) for text in times)]


def _span_s(text: str) -> tuple[float, float]:
    try:
        first, last = (each.strip() for each in text.split("/"))
        start = datetime.fromisoformat(first)
        end = datetime.fromisoformat(f"{start:%Y-%m-%d}T{last}" if last[2:3] == ":" else last)
        if start.tzinfo is None or end.tzinfo is None:  # a zone on either holds for both
            zone = start.tzinfo or end.tzinfo
            start, end = start.replace(tzinfo=zone), end.replace(tzinfo=zone)
        return start.timestamp(), end.timestamp()
    except (ValueError, OverflowError, OSError):
        raise SettingError(
            f"--reject-time must be such as 2026-06-01T14:02/14:05:30, but is {text[:80]!r}."
        ) from None
