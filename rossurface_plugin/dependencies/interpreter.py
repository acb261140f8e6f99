"""Starting a child Python like this one. Inside QGIS, `sys.executable` may be QGIS itself."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection
from pathlib import Path


def find_python() -> str:
    """Returns its path, or an empty string. A Python on the PATH may be another version."""
    beside = Path(sys.executable).parent
    if Path(sys.executable).name.lower().startswith("python") and Path(sys.executable).is_file():
        return sys.executable
    # Windows keeps it in the prefix, Linux in its bin, and a macOS bundle near QGIS's program.
    folders = [Path(sys.exec_prefix), Path(sys.exec_prefix, "bin"), beside, beside / "bin"]
    names = ["python{}.{}".format(*sys.version_info), "python.exe", "python3", "python"]
    paths = (folder / name for name in names for folder in folders)
    return next((str(path) for path in paths if path.is_file() and os.access(path, os.X_OK)), "")


def child_variables(first: Collection[Path] = (), without: Collection[Path] = ()) -> dict[str, str]:
    """Returns the environment variables that give the child this Python's packages."""
    folders = [*map(str, first), *(each for each in sys.path if each and Path(each) not in without)]
    variables = {"PYTHONPATH": os.pathsep.join(folders), "PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}
    if sys.prefix == sys.base_prefix == sys.exec_prefix:  # a bundled one cannot tell where it is
        variables["PYTHONHOME"] = sys.prefix
    return variables
