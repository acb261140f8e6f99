"""A cave in the real QGIS desktop. The steps are in support/cave_scripts.py."""

import numpy as np
import pytest
from pyproj import Transformer

from benchmarks.cave import clearance_m
from support.hollows import read_ply


def test_a_dive_is_seen_from_outside_and_inside_pinned_and_exported(desktop, tmp_path):
    assert desktop("cave_scripts:dive") == []
    (before, _, unpinned), (after, _, pinned) = (
        read_ply(tmp_path / f"{name}.ply") for name in ("unpinned", "pinned")
    )
    assert (unpinned["GEOREFERENCED"], pinned["GEOREFERENCED"]) == ("no", "by a pin")
    assert np.array_equal(before, after)
    assert np.median(np.abs(clearance_m(after - (0, 0, 150)))) < 0.03
    to_utm = Transformer.from_crs(pinned["crs"], "EPSG:32632", always_xy=True).transform
    assert to_utm(0, 20) == pytest.approx((707_320, 5_081_500), abs=0.5)
