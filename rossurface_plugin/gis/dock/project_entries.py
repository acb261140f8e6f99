"""Values that belong to one site, and so are stored in the project and not in the profile."""

from collections.abc import Iterable, Mapping

from qgis.core import QgsProject

_SCOPE, _FOLDER = "rossurface", "site_v1"


def read(names: Iterable[str]) -> dict[str, str]:
    project = QgsProject.instance()
    return {name: project.readEntry(_SCOPE, f"{_FOLDER}/{name}")[0] for name in names}


def write(texts: Mapping[str, str]) -> None:
    """Writes only changed values, so that the project is not marked as modified needlessly."""
    for name, text in read(texts).items():
        if text != texts[name]:
            QgsProject.instance().writeEntry(_SCOPE, f"{_FOLDER}/{name}", texts[name])
