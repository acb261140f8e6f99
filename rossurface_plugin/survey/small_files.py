"""Reading the small files that ground stations save."""

import json
import os
from pathlib import Path
from typing import Any

from ..errors import InputError

_LARGEST_MB = 64


def check_file(path: Path) -> None:
    """GDAL would take a URL for a path, and wait for ever on a pipe."""
    if not os.path.isfile(path):  # noqa: PTH113 (pathlib's raises on a name that is too long)
        raise InputError(f"Cannot read {path}: there is no such file.")


def read_bytes(path: Path) -> bytes:
    check_file(path)
    try:
        if path.stat().st_size > _LARGEST_MB * 2**20:
            raise InputError(f"Cannot read {path}: it is over the limit of {_LARGEST_MB} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None


def read_rows(path: Path) -> list[tuple[int, list[str]]]:
    """The number and the words of each line that is neither empty nor a comment."""
    text = read_bytes(path).decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is not plain text: save it as UTF-8.")
    rows = enumerate((line.partition("#")[0].split() for line in text.splitlines()), 1)
    return [(number, words) for number, words in rows if words]


def read_plan(path: Path) -> dict[str, Any]:
    try:
        plan = json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a QGroundControl plan: {error}.") from None
    if not isinstance(plan, dict) or plan.get("fileType") != "Plan":
        raise InputError(f'{path} is not a QGroundControl plan: its fileType is not "Plan".')
    return plan
