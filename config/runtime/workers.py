"""Two Celery workers: one for small uploads, so that no long task holds them up, and one for the rest."""

import gc
import multiprocessing
import os
import signal
import sys
import warnings
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path

from celery.exceptions import SecurityWarning

from assistant.documents.stops import ask_to_stop
from config.celery import app
from retrieval.text.language import by_spelling

_ALONE = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
_QUEUES = {"uploads": "--queues=uploads", "tasks": "--exclude-queues=uploads"}
_STOP_WORK = signal.SIGURG  # Celery leaves it alone, and a program that a reader runs ignores it
_STOP_SECONDS = 1
_NICENESS = 10


def run_workers(concurrency: str = "1") -> None:
    """Runs until either worker ends. The supervisor then kills what is left of the process group."""
    _give_way()
    warnings.simplefilter("ignore", SecurityWarning)  # it warns of running as root
    _load_what_is_shared()
    signal.signal(_STOP_WORK, ask_to_stop)
    fork = multiprocessing.get_context("fork")
    workers = [fork.Process(target=_work, args=[name, int(concurrency)]) for name in _QUEUES]
    for worker in workers:
        worker.start()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        wait([worker.sentinel for worker in workers])
    finally:
        os.killpg(0, _STOP_WORK)
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.join(_STOP_SECONDS)
        os._exit(max(bool(worker.exitcode) for worker in workers))  # a plain exit would wait for them


def _give_way() -> None:
    """Questions go before tasks. Linux may weigh whole sessions against each other, and this is one."""
    os.nice(_NICENESS)
    with suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(_NICENESS))


def _load_what_is_shared() -> None:
    """Forked processes share the memory of what was loaded before, if the collector leaves it alone."""
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # the command has run them, and they import every page
    app.loader.import_default_modules()
    by_spelling("")  # the model of languages takes 50 MB
    gc.freeze()


def _work(name: str, concurrency: int) -> None:
    if name == "uploads":
        concurrency *= 2  # one stores while another waits for its vectors
    # Tasks run in a forked child, so a file that kills its process fails alone.
    pool = ["--pool=prefork", f"--concurrency={concurrency}"]
    app.start(["--quiet", "worker", f"--hostname={name}@%h", _QUEUES[name], *pool, *_ALONE])
