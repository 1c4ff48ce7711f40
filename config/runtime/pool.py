"""Celery's pool of processes, made to outlive the death of one that is idle."""

import fcntl
import tempfile

from billiard.pool import Pool
from celery.concurrency import prefork


class _LockThatDiesWithItsHolder:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as the pool

    def acquire(self) -> None:
        fcntl.lockf(self._file, fcntl.LOCK_EX)

    def release(self, *_: object) -> None:
        fcntl.lockf(self._file, fcntl.LOCK_UN)

    __enter__, __exit__ = acquire, release


class _BlockingPool(Pool):
    def _setup_queues(self) -> None:
        """An idle process holds this lock. If it were killed with the usual one, no task would run again."""
        super()._setup_queues()
        self._inqueue._rlock = _LockThatDiesWithItsHolder()


class TaskPool(prefork.TaskPool):
    BlockingPool = _BlockingPool
