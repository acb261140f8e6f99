import numpy as np
import pytest
from pyproj import Transformer

from rossurface_plugin.engine import Engine
from support.voyage import ANGLES, DEPTH, EPOCH, GRADIENT, Voyage


@pytest.mark.parametrize(
    "values", [{}, {"time": "stamp", "lag_ms": 0}, {"range_m": "1,24"}, {"max_tiles": 64}]
)
def test_each_point_that_is_used_passes_once_with_its_own_time(values):
    voyage, period, passed = Voyage(), 0.002, []
    engine = Engine(voyage.settings(**{"time": "arrival", "lag_ms": 80} | values))
    engine.on_placed = lambda points, times: passed.append(np.column_stack([points, times]))
    stream = voyage.telemetry() + voyage.pings(period=period, lag=0.08)
    engine.run(sorted(stream, key=lambda event: event.arrival_s))
    x, y, height, time = np.concatenate(passed).T
    assert len(x) == engine.status().points_used > 50
    east, north = Transformer.from_crs(engine.crs, voyage.crs, always_xy=True).transform(x, y)
    bed = voyage.altitude - DEPTH + GRADIENT[0] * east + GRADIENT[1] * north
    assert height == pytest.approx(bed, abs=0.02)
    # The beam that was fired at each time reaches as far as the point lies.
    beam = np.round((time - EPOCH - 1.033 + 1e-4) % 0.2 / period).astype(int)
    directions = np.column_stack([np.cos(ANGLES), np.sin(ANGLES), 0 * ANGLES])[beam]
    offsets = np.column_stack([east, north, height - 100]) - voyage.position(time - EPOCH)
    ranges = voyage.ranges(time - EPOCH, directions)
    assert np.linalg.norm(offsets, axis=1) == pytest.approx(ranges, abs=0.71)  # the lever arm
