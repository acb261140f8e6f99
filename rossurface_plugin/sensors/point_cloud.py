"""sensor_msgs/PointCloud2, in any layout."""

import base64
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernel import Bytes, Floats, kernel, prefetch
from .point_times import TIME_FIELDS, offsets_from_stamp
from .scan import MAX_POINTS, Scan, as_intensities

_DATATYPES = dict(enumerate(("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8", "i8", "u8"), start=1))
_INTENSITY_FIELDS = ("intensity", "intensities", "reflectivity", "backscatter")
_AHEAD_BYTES = 2048  # a processor does not fetch across the end of a page by itself
_USUAL_XYZ = ("<f4",) * 3


def read(message: Mapping[str, Any], frame_id: str, stamp_s: float) -> Scan:
    height, width = (operator.index(message[name]) for name in ("height", "width"))
    if min(height, width) < 0 or height * width > MAX_POINTS:
        raise ValueError(f"its size is not within 0 to {MAX_POINTS:,} points")
    if height * width == 0:
        return Scan.of(frame_id, stamp_s, np.empty((0, 3)))
    layout = _Layout(message, height, width)
    offsets_s: Floats | None = None
    with np.errstate(invalid="ignore", over="ignore"):
        xyz = layout.xyz()
        if name := next((name for name in TIME_FIELDS if name in layout.fields), ""):
            offsets_s = offsets_from_stamp(layout.column(name), stamp_s)
    rings = None
    if "ring" in layout.fields:  # some drivers send ring after ring, and others firing after firing
        rings = layout.column("ring").ravel()
    elif height > 1 and width > 1:
        rings = np.repeat(np.arange(height), width)
    name = next((name for name in _INTENSITY_FIELDS if name in layout.fields), "")
    levels = as_intensities(layout.column(name)) if name else None
    return Scan.of(frame_id, stamp_s, xyz, offsets_s, rings, intensities_db=levels)


class _Layout:
    """The message's bytes, seen field by field without a copy."""

    def __init__(self, message: Mapping[str, Any], height: int, width: int) -> None:
        data = message["data"]
        if isinstance(data, str):
            data = base64.b64decode(data)
        self._data = memoryview(bytes(data) if isinstance(data, list) else data).cast("B")
        self.fields = {field["name"]: field for field in message["fields"]}
        self._order = ">" if message["is_bigendian"] else "<"
        self._shape = height, width
        self._point_step = operator.index(message["point_step"])
        packed_row = width * self._point_step
        # Some drivers leave row_step at 0, or give the size of the whole cloud.
        unpadded = len(self._data) == height * packed_row or height == 1
        self._row_step = packed_row if unpadded else operator.index(message["row_step"])
        needed = (height - 1) * self._row_step + packed_row
        if self._row_step < packed_row or len(self._data) < needed:
            raise ValueError(f"its {len(self._data)} bytes do not fit {height} × {width} points")

    def xyz(self) -> Floats:
        types, offsets = zip(*map(self._type_and_offset, "xyz"), strict=True)
        if types == _USUAL_XYZ:
            data = np.frombuffer(self._data.toreadonly(), np.uint8)
            return _usual_xyz(data, self._shape, (self._row_step, self._point_step), offsets)
        return np.stack([self.column(name).ravel() for name in "xyz"], axis=1, dtype=np.float64)

    def column(self, name: str) -> NDArray[Any]:
        dtype, offset = self._type_and_offset(name)
        return np.ndarray(
            self._shape, dtype, self._data, offset, (self._row_step, self._point_step)
        )

    def _type_and_offset(self, name: str) -> tuple[str, int]:
        field = self.fields[name]
        if (code := _DATATYPES.get(field["datatype"])) is None:
            raise ValueError(f"its field {name} has an unknown datatype")
        offset = operator.index(field["offset"])
        if not 0 <= offset <= self._point_step - int(code[1]):
            raise ValueError(f"its field {name} lies outside the point")
        return self._order + code, offset


@kernel
def _usual_xyz(
    data: Bytes, shape: tuple[int, int], steps: tuple[int, int], offsets: tuple[int, ...]
) -> Floats:
    xyz = np.empty((shape[0], shape[1], 3))
    (to_x, to_y, to_z), flat = offsets, xyz.reshape(-1)
    for row in range(shape[0]):
        for column in range(shape[1]):
            start = row * steps[0] + column * steps[1]
            prefetch(data, start + _AHEAD_BYTES)
            prefetch(flat, 3 * (row * shape[1] + column) + _AHEAD_BYTES // 8)
            x, y = _float32_at(data, start + to_x), _float32_at(data, start + to_y)
            z = _float32_at(data, start + to_z)
            xyz[row, column, 0], xyz[row, column, 1], xyz[row, column, 2] = x, y, z
    return xyz.reshape(-1, 3)


@kernel
def _float32_at(data: Bytes, start: int) -> np.float32:
    """Reads a float at any alignment. The compiler makes one load of it."""
    bits = np.uint32(0)
    for byte in range(4):
        bits |= np.uint32(data[np.uint64(start) + np.uint64(byte)]) << np.uint32(8 * byte)
    return np.uint32(bits).view(np.float32)
