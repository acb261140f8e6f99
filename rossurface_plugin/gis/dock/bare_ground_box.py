"""The offer to take the trees and the buildings off a land survey."""

from qgis.PyQt.QtWidgets import QWidget

from ..translation import tr
from .form import Form
from .job_facts import JobFacts
from .pages import button, column, note


class BareGroundBox(QWidget):
    def __init__(self, form: Form) -> None:
        super().__init__()
        self.groundButton = button(
            tr("Keep only the bare ground"),
            tr("Set Ground to Bare ground only, and build the surface again."),
        )
        self.label = note()
        column(self, self.groundButton, self.label)
        self.groundButton.clicked.connect(lambda: form.fill({"ground": "on"}))

    def show_for(self, facts: JobFacts) -> None:
        self.groundButton.setEnabled(facts.may_have_trees)
        text = tr("Any trees and buildings are still in the surface, and in its volumes.")
        if not facts.may_have_trees:
            text = tr("It takes the trees and the buildings off a lidar's survey of land.")
        self.label.setText(tr("The surface is the bare ground.") if facts.is_bare_ground else text)
