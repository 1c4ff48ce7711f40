"""The id that ties together the log lines of one request and of the tasks that it queues."""

import uuid
from contextvars import ContextVar

_current = ContextVar("correlation id", default="")


def begin(given: str = "") -> str:
    """Sets and returns the id. `given` is used only if it is a UUID, so no caller's text reaches the log."""
    try:
        identifier = uuid.UUID(given)
    except ValueError:
        identifier = uuid.uuid4()
    _current.set(str(identifier))
    return str(identifier)


def end() -> None:
    _current.set("")


def current() -> str:
    return _current.get()
