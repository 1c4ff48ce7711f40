"""Admission control: a few questions run, some wait their turn, and the rest are refused at once."""

import re
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.translation import gettext as _

import inference
from config.http.refusals import refusal

# The requests that keep the models busy.
QUESTIONS = re.compile(
    r"POST /(|check|conversations/[^/]+|api/v1/(ask|search|verify|screen)|v1/chat/completions|mcp)"
    r"|(GET|HEAD) /search"
)
_LONGEST_EXPECTED_WAIT = 30
_LONGEST_WAIT = 60
_MODELS_RESTART_SECONDS = 10


class Busy(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class Gate:
    """Admits requests in order of arrival, and raises Busy when the line or the wait is too long."""

    def __init__(self, at_once: int, waiting: int) -> None:
        self._at_once, self._waiting = at_once, waiting
        self._line: deque[object] = deque()  # the running requests, then the waiting ones
        self._moved = threading.Condition()
        self._usual_seconds = 1.0

    @contextmanager
    def turn(self) -> Iterator[None]:
        place = self._join()
        try:
            with self._moved:
                if not self._moved.wait_for(lambda: self._line.index(place) < self._at_once, _LONGEST_WAIT):
                    raise Busy(_LONGEST_EXPECTED_WAIT)
            began = time.monotonic()
            yield
            self._usual_seconds += (min(time.monotonic() - began, _LONGEST_WAIT) - self._usual_seconds) / 10
        finally:
            with self._moved:
                self._line.remove(place)
                self._moved.notify_all()

    def _join(self) -> object:
        with self._moved:
            rank = len(self._line) + 1 - self._at_once  # position among the waiting requests
            expected = rank * self._usual_seconds / self._at_once
            if rank > self._waiting or expected > _LONGEST_EXPECTED_WAIT:
                raise Busy(min(expected, _LONGEST_EXPECTED_WAIT))
            self._line.append(place := object())
            return place


class _Stream:
    """Streamed content that holds its turn until Django closes it, even if the client left early."""

    def __init__(self, content: Any, turn: ExitStack) -> None:
        self._content, self.close = content, turn.close

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._content)


def admitted(respond: Callable[[HttpRequest], HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    gate = Gate(settings.LASTRO_QUESTIONS_AT_ONCE, settings.LASTRO_QUESTIONS_WAITING)

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not QUESTIONS.fullmatch(f"{request.method} {request.path_info}"):
            return respond(request)
        if settings.LASTRO_SUPERVISED and not inference.is_listening():
            cause = _("The models are not available right now. Ask again in a moment.")
            return refusal(request, 503, cause, _MODELS_RESTART_SECONDS, resend=True)
        with ExitStack() as turn:
            try:
                turn.enter_context(gate.turn())
            except Busy as busy:
                cause = _("Too many questions are being answered. Ask again in a moment.")
                return refusal(request, 503, cause, busy.seconds, resend=True)
            response = respond(request)
            if isinstance(response, StreamingHttpResponse):
                response.streaming_content = _Stream(response.streaming_content, turn.pop_all())
            return response

    return middleware
