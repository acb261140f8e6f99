"""One QGIS that runs the scripts of many tests, because a start takes several seconds."""

import json
import re
import shutil
import subprocess
import time
from contextlib import ExitStack, suppress

from tools.desktop import qgis_command, running_qgis, scratch_profiles

_FAULT = r"Traceback|\w{32}\.tif.*dfMax"  # the second is GDAL's, of the map's raster
_UNUSED_PLUGINS = "grassprovider=false\nMetaSearch=false\ndb_manager=false\n"
_LONGEST_SCRIPT_S = 600


class SharedDesktop:
    """Its counterpart inside QGIS is `script_runner.serve`."""

    def __init__(self):
        self._opened, self._profiles, self._qgis = ExitStack(), None, None
        self._is_open = False  # the last script left QGIS running

    def run(self, folder, script, exit_status=None, **arguments):
        """Give an `exit_status` if QGIS is to end with the script.

        The same test's next script then starts a new QGIS with the same profile.
        """
        was_open, self._is_open = self._is_open, False
        if not was_open:
            self._start()
        assert self._is_running(), f"QGIS ended after the last script.\n{self._log.read()[:6000]}"
        order = {"script": f"support.{script}", "quits": exit_status is not None}
        order["arguments"] = {"folder": str(folder), **arguments}
        (answer := self._profiles / "answer").unlink(missing_ok=True)
        (folder / "finished").unlink(missing_ok=True)
        self._qgis.stdin.write(json.dumps(order).encode() + b"\n")
        self._qgis.stdin.flush()
        deadline_s = time.monotonic() + _LONGEST_SCRIPT_S
        while self._is_running() and not answer.exists() and time.monotonic() < deadline_s:
            time.sleep(0.05)

        status, log = self._qgis.poll(), self._log.read()
        (folder / "qgis.log").write_text(log)
        with suppress(FileNotFoundError):
            shutil.move(self._profiles / "failure.png", folder)
        self._is_open = answer.exists()
        if not self._is_open:
            self._process.close()
            assert status is not None, f"The script did not end.\n{log[:6000]}"
        assert status == exit_status, log[:6000]
        assert not re.search(_FAULT, log), log[:6000]
        assert (folder / "finished").exists()
        stored = self._profiles.glob("profiles/default/rossurface/**/*.*")
        own = (path for path in stored if not {"cache", "jobs"} & {*path.parts[-3:]})
        return sorted(path for path in own if path.suffix != ".qml")

    def end_test(self):
        """The next test finds none of the plugin's files."""
        if self._is_open:
            for name in ("profiles/default/rossurface", "recordings"):
                with suppress(FileNotFoundError):
                    shutil.rmtree(self._profiles / name)
        else:
            self._opened.close()
            self._profiles = None

    def quit(self):
        with self._opened:
            if self._is_open:
                self._qgis.stdin.close()
                with suppress(subprocess.TimeoutExpired):
                    self._qgis.wait(_LONGEST_SCRIPT_S)
                log = self._log.read()
                assert self._qgis.poll() == 0 and not re.search(_FAULT, log), log[:6000]

    def _is_running(self):
        return self._qgis.poll() is None

    def _start(self):
        if self._profiles is None:
            self._profiles = self._opened.enter_context(scratch_profiles())
            qgis_command(self._profiles)
            with (self._profiles / "profiles/default/QGIS/QGIS3.ini").open("a") as ini:
                ini.write(_UNUSED_PLUGINS)
        profiles, log = self._profiles, self._profiles / "qgis.log"
        script, arguments = "support.script_runner:serve", {"folder": str(profiles)}
        self._process = self._opened.enter_context(ExitStack())
        self._qgis = self._process.enter_context(
            running_qgis(script, arguments, profiles, log, screen="1280x800")
        )
        self._log = self._process.enter_context(log.open(errors="replace"))
