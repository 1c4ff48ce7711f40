"""A supervised process. Its arguments are `worker [CONCURRENCY]`, `beat` or `web ADDRESS COUNTERS`."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psycopg
from django.conf import settings
from gunicorn.app.wsgiapp import WSGIApplication

from config.celery import app
from config.environment import connection_string

_BEAT_LOCK = (0x4C415354, 2)


def worker(concurrency: str = "1") -> None:
    from config.runtime.workers import run_workers  # noqa: PLC0415 - the other roles need not load it

    run_workers(concurrency)


def beat() -> None:
    """Runs the scheduler under a database lock, so that only one fires tasks. Exits if the lock is lost."""
    try:
        holder = psycopg.connect(connection_string(settings.DATABASES["default"]), autocommit=True)
        while holder.execute("SELECT pg_try_advisory_lock(%s, %s)", _BEAT_LOCK).fetchone() != (True,):
            time.sleep(2)
    except psycopg.OperationalError:
        sys.exit(1)
    threading.Thread(target=_end_with_connection, args=[holder], daemon=True).start()
    # It sends tasks by name, so it need not load them, nor check what the command has checked.
    settings.INSTALLED_APPS, os.environ["CELERY_SKIP_CHECKS"] = ["django_celery_beat"], "1"
    app.start(["--quiet", "beat"])


def web(address: str, counters: str) -> None:
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = counters
    sys.argv = ["gunicorn", "config.wsgi", f"--bind={address}", "--config=python:config.runtime.gunicorn"]
    WSGIApplication().run()


def _end_with_connection(connection: psycopg.Connection) -> None:
    with suppress(psycopg.Error):
        while connection.execute("SELECT"):
            time.sleep(1)
    os._exit(1)


def _end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, args=[os.dup(0)], daemon=True).start()
    role, *arguments = sys.argv[1:]
    roles: dict[str, Callable[..., None]] = {"worker": worker, "beat": beat, "web": web}
    roles[role](*arguments)
