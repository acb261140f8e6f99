import subprocess
import sys

from tools.desktop import ROOT

_HEAD = "from rossurface_plugin.kernel import kernel\n"


def test_a_cached_kernel_follows_a_change_in_a_file_that_it_calls(tmp_path):
    (tmp_path / "outer.py").write_text(
        f"{_HEAD}from middle import twice\n@kernel\ndef total():\n    return twice() + 1\n"
    )
    (tmp_path / "middle.py").write_text(
        f"{_HEAD}from inner import base\n@kernel\ndef twice():\n    return 2 * base()\n"
    )
    script = f"import sys; sys.path += [{str(ROOT)!r}]; import outer; print(outer.total())"
    totals = []
    for base in (10, 200):
        (tmp_path / "inner.py").write_text(f"{_HEAD}@kernel\ndef base():\n    return {base}\n")
        totals.append(int(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)))
    assert totals == [21, 401]
    assert list(tmp_path.glob("__pycache__/outer*.nbi"))


def test_a_reloaded_file_keeps_its_kernels_unless_it_has_changed(tmp_path):
    script = f"""
import importlib, pathlib, sys
sys.path += [{str(ROOT)!r}]
found = []
for value in (1, 1, 20):
    text = {_HEAD!r} + f"@kernel\\ndef value():\\n    return {{value}}\\n"
    pathlib.Path("own.py").write_text(text)
    for name in ("own", "rossurface_plugin.kernel"):
        sys.modules.pop(name, None)
    importlib.invalidate_caches()
    found.append(importlib.import_module("own").value)
print(found[0] is found[1], found[2]())
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path) == b"True 20\n"
