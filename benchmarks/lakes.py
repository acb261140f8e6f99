"""Prints how true a lake map's volume is: `python -m benchmarks.lakes`."""

from rossurface_plugin.export.lake import LakeMap

from .basins import BASINS, SCALE, sounded

_SPACINGS_M = (20, 40, 66)
_OFFSETS = (0, 0.25, 0.5)  # of the nearest line from the middle, in spacings


def main() -> None:
    print("| Basin |", " | ".join(f"Lines {each} m apart" for each in _SPACINGS_M), "|")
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
