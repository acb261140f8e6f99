import math

import numpy as np
import pytest

from rossurface_plugin.sensors.sines import sine_and_cosine


def test_they_agree_with_the_maths_library_over_several_turns():
    quarters = np.arange(-8, 9) * math.pi / 2
    for angle in [*np.random.default_rng(0).uniform(-13, 13, 2000), *quarters]:
        assert sine_and_cosine(angle) == pytest.approx(
            (math.sin(angle), math.cos(angle)), abs=2e-15
        )


def test_nadir_is_exact_and_no_angle_gives_no_direction():
    assert sine_and_cosine(0.0) == (0, 1)
    assert np.isnan([sine_and_cosine(math.nan), sine_and_cosine(math.inf)]).all()
