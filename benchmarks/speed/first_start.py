"""The compiling after an installation, and the kernels that it leaves for their first use."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import rossurface_plugin

from .figure import Figures, aside

_PACKAGE = Path(rossurface_plugin.__file__).parent


def first_start(folder: Path) -> Figures:
    command = [sys.executable, "-m", "rossurface_plugin.cli", "precompile"]
    with subprocess.Popen(command, env=os.environ | {"NUMBA_CACHE_DIR": str(folder)}) as run:
        _, status, usage = os.wait4(run.pid, 0)
    assert status == 0
    yield aside("`precompile` with an empty cache", f"{usage.ru_utime + usage.ru_stime:.0f} s")
    kernels, left = _kernels(), kernels_left(folder)
    yield aside(f"… kernels left, of {len(kernels)}", ", ".join(left) or "none")


def kernels_left(cache: Path) -> list[str]:
    """numba names each index after its kernel."""
    indexes = " ".join(path.name for path in cache.rglob("*.nbi"))
    return [name for name in _kernels() if f"{name}-" not in indexes and f"{name}_" not in indexes]


def _kernels() -> list[str]:
    return [
        ".".join([*path.relative_to(_PACKAGE).with_suffix("").parts, node.name])
        for path in sorted(_PACKAGE.rglob("*.py"))
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.FunctionDef)
        and any(ast.unparse(each).endswith("kernel") for each in node.decorator_list)
    ]
