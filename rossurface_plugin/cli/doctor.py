"""`rossurface doctor`"""

import shutil
import sys
import textwrap
from typing import Any

import click

from ..doctor import LISTEN_S, Severity, conclusion, examine
from ..settings import SPECS
from .options import Sectioned, setting_options, settings_from, setup_option
from .output import say

_INDENT = 20


@click.command(cls=Sectioned)
@setup_option
@click.option(
    "--duration",
    "duration_s",
    metavar="SECONDS",
    type=click.FloatRange(2, 600),
    default=LISTEN_S,
    show_default=True,
    help="How long to listen.",
)
@setting_options(SPECS)
def doctor(duration_s: float, **flags: Any) -> None:
    """Check the packages, the links and the clocks.

    It takes the same settings as `live`, and records nothing. After a fault, the exit status is 1.
    """
    settings = settings_from(flags)
    say(f"Listening for {duration_s:g} s…", err=True)
    checks = examine(settings, duration_s)
    width = max(shutil.get_terminal_size().columns - _INDENT, 40) if sys.stdout.isatty() else 10**6
    for check in checks:
        head = f"{check.severity.value:<9}{check.subject}"
        for line in textwrap.wrap(check.text, width, break_on_hyphens=False):
            say(head.ljust(_INDENT) + line)
            head = ""
    say(conclusion(checks))
    sys.exit(any(check.severity is Severity.FAULT for check in checks))
