"""Admission control: a few questions run, some wait their turn, and the rest are refused."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.translation import gettext as _

import inference
from config.http.callers import caller_by_key, caller_by_session
from config.http.gate import Busy, Gate
from config.http.places import Places
from config.http.refusals import is_for_programs, refusal, server_error
from feedback.models import LanguageModel
from inference.language.waits import around_waits

# The requests that keep the models busy. The first kind never waits for another server.
_LOCAL = re.compile(r"POST /api/v1/(search|screen)|(GET|HEAD) /search")
_QUESTIONS = re.compile(r"POST /(|check|conversations/[^/]+|api/v1/(ask|verify)|v1/chat/completions|mcp)")
_REVIEW = re.compile(r"POST /admin/verification/review/[^/]+/change/")
_MODELS_RESTART_SECONDS = 10


class _Stream:
    """Streamed content that holds its turn until Django closes it, even if the client left early."""

    def __init__(self, content: Any, turn: ExitStack) -> None:
        self._content, self.close = content, turn.close

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._content)


def admitted(respond: Callable[[HttpRequest], HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    gate = Gate(Places.configured())

    def middleware(request: HttpRequest) -> HttpResponseBase:
        route = f"{request.method} {request.path_info}"
        needs_models = _LOCAL.fullmatch(route) or _QUESTIONS.fullmatch(route)
        # A reviewer's edit is checked like any text, but can be sent without the models.
        if not (
            needs_models or (_REVIEW.fullmatch(route) and request.POST.get("action") in ("check", "edit"))
        ):
            return respond(request)
        if needs_models and settings.LASTRO_SUPERVISED and not inference.is_listening():
            cause = _("The models are not available right now. Ask again in a moment.")
            return refusal(request, 503, cause, _MODELS_RESTART_SECONDS, resend=True)
        try:
            caller = (caller_by_key if is_for_programs(request) else caller_by_session)(request)
            goes_outside = not _LOCAL.fullmatch(route) and _has_other_servers()
        except (OperationalError, InterfaceError):
            return server_error(request)
        if caller is None:  # the view turns it away before any work, so it needs no place
            return respond(request)
        with ExitStack() as turn:
            try:
                ticket = turn.enter_context(gate.turn(caller, goes_outside))
            except Busy as busy:
                cause = _("Too many questions are being answered. Ask again in a moment.")
                return refusal(request, 503, cause, busy.seconds, resend=True)
            # A stream's thread works in a copy of this context.
            with inference.on_behalf_of(caller.organization_id), around_waits(partial(gate.outside, ticket)):
                response = respond(request)
            if isinstance(response, StreamingHttpResponse):
                response.streaming_content = _Stream(response.streaming_content, turn.pop_all())
                if goes_outside and not connection.in_atomic_block:
                    connection.close()  # the stream's thread opens its own, and may hold it for long
            return response

    return middleware


def _has_other_servers() -> bool:
    named = settings.LASTRO_LLM_MODELS or settings.LASTRO_JUDGE_MODELS or settings.LASTRO_SEARXNG_URL
    return bool(named) or LanguageModel.objects.exists()
