"""What the sweep scope saves: a table or a picture, under a numbered name."""

import re
from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np

from ..engine.sweeps import Sweep
from ..errors import ExportError
from ..render import scope as colours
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


def write_picture(scope: colours.ScopePicture, path: Path) -> None:
    """Draws the scope as a PNG, where there is no dock to draw it."""
    from matplotlib.figure import Figure  # slow to import
    from matplotlib.patches import Circle

    figure = Figure((8, 8), facecolor=colours.LIVE if scope.is_live else colours.IDLE)
    reach_m = 1.12 * scope.rings_m[-1]
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-reach_m, reach_m), ylim=(-reach_m, reach_m))
    axes.set_axis_off()
    for ring_m in scope.rings_m:
        axes.add_patch(Circle((0, 0), ring_m, fill=False, color=colours.RINGS))
        axes.text(0, -ring_m, f" {ring_m:g} m", color=colours.TEXT, va="bottom")
    across = (-scope.rings_m[-1], scope.rings_m[-1])
    axes.plot(across, (0, 0), (0, 0), across, color=colours.RINGS, linewidth=0.6)
    axes.text(0, scope.rings_m[-1], f"{scope.top}\n", color=colours.TEXT, ha="center")
    for trace in scope.traces:
        for dots, colour in ((trace.kept, colours.KEPT), (trace.dropped, colours.DROPPED)):
            axes.scatter(
                dots[:, 0], dots[:, 1], s=9, color=colour, alpha=trace.brightness, linewidths=0
            )
    figure.text(0.02, 0.98, "\n".join(filter(None, scope.readings)), color=colours.TEXT, va="top")
    figure.text(0.98, 0.98, "kept", color=colours.KEPT, va="top", ha="right")
    figure.text(0.98, 0.955, "dropped", color=colours.DROPPED, va="top", ha="right")
    figure.savefig(path, format="png", dpi=100)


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
