"""The Quality page: compliance with the IHO order, the objects, and the report."""

import time
from pathlib import Path
from typing import Any

from qgis.core import QgsCoordinateReferenceSystem, QgsProject, QgsRectangle, QgsReferencedRectangle
from qgis.PyQt.QtCore import QUrl, pyqtSignal
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import QHeaderView, QTreeWidgetItem, QWidget

from ...formatting import share_text
from ...quality import Findings
from ...quality.bed_object import UnconfirmedReason
from ...quality.compliance import CheckOutcome, ComplianceResult
from ...quality.object_files import object_rows, write_objects
from ...settings.orders import ENOUGH_SHARE, ENOUGH_SOUNDINGS
from ...survey.coverage.shares import overall
from ..extents import in_crs
from ..quality.reporter import Reporter
from ..quality.watch import QualityWatch
from ..tasks.controller import Controller
from ..tasks.job import attempt
from ..translation import tr
from . import dialogs
from .export_layers import why_not_write
from .form import Form
from .pages import EDGE, EMPTY, ENOUGH, SHORT, load_form, show_text

_AROUND_M, _MOST_ROWS = 12.0, 5000
_SHARE_TEXTS = (
    tr("{share} meet the vertical limit"),
    tr("{share} meet the horizontal limit"),
    tr("{share} hold {n} soundings or more"),
)
_REASONS = {
    UnconfirmedReason.THIN: tr("it is thin, so it may be a pile or a fish."),
    UnconfirmedReason.DROPPED: tr("the spike filter left it out of the surface."),
    UnconfirmedReason.ONE_LINE: tr("only one survey line crossed it. It is in the surface."),
}


class QualityPage(QWidget):
    failed = pyqtSignal(str)
    saved = pyqtSignal(str)

    def __init__(
        self, canvas: Any, controller: Controller, watch: QualityWatch, form: Form, view_form: Form
    ) -> None:
        super().__init__()
        load_form("quality_page", self, reportButton="mActionNewReport.svg")
        self._canvas, self._controller, self.watch = canvas, controller, watch
        self.reporter = Reporter(controller)
        self._listed: Findings | None = None
        form.add_rows(self.choicesLayout, "Quality")
        self.objectList.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.objectList.itemClicked.connect(self._zoom)
        self.objectList.itemActivated.connect(self._zoom)
        self.showButton.clicked.connect(lambda: view_form.fill({"look": "order"}))
        self.saveButton.clicked.connect(self._save_objects)
        self.reportButton.clicked.connect(self._report)
        self.reporter.failed.connect(self.failed)
        self.reporter.written.connect(self._open)
        for source in (controller, watch, self.reporter):
            source.changed.connect(self._refresh)
        self._list(None)
        self._refresh()

    def close(self) -> None:
        self.watch.close()
        self.reporter.close()

    def showEvent(self, _: Any) -> None:
        self.watch.is_wanted = True

    def hideEvent(self, _: Any) -> None:
        self.watch.is_wanted = False

    def _refresh(self) -> None:
        findings, status = self.watch.findings, self._controller.status
        is_floor = self._controller.has_surface and not (status and status.is_volume)
        self.showButton.setEnabled(is_floor)
        self.reportButton.setEnabled(is_floor and not self.reporter.is_busy)
        self.reportButton.setText(tr("Writing…") if self.reporter.is_busy else tr("Report…"))
        self.saveButton.setEnabled(bool(findings and findings.search.objects))
        if findings is not self._listed:
            self._list(findings)
        show_text(self.noteLabel, self._note())
        self._show_shares(findings)

    def _note(self) -> str:
        findings, status = self.watch.findings, self._controller.status
        if not self._controller.has_surface:
            return tr("There is no surface yet. A surface is checked while this page is open.")
        if findings is None:
            return self.watch.problem or tr("Checking…")
        if (found := findings.conformance).both is None:
            return found.line
        note = tr("{cells:,} measured cells were checked.")
        if found.is_within_areas:
            note = tr("{cells:,} measured cells in the areas were checked.")
        notes = [note.format(cells=found.cells)]
        if self._controller.is_running:  # a large survey is checked only now and then
            notes.append(tr("The last check was at {time}.").format(time=self._listed_at))
        if status and status.is_thinned:
            notes.append(tr("This surface is thinned, but the report uses every message."))
        if findings.inputs.water_level_m is None:
            notes.append(tr("There is no water level, so the limits for depth 0 are used."))
        if (covered := findings.covered) and covered.gaps and _lacks_coverage(findings):
            advice = tr("To close these gaps, set Gap size to {m:.3g} m and plan the infill.")
            notes.append(advice.format(m=covered.gap_m))
        return " ".join(notes)

    def _show_shares(self, findings: Findings | None) -> None:
        found = findings.conformance if findings and findings.conformance.cells else None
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
            text = tr("{share} measured · gaps of {m:.3g} m or wider: {n:,}")
            text = text.format(share=share_text(share), m=covered.gap_m, n=len(covered.gaps))
            is_good = not (covered.gaps or _lacks_coverage(findings))
            _fill(self.coveredBar, share, text, is_good)

    def _list(self, findings: Findings | None) -> None:
        self._listed, rows = findings, object_rows(findings) if findings else []
        self._listed_at = time.strftime("%H:%M:%S")
        is_wet = not findings or findings.inputs.water_level_m is not None
        top = tr("Least depth") if is_wet else tr("Top")
        scrolled = self.objectList.verticalScrollBar().value()
        self.objectList.clear()
        self.objectList.setHeaderLabels([tr("No."), top, tr("Height"), tr("Size")])
        for row in rows[:_MOST_ROWS]:
            mark = " ?" if row["reason"] else " †" if row["echo_above_m"] else ""
            texts = (
                f"{row['number']}{mark}",
                f"{row['least_depth_m' if is_wet else 'top_m']:.2f} m",
                f"{row['height_m']:.1f} m",
                f"{row['length_m']:.1f} × {row['width_m']:.1f} m",
            )
            item = QTreeWidgetItem(self.objectList, texts)
            for column in range(len(texts)):
                item.setToolTip(column, _explanation(row))
        self.objectList.verticalScrollBar().setValue(scrolled)
        self.strayLabel.setVisible(any(row["echo_above_m"] for row in rows))
        unconfirmed = len(findings.search.unconfirmed) if findings else 0
        self.unconfirmedLabel.setVisible(unconfirmed > 0)
        heading = tr("Objects found: {n:,}") if findings else tr("Objects")
        if unconfirmed:
            heading = tr("Objects: {n:,}, and {more:,} unconfirmed")
        self.objectsLabel.setText(heading.format(n=len(rows) - unconfirmed, more=unconfirmed))

    def _zoom(self, item: Any) -> None:
        if (findings := self._listed) is None or findings.inputs.crs.is_engineering:
            return
        found = findings.search.objects[self.objectList.indexOfTopLevelItem(item)]
        crs = QgsCoordinateReferenceSystem(findings.inputs.crs.to_wkt())
        area = QgsReferencedRectangle(QgsRectangle(*found.bounds).buffered(_AROUND_M), crs)
        if (extent := in_crs(area, self._canvas.mapSettings().destinationCrs())) is not None:
            self._canvas.setExtent(extent)
            self._canvas.refresh()

    def _save_objects(self) -> None:
        kinds = {"GeoJSON (*.geojson)": "geojson", f"{tr('Table')} (*.csv)": "csv"}
        findings = self.watch.findings
        if findings and (path := dialogs.choose_target(self, tr("Save the objects"), kinds)):
            if not (problem := why_not_write(path, self._controller, self.watch.chosen.layer)):
                _, problem = attempt(lambda: write_objects(findings, path))
            self.failed.emit(problem)
            if not problem:
                self.saved.emit(str(path))

    def _report(self) -> None:
        kinds = {f"{tr('Web page')} (*.html)": "html"}
        if path := dialogs.choose_target(self, tr("Write the report"), kinds):
            self.reporter.write(path, self.watch.chosen.areas, QgsProject.instance().title())

    def _open(self, path: Path) -> None:
        self.saved.emit(str(path))
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(path)))


def _explanation(row: dict[str, Any]) -> str:
    if row["reason"]:
        return tr("Unconfirmed: {reason}").format(reason=_REASONS[UnconfirmedReason(row["reason"])])
    stray = tr("An echo {m:.1f} m above it was left out. That may be a fish or a mast.")
    return stray.format(m=row["echo_above_m"]) if row["echo_above_m"] else ""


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
