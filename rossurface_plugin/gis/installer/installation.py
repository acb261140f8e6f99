"""Runs pip in the background, first to choose the releases and then to install them."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from urllib.parse import quote

from qgis.core import QgsNetworkAccessManager
from qgis.PyQt.QtCore import QObject, QProcess, pyqtSignal
from qgis.PyQt.QtNetwork import QNetworkProxy

from ...dependencies import pip_steps
from ...dependencies.folder import PackageFolder
from ...dependencies.interpreter import child_variables
from ...dependencies.requirements import needs
from ...disk import scratch_folder
from ..child_process import end_quietly, start_python
from ..translation import tr

_REMEDIES = {
    "no python": tr("QGIS's Python could not be started. Repair or reinstall QGIS."),
    "no pip": tr("QGIS's Python has no pip. Install python3-pip in the same way as QGIS."),
    "old pip": tr("QGIS's pip is too old. Update it to 22.2 or later."),
    "disk": tr("The disk is full. Free 2 GB and try again."),
    "permission": tr("The QGIS profile folder is not writable. Check its permissions."),
    "certificate": tr(
        "The certificate of the package index is not trusted. Check this computer's date, sign in "
        "to the network if needed, or try another network."
    ),
    "network": tr(
        "The package index cannot be reached. Connect to the internet, or check the proxy in "
        "Settings ▸ Options ▸ Network, and try again."
    ),
    "conflict": tr(
        "The packages do not work with the numpy of this QGIS. Try another QGIS release."
    ),
    "no wheel": tr("A package is not available for this computer. See the Details tab."),
    "": tr("pip failed. See the Details tab."),
}


class Installation(QObject):
    said = pyqtSignal(str)  # a line of pip's output
    advanced = pyqtSignal(str, int, int)  # a text, steps done, and all steps (0 if unknown)
    failed = pyqtSignal(str)
    done = pyqtSignal(bool)  # whether the packages can be used with no restart

    def __init__(self, parent: QObject, packages: PackageFolder) -> None:
        super().__init__(parent)
        self._packages, self._output, self._steps, self._begun = packages, "", 0, 0
        self._then: Callable[[], None] = self._fetch
        self._scratch: ExitStack | None = None
        self._process = process = QProcess(self)
        process.setProcessChannelMode(QProcess.ProcessChannelMode.MergedChannels)
        process.readyRead.connect(self._read)
        process.finished.connect(self._handle_exit)
        process.errorOccurred.connect(self._handle_error)

    @property
    def is_running(self) -> bool:
        return self._scratch is not None

    def start(self) -> None:
        self._attempt(self._plan)

    def stop(self) -> None:
        end_quietly(self._process)
        if self._scratch:
            self._packages.discard_draft()
            self._scratch.close()
        self._scratch = None

    def _plan(self) -> None:
        self._packages.discard_draft()
        self._packages.path.parent.mkdir(parents=True, exist_ok=True)
        # The system's temporary folder may be in memory, and too small for pip.
        self._scratch = ExitStack()
        folder = self._scratch.enter_context(scratch_folder(self._packages.path.parent))
        self._report, self._steps = folder / "plan.json", 0
        self.advanced.emit(tr("Finding releases that work with this QGIS…"), 0, 0)
        self._run(pip_steps.plan_arguments(needs(), self._report), self._fetch)

    def _fetch(self) -> None:
        if not (plan := pip_steps.read_plan(self._report)):
            self._fail(tr("pip found nothing to install. Repair or reinstall QGIS."))
            return
        self._steps, self._begun = len(plan) + 1, 0
        self._run(pip_steps.fetch_arguments(plan, self._packages.draft), self._finish)

    def _finish(self) -> None:
        is_usable = self._packages.accept_draft()
        self.stop()
        self.done.emit(is_usable)

    def _run(self, arguments: list[str], then: Callable[[], None]) -> None:
        self._then, self._output, scratch = then, "", str(self._report.parent)
        variables = child_variables(without=[self._packages.path]) | _proxy_variables()
        variables |= {"TMPDIR": scratch, "PIP_REQUIRE_VIRTUALENV": "0"}
        self._process.setWorkingDirectory(scratch)
        start_python(self._process, arguments, variables)

    def _read(self) -> None:
        while self._process.canReadLine():
            line = bytes(self._process.readLine()).decode(errors="replace").rstrip()
            self._output += f"{line}\n"
            self.said.emit(line)
            if name := pip_steps.package_in(line):
                self._begun += 1
                text = tr("Downloading {name}…") if self._steps else tr("Checking {name}…")
                self.advanced.emit(text.format(name=name), self._begun - 1, self._steps)
            elif line.startswith("Installing collected"):
                self.advanced.emit(tr("Unpacking…"), self._steps - 1, self._steps)

    def _handle_exit(self, code: int, status: object) -> None:
        self._read()
        if code or status != QProcess.ExitStatus.NormalExit:
            self._fail(_REMEDIES[pip_steps.cause_of(self._output)])
        else:
            self._attempt(self._then)

    def _attempt(self, step: Callable[[], None]) -> None:
        try:
            step()
        except (OSError, ValueError) as error:
            self.said.emit(str(error))
            cause = pip_steps.cause_of(str(error))
            self._fail(_REMEDIES[cause] if cause else str(error))

    def _handle_error(self, error: object) -> None:
        if error == QProcess.ProcessError.FailedToStart:  # other errors also emit `finished`
            self.said.emit(self._process.errorString())
            self._fail(_REMEDIES["no python"])

    def _fail(self, problem: str) -> None:
        self.stop()
        self.failed.emit(problem)


def _proxy_variables() -> dict[str, str]:
    proxy, kinds = QgsNetworkAccessManager.instance().fallbackProxy(), QNetworkProxy.ProxyType
    if proxy.type() not in (kinds.HttpProxy, kinds.HttpCachingProxy):
        return {}
    login = (
        f"{quote(proxy.user(), safe='')}:{quote(proxy.password(), safe='')}@"
        if proxy.user()
        else ""
    )
    return {"PIP_PROXY": f"http://{login}{proxy.hostName()}:{proxy.port()}"}
