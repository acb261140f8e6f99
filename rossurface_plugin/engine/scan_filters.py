"""Runs the filters that suit a scan. They depend on earlier scans, and never on the telemetry."""

import math
from typing import NamedTuple

import numpy as np

from ..kernel import Floats
from ..navigation import Frame
from ..sensors import Scan
from ..sensors.filters import mark_invalid_and_out_of_range, sample
from ..sensors.scattered import ScatteredFilter
from ..sensors.spikes import mark_spikes
from ..sensors.water_column import WaterColumn
from ..settings import PROFILES
from . import backscatter
from .automatic import SettingsChooser


class FilteredScan(NamedTuple):
    scan: Scan
    frame: Frame
    is_single_beam: bool  # its spikes are judged later, along the track
    spike_filter: str  # why the filter did nothing, for the status


class ScanFilters:
    def __init__(self, chooser: SettingsChooser) -> None:
        self._chooser = chooser
        self._random = np.random.default_rng(0)  # seeded, so that a rerun gives the same surface
        self._water_column, self._scattered = WaterColumn(), ScatteredFilter()

    def apply(self, scan: Scan, frame: Frame, arrival_s: float) -> FilteredScan:
        settings, is_own_frame = self._chooser.in_force, frame is Frame.SENSOR
        # The distance from the zero of a world frame is not a range.
        ranges = mark_invalid_and_out_of_range(
            scan, settings.range_m if is_own_frame else (0.0, math.inf)
        )
        in_water = PROFILES[settings.profile].is_sonar
        is_single_beam = is_own_frame and in_water and scan.cone_rad is not None
        remark = ""
        if not is_single_beam:
            remark = self._mark_spikes(scan, ranges if is_own_frame else None, arrival_s, in_water)
            if settings.points_per_message:
                sample(scan, settings.points_per_message, self._random)
        if is_own_frame and settings.backscatter_correction == "empirical":
            backscatter.correct(scan, settings)
        return FilteredScan(scan, frame, is_single_beam, remark)

    def _mark_spikes(
        self, scan: Scan, ranges: Floats | None, arrival_s: float, in_water: bool
    ) -> str:
        settings = self._chooser.in_force
        if settings.spikes == "off":
            return "spike filter off"
        if settings.filters_ground and not (in_water or self._chooser.has_sonar):
            # A return through a gap in the leaves looks like a spike.
            return "noise is left to the ground filter"
        if scan.is_scattered and ranges is not None:
            self._scattered.mark(scan, ranges, arrival_s)
            return ""
        # In the air, returns that are near and ragged are real. In water they are bubbles.
        is_ordered = ranges is not None and (
            self._water_column.mark(scan, ranges, arrival_s)
            if in_water
            else mark_spikes(scan, ranges)
        )
        return "" if is_ordered else "spike filter idle: unordered points"
