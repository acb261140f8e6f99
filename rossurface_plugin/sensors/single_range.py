"""sensor_msgs/Range: one beam along the sensor's x axis."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .laser_scan import range_limits
from .scan import Scan


def read(message: Mapping[str, Any], frame_id: str, stamp_s: float) -> Scan:
    nearest, farthest = range_limits(message["min_range"], message["max_range"])
    distance = np.nan if message["range"] is None else float(message["range"])
    along = distance if nearest <= distance <= farthest else np.nan
    cone_rad = float(message.get("field_of_view") or 0)
    cone_rad = cone_rad if 0 < cone_rad <= np.pi else 0.0
    return Scan.of(frame_id, stamp_s, np.array([[along, 0.0, 0.0]]), cone_rad=cone_rad)
