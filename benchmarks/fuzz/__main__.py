"""python -m benchmarks.fuzz [--cases N] [--first SEED] [NAME...]"""

import argparse
import tempfile
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

from rossurface_plugin.engine import warm_up
from rossurface_plugin.errors import RosSurfaceError

from .cage import outcomes
from .readers import Reader, readers
from .traps import TRAPS


def main() -> int:
    parser = argparse.ArgumentParser(description="Damaged input for each reader.")
    parser.add_argument("names", nargs="*", help="parts of the names of readers, or 'traps'")
    parser.add_argument("--cases", type=int, default=500, help="for each reader")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options, faults = parser.parse_args(), 0
    warm_up()
    with tempfile.TemporaryDirectory() as folder:
        known = readers(Path(folder))
        for name, reader in known.items():
            if any(part in name for part in options.names or [""]):
                faults += _fuzz(reader, range(options.first, options.first + options.cases))
        for name, trap in TRAPS.items() if "traps" in (options.names or ["traps"]) else ():
            reader = known[trap.reader]
            (outcome,) = outcomes([partial(reader.take, trap.make())])
            reader.path.write_bytes(reader.sample)
            print(f"{name}: {outcome[:170]}", flush=True)
            faults += outcome.startswith("fault")
    return min(faults, 1)


def _fuzz(reader: Reader, seeds: range) -> int:
    with suppress(RosSurfaceError):
        reader.take(reader.sample)  # which compiles what it needs
    trials = [lambda seed=seed: reader.take(reader.damaged(seed)) for seed in seeds]
    counts: Counter[str] = Counter()
    firsts: dict[str, str] = {}
    for seed, outcome in zip(seeds, outcomes(trials), strict=True):
        counts[outcome.partition(":")[0]] += 1
        if outcome.startswith("fault"):
            firsts.setdefault(outcome.rpartition(": ")[0][:50], f"  seed {seed}: {outcome!a}")
    reader.path.write_bytes(reader.sample)
    print(f"{reader.name}: {dict(counts)}", *firsts.values(), sep="\n", flush=True)
    return counts["fault"]


raise SystemExit(main())
