"""The arguments for pip, and the reading of its output.

Told to install into a folder, pip ignores what Python has, and would bring another numpy. Told to
install anywhere else, it removes what it upgrades. So it first only plans, beside QGIS's packages,
and then fetches exactly that plan.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from pathlib import Path

from .requirements import Requirement, version_of

# QGIS has these loaded, or is built against them.
QGIS_OWN = ("numpy", "gdal", "pyqt5", "pyqt5-sip", "pyqt6", "pyqt6-sip", "sip")

_INSTALL = ["-m", "pip", "install", "--only-binary=:all:", "--no-input", "--no-user"]
_INSTALL += ["--progress-bar=off", "--no-color", "--disable-pip-version-check", "--retries=2"]
_CAUSES = {
    "no pip": r"No module named '?pip",
    "old pip": r"no such option",
    "disk": r"No space left|not enough space|Disk quota",
    "permission": r"Permission denied|Access is denied|Read-only file system",
    "certificate": r"CERTIFICATE_VERIFY_FAILED|SSLError|ssl module .* not available",
    "network": r"ConnectionError|ProxyError|Timeout|timed out|connection broken|Connection refused",
    "conflict": r"ResolutionImpossible|conflicting dependencies",
    "no wheel": r"No matching distribution",
}


def plan_arguments(wanted: Iterable[Requirement], report: Path) -> list[str]:
    pins = [f"{name}=={version}" for name in QGIS_OWN if (version := version_of(name))]
    (held := report.with_name("held.txt")).write_text("\n".join(pins), "utf-8")
    options = ["--dry-run", "--report", str(report), "--constraint", str(held)]
    return [*_INSTALL, *options, *map(str, wanted)]


def read_plan(report: Path) -> list[str]:
    """Returns each package as `name==version`. Raises ValueError if one is QGIS's own."""
    planned = [each["metadata"] for each in json.loads(report.read_text("utf-8"))["install"]]
    for each in planned:
        if each["name"].lower().replace("_", "-") in QGIS_OWN:
            raise ValueError(f"pip would replace QGIS's own {each['name']}.")
    return [f"{each['name']}=={each['version']}" for each in planned]


def fetch_arguments(plan: Iterable[str], folder: Path) -> list[str]:
    return [*_INSTALL, "--no-deps", "--no-compile", "--target", str(folder), *plan]


def package_in(line: str) -> str:
    """Returns the package that this line of pip's output starts to fetch, if any."""
    found = re.match(r"Collecting ([\w.-]+)|Processing .*?([\w.]+)-\d[^/\\]*\.whl", line)
    return (found[1] or found[2]) if found else ""


def cause_of(output: str) -> str:
    """Returns the first key of `_CAUSES` that matches: offline, pip also reports no wheel."""
    return next((cause for cause, words in _CAUSES.items() if re.search(words, output)), "")
