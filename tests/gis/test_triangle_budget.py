import pytest

from rossurface_plugin.gis.view3d.triangle_budget import TriangleBudget


@pytest.mark.parametrize(
    ("triangle_s", "least", "most"),
    [(2e-8, 400_000, 400_000), (8e-7, 70_000, 165_000), (1e-5, 50_000, 50_000)],
)
def test_the_mesh_suits_the_computer_until_the_survey_rests(triangle_s, least, most):
    triangle_budget, now_s, shown = TriangleBudget(), 0.0, 400_000
    while now_s < 60:
        now_s += max(shown * triangle_s, 0.025)
        triangle_budget.note_growth(now_s)
        triangle_budget.tick(now_s, shown)
        shown = min(400_000, triangle_budget.triangles)
    assert least <= shown <= most
    for rested_s in range(1, 6):
        triangle_budget.tick(now_s + rested_s, shown)
    assert triangle_budget.triangles > 400_000


def test_a_view_that_opens_mid_survey_starts_coarse_and_a_quick_computer_soon_has_all():
    triangle_budget, shown, seen = TriangleBudget(), 0, []
    for now_s in (tick / 40 for tick in range(280)):
        triangle_budget.note_growth(now_s)
        triangle_budget.tick(now_s, shown)
        seen.append(shown := min(400_000, triangle_budget.triangles))
        assert not triangle_budget.is_spent
    assert (seen[0], seen[-1]) == (100_000, 400_000)
