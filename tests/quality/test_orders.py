import numpy as np
import pytest

from rossurface_plugin.settings.orders import ORDERS
from rossurface_plugin.surface.grades import CellGrade, Marks


@pytest.mark.parametrize(
    ("name", "vertical_m", "horizontal_m"),
    [
        ("exclusive", 0.335, 1),
        ("special", 0.391, 2),
        ("1a", 0.721, 7),
        ("1b", 0.721, 7),
        ("2", 1.359, 24),
    ],
)
def test_the_limits_at_40_m(name, vertical_m, horizontal_m):
    assert ORDERS[name].vertical_m(40) == pytest.approx(vertical_m, abs=1e-3)
    assert ORDERS[name].horizontal_m(40) == pytest.approx(horizontal_m)


def test_a_cell_gets_the_worst_that_applies_and_never_passes_unknown():
    cells = [  # elevation, count, vertical, horizontal
        (25, 5, 0.38, 1.9),
        (25, 4, 0.38, 1.9),
        (25, 4, 0.38, 2.1),
        (25, 4, 0.40, 2.1),
        (25, 9, np.nan, np.nan),
        (np.nan,) * 4,
    ]
    grades = Marks.of(np.transpose(cells), ORDERS["special"], 65.0).grades
    np.testing.assert_equal(grades, [*CellGrade, CellGrade.VERTICAL, np.nan])
    assert Marks.of(np.transpose(cells), ORDERS["special"], None).grades[0] == CellGrade.VERTICAL
