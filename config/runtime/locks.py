"""Locks that the kernel frees when their holders end, so that none goes stale."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def hold(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[int]:
    """Locks a file or folder. A child that inherits the descriptor keeps the lock after the block."""
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
        yield descriptor
    finally:
        os.close(descriptor)


def is_held(path: Path, *, shared: bool = False) -> bool:
    """Whether the lock is held. With `shared`, only an exclusive holder counts, not another such probe."""
    try:
        with hold(path, shared=shared, wait=False):
            return False
    except BlockingIOError:
        return True
