"""A widget for every setting, made from its declaration."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from qgis.core import QgsApplication, QgsSettings
from qgis.gui import QgsCollapsibleGroupBoxBasic
from qgis.PyQt.QtCore import QEvent, QObject, Qt
from qgis.PyQt.QtGui import QPalette
from qgis.PyQt.QtWidgets import (
    QComboBox,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QToolButton,
    QWidget,
)

from ..settings import PROFILES, SPECS, Settings, Spec
from ..settings.kinds import Choice, Numbers

_STORE = "rossurface/settings_v1"
_OPEN_GROUP = "Survey"


@dataclass(frozen=True)
class _Field:
    """Values pass as the text that the command line would take, so both check them alike."""

    widget: Any
    text: Callable[[], str]
    set_text: Callable[[str], None]


class SettingsForm(QObject):
    def __init__(self, layout: Any) -> None:
        super().__init__(layout)
        self.refresh_button = QToolButton()
        self.refresh_button.setIcon(QgsApplication.getThemeIcon("/mActionRefresh.svg"))
        self.refresh_button.setToolTip("Ask rosbridge for its topics.")
        self.groups: dict[str, Any] = {}
        self._topics: Mapping[str, str] = {}
        self._fields = {name: self._add_row(layout, name, spec) for name, spec in SPECS.items()}
        self._align_labels()
        self.widget("profile").activated.connect(self._apply_profile)
        store = QgsSettings()
        defaults = Settings().as_text()
        self.fill({name: str(store.value(f"{_STORE}/{name}", defaults[name])) for name in SPECS})

    def widget(self, name: str) -> Any:
        return self._fields[name].widget

    def settings(self) -> Settings:
        """Raises SettingError."""
        typed: dict[str, Any] = {name: field.text() for name, field in self._fields.items()}
        return Settings(**typed)

    def fill(self, values: Mapping[str, str]) -> None:
        """As if typed: a profile comes first, and the other values override it."""
        if "profile" in values:
            self._fields["profile"].set_text(values["profile"])
            self._apply_profile()
        for name, text in values.items():
            self._fields[name].set_text(text)

    def remember(self) -> None:
        store = QgsSettings()
        for name, field in self._fields.items():
            store.setValue(f"{_STORE}/{name}", field.text())

    def lock(self, is_running: bool, has_surface: bool) -> None:
        self.refresh_button.setEnabled(not is_running)
        for name, field in self._fields.items():
            held = has_surface and SPECS[name].shapes_surface
            field.widget.setEnabled(not (is_running or held))
            why = "Stop the survey to change it." if is_running else ""
            why = "Clear the surface to change it." if held else why
            field.widget.setToolTip(f"<p>{SPECS[name].help} {why}</p>")

    def offer_topics(self, topics: Mapping[str, str] | None) -> None:
        if topics and topics != self._topics:
            self._topics, box = topics, self.widget("topic")
            typed = box.currentText()
            box.clear()
            for index, (name, short_type) in enumerate(topics.items()):
                box.addItem(name)
                box.setItemData(index, short_type, Qt.ItemDataRole.ToolTipRole)
            box.setCurrentText(typed or (box.itemText(0) if len(topics) == 1 else ""))

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """Scrolling the dock must not change whichever choice passes under the pointer."""
        if event.type() != QEvent.Type.Wheel:
            return False
        event.ignore()
        return True

    def _apply_profile(self) -> None:
        for name, value in PROFILES[self._fields["profile"].text()].values.items():
            self._fields[name].set_text(SPECS[name].show(value))

    def _add_row(self, layout: Any, name: str, spec: Spec) -> _Field:
        if spec.group not in self.groups:
            group = self.groups[spec.group] = QgsCollapsibleGroupBoxBasic(spec.group)
            group.setLayout(QFormLayout())
            group.setCollapsed(spec.group != _OPEN_GROUP)
            layout.addWidget(group)
        field = _topic_field(spec) if name == "topic" else _field_for(spec)
        for box in (field.widget, *field.widget.findChildren(QComboBox)):
            if isinstance(box, QComboBox):
                box.setSizeAdjustPolicy(
                    QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
                )
                box.installEventFilter(self)
        _keep_readable_when_locked(field.widget)
        row = QHBoxLayout()
        row.addWidget(field.widget, stretch=1)
        if name == "topic":
            row.addWidget(self.refresh_button)
        label = QLabel(f"{spec.label} ({spec.unit})" if spec.unit else spec.label)
        self.groups[spec.group].layout().addRow(label, row)
        return field

    def _align_labels(self) -> None:
        folded = (group for title, group in self.groups.items() if title != _OPEN_GROUP)
        own = Qt.FindChildOption.FindDirectChildrenOnly
        labels = [label for group in folded for label in group.findChildren(QLabel, options=own)]
        width = max(label.sizeHint().width() for label in labels)
        for label in labels:
            label.setMinimumWidth(width)


def _keep_readable_when_locked(widget: Any) -> None:
    """The usual grey cannot be read in sunlight, and a running survey's settings matter most."""
    for part in (widget, *widget.findChildren(QWidget)):
        palette = part.palette()
        colour = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.Text)
        colour.setAlpha(170)
        for role in (QPalette.ColorRole.Text, QPalette.ColorRole.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, role, colour)
        part.setPalette(palette)


def _field_for(spec: Spec) -> _Field:
    if isinstance(spec.kind, Choice):
        box = QComboBox()
        for word, label in spec.kind.labels.items():
            box.addItem(label, word)
        return _Field(
            box, box.currentData, lambda word: box.setCurrentIndex(max(box.findData(word), 0))
        )
    if isinstance(spec.kind, Numbers) and not spec.unset:
        return _numbers_field(spec.kind)
    line = QLineEdit()
    line.setPlaceholderText(spec.unset)
    return _Field(line, line.text, line.setText)


def _numbers_field(kind: Numbers) -> _Field:
    """A box for each part, with its name beneath it."""
    holder, lines = QWidget(), [QLineEdit() for _ in kind.parts]
    grid = QGridLayout(holder)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setVerticalSpacing(0)
    for column, (part, line) in enumerate(zip(kind.parts, lines, strict=True)):
        grid.addWidget(line, 0, column)
        grid.addWidget(QLabel(f"<small>{part}</small>"), 1, column, Qt.AlignmentFlag.AlignHCenter)

    def set_text(text: str) -> None:
        for line, part in zip(lines, text.split(","), strict=False):
            line.setText(part)

    # One number to a box, so a comma there can only be a decimal comma.
    return _Field(
        holder, lambda: ",".join(line.text().replace(",", ".") for line in lines), set_text
    )


def _topic_field(spec: Spec) -> _Field:
    box = QComboBox()
    box.setEditable(True)
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    box.lineEdit().setPlaceholderText(spec.unset)
    return _Field(box, box.currentText, box.setCurrentText)
