"""One of the processes of `serve`: `python -m config.child worker | beat | web ADDRESS`."""

import os
import signal
import sys
import threading
import warnings

from celery.exceptions import SecurityWarning
from gunicorn.app.wsgiapp import WSGIApplication

from config.celery import app


def worker() -> None:
    os.nice(5)  # people who are asking come first
    warnings.simplefilter("ignore", SecurityWarning)  # about root, which is the operator's choice
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    # Tasks run in a forked child, so a file that kills its process fails alone.
    app.start(["--quiet", "worker", "--pool=prefork", "--concurrency=1", *alone])


def beat() -> None:
    app.start(["--quiet", "beat"])


def web(address: str) -> None:
    sys.argv = ["gunicorn", "config.wsgi", f"--bind={address}", "--config=python:config.gunicorn"]
    WSGIApplication().run()


def _end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, args=[os.dup(0)], daemon=True).start()
    role, *arguments = sys.argv[1:]
    if role == "web":
        web(*arguments)
    else:
        {"worker": worker, "beat": beat}[role]()
