import ast
import configparser
import json
import subprocess
import sys
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import numpy as np
import pytest

from rossurface_plugin import __version__
from rossurface_plugin.dependencies import pip_steps
from rossurface_plugin.dependencies.folder import PackageFolder
from rossurface_plugin.dependencies.interpreter import find_python
from rossurface_plugin.dependencies.requirements import Requirement, needs, unmet
from tools import plugin_zip

PACKAGE = Path(__file__).parents[2] / "rossurface_plugin"


@pytest.mark.parametrize(
    ("found", "is_met"),
    [("2.1", True), ("2.10.0rc1", True), ("2.0.9", False), ("3.0", False), ("", False)],
)
def test_versions_compare_as_numbers(found, is_met):
    assert Requirement("a", ">=2.1.0,<3", found).is_met is is_met


def test_the_projects_requirements_are_understood():
    assert unmet() == []


@pytest.fixture(scope="module")
def imported_modules():
    names = set()
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                names |= {each.name for each in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names |= {f"{node.module}.{each.name}" for each in node.names}
    return names


def test_all_that_is_imported_is_declared(imported_modules):
    modules = {name.partition(".")[0] for name in imported_modules}
    modules -= {*sys.stdlib_module_names, "qgis", "osgeo"}  # QGIS brings these two
    providers = packages_distributions()
    imported = {providers[module][0].lower().replace("_", "-") for module in modules}
    assert imported - {need.name for need in needs()} == set()


def test_no_private_part_of_a_library_is_imported_without_a_reason(imported_modules):
    private = {name for name in imported_modules if "._" in name and "qgis._3d" not in name}
    assert private == {"rasterio._env"}  # see wheels.py. qgis._3d is the public name of QGIS's 3D


def test_a_plan_that_would_replace_numpy_is_refused(tmp_path):
    report = tmp_path / "plan.json"
    pip_steps.plan_arguments([], report)
    assert f"numpy=={np.__version__}" in (tmp_path / "held.txt").read_text()
    report.write_text(json.dumps({"install": [{"metadata": {"name": "NumPy", "version": "9"}}]}))
    with pytest.raises(ValueError, match="QGIS's own NumPy"):
        pip_steps.read_plan(report)


def test_a_python_without_pip_is_recognised():
    said = subprocess.run([sys.executable, "-S", "-I", "-m", "pip"], capture_output=True, text=True)
    assert pip_steps.cause_of(said.stderr) == "no pip"


@pytest.mark.parametrize(
    ("program", "prefix", "python"),
    [
        ("bin/qgis-ltr-bin.exe", "apps/Python312", "apps/Python312/python.exe"),
        ("Contents/MacOS/QGIS", "Contents/MacOS", "Contents/MacOS/bin/python3"),
        ("Contents/MacOS/QGIS", "Contents/Frameworks", "Contents/MacOS/python"),
    ],
)
def test_python_is_found_where_qgis_is_the_executable(
    tmp_path, monkeypatch, program, prefix, python
):
    monkeypatch.setattr(sys, "executable", str(tmp_path / program))
    monkeypatch.setattr(sys, "exec_prefix", str(tmp_path / prefix))
    assert find_python() == ""
    (tmp_path / python).parent.mkdir(parents=True)
    (tmp_path / python).touch(0o755)
    assert find_python() == str(tmp_path / python)


def test_packages_that_are_loaded_are_swapped_only_after_a_restart(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    packages = PackageFolder(tmp_path)
    for release, is_usable in (("1", True), ("2", False)):
        packages.draft.mkdir()
        (packages.draft / "shelved.py").write_text(f"release = {release}")
        assert packages.accept_draft() is is_usable
        packages.put_on_path()
        assert __import__("shelved").release == 1
    del sys.modules["shelved"]
    (packages.draft / "left by a crash").mkdir(parents=True)
    packages.put_on_path()
    assert __import__("shelved").release == 2
    assert list(tmp_path.iterdir()) == [packages.path]
    del sys.modules["shelved"]


def test_the_installer_can_tell_an_old_python_that_it_is_too_old():
    names = "entry", "translation", "child_process", "__init__", "dock/pages", "installer/*"
    paths = [path for name in names for path in PACKAGE.glob(f"gis/{name}.py")]
    for path in (*paths, *PACKAGE.glob("dependencies/*.py")):
        ast.parse(path.read_text("utf-8"), feature_version=(3, 9))


def test_the_zip_keeps_the_repositorys_rules(tmp_path):
    with zipfile.ZipFile(plugin_zip.build(tmp_path, {"tracker": "https://example.org"})) as archive:
        names, metadata = archive.namelist(), configparser.ConfigParser()
        metadata.read_string(archive.read("rossurface/metadata.txt").decode())
    general = metadata["general"]
    assert (general["version"], general["tracker"]) == (__version__, "https://example.org")
    for name in ("__init__.py", "LICENSE", "pyproject.toml", "ui/dock.ui", general["icon"]):
        assert f"rossurface/{name}" in names
    assert {name.split("/")[0] for name in names} == {"rossurface"}
    assert not {Path(name).suffix for name in names} & {".pyc", ".nbc", ".nbi", ".so", ".dll"}
