"""Ways to damage a sound sample: as bytes, as text, and as a tree of values."""

import math
import re
import struct
from collections.abc import Callable
from random import Random
from typing import Any

_NUMBER = re.compile(rb"-?\d+\.?\d*")
_WORDS = (
    *(b"", b"0", b"-1", b"nan", b"NaN", b"inf", b"Infinity", b"1e999", b"1e300", b"-1e300"),
    *(b"45.0001", b"9.0003", b"44.5", b"2", b"16", b"177"),
    *(b"1e18", b"1e-300", b"180", b"-90", b"4294967296", b"null", b"[]", b"{}", b'"', b"\0"),
    *(b"9" * 400, b"9" * 5000, b"[" * 20_000, b"1," * 3000, b" " * 9000, "٣²".encode()),
)
_SIZES = (0, 1, 2**7, 2**15, 2**24, 2**30, 2**31 - 1, 2**31, 2**32 - 1, 2**40, 2**63, 2**64 - 1)
_FLOATS = (math.nan, math.inf, -math.inf, 3e38, -3e38, 1e-38, 1e9)
_VALUES = (
    *(None, True, "", "x", "\ud800", "9" * 5000, [], [[]], [None], [1e300] * 9, {}, {"x": {}}),
    *(45.0001, 9.0003, 44.5, -1, 0.5, 1e300, -1e300, 1e-300, 10**400, *_SIZES, *_FLOATS),
)


def as_bytes(data: bytes, random: Random) -> bytes:
    for _ in range(random.choice((1, 1, 2, 8))):
        at, other = (random.randrange(len(data) + 1) for _ in range(2))
        size = random.choice(_SIZES).to_bytes(8, "little")[: random.choice((2, 4, 8))]
        number = struct.pack(random.choice(("<f", "<d")), random.choice(_FLOATS))
        new = random.choice((random.randbytes(1), size, size[::-1], number, data[other:][:90]))
        end = random.choice((*[at + len(new)] * 8, at, at + 40, len(data)))
        data = data[:at] + new + data[end:]
    return data


def as_text(data: bytes, random: Random) -> bytes:
    word, numbers = random.choice(_WORDS), list(_NUMBER.finditer(data))
    if not numbers or random.random() < 0.2:
        return as_bytes(data, random)
    start, end = random.choice(numbers).span()
    if random.random() < 0.3:  # all down a column, more or less
        return _NUMBER.sub(lambda n: word[:400] if len(n[0]) == end - start else n[0], data)
    data = data[:start] + word + data[end:]
    return as_text(data, random) if random.random() < 0.3 else data


def as_tree(loads: Callable[[bytes], Any], dumps: Callable[[Any], bytes]) -> Callable[..., bytes]:
    def damage(data: bytes, random: Random) -> bytes:
        tree = loads(data)
        for _ in range(random.choice((1, 1, 2, 3))):
            tree = _changed(tree, random, 0.0)
        try:
            return dumps(tree)
        except UnicodeError:
            return data

    return damage


def _changed(tree: Any, random: Random, chance: float) -> Any:
    if not (isinstance(tree, dict | list) and tree) or random.random() < chance:
        return random.choice(_VALUES)
    keys = list(tree) if isinstance(tree, dict) else range(len(tree))
    key = random.choices(keys, [len(repr(tree[each])[:400]) ** 0.5 for each in keys])[0]
    tree = tree.copy()
    if random.random() < 0.04:
        del tree[key]
    else:
        tree[key] = _changed(tree[key], random, 0.15)
    return tree
