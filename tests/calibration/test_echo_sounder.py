"""The patch test of an echo sounder's log as it comes: slow, late and repeated."""

import pytest

from rossurface_plugin.calibration import calibrate
from rossurface_plugin.session import SurveyProject
from rossurface_plugin.settings import Settings
from support.slow_sounder import out_and_back


@pytest.mark.parametrize(("ping_hz", "depth_m", "lag_ms"), [(1, 2, 900), (5, 12, 400)])
def test_the_lag_is_found_with_no_flags(tmp_path, ping_hz, depth_m, lag_ms):
    log = out_and_back(tmp_path / "a.tlog", ping_hz, depth_m, lag_ms / 1000)
    found = calibrate(SurveyProject([log]), Settings())
    lag = found.estimates[3]
    assert abs(lag.change - lag_ms) < lag.uncertainty
    assert found.flags == f"--lag {found.lag_ms:g}"
    assert found.after_m < found.before_m / 3
