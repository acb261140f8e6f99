import numpy as np
import pytest

from rossurface_plugin.quality.crossings import PassLog
from rossurface_plugin.settings.orders import ORDERS

LANES = [((0, 0), (0, 80), 0.0), ((12, 80), (12, 0), 0.1), ((24, 0), (24, 80), 0.2)]
CROSS_LINE = ((50, 40), (-25, 40), -0.5)


def crossings_of(lines, **how):
    """Each line is sounded 16 m wide, and reads too high by its third value."""
    log, time_s = PassLog(**how), 1.8e9
    for start, end, bias_m in lines:
        ahead = np.subtract(end, start) / (length_m := np.hypot(*np.subtract(end, start)))
        for along_m in np.arange(0, length_m, 0.5):
            place, time_s = start + along_m * ahead, time_s + 0.25
            swath = place + np.linspace(-7.9, 7.9, 32)[:, None] * (ahead[1], -ahead[0])
            points = np.column_stack([swath, np.full(32, bias_m - 20)])
            log.add(points, np.full(32, time_s), 1.0, tuple(place))
        time_s += 30
    return log.crossings()


@pytest.mark.parametrize("lines", [[*LANES, CROSS_LINE], [CROSS_LINE, *LANES]])
def test_a_cross_line_is_set_against_each_main_line_whichever_came_first(lines):
    found = crossings_of(lines)
    assert (len(found.lines.cross_lines), len(found.lines.crossings)) == (1, 3)
    assert set(found.crossing.values_m.round(6)) == {-0.5, -0.6, -0.7}
    assert len(found.crossing) == 3 * 16 * 16
    assert set(found.overlapping.values_m.round(6)) == {0.1}
    # At 20 m, √2 times the limit is 0.41 m for Special Order and 0.80 m for 1a.
    assert found.crossing.share_within(ORDERS["special"], 0.0) == 0
    assert found.crossing.share_within(ORDERS["1a"], 0.0) == 1


def test_the_turn_between_two_lanes_is_no_cross_line():
    found = crossings_of([((0, 0), (0, 80), 0), ((-2, 79), (32, 79), 0), ((30, 80), (30, 0), 0)])
    assert len(found.lines.crossings) == len(found.crossing) == 0 < len(found.overlapping)


def test_a_large_survey_is_sampled_and_says_so():
    found = crossings_of([*LANES, CROSS_LINE], most_rows=1500)
    assert found.one_cell_in > 1
    assert len(found.crossing) * found.one_cell_in == pytest.approx(768, rel=0.25)
    assert found.crossing.figures_m["mean"] == pytest.approx(-0.6, abs=0.02)


def test_soundings_with_no_times_have_no_lines():
    log = PassLog()
    log.add(np.zeros((5, 3)), np.full(5, np.nan), 1.0, None)
    assert log.crossings() is None
