"""Prints docs/settings.md from the settings' declarations."""

from collections.abc import Iterator

from rossurface_plugin.cli.options import default_of
from rossurface_plugin.settings import PROFILES, SPECS, Settings, View
from rossurface_plugin.settings.charting import ChartSettings
from rossurface_plugin.settings.checking import CheckSettings
from rossurface_plugin.settings.export import ExportSettings
from rossurface_plugin.settings.merging import MergeSettings
from rossurface_plugin.settings.profiles import MOUNTS
from rossurface_plugin.settings.sheet import SheetSettings
from rossurface_plugin.settings.spec import Declared, Scope, specs_of
from rossurface_plugin.survey.settings import CoverageSettings, PlanSettings
from rossurface_plugin.volumes.settings import VolumeSettings

_INTRODUCTION = """# Settings

<!-- Written by `make docs` from the settings' declarations. -->

The dock and the command take the same settings. A flag overrides a [set-up file](files.md#set-ups).
Some values are [automatic](surveying.md#automatic-settings) until you give one.

- Changing a setting marked † rebuilds the surface. For a recording, the dock asks first.
- A setting marked ‡ [belongs to the site](jobs.md#the-vessel-and-the-site), and the next job
  begins without it.
- SD is a standard deviation.
"""


_PARTS: dict[str, tuple[type[Declared], ...]] = {
    "Surveying": (Settings,),
    "Planning": (PlanSettings, CoverageSettings),
    "Checking": (CheckSettings, ChartSettings),
    "Delivering": (ExportSettings, SheetSettings, VolumeSettings, MergeSettings),
    "Viewing": (View,),
}


def page() -> str:
    lines = [_INTRODUCTION, " · ".join(f"[{part}](#{part.lower()})" for part in _PARTS), ""]
    for part, groups in _PARTS.items():
        lines += [f"## {part}", ""]
        for declared in groups:
            lines += _tables(declared)
    lines += ["## Profiles", ""]
    lines += ["These apply if [a message states no limits](sensors.md#the-range-window).", ""]
    lines += ["| Profile | Nearest (m) | Farthest (m) |", "|---|---|---|"]
    lines += [f"| `{n}` | {p.nearest_m:g} | {p.farthest_m:g} |" for n, p in PROFILES.items()]
    lines += ["", "## Mount presets", "", "| Preset | Roll, pitch, yaw (°) |", "|---|---|"]
    lines += [f"| {name} | {SPECS['mount_deg'].show(mount)} |" for name, mount in MOUNTS.items()]
    return "\n".join([*lines, ""])


def _tables(declared: type[Declared]) -> Iterator[str]:
    specs = specs_of(declared)
    for group in dict.fromkeys(spec.group for spec in specs.values()):
        yield f"### {group}\n"
        yield "| In the dock | Flag | Values | Default | Meaning |\n|---|---|---|---|---|"
        for name in (name for name, spec in specs.items() if spec.group == group):
            spec = specs[name]
            label = f"{spec.label} ({spec.unit})" if spec.unit else spec.label
            label += " †" if spec.shapes_surface else ""
            label += " ‡" if Scope.SITE in spec.scope else ""
            default = default_of(name, declared)
            flag = f"`--{spec.flag}`" if spec.flag else ""
            yield f"| {' | '.join([label, flag, spec.kind.describe(), default, spec.help])} |"
        yield ""


if __name__ == "__main__":
    print(page(), end="")
