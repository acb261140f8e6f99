"""The patch test: it finds the boresight angles and the latency from overlapping survey lines."""

from .patch_test import calibrate
from .result import Calibration, Estimate
from .saving import keep_in_recordings, keep_in_setup

__all__ = ["Calibration", "Estimate", "calibrate", "keep_in_recordings", "keep_in_setup"]
