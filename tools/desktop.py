"""Start the real QGIS desktop with the plugin: `python -m tools.desktop demo|open`."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PLUGIN = "rossurface"

_ENABLED_INI = f"\n[PythonPlugins]\n{PLUGIN}=true\n"
_PROFILE_INI = """[core]
httpsfeedqgisorg\\disabled=true

[fonts]
downloadMissingFonts=false

[plugin-manager]
automatically-check-for-updates=false
"""


def main(mode: str) -> int:
    if mode == "open":
        return subprocess.call(qgis_command(ROOT / ".qgis"))
    headless = not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    folder = ROOT / "demo"
    folder.mkdir(exist_ok=True)
    log = folder / "qgis.log"
    ending = "It takes about three minutes." if headless else "Quit QGIS to end it."
    print(f"Surveying a simulated lake in QGIS. {ending}", flush=True)
    with scratch_profiles() as profiles:
        arguments = {"folder": str(folder), "quit": headless}
        status = run_script("tools.demo:survey", arguments, profiles, log, headless)
    if status:
        print(f"{log.read_text()[-3000:]}\nThe demo failed: see {log}.", file=sys.stderr)
    elif headless:
        print("The surface and the screenshots are in demo/:")
        print(*sorted([*folder.glob("*.tif"), *folder.glob("*.png")]), sep="\n")
    return status


@contextmanager
def scratch_profiles() -> Iterator[Path]:
    (ROOT / ".qgis").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=ROOT / ".qgis") as folder:
        yield Path(folder)


def qgis_command(profiles: Path, is_linked: bool = True) -> list[str]:
    """Returns the command for QGIS with its own profile. `is_linked` installs this checkout."""
    profile = profiles / "profiles" / "default"
    if is_linked:
        link = profile / "python" / "plugins" / PLUGIN
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(ROOT)
    if not (ini := profile / "QGIS" / "QGIS3.ini").exists():
        ini.parent.mkdir(parents=True, exist_ok=True)
        ini.write_text(_PROFILE_INI + (_ENABLED_INI if is_linked else ""))
    return ["qgis", "--noversioncheck", "--nologo", "--profiles-path", str(profiles)]


def run_script(
    script: str,
    arguments: Mapping[str, object],
    profiles: Path,
    log: Path,
    headless: bool = True,
    screen: str = "1600x1000",
    bare: Path | None = None,
    timeout_s: float = 400,
) -> int:
    """Run `module:generator` inside QGIS (see `driver`), and return QGIS's exit status.

    `bare` is another conda environment, whose QGIS is run with no plugin.
    """
    with running_qgis(script, arguments, profiles, log, headless, screen, bare) as qgis:
        return qgis.wait(timeout=timeout_s if headless else None)


@contextmanager
def running_qgis(
    script: str,
    arguments: Mapping[str, object],
    profiles: Path,
    log: Path,
    headless: bool = True,
    screen: str = "1600x1000",
    bare: Path | None = None,
) -> Iterator[subprocess.Popen[bytes]]:
    """Starts QGIS on the script, and kills it at the end of the block if it is still running."""
    order: dict[str, object] = {"script": script, "arguments": arguments, "root": str(ROOT)}
    order["watchdog_s"] = 45 if headless else 0
    environment = os.environ | {"ROSSURFACE_SCRIPT": json.dumps(order), "PYTHONFAULTHANDLER": "1"}
    # On quitting, QGIS asks about layers in the temporary folder, where a checkout may well be.
    (scratch := profiles / "tmp").mkdir(exist_ok=True)
    environment["TMPDIR"] = str(scratch)
    environment["ROSSURFACE_RECORDINGS"] = str(profiles / "recordings")
    command = [*qgis_command(profiles, not bare), "--code", str(ROOT / "tools" / "startup.py")]
    if bare:
        environment = without_our_environment(environment) | {"ROSSURFACE_ENV": str(bare)}
        command.insert(0, str(ROOT / "tools" / "in-env"))
    with ExitStack() as stack:
        output = stack.enter_context(log.open("w"))
        if headless:
            environment |= {"LIBGL_ALWAYS_SOFTWARE": "1", "QT_QPA_PLATFORM": "xcb"}
            environment["DISPLAY"] = stack.enter_context(virtual_display(screen))
        streams: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": output, "stderr": output}
        qgis = stack.enter_context(
            subprocess.Popen(command, env=environment, start_new_session=True, **streams)
        )
        try:
            yield qgis
        finally:
            with suppress(ProcessLookupError):
                os.killpg(qgis.pid, signal.SIGKILL)  # also ends the simulator that QGIS started


def without_our_environment(variables: Mapping[str, str]) -> dict[str, str]:
    ours = os.environ["CONDA_PREFIX"]
    path = [each for each in variables["PATH"].split(os.pathsep) if not each.startswith(ours)]
    others = {name: value for name, value in variables.items() if ours not in value}
    return others | {"PATH": os.pathsep.join(path)}


@contextmanager
def virtual_display(screen: str) -> Iterator[str]:
    keymaps = next(Path(sys.prefix, "share").glob("xkeyboard-config*"))
    command = [shutil.which("Xvfb") or "Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
    command += ["-screen", "0", f"{screen}x24", "-xkbdir", str(keymaps)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            number = server.stdout.readline().decode().strip() if server.stdout else ""
            if not number:
                raise RuntimeError(f"Xvfb did not start: {' '.join(command)}")
            yield f":{number}"
        finally:
            server.terminate()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        sys.exit(main(sys.argv[1]))
