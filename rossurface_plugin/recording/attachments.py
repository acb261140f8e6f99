"""The files that a recording's settings name, kept in its folder as files/DIGEST/NAME."""

import re
from collections.abc import Mapping
from pathlib import Path

from ..disk import atomic_write
from ..settings import SPECS
from ..settings.attachments import Attached, Attachment

_KEPT = re.compile(r"files/\w+/[^/\\]+")
_NOT_PORTABLE = re.compile(r'[<>:"/\\|?*\x00-\x1f]')


def keep(texts: Mapping[str, str], folder: Path) -> dict[str, str]:
    """Copies the files in, and returns the settings with the copies' paths. Raises OSError."""
    kept = dict(texts)
    for name, text in texts.items():
        if text and isinstance(kind := SPECS[name].kind, Attached):
            file = kind.read(text)
            kept[name] = _copy(file, folder) if isinstance(file, Attachment) else text
    return kept


def fetch(texts: Mapping[str, str], folder: Path) -> dict[str, str]:
    """Returns the settings with the stored copies read back."""
    return {
        name: kind.read(folder / text)
        if isinstance(kind := SPECS[name].kind, Attached) and _KEPT.fullmatch(str(text))
        else text
        for name, text in texts.items()
    }


def _copy(file: Attachment, folder: Path) -> str:
    """A file that could not be read live is missing in a replay too."""
    place = f"files/{file.digest or 'missing'}/{_NOT_PORTABLE.sub('_', file.name) or '_'}"
    if file.digest and not (path := folder / place).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as draft:
            draft.write_bytes(file.data)
    return place
