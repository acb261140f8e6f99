"""The shoal clusters as a GeoTIFF tag, because no band holds the dropped ones."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..surface.shoals import ShoalCluster

SHOALS_TAG = "SHOALS"


def shoals_text(clusters: Sequence[ShoalCluster]) -> str:
    return json.dumps([each._asdict() for each in clusters], separators=(",", ":"))


def read_shoals(text: str, path: Path) -> list[ShoalCluster]:
    try:
        return [
            ShoalCluster(
                x=_number(each["x"]),
                y=_number(each["y"]),
                top_m=_number(each["top_m"]),
                height_m=_number(each["height_m"]),
                soundings=int(_number(each["soundings"])),
                outline=tuple((_number(x), _number(y)) for x, y in each["outline"]),
                is_kept=bool(each["is_kept"]),
                is_confirmed=bool(each["is_confirmed"]),
            )
            for each in json.loads(text)
        ]
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        raise InputError(
            f"{path} holds a list of shoals that cannot be read. Give the original, or the files "
            "or the recording that it was made of."
        ) from None


def _number(value: float) -> float:
    if not math.fabs(value) < 1e9:
        raise ValueError(value)
    return float(value)
