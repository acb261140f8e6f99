"""The Mount page: mount angles, lever arm, their preview, and the patch test."""

from contextlib import suppress
from typing import Any

from qgis.PyQt.QtWidgets import QMenu, QPushButton, QWidget

from ...errors import SettingError
from ...render.mount_preview import MountPreview
from ...settings import Settings
from ...settings.profiles import MOUNTS
from ..tasks.controller import Controller
from ..translation import tr, translated
from .mount_drawing import MountDrawing
from .pages import load_form, show_text
from .patch_test_box import PatchTestBox
from .settings_form import SettingsForm


class MountPage(QWidget):
    def __init__(self, controller: Controller, form: SettingsForm) -> None:
        super().__init__()
        load_form("mount_page", self)
        self._controller, self._form = controller, form
        self.drawing = MountDrawing()
        self.previewLayout.addWidget(self.drawing)
        self.presetButton, presets = QPushButton(tr("Mount presets")), QMenu(self)
        presets.addAction(tr("Automatic"), lambda: form.fill({"mount_deg": ""}))
        for label, angles in MOUNTS.items():
            text = form.specs["mount_deg"].show(angles)
            entry = f"{translated(label)}\t{text}"
            presets.addAction(entry, lambda text=text: form.fill({"mount_deg": text}))
        self.presetButton.setMenu(presets)
        self.formLayout.addRow("", self.presetButton)
        form.add_rows(self.formLayout, "Mount")
        self.patch_test = PatchTestBox(controller, form)
        self.pageLayout.addWidget(self.patch_test)
        form.typed.connect(self._refresh)
        controller.updated.connect(self._refresh)

    def showEvent(self, _: Any) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            with suppress(SettingError):  # the user is still typing
                names = "mount_deg", "lever_frd", "profile"
                typed = Settings(**{name: self._form.value(name) for name in names})
                used, view = self._controller.settings_in_force(typed), self._controller.sensor_view
                preview = MountPreview.of(used.mount_deg, used.lever_frd, used.profile, view)
                self.drawing.show_preview(preview)
                show_text(self.captionLabel, preview.caption)
