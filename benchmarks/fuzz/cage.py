"""Reading in a child process, so that a crash, a hang or a huge allocation is only a finding."""

import multiprocessing
import resource
import signal
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection
from pathlib import Path

from rossurface_plugin.errors import RosSurfaceError

CPU_S = 5.0
GROWTH_BYTES = 300 * 2**20
# Far above that, as a reader may take a MemoryError for damage, and so hide it.
_CAP_BYTES = 2 * 2**30

Trial = Callable[[], object]


def outcomes(trials: Sequence[Trial]) -> Iterator[str]:
    """For each: "read", "refused: " and our error, or "fault: " and what went wrong."""
    context, done = multiprocessing.get_context("fork"), 0
    while done < len(trials):
        ours, theirs = context.Pipe(duplex=False)
        child = context.Process(target=_try_all, args=(trials[done:], theirs))
        with warnings.catch_warnings(action="ignore"):  # of threads, which the child does not use
            child.start()
        theirs.close()
        with ours:
            while done < len(trials):
                done += 1
                try:
                    outcome = ours.recv()
                except EOFError:
                    child.join()
                    is_slow = child.exitcode == -signal.SIGPROF
                    outcome = f"fault: {'too slow' if is_slow else f'exit {child.exitcode}'}"
                yield outcome
                if outcome.startswith("fault"):
                    break
        child.kill()
        child.join()


def _try_all(trials: Sequence[Trial], parent: Connection) -> None:
    cap = status_bytes("VmSize") + _CAP_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    warnings.simplefilter("ignore")
    for trial in trials:
        Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
        before = status_bytes("VmHWM")
        signal.setitimer(signal.ITIMER_PROF, CPU_S)
        outcome = _outcome(trial)
        if (grown := status_bytes("VmHWM") - before) > GROWTH_BYTES:
            outcome = f"fault: it took {grown // 2**20} MB"
        parent.send(outcome)


def _outcome(trial: Trial) -> str:
    try:
        trial()
    except RosSurfaceError as error:
        return f"refused: {error}" if len(str(error)) < 2000 else "fault: an endless error"
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = [each for each in frames if "rossurface_plugin" in each.filename][-1:] or frames
        where = f"{Path(last[-1].filename).name}:{last[-1].lineno}"
        return f"fault: {type(error).__name__} at {where}: {str(error)[:100]}"
    return "read"


def status_bytes(name: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith(name))
