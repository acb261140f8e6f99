"""The Sound speed setting, which is a cast's file, a speed, or the water's temperature."""

import re
from dataclasses import dataclass
from typing import Any

from .attachments import Attached, Attachment

CAST_PATTERNS = "*.svp *.asvp *.vel *.cnv *.aml *.vp2 *.vpd *.000 *.csv *.txt"
SALINITIES = {"fresh": 0.0, "sea": 35.0}
COLDEST_C, WARMEST_C = -2, 40
_WATER = re.compile(r"(?i)(fresh|sea)[ :,=]*([-+−]?\d+(?:[.,]\d+)?) ?°? ?([CF]?)")


@dataclass(frozen=True)
class SoundSpeed(Attached):
    def read(self, value: Any) -> Any:
        if isinstance(value, Attachment) or not (found := _WATER.fullmatch(str(value).strip())):
            return super().read(value)
        degrees = float(found[2].replace(",", ".").replace("−", "-"))
        celsius = (degrees - 32) / 1.8 if found[3].upper() == "F" else degrees
        if not COLDEST_C <= celsius <= WARMEST_C:
            raise ValueError(f"must have a temperature from {COLDEST_C} to {WARMEST_C} °C")
        return surface_speed_m_s(found[1].lower(), celsius)

    def describe(self) -> str:
        return f"{super().describe()}, or fresh or sea and a temperature"


def surface_speed_m_s(water: str, celsius: float) -> float:
    import gsw  # slow to import

    return round(float(gsw.sound_speed_t_exact(gsw.SR_from_SP(SALINITIES[water]), celsius, 0)), 1)
