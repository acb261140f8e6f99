"""The values that the engine chooses for the settings that were left automatic."""

from .chooser import SettingsChooser
from .resolution import Resolution
from .rules import settings_in_force
from .sensor_facts import SensorFacts

__all__ = ["Resolution", "SensorFacts", "SettingsChooser", "settings_in_force"]
