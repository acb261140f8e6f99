"""Install the command with pip, and survey with it far from the checkout: `make try-pip`."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from .desktop import ROOT, without_our_environment

_JOB = """
import importlib.util, sys, rossurface
from rossurface_plugin.doctor import Severity
from rossurface_plugin.doctor import check_packages
from support.scene import check_against_the_scene
assert rossurface.__file__.startswith(sys.prefix) and not importlib.util.find_spec("qgis")
assert check_packages().severity is Severity.GOOD, check_packages()
check_against_the_scene("lake.tif", 5000)
result = rossurface.process("survey/survey", "survey/survey.tlog", profile="sea-bed")
result.write("a.laz", "a.gpkg")
"""


def main() -> None:
    environment = without_our_environment(os.environ)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        python, command = (str(folder / "venv" / "bin" / each) for each in ("python", "rossurface"))

        def run(*words: str | Path, **variables: str) -> str:
            return subprocess.check_output(
                words, cwd=folder, env=environment | variables, text=True
            )

        pip = [python, "-m", "pip", "--quiet", "--disable-pip-version-check"]
        run(sys.executable, "-m", "venv", "venv")
        run("git", "clone", "--quiet", ROOT, "clone")  # so that no old build can help
        run(*pip, "wheel", "--no-deps", "./clone")
        run(*pip, "install", "--no-compile", next(folder.glob("*.whl")))
        output = run(command, "simulate", "--record", "survey", "--duration", "40")
        job = next(line for line in output.splitlines() if line.startswith("rossurface process"))
        for source in ("the wheel", "git"):
            if source == "git":
                run(*pip, "install", "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}")
            run(command, *shlex.split(job.partition(" --out ")[0])[1:], "--out", "lake.tif")
            run(python, "-c", _JOB, PYTHONPATH=str(ROOT / "tests"))
            (folder / "lake.tif").unlink()
            print(f"Installed from {source}, the command builds the simulator's bed.", flush=True)


if __name__ == "__main__":
    main()
