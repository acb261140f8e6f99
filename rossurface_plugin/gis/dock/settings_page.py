"""The Settings page: the remaining groups of settings, and a search box."""

from collections.abc import Iterator

from qgis.gui import QgsFilterLineEdit
from qgis.PyQt.QtWidgets import QLabel, QVBoxLayout, QWidget

from ...settings import SPECS, Spec
from ..tasks.controller import Controller
from ..translation import tr, translated
from .pages import show_text
from .response_box import ResponseBox
from .settings_form import SettingsForm

_FIRST = ("Grid", "Heights", "Timing", "Sensor")  # most surveys need these
_ON_OTHER_PAGES = {
    "Survey": tr("Survey"),
    "Mount": tr("Mount"),
    "Quality": tr("Quality"),
    "Reference": tr("View"),
    "Recording": tr("Replay"),
}


class SettingsPage(QWidget):
    def __init__(self, controller: Controller, form: SettingsForm) -> None:
        super().__init__()
        self._form = form
        self.searchBox, self.noteLabel = QgsFilterLineEdit(), QLabel()
        self.searchBox.setShowSearchIcon(True)
        self.searchBox.setPlaceholderText(tr("Find a setting"))
        self.searchBox.textChanged.connect(self._search)
        self.noteLabel.setWordWrap(True)
        self.noteLabel.hide()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 6, 2, 0)
        layout.addWidget(self.searchBox)
        layout.addWidget(self.noteLabel)
        groups = dict.fromkeys([*_FIRST, *(spec.group for spec in SPECS.values())])
        form.add_folded(layout, [each for each in groups if each not in _ON_OTHER_PAGES])
        self.response_box = ResponseBox(controller, form)
        form.folds["Backscatter"].layout().addRow(self.response_box)
        layout.addStretch()

    def _search(self, text: str) -> None:
        wanted = text.strip().casefold()
        found = [spec for spec in SPECS.values() if wanted and wanted in _names_of(spec)]
        for group, fold in self._form.folds.items():
            is_found = any(spec.group == group for spec in found)
            fold.setCollapsed(not is_found)
            fold.setVisible(is_found or not wanted)
        lines = _pages_of(found) if found or not wanted else [tr("No setting has that name.")]
        show_text(self.noteLabel, "\n".join(lines))


def _names_of(spec: Spec) -> str:
    """Includes the English label and the flag, which the manual uses."""
    names = spec.label, translated(spec.label), translated(spec.group), f"--{spec.flag}"
    return "\n".join(names).casefold()


def _pages_of(specs: list[Spec]) -> Iterator[str]:
    for spec in specs:
        if page := _ON_OTHER_PAGES.get(spec.group):
            where = tr("{setting} is on the {page} page.")
            yield where.format(setting=translated(spec.label), page=page)
