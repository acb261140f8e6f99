"""Which of a log's echo sounders to use. ArduPilot gives each of its own two names."""

from collections import Counter

_SAME_SOUNDER = {"DPTH": "RFND", "WATER_DEPTH": "DISTANCE_SENSOR"}


def best_sounder(echoes: Counter[str]) -> str:
    """DPTH, which is written once a ping, or else the one with the most echoes."""

    def rank(name: str) -> tuple[bool, int, str]:
        return not (name.startswith("DPTH/") and echoes[name]), -echoes[name], name

    return min(echoes, key=rank, default="")


def other_sounders(echoes: Counter[str], used: str) -> list[str]:
    """Those that may be other instruments than the one that is used."""
    return sorted(name for name in echoes if _instrument(name) != _instrument(used))


def _instrument(name: str) -> tuple[str, str]:
    message, _, instance = name.partition("/")
    return _SAME_SOUNDER.get(message, message), instance
