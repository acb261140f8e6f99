"""The fields of a group of settings, whose values are stored in the QGIS profile."""

from collections.abc import Iterable, Mapping
from typing import Any

from qgis.core import QgsSettings
from qgis.PyQt.QtCore import QObject, pyqtSignal
from qgis.PyQt.QtWidgets import QFormLayout, QLabel, QWidget

from ...errors import SettingError
from ...settings.kinds import Choice, Switch
from ...settings.spec import Declared, is_in_metres, specs_of
from ..setting_labels import label_of, tooltip_of
from ..shown_unit import shown_unit, unit_signals
from ..translation import tr, translated
from .fields import Field, field_for
from .length_field import LengthField
from .pages import FAULT_STYLE

_REFUSED = f"QLineEdit {{ {FAULT_STYLE} }}"
_LABEL_CHARACTERS = 19


class Form(QObject):
    typed = pyqtSignal()
    edited = pyqtSignal()

    def __init__(self, declared: type[Declared], store: str, parent: Any) -> None:
        super().__init__(parent)
        self.specs = specs_of(declared)
        self._declared, self._store = declared, f"rossurface/{store}"
        self._fields = {name: self._field_for(name) for name in self.specs}
        self._labels: dict[str, Any] = {}
        unit_signals.changed.connect(self._relabel)
        stored = QgsSettings()
        for name, default in declared().as_text().items():
            field = self._fields[name]
            field.set_text(str(stored.value(f"{self._store}/{name}", default)))
            field.widget.setToolTip(tooltip_of(self.specs[name], self._default_of(name, default)))
            field.typed.connect(self.typed)
            field.edited.connect(lambda name=name: self._handle_edit(name))

    def widget(self, name: str) -> Any:
        return self._fields[name].widget

    def value(self, name: str) -> Any:
        return self.specs[name].read(self._fields[name].text())

    def values(self) -> Any:
        """Returns the settings, or marks the invalid fields and raises SettingError."""
        for name, field in self._fields.items():
            try:
                self.value(name)
                style = ""
            except SettingError:
                style = _REFUSED
            if style != field.widget.styleSheet():
                field.widget.setStyleSheet(style)
        return self._declared(**{name: field.text() for name, field in self._fields.items()})

    def fill(self, texts: Mapping[str, str]) -> None:
        """Sets these fields as if the user had edited them."""
        self.show(texts)
        self.edited.emit()

    def show(self, texts: Mapping[str, str]) -> None:
        for name, text in texts.items():
            self._fields[name].set_text(text)
        self.typed.emit()

    def remember(self, values: Declared) -> None:
        store = QgsSettings()
        for name, text in values.as_text().items():
            store.setValue(f"{self._store}/{name}", str(text))  # Qt would pickle a subclass

    def add_rows(self, layout: Any, group: str) -> None:
        for name in self.unplaced(group):
            self._add_row(layout, name)

    def rows(self, *names: str) -> Any:
        """Returns a widget with a labelled row for each of these settings."""
        rows = QWidget()
        layout = QFormLayout(rows)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setVerticalSpacing(4)
        for name in names:
            self._add_row(layout, name)
        return rows

    def hide_unused(self, names: Iterable[str], is_hidden: bool) -> None:
        """Hides these settings' rows, or shows them again. One that has been set stays in view."""
        defaults = self._declared().as_text()
        for name in names:
            try:
                is_set = self.value(name) != self.specs[name].read(defaults[name])
            except SettingError:
                is_set = True
            for each in filter(None, (self.widget(name), self._labels.get(name))):
                each.setVisible(is_set or not is_hidden)

    def unplaced(self, group: str) -> list[str]:
        """Returns the settings of this group that have no row yet."""
        names = (name for name, spec in self.specs.items() if spec.group == group)
        return [name for name in names if self.widget(name).parent() is None]

    def _add_row(self, layout: Any, name: str) -> None:
        spec, widget = self.specs[name], self.widget(name)
        if isinstance(spec.kind, Switch):
            layout.addRow(widget)
        else:
            self._labels[name] = row_label(label_of(spec, shown_unit()), widget.toolTip())
            layout.addRow(self._labels[name], widget)

    def _relabel(self) -> None:
        for name, label in self._labels.items():
            label.setText(label_of(self.specs[name], shown_unit()))

    def _field_for(self, name: str) -> Field:
        field = field_for(spec := self.specs[name])
        return LengthField(field) if is_in_metres(spec) else field

    def _default_of(self, name: str, text: str) -> str:
        spec = self.specs[name]
        if isinstance(spec.kind, Choice) and text:
            return translated(spec.kind.labels[text])
        if isinstance(spec.kind, Switch):
            return tr("on") if spec.kind.read(text) else tr("off")
        return text or translated(spec.unset)

    def _handle_edit(self, name: str) -> None:
        self.typed.emit()
        self.edited.emit()


def row_label(text: str, tip: str) -> Any:
    """All labels have one width, so that the fields of all sections line up."""
    label = QLabel(text)
    label.setToolTip(tip)
    label.setWordWrap(True)
    label.setFixedWidth(_LABEL_CHARACTERS * label.fontMetrics().averageCharWidth())
    return label
