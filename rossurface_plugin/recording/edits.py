"""Later corrections and rejections. They are stored beside the recording, which never changes."""

import json
import re
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

import shapely

from ..disk import atomic_write, cause_of
from ..errors import ExportError, InputError
from ..text.json_text import read_json
from .journal import check_names

FORMAT_VERSION = 1
NAME = "edits.json"
_LAST_S = 32_503_680_000
_POLYGON = re.compile(r"\s*(MULTI)?POLYGON", re.IGNORECASE)


@dataclass(frozen=True)
class Correction:
    entries: int  # it applies to this many journal entries, which are those made before it
    settings: dict[str, str]


@dataclass(frozen=True)
class Rejection:
    """Rejects the soundings that arrived in this time, within the outline if there is one."""

    start_s: float
    end_s: float
    outline: str = ""  # WKT, in longitude and latitude

    def __post_init__(self) -> None:
        if not (0 <= self.start_s < self.end_s <= _LAST_S):
            raise InputError("A rejected time must end after it starts, and before the year 3000.")
        is_polygon = _POLYGON.match(self.outline)  # GEOS crashes on collections nested deeply
        if self.outline and not (
            is_polygon and shapely.from_wkt(self.outline, on_invalid="ignore") is not None
        ):
            raise InputError("A rejected outline is not a polygon.")

    @property
    def label(self) -> str:
        start, end = (
            datetime.fromtimestamp(s, UTC).astimezone() for s in (self.start_s, self.end_s)
        )
        if self.outline:
            return f"A polygon, up to {end:%Y-%m-%d %H:%M:%S}"
        day = "" if start.date() == end.date() else f"{end:%Y-%m-%d} "
        return f"{start:%Y-%m-%d %H:%M:%S} to {day}{end:%H:%M:%S}"


@dataclass(frozen=True)
class Edits:
    corrections: tuple[Correction, ...] = ()
    rejections: tuple[Rejection, ...] = ()
    companions: tuple[str, ...] = ()  # the folders of the recordings that were open when it began


def read_edits(path: Path) -> Edits:
    try:
        stored = read_json(path.read_bytes())
        if stored["format"] != FORMAT_VERSION:
            raise InputError(f"{path} is of a later format. Update ROS Surface.")
        corrections = (
            Correction(int(each["entries"]), check_names(dict(each["settings"]), path))
            for each in stored["corrections"]
        )
        rejections = (
            Rejection(float(each["start_s"]), float(each["end_s"]), str(each["outline"]))
            for each in stored["rejections"]
        )
        return Edits(
            tuple(corrections), tuple(rejections), tuple(map(str, stored.get("companions", ())))
        )
    except FileNotFoundError:
        return Edits()
    except (OSError, ValueError, KeyError, TypeError, OverflowError) as error:
        raise InputError(
            f"Cannot read {path} ({str(error)[:120]}). Repair it, or remove it to drop the edits."
        ) from None


def write_edits(edits: Edits, path: Path) -> None:
    text = json.dumps({"format": FORMAT_VERSION} | asdict(edits), indent=1) + "\n"
    try:
        with atomic_write(path) as draft:
            draft.write_text(text)
    except OSError as error:
        raise ExportError(
            f"Cannot write {path} ({cause_of(error)}), so this edit will not be remembered."
        ) from None
