"""Plays a survey on an engine of its own, and judges what its overlaps tell."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ..engine import Engine
from ..errors import InputError
from ..events import Triple
from ..georeference import Soundings
from ..kernel import Floats
from ..navigation.rotations import euler, sensor_to_body
from ..progress import Progress, ignore_progress, part, stoppable
from ..session import SurveyProject
from ..settings import Settings
from .adjustment import Adjuster, Adjustment, adjust, with_angles_given
from .result import SET_UP, Calibration, Estimate
from .sampler import LONGEST_LAG_S, Sampler
from .soundings import BeamSample, turn

_NAMES, _UNITS = ("roll", "pitch", "yaw", "lag"), ("deg", "deg", "deg", "ms")
_TO_UNITS = np.array([*[math.degrees(1)] * 3, 1000])
# A value counts as revealed within the first, or within the second if it is clearly off.
_SURE, _USEFUL = np.array([0.4, 0.4, 0.4, 30]), np.array([1.2, 1.2, 1.2, 120])
_USEFUL_TO_ONE_BEAM = np.array([1.2, 1.2, 1.2, 400])  # whose lag may be a second or more
_LAG_ALONE = (
    "These lanes cannot tell a lag from a tilt forward or back, so the lag corrects both. It "
    "holds for about this speed and depth."
)
_COVERAGE = 2.5  # deviations to 95 %: more than 1.96, as each is itself an estimate
_LARGEST_TURN_DEG = 20
_WORST_REST = 0.03  # of the range
_PLAYING = 0.7  # of the progress


def calibrate(
    survey_project: SurveyProject,
    settings: Settings,
    progress: Progress = ignore_progress,
    cancelled: Callable[[], bool] = bool,
) -> Calibration:
    """`settings` are those that the survey ends with. The logbook is left as it is."""
    progress = stoppable(progress, cancelled)
    soundings, mount_deg, warnings = _sample(
        survey_project, settings, part(progress, 0, _PLAYING), cancelled
    )
    return judge(soundings, settings, mount_deg, warnings, part(progress, _PLAYING, 1))


def judge(
    soundings: BeamSample,
    settings: Settings,
    tested_deg: Triple,
    warnings: list[str],
    progress: Progress,
) -> Calibration:
    found, adjuster = adjust(soundings, part(progress, 0, 0.8))
    is_revealed = _is_revealed(found, adjuster)
    # To one beam, a tilt forward and a lag look alike. The lag is the likelier, and mends both.
    is_lag_sure = found.deviations[3] * _TO_UNITS[3] * _COVERAGE < _SURE[3]
    if is_lag_alone := soundings.is_single_beam and not (is_revealed[1] or is_lag_sure):
        found = with_angles_given(found, adjuster, ~is_revealed[:3], part(progress, 0.8, 1))
        is_revealed = _is_revealed(found, adjuster)
    _check_fit(found, soundings, settings)
    changes, within = found.correction * _TO_UNITS, found.deviations * _TO_UNITS * _COVERAGE
    if is_lag_alone and is_revealed[3]:
        warnings = [*warnings, _LAG_ALONE]
    correction = found.correction * is_revealed
    before_m, after_m = (adjuster.overlaps(each).mismatch_m for each in (np.zeros(4), correction))
    if is_revealed.all() and after_m > max(2 * found.rest_m, found.rest_m + 0.03):
        warnings = [
            *warnings,
            "Most of what is left is a drift of the height or the position, which no mount mends.",
        ]
    estimates = (
        Estimate(name, unit, round(float(change), 4), round(float(uncertainty), 4))
        if is_known
        else Estimate.unrevealed(name, unit, soundings.is_single_beam)
        for name, unit, change, uncertainty, is_known in zip(
            _NAMES, _UNITS, changes, within, is_revealed, strict=True
        )
    )
    mount_deg = _turned(tested_deg, correction)
    lag_ms = round(settings.lag_ms + changes[3], 1) + 0 if is_revealed[3] else settings.lag_ms
    return Calibration(
        settings,
        tested_deg,
        mount_deg,
        float(lag_ms),
        tuple(estimates),
        before_m,
        after_m,
        found.overlaps,
        tuple(warnings),
    )


def _is_revealed(found: Adjustment, adjuster: Adjuster) -> Any:
    changes, within = found.correction * _TO_UNITS, found.deviations * _TO_UNITS * _COVERAGE
    useful = _USEFUL_TO_ONE_BEAM if adjuster.is_given.any() else _USEFUL
    is_known = (within < _SURE) | ((within < useful) & (np.abs(changes) > 2 * within))
    return is_known & ~adjuster.is_held


def _sample(
    survey_project: SurveyProject,
    settings: Settings,
    progress: Progress,
    cancelled: Callable[[], bool],
) -> tuple[BeamSample, Triple, list[str]]:
    if settings.pose:
        raise InputError("A sensor at a fixed pose runs no lanes, so it cannot be calibrated.")
    # One outing has one mount, whatever was typed on the way. Another day's may have been moved.
    texts = {name: text for name, text in settings.as_text().items() if name in SET_UP}
    survey_project = survey_project.copy({} if survey_project.has_several else texts)
    engine, sampler, others = Engine(settings), Sampler(), 0

    def observe(soundings: Soundings) -> None:
        nonlocal others
        if all(getattr(engine.settings, name) == getattr(settings, name) for name in SET_UP):
            sampler.add(soundings)
        else:
            others += sum(ping.poses is not None for ping in soundings.messages)

    engine.consumers.append(observe)
    survey_project.play_into(engine, cancelled, progress)
    progress(1)
    engine.check_surface()
    mount_deg = settings.mount_deg or engine.in_force.mount_deg
    soundings = sampler.soundings(sensor_to_body(mount_deg, (0, 0, 0))[:, :3])
    if soundings is None:
        raise InputError(
            "No sounding was taken downward in the sensor's own frame. Tables, and clouds in a "
            "map frame, are placed already: their mount cannot be calibrated."
        )
    if soundings.is_single_beam and np.any(soundings.rows["xyz"][:, 1:]):
        raise InputError(
            "These Mount angles (--mount) do not look down, so are not the echo sounder's: start "
            "from 0,-90,0."
        )
    warnings = []
    if others:
        warnings.append(f"{others:,} messages had another mount or timing, and were left out.")
    if not np.any(soundings.rows["lag_gain"]):
        warnings.append(
            "The stamps are not on this clock, so the lag has no effect: set Time source "
            "(--time) to arrival."
        )
    return soundings, mount_deg, warnings


def _check_fit(found: Adjustment, soundings: BeamSample, settings: Settings) -> None:
    if (
        np.degrees(np.linalg.norm(found.correction[:3])) > _LARGEST_TURN_DEG
        or abs(settings.lag_ms / 1000 + found.correction[3]) > LONGEST_LAG_S
        or found.rest_m > max(_WORST_REST * soundings.range_m, 0.15)
    ):
        raise InputError(
            f"No small correction brings these lanes together ({found.rest_m:.2f} m are left): "
            "check that the mount is about right, and the lever arm and the clocks."
        )


def _turned(mount_deg: Triple, correction: Floats) -> Triple:
    if not np.any(correction[:3]):
        return mount_deg
    mount = Rotation.from_euler("ZYX", mount_deg[::-1], degrees=True)
    x, y, z, w = (Rotation.from_matrix(turn(correction)) * mount).as_quat()
    roll, pitch, yaw = (round(math.degrees(each), 3) + 0 for each in euler((w, x, y, z)))
    return roll, pitch, yaw
