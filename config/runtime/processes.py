"""Starting and ending child processes. Each leads a process group, so that its own children end too."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType

_SOURCE = Path(__file__).resolve().parents[2]


def report(message: str) -> None:
    """Progress goes to standard error, which leaves standard output to a command's result."""
    print(message, file=sys.stderr, flush=True)


def start_module(module: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Starts `python -m module`. Its standard input is a pipe that closes however this process ends."""
    search_path = os.pathsep.join(filter(None, [str(_SOURCE), os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=sys.__stderr__,
        # glibc would keep a heap, and all that was ever freed in it, for each of many threads.
        env={"MALLOC_ARENA_MAX": "2"} | os.environ | {"PYTHONPATH": search_path},
        start_new_session=True,
    )


def finish(process: subprocess.Popen[bytes], timeout: float | None = None) -> int:
    """Waits for the process and returns its status. Kills what is left of its group, even if interrupted."""
    try:
        with suppress(subprocess.TimeoutExpired):
            process.wait(timeout)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        if process.stdin:
            process.stdin.close()
    return process.returncode


def exit_on_signals(status: int | None = None) -> None:
    """Ctrl-C, SIGTERM and a closed terminal unwind the stack, so that what was started gets stopped."""
    endings = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it, and that must stay so
        endings.append(signal.SIGHUP)

    def leave(number: int, _frame: FrameType | None) -> None:
        for ending in endings:
            signal.signal(ending, signal.SIG_IGN)  # a second one must not cut the clean-up short
        sys.exit(128 + number if status is None else status)

    for ending in endings:
        signal.signal(ending, leave)


@contextmanager
def keeping_exit() -> Iterator[None]:
    """Re-raises a SystemExit that a later error hid, as when a signal in mid-query fails the rollback."""
    try:
        yield
    except Exception as error:
        earlier = error.__context__
        while earlier and not isinstance(earlier, SystemExit):
            earlier = earlier.__context__
        if earlier:
            raise earlier from None
        raise
