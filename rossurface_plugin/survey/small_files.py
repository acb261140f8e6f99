"""Reading the small files that ground stations save."""

import os
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..text.encoding import decoded
from ..text.json_text import read_json

_LARGEST_MB, _MOST_LINES = 64, 1_000_000


def check_file(path: Path) -> None:
    """GDAL would take a URL for a path, and wait for ever on a pipe."""
    if not os.path.isfile(path):  # noqa: PTH113 (pathlib's raises on a name that is too long)
        raise InputError(f"Cannot read {path}: there is no such file.")


def check_size(path: Path, size_bytes: int) -> None:
    if size_bytes > _LARGEST_MB * 2**20:
        raise InputError(f"Cannot read {path}: it is over the limit of {_LARGEST_MB} MB.")


def read_bytes(path: Path) -> bytes:
    check_file(path)
    try:
        check_size(path, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None


def read_rows(path: Path) -> list[tuple[int, list[str]]]:
    """Returns the number and the words of each line that is not empty or a comment."""
    text = decoded(read_bytes(path))
    if "\0" in text:
        raise InputError(f"{path} is not plain text. Save it as UTF-8.")
    if text.count("\n") > _MOST_LINES:
        raise InputError(f"Cannot read {path}: it has over {_MOST_LINES:,} lines.")
    rows = enumerate((line.partition("#")[0].split() for line in text.splitlines()), 1)
    return [(number, words) for number, words in rows if words]


def read_plan(path: Path) -> dict[str, Any]:
    try:
        plan = read_json(read_bytes(path))
    except ValueError as error:
        raise InputError(f"{path} is not a QGroundControl plan: {error}.") from None
    if not isinstance(plan, dict) or plan.get("fileType") != "Plan":
        raise InputError(f'{path} is not a QGroundControl plan: its fileType is not "Plan".')
    return plan
