"""Asks for the speed of sound, which most surveyors know only by the water's temperature."""

from typing import Any

from qgis.PyQt.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
)

from ...errors import SettingError
from ...settings import SPECS
from ...settings.sound_speed import CAST_PATTERNS, SALINITIES
from ..shown_unit import shown_unit
from ..translation import tr, translated
from . import dialogs
from .pages import button, note, row

_SPEC = SPECS["sound_speed"]


class SoundSpeedDialog(QDialog):
    """No field has a default, because any default would be a guess."""

    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        self.setWindowTitle(translated(_SPEC.label))
        self._scale = "C" if shown_unit().is_metric else "F"
        self.waterBox, self.temperatureEdit, self.speedEdit = QComboBox(), QLineEdit(), QLineEdit()
        for label, water in zip((tr("Fresh water"), tr("Sea water")), SALINITIES, strict=True):
            self.waterBox.addItem(label, water)
        self.waterBox.setCurrentIndex(-1)
        castButton = button(tr("Choose a cast…"), tr("A cast also corrects the outer beams."))
        castButton.setAutoDefault(False)
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        self.okButton = buttons.button(standard.Ok)
        self.okButton.setEnabled(False)
        why = tr(
            "The sonar gives no sound speed, so its depths may be up to 7 % off. Give the water "
            "and its temperature, or a speed, or a cast."
        )
        form = QFormLayout(self)
        form.addRow(note(why))
        form.addRow(tr("Water"), self.waterBox)
        form.addRow(tr("Temperature (°{scale})").format(scale=self._scale), self.temperatureEdit)
        form.addRow(tr("Sound speed (m/s)"), row(self.speedEdit, castButton))
        form.addRow(buttons)
        self.setMinimumWidth(460)
        self.waterBox.currentIndexChanged.connect(self._follow_the_water)
        self.temperatureEdit.textChanged.connect(self._follow_the_water)
        self.speedEdit.textChanged.connect(
            lambda text: self.okButton.setEnabled(bool(text.strip()))
        )
        castButton.clicked.connect(self._choose_cast)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)

    def _follow_the_water(self, *_: object) -> None:
        try:
            speed = _SPEC.read(
                f"{self.waterBox.currentData()}:{self.temperatureEdit.text()}{self._scale}"
            )
        except SettingError:
            speed = None
        self.speedEdit.setText(_SPEC.show(speed) if isinstance(speed, float) else "")

    def _choose_cast(self) -> None:
        kinds = f"{tr('Casts')} ({CAST_PATTERNS})"
        for path in dialogs.choose_files(self, tr("Choose a cast"), kinds):
            self.speedEdit.setText(str(path))
