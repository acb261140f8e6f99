"""One run of pip, which plans and then fetches, while QGIS stays responsive."""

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
    "no python": tr("QGIS's Python could not be started: repair or reinstall QGIS."),
    "no pip": tr("QGIS's Python has no pip: install python3-pip with what installed QGIS."),
    "old pip": tr("QGIS's pip is too old: update it to 22.2 or later."),
    "disk": tr("The disk is full: free 2 GB, and try again."),
    "permission": tr("The profile's folder cannot be written to: check its permissions."),
    "certificate": tr(
        "The package index's certificate is not trusted: check this computer's date, sign in to "
        "the network if it asks for that, or try another network."
    ),
    "network": tr(
        "The package index cannot be reached: connect to the internet, or check the proxy in "
        "Settings ▸ Options ▸ Network, and try again."
    ),
    "conflict": tr("No set of the packages suits this QGIS's numpy: try another release of QGIS."),
    "no wheel": tr(
        "A package has no build for this computer and this Python: the details name it."
    ),
    "": tr("pip failed: the details say why."),
}


class Installation(QObject):
    said = pyqtSignal(str)  # a line of pip's
    advanced = pyqtSignal(str, int, int)  # what goes on, and steps done of how many; 0 if unknown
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
        process.finished.connect(self._go_on)
        process.errorOccurred.connect(self._see_error)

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
        # Beside their folder, as a temporary folder in memory may be too small for pip.
        self._scratch = ExitStack()
        folder = self._scratch.enter_context(scratch_folder(self._packages.path.parent))
        self._report, self._steps = folder / "plan.json", 0
        self.advanced.emit(tr("Finding releases that suit this QGIS…"), 0, 0)
        self._run(pip_steps.plan_arguments(needs(), self._report), self._fetch)

    def _fetch(self) -> None:
        if not (plan := pip_steps.read_plan(self._report)):
            self._fail(tr("pip finds nothing to add: repair or reinstall QGIS's own packages."))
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
                text = tr("Fetching {name}…") if self._steps else tr("Looking at {name}…")
                self.advanced.emit(text.format(name=name), self._begun - 1, self._steps)
            elif line.startswith("Installing collected"):
                self.advanced.emit(tr("Unpacking…"), self._steps - 1, self._steps)

    def _go_on(self, code: int, status: object) -> None:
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

    def _see_error(self, error: object) -> None:
        if error == QProcess.ProcessError.FailedToStart:  # after any other, it also finishes
            self.said.emit(self._process.errorString())
            self._fail(_REMEDIES["no python"])

    def _fail(self, problem: str) -> None:
        self.stop()
        self.failed.emit(problem)


def _proxy_variables() -> dict[str, str]:
    """QGIS's own proxy, which pip would not know of."""
    proxy, kinds = QgsNetworkAccessManager.instance().fallbackProxy(), QNetworkProxy.ProxyType
    if proxy.type() not in (kinds.HttpProxy, kinds.HttpCachingProxy):
        return {}
    login = f"{quote(proxy.user(), safe='')}:{quote(proxy.password(), safe='')}@"
    return {"PIP_PROXY": f"http://{login * bool(proxy.user())}{proxy.hostName()}:{proxy.port()}"}
