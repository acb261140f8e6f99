"""A mark in numba's cache which says that the kernels have been compiled for this computer."""

import hashlib
import sys
from contextlib import suppress
from pathlib import Path

import numba
from llvmlite.binding import get_host_cpu_name

_PACKAGE = Path(__file__).parent


def is_precompiled() -> bool:
    return _mark().exists()


def mark_precompiled() -> None:
    with suppress(OSError):  # then the kernels could not be stored either
        _mark().touch()


def _mark() -> Path:
    """Its name changes with all that makes numba compile again."""
    sources = (path for path in sorted(_PACKAGE.rglob("*.py")) if _has_kernels(path))
    stamps = [(path.name, path.stat().st_mtime, path.stat().st_size) for path in sources]
    facts = repr((sys.version_info[:2], numba.__version__, get_host_cpu_name(), stamps))
    folder = numba.njit(cache=True)(_mark).stats.cache_path  # this compiles nothing
    return Path(folder, f"precompiled-{hashlib.sha256(facts.encode()).hexdigest()[:16]}")


def _has_kernels(path: Path) -> bool:
    return b"kernel\ndef " in path.read_bytes().replace(b"\r", b"")
