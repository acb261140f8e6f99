"""`rossurface precompile`"""

import os
import tempfile
from pathlib import Path

import click

from .output import progress_bar, say


@click.command()
@click.option(
    "--steps", "lists_steps", is_flag=True, help="Prints a line such as 3/9 at each step."
)
def precompile(lists_steps: bool) -> None:
    """Compile the code for this computer now, so that no survey waits for it.

    It is needed once after each installation or update, and takes a few minutes.
    """
    if hasattr(os, "nice"):
        os.nice(10)  # a survey may be running beside it

    from ..kernel_cache import is_precompiled, mark_precompiled
    from ._sample_jobs import SAMPLE_JOBS

    if is_precompiled():
        say("The code is already compiled.")
        return
    failures = []
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        progress_bar("Compiling") as progress,
    ):
        for done, job in enumerate(SAMPLE_JOBS):
            progress(done / len(SAMPLE_JOBS))
            if lists_steps:
                say(f"{done + 1}/{len(SAMPLE_JOBS)}")
            (own := Path(folder, job.__name__)).mkdir()
            try:
                job(own)
            except Exception as error:  # the other jobs are still worth running
                failures.append(f"{job.__name__} ({error!r})")
    mark_precompiled()  # another try would fail in the same way
    if failures:
        raise click.ClickException(
            f"These samples failed: {'; '.join(failures)}. Their code is compiled when it is used."
        )
    say("The code is compiled.")
