"""From a file's bytes to lines, and from a line to cells."""

import csv
import re

import charset_normalizer

COMMENT = re.compile(r"^\s*(?!#N/A\b|#[A-Z/0]+[!?])(#|%|//)+\s*")  # not a spreadsheet's error
SEPARATORS = "\t;| ,"  # the comma comes last, as it may be a decimal one
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
_WORD = re.compile(r'"([^"]*)"|(\S+(?: [(\[]\S+)?)')  # a unit in brackets stays with its title
_LONGEST_LINE = 10_000


def lines_of(data: bytes) -> list[str]:
    """Those that hold anything."""
    found = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0)
    # In a short file of numbers, a minus sign looks to it more like three letters of cp1252.
    in_utf_8 = (each for each in found if each.encoding == "utf_8" and b"\0" not in data[:100])
    text = next(in_utf_8, found.best())
    lines = re.split(r"\r\n|[\r\n]", str(text or "").strip("\ufeff\x1a\0"))
    return [line[:_LONGEST_LINE] for line in lines if line.strip(' \t,;|"')]


def cells_of(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [quoted or bare for quoted, bare in _WORD.findall(line)]
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]
