"""Reads JSON within limits, because an empty list is 3 bytes of text but 80 bytes of memory."""

import json
from typing import Any

MOST_VALUES, MOST_LISTS = 10_000_000, 1_000_000


def check_counts(values: int, lists: int) -> None:
    if values > MOST_VALUES or lists > MOST_LISTS:
        raise ValueError(f"it has over {MOST_VALUES:,} values or {MOST_LISTS:,} lists and maps")


def read_json(text: bytes | str) -> Any:
    """Raises ValueError."""
    if len(text) > MOST_LISTS:
        marks: Any = ",[{" if isinstance(text, str) else b",[{"
        commas, lists, maps = map(text.count, marks)
        check_counts(commas, lists + maps)
    try:
        return json.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
