"""The dialog of the Check links button."""

import html
from collections.abc import Sequence
from typing import Any

from qgis.PyQt.QtWidgets import QApplication, QDialog

from ...doctor import LISTEN_S, Check, Severity, conclusion, examine
from ...settings import Settings
from ..tasks.job import JobSlot
from ..translation import tr, without_flags
from .pages import load_form

_BADGES = {
    Severity.GOOD: (tr("OK"), "#2e7d32"),
    Severity.WARNING: (tr("Warning"), "#a86200"),
    Severity.FAULT: (tr("Fault"), "#c62828"),
}


class DoctorDialog(QDialog):
    """The dialog is modal, because it uses the ports that a survey needs."""

    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        load_form("doctor_dialog", self)
        self.checks: Sequence[Check] = ()
        self._job = JobSlot()
        self.progressBar.setRange(0, 0)
        self.againButton.clicked.connect(lambda: self.check(self._settings))
        self.copyButton.clicked.connect(self._copy)
        self.closeButton.clicked.connect(self.reject)

    def check(self, settings: Settings) -> None:
        self._settings, self.checks = settings, ()
        waiting = tr("Listening to the links for {seconds:g} s…").format(seconds=LISTEN_S)
        self.reportText.setPlainText(waiting)
        self._job.start(
            tr("Checking the links"),
            lambda job: examine(settings, cancelled=job.isCanceled),
            self._show,
        )
        self._refresh()
        self.open()

    def reject(self) -> None:
        self._job.abandon()
        super().reject()

    def _show(self, checks: Sequence[Check] | None, problem: str) -> None:
        self.checks = checks or ()
        rows = "".join(map(_row, self.checks))
        heading = html.escape(conclusion(checks) if checks else problem)
        table = f"<table cellpadding=4 cellspacing=3>{rows}</table>"
        self.reportText.setHtml(without_flags(f"<h3>{heading}</h3>{table}"))
        self._refresh()

    def _copy(self) -> None:
        lines = (f"{each.severity.value}: {each.subject}: {each.text}" for each in self.checks)
        QApplication.clipboard().setText(without_flags("\n".join(lines)))

    def _refresh(self) -> None:
        self.progressBar.setVisible(self._job.is_busy)
        self.againButton.setEnabled(not self._job.is_busy)
        self.copyButton.setEnabled(bool(self.checks))


def _row(check: Check) -> str:
    word, colour = _BADGES[check.severity]
    badge = f'<td bgcolor="{colour}" align="center"><b style="color: white">{word}</b></td>'
    return f"<tr>{badge}<td><b>{check.subject}</b></td><td>{html.escape(check.text)}</td></tr>"
