"""Checks the packages, the links, their rates and the clocks, and says what to fix."""

from ..progress import Cancelled, never_cancelled
from ..settings import Settings
from .check import Check, Severity, verdict
from .installation import check_packages

__all__ = ["LISTEN_S", "Check", "Severity", "examine", "verdict"]

LISTEN_S = 10.0  # long enough to try JSON after CBOR, and for a request for telemetry to work


def examine(
    settings: Settings, seconds: float = LISTEN_S, cancelled: Cancelled = never_cancelled
) -> list[Check]:
    """Opens the links as a survey does, and records nothing."""
    if (packages := check_packages()).grade is Severity.FAULT:
        return [packages]
    from .clocks import check_clocks  # these need the packages
    from .links import check_links, check_surface
    from .listening import listen

    heard = listen(settings, seconds, cancelled)
    checks = [packages, *check_links(heard), *check_clocks(heard)]
    return [*checks, *check_surface(heard, checks)]
