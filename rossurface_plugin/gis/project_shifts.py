"""Tells a project which datum shift to draw our layers with, so that QGIS need not ask or warn."""

from typing import Any

from qgis.core import QgsDatumTransform


def use_installed_shift(project: Any, source: Any, target: Any) -> None:
    """Takes the best one that covers the middle of `source`. The user's own choice stays."""
    context = project.transformContext()
    if context.hasTransform(source, target):
        return
    shifts = QgsDatumTransform.operations(source, target)
    installed = [each for each in shifts if each.isAvailable]
    local = [each for each in installed if each.bounds.contains(source.bounds().center())]
    if len(shifts) > 1 and installed:
        context.addCoordinateOperation(source, target, (local or installed)[0].proj)
        project.setTransformContext(context)
