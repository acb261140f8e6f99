"""Install the zip as a user would, in a QGIS that has none of our packages: `make try-zip`."""

import shutil
import sys
from pathlib import Path

from . import plugin_zip
from .create_environment import create
from .desktop import ROOT, run_script, scratch_profiles

# Mesa stands in for a graphics driver. The rest is linked from conda's cache, where that has it.
_BESIDE_QGIS = ["sqlite>=3.45", "mesalib", "pip"]


def main(version: str) -> int:
    bare, folder = ROOT / ".conda" / f"bare-{version}", ROOT / "build" / f"try-zip-{version}"
    if not (bare / "bin" / "qgis").exists():
        python = ["python={}.{}".format(*sys.version_info)] if _is_ours(version) else []
        create(bare, [f"qgis={version}", *python, *_BESIDE_QGIS])
    shutil.rmtree(folder, ignore_errors=True)
    archive, before = plugin_zip.build(folder, {}), _python_packages(bare)
    with scratch_profiles() as profiles:
        for day, more in (("install", {"archive": str(archive)}), ("survey", {})):
            log, arguments = folder / f"{day}.log", {"folder": str(folder), **more}
            script = f"support.install_scripts:{day}"
            status = run_script(script, arguments, profiles, log, screen="1280x800", bare=bare)
            if status or "Traceback" in log.read_text():
                print(f"{log.read_text()[-4000:]}\nIt failed: see {folder}.", file=sys.stderr)
                return 1
    if _python_packages(bare) != before:
        print("QGIS's own packages were changed.", file=sys.stderr)
        return 1
    print(f"The zip surveys and exports in QGIS {version}. Screenshots are in {folder}.")
    return 0


def _is_ours(version: str) -> bool:
    return any(Path(sys.prefix, "conda-meta").glob(f"qgis-{version}.*"))


def _python_packages(prefix: Path) -> set[Path]:
    return set(prefix.glob("lib/python*/site-packages/*-info"))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
