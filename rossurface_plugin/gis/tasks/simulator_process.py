"""Runs the simulator in its own process, so that a busy GUI does not delay the vehicle."""

import json
from pathlib import Path

from qgis.core import Qgis, QgsMessageLog
from qgis.PyQt.QtCore import QObject, QProcess, pyqtSignal

from ...dependencies.interpreter import child_variables
from .. import NAME
from ..child_process import end_quietly, start_python
from ..translation import tr

_PACKAGE = Path(__file__).parents[2]


class SimulatorProcess(QObject):
    ready = pyqtSignal(dict)  # the settings that connect to it, as texts
    failed = pyqtSignal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._problem = ""
        self._process = process = QProcess(self)
        process.setWorkingDirectory(str(_PACKAGE.parent))
        process.readyReadStandardOutput.connect(self._read)
        process.finished.connect(self._report_exit)
        process.errorOccurred.connect(self._handle_error)

    def start(self, label: str, speed: float) -> None:
        self._problem = ""
        arguments = ["-m", f"{_PACKAGE.name}.simulator.child", label, str(speed)]
        start_python(self._process, arguments, child_variables(first=[_PACKAGE.parent]))

    def stop(self) -> None:
        end_quietly(self._process)

    def _read(self) -> None:
        while self._process.canReadLine():
            if (line := bytes(self._process.readLine())).startswith(b"{"):
                message = json.loads(line)
                self._problem = message.get("problem", "")
                if "settings" in message:
                    self.ready.emit(message["settings"])

    def _handle_error(self, error: object) -> None:
        if error == QProcess.ProcessError.FailedToStart:  # other errors also emit `finished`
            self._report_exit()

    def _report_exit(self, *_: object) -> None:
        report = bytes(self._process.readAllStandardError()).decode(errors="replace")
        QgsMessageLog.logMessage(
            report or self._process.errorString(), NAME, Qgis.MessageLevel.Info
        )
        self.failed.emit(
            self._problem
            or tr("The simulator has stopped. See the QGIS message log for the cause.")
        )
