"""Question boxes and file dialogs."""

from collections.abc import Mapping
from itertools import chain, count
from pathlib import Path
from typing import Any

from qgis.core import QgsSettings
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QFileDialog, QMessageBox

from ...export.ownership import FileOrigin, origin_of
from .. import NAME
from ..translation import tr, without_flags

_FOLDER_KEY = "rossurface/last_folder"


def last_folder() -> Path:
    return Path(str(QgsSettings().value(_FOLDER_KEY, str(Path.home()))))


def choose_files(parent: Any, title: str, kinds: str, several: bool = False) -> list[Path]:
    dialog = QFileDialog(parent, title, str(last_folder()), f"{kinds};;{tr('All files')} (*)")
    modes = QFileDialog.FileMode
    dialog.setFileMode(modes.ExistingFiles if several else modes.ExistingFile)
    return _chosen(dialog)


def choose_folder(parent: Any, title: str) -> Path | None:
    dialog = QFileDialog(parent, title, str(last_folder()))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return next(iter(_chosen(dialog)), None)


def choose_target(
    parent: Any, title: str, suffixes: Mapping[str, str], name: str = ""
) -> Path | None:
    """`suffixes` maps each file filter to its suffix. `name` is suggested, and has no suffix."""
    dialog = QFileDialog(parent, title, str(last_folder()), ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.setDefaultSuffix(next(iter(suffixes.values())))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
    if name:
        dialog.selectFile(_unused(name, suffixes))
    path = next(iter(_chosen(dialog)), None)
    return path if path and may_replace(parent, path) else None


def ask(parent: Any, question: str, *answers: str) -> str:
    """Returns the chosen answer, or "" for Cancel, which is the default."""
    box = QMessageBox(QMessageBox.Icon.Warning, NAME, "", QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(without_flags(question))
    buttons = {box.addButton(each, QMessageBox.ButtonRole.AcceptRole): each for each in answers}
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    box.deleteLater()
    return buttons.get(box.clickedButton(), "")


def may_replace(parent: Any, path: Path) -> bool:
    origin = origin_of(path)
    if origin in (FileOrigin.NONE, FileOrigin.OURS):
        return True
    if origin is FileOrigin.ONLY_COPY:
        why = tr("{name} is the only copy of a survey that was not recorded.")
    else:
        why = tr("{name} already exists, and ROS Surface cannot make it again.")
    question = f"{why.format(name=path.name)}\n\n{tr('Replace it? Its contents will be lost.')}"
    return bool(ask(parent, question, tr("Replace")))


def _unused(name: str, suffixes: Mapping[str, str]) -> str:
    """Our own files are replaced with no question, so a suggestion must name none."""
    name, folder = name.replace(".", "-"), last_folder()  # Qt would take the rest for a suffix
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    return next(
        each
        for each in names
        if not any((folder / f"{each}.{suffix}").exists() for suffix in suffixes.values())
    )


def _chosen(dialog: Any) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        QgsSettings().setValue(_FOLDER_KEY, str(paths[0].parent))
    return paths
