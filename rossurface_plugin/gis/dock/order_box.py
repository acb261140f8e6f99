"""How much of the surface meets the IHO order."""

import time
from typing import Any

from qgis.PyQt.QtWidgets import QProgressBar, QWidget

from ...formatting import share_text
from ...quality import Findings
from ...quality.checks import CheckOutcome
from ...quality.compliance import ComplianceResult
from ...settings.orders import ENOUGH_SHARE, ENOUGH_SOUNDINGS
from ...survey.coverage.shares import overall
from ..quality.watch import QualityWatch
from ..shown_unit import shown_unit
from ..tasks.controller import Controller
from ..translation import tr
from .form import Form
from .pages import EDGE, EMPTY, ENOUGH, SHORT, button, column, note, show_text

_SHARE_TEXTS = (
    tr("{share} meet the vertical limit"),
    tr("{share} meet the horizontal limit"),
    tr("{share} hold {n} soundings or more"),
)


class OrderBox(QWidget):
    def __init__(
        self, controller: Controller, watch: QualityWatch, form: Form, view_form: Form
    ) -> None:
        super().__init__()
        self._controller, self.watch = controller, watch
        self._shown: Findings | None = None
        self._shown_at = ""
        bars = [QProgressBar() for _ in range(4)]
        for bar in bars:
            bar.setMaximum(1000)
            bar.setMaximumHeight(20)
        self.verticalBar, self.horizontalBar, self.denseBar, self.coveredBar = bars
        self.noteLabel = note()
        self.showButton = button(
            tr("Show on the map"), tr("Colour each cell by whether it meets the IHO order.")
        )
        column(self, form.rows("order"), self.showButton, *bars, self.noteLabel)
        self.showButton.clicked.connect(lambda: view_form.fill({"look": "order"}))
        controller.changed.connect(self._refresh)
        watch.changed.connect(self._refresh)
        self._refresh()

    def showEvent(self, _: Any) -> None:
        self.watch.viewers.add(self)

    def hideEvent(self, _: Any) -> None:
        self.watch.viewers.discard(self)

    def _refresh(self) -> None:
        findings, status = self.watch.findings, self._controller.status
        is_floor = self._controller.has_surface and not (status and status.is_volume)
        self.showButton.setEnabled(is_floor)
        if findings is not self._shown:
            self._shown, self._shown_at = findings, time.strftime("%H:%M:%S")
        show_text(self.noteLabel, self._note())
        self._show_shares(findings)

    def _note(self) -> str:
        findings, status = self.watch.findings, self._controller.status
        if not self._controller.has_surface:
            return tr("There is no surface yet. A surface is checked while this page is open.")
        if findings is None:
            return self.watch.problem or tr("Checking…")
        if not findings.inputs.is_graded:
            return tr("Dry ground is not graded. To grade it, choose another order.")
        if (found := findings.conformance).both is None:
            return found.line
        checked = tr("{cells:,} measured cells were checked.")
        if found.is_within_areas:
            checked = tr("{cells:,} measured cells in the areas were checked.")
        notes = [checked.format(cells=found.cells)]
        if self._controller.is_running:  # a large survey is checked only now and then
            notes.append(tr("The last check was at {time}.").format(time=self._shown_at))
        if status and status.is_thinned:
            notes.append(tr("This surface is thinned, but the report uses every message."))
        if findings.inputs.water_level_m is None:
            notes.append(tr("There is no water level, so the limits for depth 0 are used."))
        if (covered := findings.covered) and covered.gaps and _lacks_coverage(findings):
            advice = tr("To close these gaps, plan the infill with a Gap size of {m:.3g} m.")
            notes.append(advice.format(m=covered.gap_m))
        return " ".join(notes)

    def _show_shares(self, findings: Findings | None) -> None:
        found = findings.conformance if findings and findings.conformance.cells else None
        found = found if found and found.is_graded else None
        shares = (found.vertical, found.horizontal, found.dense) if found else (None,) * 3
        bars = self.verticalBar, self.horizontalBar, self.denseBar
        for bar, share, text in zip(bars, shares, _SHARE_TEXTS, strict=True):
            bar.setVisible(isinstance(share, float))
            if isinstance(share, float):
                text = text.format(share=share_text(share), n=ENOUGH_SOUNDINGS)
                _fill(bar, share, text, is_good=share >= ENOUGH_SHARE)
        self.coveredBar.setVisible(bool(findings and findings.covered))
        if findings and (covered := findings.covered):
            share = overall(covered.areas).measured
            text = tr("{share} measured · gaps of {size} or wider: {n:,}")
            size = f"{shown_unit().length(covered.gap_m):.3g} {shown_unit().symbol}"
            text = text.format(share=share_text(share), size=size, n=len(covered.gaps))
            is_good = not (covered.gaps or _lacks_coverage(findings))
            _fill(self.coveredBar, share, text, is_good)


def _lacks_coverage(findings: Findings) -> bool:
    """Whether the report's coverage check fails. It may count smaller gaps than the Plan page."""
    checks = ComplianceResult.on(findings).checks
    return any(each.name == "Coverage" and each.result is CheckOutcome.FAILED for each in checks)


def _fill(bar: Any, share: float, text: str, is_good: bool) -> None:
    bar.setValue(int(share * bar.maximum()))
    bar.setFormat(text)
    bar.setStyleSheet(
        f"QProgressBar {{ border: 1px solid {EDGE}; background: {EMPTY}; color: black; "
        f"text-align: center }}"
        f"QProgressBar::chunk {{ background: {ENOUGH if is_good else SHORT} }}"
    )
