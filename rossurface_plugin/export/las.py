"""Points as LAS or LAZ."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import laspy
import numpy as np
from lazrs import LazrsError
from pyproj.exceptions import CRSError

from .. import __version__
from ..kernel import Floats
from .clouds import INTEGER_COLUMNS, Write
from .projection import Projection

# LAS counts GPS seconds from 1980, less a thousand million. GPS has led UTC by 18 s since 2017.
_UNIX_TO_LAS_S = 18 - 315_964_800 - 1e9
_METRES_UP = 'VERT_CS["Heights in metres",VERT_DATUM["unknown",2005],UNIT["metre",1],AXIS["Up",UP]]'


@contextmanager
def open_las(
    path: Path, columns: Sequence[str], projection: Projection, tags: Mapping[str, str]
) -> Iterator[Write]:
    header = laspy.LasHeader(version="1.4", point_format=6)
    header.generating_software = f"ROS Surface {__version__}"
    header.global_encoding.wkt = True
    header.global_encoding.gps_time_type = laspy.header.GpsTimeType.STANDARD
    header.vlrs.append(laspy.vlrs.known.WktCoordinateSystemVlr(_wkt_for_las(projection)))
    header.vlrs.append(laspy.VLR("ROS Surface", 1, "Tags as JSON", json.dumps(tags).encode()))
    for name in [name for name in columns if name != "time"]:
        header.add_extra_dim(
            laspy.ExtraBytesParams(name, "u4" if name in INTEGER_COLUMNS else "f4")
        )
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
    # Without a vertical CRS, readers assume that heights have the unit of x and y.
    in_metres = crs.is_geographic or crs.axis_info[0].unit_conversion_factor == 1
    return wkt if in_metres else f'COMPD_CS["With heights in metres",{wkt},{_METRES_UP}]'
