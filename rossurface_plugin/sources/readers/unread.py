"""Formats that surveyors have and that hold no soundings that we read, each with what to do."""

import re
from pathlib import Path
from typing import NamedTuple

from ...text.encoding import decoded
from ...water.cast_layouts import maker_of

_START = 64  # characters; a file with a zero among them is no text


class UnreadFormat(NamedTuple):
    signature: bytes | None  # a pattern for the file's start
    suffixes: str  # they count only for a binary file
    what: str  # it follows "FILE is"


_AS_XYZ = "Export its soundings as GSF or XYZ from the program that recorded it"
_AS_CSV = "Export its positions and depths as CSV, for example with"
_UNREAD_FORMATS = (
    UnreadFormat(
        rb"ULog\x01\x12\x35",
        ".ulg",
        "a PX4 ULog, which cannot be read. Give the ground station's .tlog of the same trip",
    ),
    UnreadFormat(rb"\x7b\x01.{0,16}\0", ".xtf", f"an XTF file, which cannot be read. {_AS_XYZ}"),
    UnreadFormat(
        rb".\0.\0\xff\xff\0\0",
        ".s7k",
        f"a Teledyne Reson or Norbit .s7k file, which cannot be read. {_AS_XYZ}",
    ),
    UnreadFormat(
        rb"[\x01-\x03]\0[\0-\x03]\0..[\0\x01]\0",
        ".slg .sl2 .sl3",
        "a Lowrance or Simrad sonar log (.slg, .sl2 or .sl3), which cannot be read. "
        f"{_AS_CSV} Sonar Viewer or ReefMaster",
    ),
    UnreadFormat(
        rb"\xc0\xde\xab\x21|\xc1(?=.*\0).{63}\Z|\xc3(?=.*\0).{95}\Z",
        ".son .idx",
        "part of a Humminbird recording (.DAT, .SON and .IDX), which cannot be read. "
        f"{_AS_CSV} PINGMapper or ReefMaster",
    ),
    UnreadFormat(
        None, ".rsd", f"a Garmin sonar recording, which cannot be read. {_AS_CSV} PINGMapper"
    ),
    UnreadFormat(
        rb"\x01\x16.{10}\0\0", ".jsf", f"an EdgeTech JSF file, which cannot be read. {_AS_XYZ}"
    ),
)


def unread_format(path: Path, head: bytes) -> str:
    """Returns what the file is and what to do, or an empty text for any other file."""
    for each in _UNREAD_FORMATS:
        if each.signature and re.match(each.signature, head, re.DOTALL):
            return each.what
    text = decoded(head)
    for each in _UNREAD_FORMATS:
        if path.suffix.lower() in each.suffixes.split() and "\0" in text:
            return each.what
    if "\0" not in text[:_START] and (maker := maker_of(text)):
        remedy = "Give it as the Sound speed (--sound-speed)"
        return f"a cast from {maker}, and holds no soundings. {remedy}"
    return ""
