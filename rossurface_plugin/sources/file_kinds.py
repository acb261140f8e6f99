"""What a file is, by its content."""

from collections.abc import Iterable
from enum import Enum
from pathlib import Path

from ..errors import InputError
from . import dataflash
from .bags import Bag, bag_kind
from .tables.nmea import is_nmea
from .tables.sheet import NOT_KNOWN
from .tlog import is_tlog

_HEAD_BYTES = 2**16
_BAG_PARTS = (".mcap", ".db3")
_AS_REFERENCE = "give it as the Reference surface (--reference) to compare a survey with it"
_OTHERS = {
    b"\x89HDF": f"an HDF5 grid, such as a hydrographic BAG, and no ROS bag: {_AS_REFERENCE}",
    b"II*\0": f"a raster: {_AS_REFERENCE}",
    b"II+\0": f"a raster: {_AS_REFERENCE}",
    b"MM\0*": f"a raster: {_AS_REFERENCE}",
    b"#ROSBAG V1": "a ROS bag of format 1: convert it with 'rosbag fix'",
    b"QGC WPL": "a mission, and holds no soundings",
    b"FMT, 128": "a DataFlash log as text: give the .bin that it was made from",
    b"PK\3\4": "a zip archive or a workbook: unpack it, or save the sheet as CSV",
    b"\x1f\x8b": "compressed with gzip: unpack it first",
    b"\x28\xb5\x2f\xfd": "compressed with zstd: unpack it, or give the bag's folder",
}


class FileKind(Enum):
    BAG = "ROS bag"
    TLOG = "MAVLink telemetry log"
    DATAFLASH = "DataFlash log"
    TABLE = "table"


def kind_of(path: Path) -> FileKind:
    if path.is_dir():
        return FileKind.BAG
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a device or a pipe, not a file.")
    with path.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
    if not head:
        raise InputError(f"{path} is empty.")
    if bag_kind(head):
        return FileKind.BAG
    if head.startswith(dataflash.MAGIC):
        return FileKind.DATAFLASH
    for magic, what in _OTHERS.items():
        if head.startswith(magic):
            raise InputError(f"{path} is {what}.")
    if is_tlog(head):
        return FileKind.TLOG
    controls = sum(map(head.count, (*range(1, 9), *range(14, 26))))
    if controls > len(head) / 50 and not is_nmea(head):
        raise InputError(f"{path} {NOT_KNOWN}.")
    return FileKind.TABLE


def open_bags(path: Path) -> list[Bag]:
    """A recorder that was killed leaves a folder with no sound metadata: its files then serve."""
    if path.is_file():
        with path.open("rb") as stream:
            return [(bag_kind(stream.read(32)) or Bag)(path)]
    parts = sorted(each for each in path.iterdir() if each.suffix in _BAG_PARTS)
    if (path / "metadata.yaml").is_file():
        try:
            return [Bag(path)]
        except InputError:
            if not parts:
                raise
    if not parts:
        raise InputError(f"{path} is a folder with no ROS 2 bag in it: name the files instead.")
    bags, problems = [], []
    for part in parts:
        try:
            bags += open_bags(part)
        except InputError as error:
            problems.append(error)
    if not bags:
        raise problems[0]
    bags[0].remarks += map(str, problems)
    return bags


def distinct(paths: Iterable[Path | str]) -> list[Path]:
    """Each file once, so that no sounding counts twice. A ROS 2 bag is its whole folder."""
    given = [path.parent if path.name == "metadata.yaml" else path for path in map(Path, paths)]
    unique = {path.resolve(): path for path in given}
    return [
        path
        for real, path in unique.items()
        if real.parent not in unique or real.suffix not in (*_BAG_PARTS, ".zstd")
    ]
