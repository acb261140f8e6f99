"""The dock's settings, as a QGIS profile holds them."""

from pathlib import Path

from rossurface_plugin.settings import Settings, View
from rossurface_plugin.survey.settings import COVERAGE_SPECS, CoverageSettings, PlanSettings

FORMAT_1 = Path(__file__).parents[1] / "data" / "profile-format-1.ini"


def test_every_remembered_setting_still_has_its_name_and_its_spelling():
    stores = {}
    for line in FORMAT_1.read_text().splitlines()[1:]:
        key, _, text = line.partition("=")
        store, name = key.split("\\")
        stores.setdefault(store, {})[name] = text.strip('"')
    plan = stores["plan_v1"]
    coverage = {name: plan.pop(name) for name in COVERAGE_SPECS if name in plan}
    assert Settings(**stores["settings_v1"]).lever_frd == (0.4, 0, 0.6)
    assert View(**stores["view_v1"]).exaggeration == 3
    assert (PlanSettings(**plan).spacing_m, CoverageSettings(**coverage).soundings) == (12, 8)
