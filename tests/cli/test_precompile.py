import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from rossurface_plugin import kernel_cache
from rossurface_plugin.cli import _sample_jobs, main

# It stands in for the command, and goes on only when the bar has shown its first step.
IN_QGIS = """
import sys
from qgis.core import QgsApplication
from qgis.gui import QgsMessageBar
from qgis.PyQt.QtWidgets import QProgressBar
from rossurface_plugin.gis import own_folder, precompilation as module

application = QgsApplication([], True, sys.argv[1])
module.is_precompiled = lambda: False
module._COMMAND = ["-c", "print('2/9'); input()"]
work = module.Precompilation(messages := QgsMessageBar())
work.start_if_needed()
bar = messages.currentItem().findChild(QProgressBar)
while (bar.value(), bar.maximum()) != (2, 9):
    assert work.is_running
    application.processEvents()
work._process.write(b"\\n")
while work.is_running:
    application.processEvents()
print(len(messages.items()), [each for each in own_folder().glob("samples-*") if each.is_dir()])
"""


def test_every_sample_runs_once_even_if_one_fails(tmp_path, monkeypatch):
    def broken(_):
        raise ValueError("no font")

    ran = []
    monkeypatch.setattr(os, "nice", lambda _: None)
    monkeypatch.setattr(kernel_cache, "_mark", lambda: tmp_path / "mark")
    monkeypatch.setattr(_sample_jobs, "SAMPLE_JOBS", (broken, ran.append))
    first, second = (CliRunner().invoke(main, ["precompile", "--steps"]) for _ in range(2))
    assert first.exit_code == 1 and first.output.startswith("1/2\n2/2\n")
    assert "broken (ValueError('no font'))" in first.output
    assert (second.output, len(ran)) == ("The code is already compiled.\n", 1)
    assert not ran[0].exists()


def test_only_a_change_of_a_file_with_kernels_calls_for_compiling_again(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "_PACKAGE", tmp_path)
    (tmp_path / "fast.py").write_bytes(b"@fused_kernel\r\ndef add(): ...")
    mark = kernel_cache._mark()
    (tmp_path / "plain.py").write_text("def add(): ...")
    assert kernel_cache._mark() == mark
    os.utime(tmp_path / "fast.py", (0, 0))
    assert kernel_cache._mark() != mark


@pytest.mark.parametrize("name", ["multibeam", "planning", "other_estimators"])
def test_the_quick_samples_run(tmp_path, name):
    """`make env` runs them all."""
    getattr(_sample_jobs, name)(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} & {".tif", ".waypoints"}


def test_qgis_shows_the_progress_of_its_own_process_and_tidies_up(tmp_path):
    variables = os.environ | {"QT_QPA_PLATFORM": "offscreen", "ROSSURFACE_PRECOMPILE": ""}
    command = [sys.executable, "-c", IN_QGIS, str(tmp_path)]
    # With no desktop, the profile's folder is the working folder.
    run = subprocess.run(
        command, cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=120
    )
    assert run.stdout == "0 []\n", run.stderr
