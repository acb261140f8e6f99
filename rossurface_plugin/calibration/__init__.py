"""The patch test: the mount's roll, pitch and yaw, and the lag, from lanes that overlap."""

from .patch_test import calibrate
from .result import Calibration, Estimate
from .saving import keep_in_recordings, keep_in_setup

__all__ = ["Calibration", "Estimate", "calibrate", "keep_in_recordings", "keep_in_setup"]
