"""Check the plugin against PyQt6, without a QGIS built on it: `make try-qt6`.

It loads each form, looks up each Qt name, and checks that each QGIS enum is scoped. Qt 5 and 6
cannot share a process, so this script runs itself a second time.
"""

import ast
import importlib
import io
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
_QT_MODULES = ("QtCore", "QtGui", "QtNetwork", "QtWidgets", "QtXml")
_QGIS_MODULES = ("core", "gui", "_3d")
_MOVED_TO_GUI = ("QAction", "QActionGroup", "QShortcut")  # qgis.PyQt offers them in both


def main() -> None:
    folder = ROOT / ".conda" / "qt6"
    if not folder.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--root-user-action=ignore"]
        subprocess.run([*pip, "--target", str(folder), "PyQt6"], check=True)
    problems = list(_unscoped_enums())
    qgis_own = {name for name in _methods("qgis", _QGIS_MODULES) if not name.endswith("_")}
    variables = {"PYTHONPATH": str(folder), "QT_QPA_PLATFORM": "offscreen", "QT_PLUGIN_PATH": ""}
    variables["LD_LIBRARY_PATH"] = f"{folder}/PyQt6/Qt6/lib:{sys.prefix}/lib"
    second = subprocess.run(
        [sys.executable, __file__, "second"],
        input=json.dumps(sorted(_methods("PyQt5", _QT_MODULES) - qgis_own)),
        env=os.environ | variables,
        text=True,
    )
    sys.exit("\n".join(problems) or second.returncode)


def _under_qt6() -> None:
    from PyQt6 import QtCore, QtWidgets, uic

    application = QtWidgets.QApplication([])
    forms = sorted(ROOT.glob("ui/*.ui"))
    for form in forms:
        uic.loadUi(io.StringIO(_with_plain_widgets(form.read_text("utf-8"))))
    gone, problems, count = set(json.load(sys.stdin)) - _methods("PyQt6", _QT_MODULES), [], 0
    for place, module, names in _uses("qgis.PyQt."):
        module = "QtGui" if names[0] in _MOVED_TO_GUI else module.rpartition(".")[2]
        count += 1
        if _look_up(f"PyQt6.{module}", names) is None:
            problems.append(f"{place}: PyQt6 has no {'.'.join(names)}")
    for path, tree in _trees():
        calls = (node.func for node in ast.walk(tree) if isinstance(node, ast.Call))
        for call in calls:
            if isinstance(call, ast.Attribute) and call.attr in gone:
                problems.append(f"{path}:{call.lineno}: PyQt6 has no method {call.attr}")
    print(f"PyQt {QtCore.PYQT_VERSION_STR}: {len(forms)} forms, and {count} uses of Qt's names.")
    application.quit()
    sys.exit("\n".join(problems) or 0)


def _with_plain_widgets(form: str) -> str:
    """Replaces each QGIS widget with the Qt widget that it extends."""
    for custom, plain in re.findall(r"<class>(\w+)</class>\s*<extends>(\w+)<", form):
        form = form.replace(f'class="{custom}"', f'class="{plain}"')
    return form


def _unscoped_enums() -> Iterator[str]:
    for place, module, names in _uses("qgis."):
        if len(names) > 1 and not module.startswith("qgis.PyQt"):
            value, owner = _look_up(module, names), _look_up(module, names[:-1])
            is_member = isinstance(value, Enum | int) and type(value) not in (int, bool)
            if is_member and type(value) is not owner:
                yield f"{place}: {'.'.join(names)} must name its enum, {type(value).__name__}"


def _look_up(module: str, names: list[str]) -> Any:
    found: Any = importlib.import_module(module)
    for name in names:
        found = getattr(found, name, None)
    return found


def _methods(package: str, names: tuple[str, ...]) -> set[str]:
    modules = (importlib.import_module(f"{package}.{name}") for name in names)
    classes = (each for module in modules for each in vars(module).values())
    members = (name for each in classes if isinstance(each, type) for name in vars(each))
    return {name for name in members if name[0].islower()}


def _trees() -> Iterator[tuple[Path, ast.Module]]:
    for path in sorted(ROOT.glob("rossurface_plugin/gis/**/*.py")):
        yield path.relative_to(ROOT), ast.parse(path.read_text("utf-8"))


def _uses(prefix: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each dotted name that starts with something imported from such a module."""
    for path, tree in _trees():
        imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
        homes = {alias.name: node.module or "" for node in imports for alias in node.names}
        for node in ast.walk(tree):
            if isinstance(node, ast.Name | ast.Attribute):
                names = ast.unparse(node).split(".")
                is_plain = all(map(str.isidentifier, names))
                if is_plain and homes.get(names[0], "").startswith(prefix):
                    yield f"{path}:{node.lineno}", homes[names[0]], names


if __name__ == "__main__":
    if sys.argv[1:]:
        _under_qt6()
    else:
        main()
