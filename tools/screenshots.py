"""Take the manual's pictures in the real desktop: `python -m tools.screenshots [SCRIPT...]`."""

import shutil
import sys
from pathlib import Path

from PIL import Image

from .desktop import ROOT, run_script, scratch_profiles

_LAPTOP = "1366x768"
# Each script's generator, screen size, further arguments and pictures.
_SCRIPTS: dict[str, tuple[str, str, dict[str, object], tuple[str, ...]]] = {
    "tutorial": ("support.manual_scripts:tutorial", _LAPTOP, {}, ("plan", "gaps", "quality")),
    "cave": ("support.manual_scripts:cave", _LAPTOP, {}, ("cave",)),
    "helm": ("support.helm_scripts:manned_boat", _LAPTOP, {}, ("helm",)),
    "adjustment": ("support.adjustment_scripts:picture", _LAPTOP, {}, ("adjustment",)),
    "editor": ("support.manual_scripts:editor", _LAPTOP, {}, ("editor",)),
    "map": ("support.sheet_scripts:picture", _LAPTOP, {}, ("reservoir", "sheet")),
    "table": ("support.table_scripts:tables", _LAPTOP, {}, ("table",)),
    "dredging": ("support.volume_scripts:dredging", _LAPTOP, {}, ("volumes", "sections")),
    "ground": ("support.ground_scripts:trees", _LAPTOP, {}, ("ground",)),
    "terrain": (
        "support.terrain_tutorial_scripts:tutorial",
        _LAPTOP,
        {},
        ("check-points", "stockpile"),
    ),
    "demo": ("tools.demo:survey", "1600x1000", {"quit": True}, ("survey",)),
}


def main(names: list[str]) -> str | None:
    """Returns what went wrong."""
    if unknown := set(names) - set(_SCRIPTS):
        return f"There is no script {min(unknown)}: choose among {', '.join(_SCRIPTS)}."
    for name in names or _SCRIPTS:
        script, screen, more, pictures = _SCRIPTS[name]
        folder = ROOT / "build" / "screenshots" / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        log, arguments = folder / "qgis.log", {"folder": str(folder), **more}
        with scratch_profiles() as profiles:
            status = run_script(script, arguments, profiles, log, screen=screen, timeout_s=1800)
        if status or "Traceback" in log.read_text():
            return f"{log.read_text()[-3000:]}\nThe {name} failed: see {folder}."
        for picture in pictures:
            _shrink(folder / f"{picture}.png", ROOT / "docs" / "images" / f"{picture}.png")
    return None


def _shrink(source: Path, target: Path) -> None:
    with Image.open(source) as image:
        colours = image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3)
    colours.save(target, optimize=True)
    print(f"{target.relative_to(ROOT)}: {target.stat().st_size // 1000} kB", flush=True)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
