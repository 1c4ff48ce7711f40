"""Waiting for another server, during which a request gives up its place on this one."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Wait = Callable[[], AbstractContextManager[None]]

_wait: ContextVar[Wait] = ContextVar("wait", default=nullcontext)


@contextmanager
def around_waits(wait: Wait) -> Iterator[None]:
    """In this block, each wait for another server happens inside `wait()`."""
    token = _wait.set(wait)
    try:
        yield
    finally:
        _wait.reset(token)


def waiting_outside() -> AbstractContextManager[None]:
    """Marks a block that only waits for another server. Hold no lock or transaction across it."""
    return _wait.get()()
