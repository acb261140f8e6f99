"""The adjustment, on swaths whose geometry is made here with scipy, and on the simulator."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rossurface_plugin.calibration.adjustment import adjustment_of
from rossurface_plugin.calibration.drift import NavigationDrift
from rossurface_plugin.calibration.sampler import Sampler
from rossurface_plugin.calibration.solver import NoOverlapError
from rossurface_plugin.calibration.soundings import SOUNDING, BeamSample
from rossurface_plugin.georeference.adjustment import Adjustment
from rossurface_plugin.georeference.navigation_corrections import NavigationCorrections
from rossurface_plugin.georeference.soundings import NO_INTENSITIES, Soundings
from rossurface_plugin.georeference.tpu import NO_TPU
from rossurface_plugin.progress import ignore_progress
from rossurface_plugin.settings import Settings

DAY_S = 86_400
ANGLES = np.radians(np.linspace(-58, 58, 48))


def rolling(x, y):
    return -12 + 0.9 * np.sin(x / 7 + 1) + 0.7 * np.sin(y / 5) + 0.4 * np.sin((x + y) / 3.1)


def level(x, y):
    return np.full_like(x, -12.0)


def dredged(x, y):
    """Over half of the site is a metre deeper, with a sloping side."""
    return rolling(x, y) - np.clip((x - 8) / 4, 0, 1)


@dataclass(frozen=True)
class Day:
    """Lines north and south, and two across them. The faults are what the file gets wrong."""

    bed: object = rolling
    start_s: float = 0.0
    spacing_m: float = 12.0
    has_crossings: bool = True
    wander_m: float = 0.0
    deviation_deg: float = 0.0
    roll_deg: float = 0.0
    speed_percent: float = 0.0  # by which the sonar's speed of sound is too high
    too_high_m: float = 0.0

    def track(self):
        along = np.arange(0, 60, 0.5)
        legs = [
            (np.full(120, n * self.spacing_m), along[:: 1 - 2 * (n % 2)], 180.0 * (n % 2))
            for n in range(4)
        ]
        if self.has_crossings:
            legs += [
                (along - 12, np.full(120, 18.0), 90.0),
                (48 - along, np.full(120, 42.0), 270.0),
            ]
        for line, (x, y, heading) in enumerate(legs):
            times_s = self.start_s + 42 * line + 0.25 * np.arange(120)
            yield line, times_s, np.column_stack([x, y, 0 * x]), heading

    def soundings(self):
        random = np.random.default_rng(int(self.start_s))
        mean = np.mean([wander(times_s) for _, times_s, *_ in self.track()], axis=(0, 1))
        for line, times_s, places, heading in self.track():
            times_s, places = (np.repeat(each, len(ANGLES), axis=0) for each in (times_s, places))
            told = np.tile(ANGLES, 120)
            gain = 1 + self.speed_percent / 100
            true = np.arcsin(np.sin(told) / gain) + np.radians(self.roll_deg)
            rays, ranges = beams(true, heading), np.full(len(told), 12.0)
            for _ in range(40):
                x, y, z = (places + rays * ranges[:, None]).T
                ranges += 0.6 * (z - self.bed(x, y))
            ranges = gain * ranges + random.normal(0, 0.02, len(ranges))
            origins = places + self.wander_m * (wander(times_s) - mean) + [0, 0, self.too_high_m]
            compass = heading + self.deviation_deg * np.sin(np.radians(heading + 40))
            xyz, count = origins + beams(told, compass) * ranges[:, None], len(told)
            numbers = np.full(count, line), np.rint(4 * times_s).astype(int), np.arange(count) % 48
            unknown = NO_TPU, NO_INTENSITIES
            yield Soundings("", xyz, np.zeros(count, "u1"), times_s, *numbers, *unknown, origins)


def wander(times_s):
    return np.column_stack([np.sin(times_s / 19), np.cos(times_s / 27), 0 * times_s])


def beams(angles, heading_deg):
    when_northward = np.column_stack([np.sin(angles), 0 * angles, -np.cos(angles)])
    return Rotation.from_euler("z", -heading_deg, degrees=True).apply(when_northward)


def adjusted(*days):
    """Returns the adjustment, and each day's soundings before it and after it."""
    sampler, before, after = Sampler(per_second=250), [], []
    for day in days:
        for soundings in day.soundings():
            sampler.add_placed(soundings)
    found = adjustment_of(sampler.soundings(np.eye(3, 4)), Settings(), ignore_progress)
    for day in days:
        lines = list(day.soundings())
        before.append(np.concatenate([each.xyz for each in lines]))
        for soundings in lines:
            found.corrections.apply_to_placed(soundings)
        after.append(np.concatenate([each.xyz for each in lines]))
    return found, before, after


def errors(xyz, bed=rolling):
    return xyz[:, 2] - bed(xyz[:, 0], xyz[:, 1])


def test_a_file_with_a_wandering_gps_a_poor_compass_and_a_crooked_head_becomes_sharp():
    found, (before,), (after,) = adjusted(Day(wander_m=1, deviation_deg=4, roll_deg=1.5))
    assert errors(before).std() > 0.25
    assert errors(after).std() < 0.04
    assert found.corrections.biases_deg[0] == pytest.approx(-1.5, abs=0.05)
    assert found.after_m < 0.03 < 0.3 < found.before_m


def test_the_stated_drift_is_what_was_applied_even_if_a_knot_moves_few_soundings():
    times_s = np.concatenate([np.linspace(7.9, 32.1, 100), np.linspace(103.9, 120, 100)])
    rows = np.zeros(len(times_s), SOUNDING)
    rows["time_s"] = times_s
    drift = NavigationDrift(BeamSample(rows, None, np.eye(3, 4), False, True))
    knots_s = [0, 8, 16, 24, 32, 40, 96, 104, 112, 120, 128]
    east_m = [9, 1, 0.5, 0, -1, -9, 9, 1, 0, 1, 9]
    table = drift.table(np.concatenate([east_m, np.zeros(drift.size - len(east_m))]))
    corrections = NavigationCorrections(drift=tuple(map(tuple, table)))
    assert corrections.shifts_m(times_s)[:, 0] == pytest.approx(np.interp(times_s, knots_s, east_m))
    assert Adjustment(corrections).parts == {"Position": "up to 1.10 m"}
    # Soundings just beyond the sample keep the drift of its end.
    assert corrections.shifts_m(np.array([2.0, 38.0]))[:, 0] == pytest.approx([1.1, -1.1])


def test_the_outer_beams_show_a_wrong_speed_of_sound():
    found, (before,), (after,) = adjusted(Day(speed_percent=1.5))
    assert found.corrections.sound_speed_percent == pytest.approx(-1.5, abs=0.15)
    assert np.abs(errors(after)).mean() < 0.03 < 0.08 < np.abs(errors(before)).mean()


def test_a_survey_with_no_fault_is_left_as_it_was():
    found, (before,), (after,) = adjusted(Day())
    assert "No correction" in found.refusal
    assert np.array_equal(before, after)


def test_over_a_level_bed_only_the_roll_is_corrected():
    day = Day(level, wander_m=1, deviation_deg=4, roll_deg=1.5)
    found, _, (after,) = adjusted(day)
    assert list(found.parts) == ["Mount"]
    assert found.corrections.biases_deg == pytest.approx((-1.5, 0, 0), abs=0.02)
    assert errors(after, level).std() < 0.02


def test_lines_that_hardly_overlap_are_not_adjusted():
    day = Day(spacing_m=45, has_crossings=False, wander_m=1, roll_deg=1.5)
    found, before, after = adjusted(day)
    assert found.refusal
    assert np.array_equal(before, after)
    with pytest.raises(NoOverlapError):
        adjusted(replace(day, spacing_m=60))


def test_dredging_between_two_days_is_not_adjusted_away():
    first = Day(wander_m=0.7, roll_deg=1)
    found, _, after = adjusted(first, replace(first, bed=dredged, start_s=DAY_S))
    assert "dredging" in found.notes[0]
    for points, bed in zip(after, (rolling, dredged), strict=True):
        assert abs(errors(points, bed).mean()) < 0.02
        assert errors(points, bed).std() < 0.03


def test_a_bed_that_is_higher_all_over_on_the_second_day_stays_higher():
    found, _, after = adjusted(Day(roll_deg=1), Day(roll_deg=1, start_s=DAY_S, too_high_m=0.3))
    assert "Day 2 lies 0.30 m higher" in found.notes[0]
    assert [errors(each).mean() for each in after] == pytest.approx([0, 0.3], abs=0.01)
