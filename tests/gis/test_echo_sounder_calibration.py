"""The steps are in support/echo_sounder_scripts.py."""

from support.slow_sounder import out_and_back


def test_an_echo_sounders_log_is_calibrated_with_nothing_typed(desktop, tmp_path):
    out_and_back(tmp_path / "boat.tlog", ping_hz=5, depth_m=12, lag_s=0.4)
    assert desktop("echo_sounder_scripts:calibrate", lag_ms=400) == []
