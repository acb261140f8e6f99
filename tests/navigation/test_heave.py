import numpy as np
import pytest

from rossurface_plugin.navigation.heave import Heave


@pytest.mark.parametrize("bias", [0, 0.05])
def test_waves_are_followed_and_a_bias_in_the_velocity_is_not(bias):
    times, heave = np.arange(0, 200, 0.1), Heave()
    found = [heave.update(time, 0.3 * 1.6 * np.cos(1.6 * time + 1) + bias)[0] for time in times]
    errors = np.abs(found - 0.3 * np.sin(1.6 * times + 1))
    assert errors[times > 80].max() < 0.04


def test_a_gap_or_an_old_sample_is_not_integrated():
    heave = Heave()
    heave.update(10.0, 1.0)
    assert heave.update(9.9, 1.0) is None
    assert heave.update(70.0, 1.0)[0] == 0


def test_what_is_missed_after_a_gap_is_stated():
    random, times = np.random.default_rng(0), np.r_[0:40:0.1, 45:60:0.1]
    errors, stated = [], []
    for period_s, phase in zip(random.uniform(2, 5, 60), random.uniform(0, 7, 60), strict=True):
        heave, rate = Heave(), 2 * np.pi / period_s
        for time in times:
            found, _ = heave.update(time, 0.3 * rate * np.cos(rate * time + phase))
            errors.append(found - 0.3 * np.sin(rate * time + phase))
            stated.append(heave.missed_m)
    errors, stated = (np.reshape(each, (60, -1)) for each in (errors, stated))
    settling = (times >= 45) & (times < 50)
    assert np.mean((np.abs(errors) <= 1.96 * stated)[:, settling]) >= 0.95
    assert stated[:, -1].max() < 0.03
