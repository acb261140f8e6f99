"""Samples a survey while it is played. The sample's size does not grow with the survey."""

import math
from typing import Any

import numpy as np

from ..georeference.soundings import Ping, Soundings
from ..kernel import Floats, Integers
from .soundings import SOUNDING, TICK_S, BeamSample, PoseTrack

MOST_SOUNDINGS = 240_000
LONGEST_LAG_S = 2.0
_MOST_PER_SECOND, _LEAST_PER_SCAN = 1500, 32
_MARGIN_S = LONGEST_LAG_S + 0.5
_BREAK_S = 600.0  # inserted in the time wherever the autopilot's clock restarts


class Sampler:
    """When it is full, it samples fewer patches of ground, so that each keeps all its passes."""

    def __init__(self, most: int = MOST_SOUNDINGS) -> None:
        self.is_single_beam = True
        self._most, self._count = most, 0
        self._random = np.random.default_rng(0)
        self._rows: list[Any] = []
        self._ticks: list[Floats] = []
        self._poses: list[Floats] = []
        self._patch_m, self._share = 0.0, 1.0
        self._zero_s = 0.0  # added to the uptime
        self._sampled_s = self._tracked_s = -math.inf

    def add(self, soundings: Soundings) -> None:
        kept = soundings.kept
        for ping, rows in soundings.by_ping():
            if ping.poses:
                beams = np.flatnonzero(kept[rows])
                self._add_ping(ping, beams, soundings.xyz[rows][beams])

    def _add_ping(self, ping: Ping, beams: Integers, placed: Floats) -> None:
        if ping.stamp_s + self._zero_s < self._sampled_s - 2 * _MARGIN_S:
            self._zero_s = math.ceil(self._sampled_s + _BREAK_S - ping.stamp_s)
        now_s, scan, count = ping.stamp_s + self._zero_s, ping.timed.scan, len(beams)
        allowed = int(min(now_s - self._sampled_s, 2.0) * _MOST_PER_SECOND)
        if not count or allowed < min(count, _LEAST_PER_SCAN):
            return
        self._sampled_s = now_s
        self.is_single_beam &= len(scan.xyz) == 1
        self._store_poses(ping)
        picked = self._random.choice(count, min(count, allowed), replace=False)
        if self._share < 1:
            picked = picked[self._patch_hashes(placed[picked]) < self._share]
        if len(picked):
            rows, beams = np.empty(len(picked), SOUNDING), beams[picked]
            rows["time_s"], rows["lag_gain"] = now_s + scan.offsets_s[beams], ping.latency_gain
            rows["xyz"], rows["placed"] = scan.xyz[beams], placed[picked]
            self._rows.append(rows)
            self._count += len(rows)
        if self._count > self._most:
            self._thin()

    def soundings(self, mount: Floats) -> BeamSample | None:
        if not self._count:
            return None
        track = PoseTrack(np.concatenate(self._ticks), np.concatenate(self._poses))
        found = BeamSample.of(np.concatenate(self._rows), track, mount, self.is_single_beam)
        return found if len(found.rows) else None

    def _store_poses(self, ping: Ping) -> None:
        """Stores the poses up to this scan's. Later poses come with later scans."""
        first_s, last_s = (ping.stamp_s + self._zero_s + each for each in ping.timed.span_s)
        if last_s - self._tracked_s < 0.5:
            return
        first_s = max(first_s - 2 * _MARGIN_S, self._tracked_s + TICK_S / 2)
        ticks = np.arange(math.ceil(first_s / TICK_S), math.floor(last_s / TICK_S) + 1.0)
        self._ticks.append(ticks)
        assert ping.poses
        self._poses.append(ping.poses(ticks * TICK_S - self._zero_s))
        self._tracked_s = ticks[-1] * TICK_S

    def _thin(self) -> None:
        rows = np.concatenate(self._rows)
        range_m = float(np.median(np.linalg.norm(rows["xyz"], axis=1)))
        self._patch_m = self._patch_m or max(1.5 * range_m, 10.0)
        # Each patch is capped, or a stationary vehicle would crowd out the survey lines.
        hashes = self._patch_hashes(rows["placed"])
        _, patch, counts = np.unique(hashes, return_inverse=True, return_counts=True)
        is_kept = self._random.random(len(rows)) * counts[patch] < self._most / 12
        rows, hashes = rows[is_kept], hashes[is_kept]
        if len(rows) > (room := self._most * 3 // 4):
            self._share = float(np.partition(hashes, room)[room])
            rows = rows[hashes < self._share]
        self._rows, self._count = [rows], len(rows)

        ticks, poses = np.concatenate(self._ticks), np.concatenate(self._poses)
        times_s = np.append(np.sort(rows["time_s"]), math.inf)
        next_s = times_s[np.searchsorted(times_s, ticks * TICK_S - _MARGIN_S)]
        is_needed = np.minimum(next_s, self._sampled_s) < ticks * TICK_S + _MARGIN_S
        self._ticks, self._poses = [ticks[is_needed]], [poses[is_needed]]

    def _patch_hashes(self, placed: Floats) -> Floats:
        """Returns a fixed pseudo-random number under 1 for each point's patch."""
        column, row = np.floor(placed[:, :2] / self._patch_m).T
        return np.sin(column * 12.345 + row * 67.891) * 31_415.9 % 1
