"""The dock's settings, as a QGIS profile and a project hold them."""

from pathlib import Path
from xml.etree import ElementTree

from rossurface_plugin.settings import Settings, View
from rossurface_plugin.settings.migrations import remembered_in_format_1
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


def test_a_stored_project_still_gives_the_plan_its_site():
    project = ElementTree.parse(FORMAT_1.with_name("project-format-1.qgs"))
    site = {entry.tag: entry.text for entry in project.find("properties/rossurface/site_v1")}
    of_the_dock = {"area_layer", "only_selected", "surface"}
    plan = PlanSettings(**{name: site[name] for name in site.keys() - of_the_dock})
    assert (plan.launch, plan.depths, plan.level_m) == ((45.5, 10.65), "lake.tif", 65)


def test_only_what_was_changed_in_the_last_release_is_remembered():
    lines = (line.partition("=") for line in FORMAT_1.read_text().splitlines())
    old = {key[12:]: text.strip('"') for key, _, text in lines if key.startswith("settings_v1")}
    now = Settings(**remembered_in_format_1(old))
    assert (now.lever_frd, now.profile) == ((0.4, 0, 0.6), old["profile"])
    assert (now.mount_deg, now.range_m, now.memory, now.heave) == (None, None, 0, "auto")
    changed = remembered_in_format_1(old | {"mount_deg": "1,-89,0", "memory": "5"})
    assert (changed["mount_deg"], changed["memory"]) == ("1,-89,0", "5")


def test_the_settings_of_format_2_are_remembered_whole():
    lines = FORMAT_1.with_name("profile-format-2.ini").read_text().splitlines()[1:]
    pairs = (line.removeprefix("settings_v2\\").split("=", 1) for line in lines)
    stored = Settings(**{name: text.strip('"') for name, text in pairs})
    assert stored == Settings(profile="sea-bed", lever_frd="0.4,0,0.6", range_m="0.5,100")
