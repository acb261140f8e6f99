"""Every setting, declared once for the dock, the command's flags and the reference page."""

from .profiles import PROFILES
from .schema import SPECS, Settings, SettingsInForce, names_in
from .spec import Scope, Spec
from .view import VIEW_SPECS, View

__all__ = [
    "PROFILES",
    "SPECS",
    "VIEW_SPECS",
    "Scope",
    "Settings",
    "SettingsInForce",
    "Spec",
    "View",
    "names_in",
]
