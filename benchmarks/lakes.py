"""Prints how true a lake map's volume is: `python -m benchmarks.lakes`."""

import sys
from pathlib import Path

from rossurface_plugin.export.lake import LakeMap

_SPACINGS_M = (20, 40, 66)
_OFFSETS = (0, 0.25, 0.5)  # of the nearest lane from the middle, in spacings


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from support.basins import BASINS, SCALE, sounded

    print("| Basin |", " | ".join(f"Lanes {each} m apart" for each in _SPACINGS_M), "|")
    print("|---" * (1 + len(_SPACINGS_M)) + "|")
    for name, (_, _, true_m3) in BASINS.items():
        worst = []
        for spacing_m in _SPACINGS_M:
            lakes = (LakeMap(*sounded(name, spacing_m, offset=offset)) for offset in _OFFSETS)
            worst.append(max((each.volume_m3 * SCALE**2 / true_m3 - 1 for each in lakes), key=abs))
        cells = (f"{100 * error:+.1f} %".replace("-", "−") for error in worst)
        print(f"| {name.capitalize()} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
