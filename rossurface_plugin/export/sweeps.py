"""A sweep as a table, and the numbered names that the scope saves under."""

import re
from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np

from ..engine.sweeps import Sweep
from ..errors import ExportError
from ..sensors import PointStatus
from .files import replacing

FORMAT_VERSION = 1
_COLUMNS = "angle_deg,range_m,x_m,y_m,z_m,time_s,verdict"


def save_numbered(folder: Path, suffix: str, write: Callable[[Path], object]) -> Path:
    """Saves as the next of sweep-0001, sweep-0002 and so on. No file is ever replaced."""
    path = _reserve_name(folder, suffix)
    try:
        with replacing(path) as draft:
            write(draft)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return path


def write_table(sweep: Sweep, path: Path) -> None:
    """Writes a row for every beam. Its range is empty if it had no return."""
    scan, labels = sweep.scan, [status.label for status in PointStatus]
    xyz = np.where(sweep.statuses[:, None] == PointStatus.INVALID, np.nan, scan.xyz)
    angles = np.arctan2(xyz[:, 1], xyz[:, 0])
    if scan.fan_rad:
        angles = scan.fan_rad[0] + scan.fan_rad[1] * np.arange(len(xyz))
    elif scan.is_swath and scan.angles_rad is not None:
        angles = scan.angles_rad
    rows = np.column_stack([np.degrees(angles), np.linalg.norm(xyz, axis=1), xyz, scan.offsets_s])
    with path.open("w", encoding="ascii", newline="\n") as table:
        table.write(f"# ROS Surface sweep, format {FORMAT_VERSION}, stamp {scan.stamp_s:.6f}\n")
        table.write(f"{_COLUMNS}\n")
        for row, status in zip(rows.tolist(), sweep.statuses.tolist(), strict=True):
            numbers = "{:.4f},{:.4f},{:.4f},{:.4f},{:.4f},{:.6f}".format(*row).replace("nan", "")
            table.write(f"{numbers},{labels[status]}\n")


def _reserve_name(folder: Path, suffix: str) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = (re.fullmatch(r"sweep-(\d{1,9})", each.stem) for each in folder.glob(f"*{suffix}"))
        numbers = count(1 + max((int(name[1]) for name in names if name), default=0))
        while True:
            path = folder / f"sweep-{next(numbers):04}{suffix}"
            try:
                path.touch(exist_ok=False)
            except FileExistsError:
                continue
            return path
    except OSError as error:
        raise ExportError(f"Cannot write in {folder}: {error.strerror or error}.") from None
