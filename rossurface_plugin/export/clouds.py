"""Points as XYZ or LAZ, written as they come."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from pyproj.exceptions import CRSError

from .. import __version__
from ..kernel import Floats
from .files import replacing
from .projection import Projection
from .tags import as_comments

SUFFIXES = (".xyz", ".laz", ".las")
Write = Callable[[Floats], None]

_BATCH = 50_000  # points; it is also the size of a LAZ chunk
_WHOLE = ("count", "filled")
# LAS counts GPS seconds from 1980, less a thousand million. GPS has led UTC by 18 s since 2017.
_UNIX_TO_LAS_S = 18 - 315_964_800 - 1e9
_METRES_UP = 'VERT_CS["Heights in metres",VERT_DATUM["unknown",2005],UNIT["metre",1],AXIS["Up",UP]]'


@contextmanager
def writing_cloud(
    path: Path, columns: Sequence[str], projection: Projection, tags: Mapping[str, str]
) -> Iterator[Write]:
    """It takes rows of x and y in the surface's CRS, the height, and then `columns`."""
    opener = _xyz if path.suffix.lower() == ".xyz" else _las
    waiting: list[Floats] = []
    count = 0

    def flush() -> None:
        nonlocal count
        if count:
            rows = np.concatenate(waiting)
            for start in range(0, count, 2 * _BATCH):
                write(projection.forward(rows[start : start + 2 * _BATCH]))
        waiting.clear()
        count = 0

    def add(rows: Floats) -> None:
        nonlocal count
        waiting.append(rows)
        count += len(rows)
        if count >= _BATCH:
            flush()

    with replacing(path) as draft, opener(draft, columns, projection, tags) as write:
        yield add
        flush()


@contextmanager
def _xyz(
    path: Path, columns: Sequence[str], projection: Projection, tags: Mapping[str, str]
) -> Iterator[Write]:
    more = [0 if name in _WHOLE else 6 if name == "time" else 3 for name in columns]
    line = " ".join(f"%.{each}f" for each in [*[projection.decimals] * 2, 3, *more]) + "\n"
    with path.open("w", encoding="ascii", newline="\n") as text:

        def write(rows: Floats) -> None:
            text.write(line * len(rows) % tuple(rows.ravel().tolist()))

        text.writelines(f"# {note}\n" for note in as_comments(tags))
        text.write(" ".join([*"xyz", *columns]) + "\n")
        yield write


@contextmanager
def _las(
    path: Path, columns: Sequence[str], projection: Projection, tags: Mapping[str, str]
) -> Iterator[Write]:
    import laspy  # slow to import, and no other export needs it
    from lazrs import LazrsError

    header = laspy.LasHeader(version="1.4", point_format=6)
    header.generating_software = f"ROS Surface {__version__}"
    header.global_encoding.wkt = True
    header.global_encoding.gps_time_type = laspy.header.GpsTimeType.STANDARD
    header.vlrs.append(laspy.vlrs.known.WktCoordinateSystemVlr(_wkt_for_las(projection)))
    header.vlrs.append(laspy.VLR("ROS Surface", 1, "Tags as JSON", json.dumps(tags).encode()))
    for name in [name for name in columns if name != "time"]:
        header.add_extra_dim(laspy.ExtraBytesParams(name, "u4" if name in _WHOLE else "f4"))
    header.scales = np.array([*[10.0**-projection.decimals] * 2, 0.001])
    header.offsets = np.array([*np.round(projection.near), 0.0])

    def write(rows: Floats) -> None:
        points = laspy.ScaleAwarePointRecord.zeros(len(rows), header=header)
        points.x, points.y, points.z = rows[:, :3].T
        points["return_number"] = points["number_of_returns"] = np.ones(len(rows), np.uint8)
        for name, values in zip(columns, rows[:, 3:].T, strict=True):
            if name == "time":
                points["gps_time"] = np.nan_to_num(values + _UNIX_TO_LAS_S)  # a table may have none
            else:
                points[name] = values
            if name == "filled":
                points["synthetic"] = values.astype(np.uint8)
        writer.write_points(points)

    try:
        with laspy.open(path, "w", header=header) as writer:
            yield write
    except (laspy.LaspyException, LazrsError) as error:
        raise OSError(str(error)) from None


def _wkt_for_las(projection: Projection) -> str:
    crs = projection.crs
    try:
        wkt = crs.to_wkt("WKT1_GDAL")  # the version that LAS 1.4 names
    except CRSError:
        return crs.to_wkt()
    if not (projection.is_identity or projection.is_stated_by(wkt)):
        return crs.to_wkt()
    # A reader takes the heights to be in the unit of x and y, unless it is told.
    in_metres = crs.is_geographic or crs.axis_info[0].unit_conversion_factor == 1
    return wkt if in_metres else f'COMPD_CS["With heights in metres",{wkt},{_METRES_UP}]'
