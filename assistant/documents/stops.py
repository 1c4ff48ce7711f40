"""Ending a piece of work at once when the worker is stopped, so that the stop is not taken for a crash."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

_asked = _interruptible = False


class Stopped(KeyboardInterrupt):
    """The worker is being stopped in an orderly way. As on Ctrl-C, psycopg cancels the query in hand."""


def ask_to_stop(*_: object) -> None:
    """A signal handler. Other work than `interruptibly` wraps goes on, and may yet finish."""
    global _asked
    _asked = True
    if _interruptible:
        raise Stopped


@contextmanager
def interruptibly() -> Iterator[None]:
    """Raises Stopped if the worker is stopped before or during the block."""
    global _interruptible
    _interruptible = True
    try:
        if _asked:
            raise Stopped
        yield
    except Exception as error:
        if _asked:  # a stop in mid-query can surface as an error of the rollback
            raise Stopped from error
        raise
    finally:
        _interruptible = False
        if _asked and not connection.in_atomic_block:
            connection.close()  # it may be in mid-query, and the attempt has yet to be given back
