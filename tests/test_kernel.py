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
