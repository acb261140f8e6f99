"""Checks that the packages are installed and load."""

import platform
from importlib import import_module

from .. import __version__
from ..dependencies.requirements import needs, version_of
from .check import Check, Severity

_COMPILED = ("numpy", "numba", "scipy.spatial", "shapely", "pyproj", "rasterio", "pyogrio", "lazrs")


def check_packages() -> Check:
    if missing := [need for need in needs() if not need.is_met]:
        names = " ".join(f'"{need}"' for need in missing)
        return Check(
            "Packages", Severity.FAULT, f"Some are missing or too old. Run: pip install {names}"
        )
    for module in _COMPILED:
        try:
            import_module(module)
        except (ImportError, OSError, ValueError) as error:
            name = module.partition(".")[0]
            return Check(
                "Packages", Severity.FAULT, f"{name} does not load ({error}). Reinstall it."
            )
    try:
        for module in ("pyproj", "rasterio"):
            import_module(module).CRS.from_epsg(4326)
    except (RuntimeError, ValueError):
        remedy = "Unset PROJ_DATA and PROJ_LIB, or reinstall it"
        return Check("Packages", Severity.FAULT, f"{module} cannot read PROJ's database. {remedy}.")
    versions = ", ".join(f"{name} {version_of(name)}" for name in ("numpy", "numba", "rasterio"))
    here = f"Python {platform.python_version()} on {platform.system()}"
    return Check("Packages", Severity.GOOD, f"ROS Surface {__version__}, {here}, {versions}.")
