"""Limiting a request's work to the time for which its client waits."""

import select
import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from time import monotonic
from typing import Any

import inference

_FIRST_LOOK, _LOOK_AGAIN = 1, 0.1  # seconds
_STOPPED_SENDING = getattr(select, "POLLRDHUP", select.POLLHUP)  # only Linux tells the two apart
_BROKEN = select.POLLHUP | select.POLLERR | select.POLLNVAL
_INTERIM_REPLY = b"HTTP/1.1 100 Continue\r\n\r\n"


@contextmanager
def while_client_waits(environ: Mapping[str, Any], seconds: float) -> Iterator[None]:
    """In this block the time is up `seconds` after the request arrived, or once its client has gone."""
    arrived = environ.get("lastro.arrived", monotonic())
    client = _Client(environ, next_look=arrived + _FIRST_LOOK)
    with inference.time_limit(arrived + seconds - monotonic()), inference.until_abandoned(client.has_gone):
        yield


class _Client:
    """Reads nothing from the socket, where the client's next request may be waiting."""

    def __init__(self, environ: Mapping[str, Any], next_look: float) -> None:
        self._socket: socket.socket | None = environ.get("gunicorn.socket")
        self._takes_interim_reply = environ.get("SERVER_PROTOCOL") == "HTTP/1.1"
        self._next_look = next_look
        self._is_gone = self._was_probed = False

    def has_gone(self) -> bool:
        if self._socket and not self._is_gone and monotonic() >= self._next_look:
            self._next_look = monotonic() + _LOOK_AGAIN
            try:
                self._is_gone = self._is_closed(self._socket)
            except OSError:
                self._is_gone = True
        return self._is_gone

    def _is_closed(self, connection: socket.socket) -> bool:
        watch = select.poll()
        watch.register(connection, _STOPPED_SENDING)
        if not (events := watch.poll(0)):
            return False
        if events[0][1] & _BROKEN or not self._takes_interim_reply:
            return True
        # A client may stop sending and still read. If so it skips this reply; if it has gone, it resets.
        if not self._was_probed:
            self._was_probed = True
            connection.sendall(_INTERIM_REPLY)
        return False
