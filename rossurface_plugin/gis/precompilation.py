"""Compiles the kernels after an installation, in a process of its own, and shows the progress."""

import os
import re
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsMessageLog
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QObject, QProcess
from qgis.PyQt.QtWidgets import QProgressBar

from ..dependencies.interpreter import child_variables
from ..kernel_cache import is_precompiled
from . import NAME
from .child_process import end_quietly, start_python
from .translation import tr
from .work_folder import work_folder

_PACKAGE = Path(__file__).parents[1]
_COMMAND = ["-m", f"{_PACKAGE.name}.cli", "precompile", "--steps"]
_BAR_PIXELS = 140


class Precompilation(QObject):
    """If it fails or is ended, each kernel is still compiled when it is first used."""

    def __init__(self, message_bar: Any) -> None:
        super().__init__()
        self._message_bar, self._opened = message_bar, ExitStack()
        self._item: Any = None
        self._bar: Any = None
        self._process = process = QProcess(self)
        process.readyReadStandardOutput.connect(self._read)
        process.finished.connect(self._finish)
        process.errorOccurred.connect(self._handle_error)

    @property
    def is_running(self) -> bool:
        return bool(self._process.state() != QProcess.ProcessState.NotRunning)

    def start_if_needed(self) -> None:
        if os.environ.get("ROSSURFACE_PRECOMPILE") == "off" or is_precompiled():
            return
        with suppress(OSError):
            folder = str(self._opened.enter_context(work_folder("samples-")))
            self._show()
            variables = child_variables(first=[_PACKAGE.parent]) | {"TMPDIR": folder}
            start_python(self._process, _COMMAND, variables)

    def close(self) -> None:
        end_quietly(self._process)
        self._opened.close()
        if self._item is not None and not sip.isdeleted(self._item):
            self._message_bar.popWidget(self._item)
        self._item = None

    def _show(self) -> None:
        text = tr("Compiling for this computer, only this once. You can work meanwhile.")
        self._item = self._message_bar.createMessage(NAME, text)
        self._bar = QProgressBar(self._item)
        self._bar.setRange(0, 0)
        self._bar.setFormat(tr("Step {n} of {steps}").format(n="%v", steps="%m"))
        self._bar.setFixedWidth(_BAR_PIXELS)
        self._item.layout().addWidget(self._bar)
        self._message_bar.pushWidget(self._item, Qgis.MessageLevel.Info, 0)

    def _read(self) -> None:
        while self._process.canReadLine():
            step = re.match(rb"(\d+)/(\d+)", bytes(self._process.readLine()))
            if step and not sip.isdeleted(self._bar):  # the user may have closed the message
                self._bar.setRange(0, int(step[2]))
                self._bar.setValue(int(step[1]))

    def _handle_error(self, error: object) -> None:
        if error == QProcess.ProcessError.FailedToStart:  # other errors also emit `finished`
            self._finish(1)

    def _finish(self, code: int, *_: object) -> None:
        if code:
            report = bytes(self._process.readAllStandardError()).decode(errors="replace")
            report = report or self._process.errorString()
            QgsMessageLog.logMessage(report, NAME, Qgis.MessageLevel.Warning)
        self.close()
