"""Every setting, declared once for the dock, the command's flags and the reference page."""

from .profiles import PROFILES
from .schema import SPECS, Settings, SettingsInForce
from .spec import Spec
from .view import VIEW_SPECS, View

__all__ = ["PROFILES", "SPECS", "VIEW_SPECS", "Settings", "SettingsInForce", "Spec", "View"]
