"""Error responses made outside any view: JSON for programs, and a page for people."""

import math
import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults
from rest_framework.exceptions import APIException

from web.api.base import as_api_error

_FOR_PROGRAMS = ("/api/", "/v1/", "/mcp", "/healthz", "/metrics")


def is_for_programs(request: HttpRequest) -> bool:
    return request.path_info.startswith(_FOR_PROGRAMS)


def refusal(request: HttpRequest, status: int, cause: str, wait: float, resend: bool = False) -> HttpResponse:
    """Builds a response with Retry-After, without the database. With `resend`, a page keeps the form."""
    headers = {"Retry-After": str(max(1, math.ceil(wait))), "Cache-Control": "no-store"}
    if is_for_programs(request):
        return JsonResponse(_body(request, cause), status=status, headers=headers)
    typed = list(request.POST.items()) if resend else []
    page = render_to_string("unavailable.html", {"cause": cause, "typed": typed})
    return HttpResponse(page, status=status, headers=headers)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's 500 handler. A full disk or a lost service gets its own status and cause instead."""
    error = sys.exception()
    known = as_api_error(error) if isinstance(error, Exception) else None
    if isinstance(known, APIException) and (wait := getattr(known, "wait", None)):
        return refusal(request, known.status_code, str(known.detail), wait)
    if is_for_programs(request):
        return JsonResponse(_body(request, str(APIException.default_detail)), status=500)
    return defaults.server_error(request)


def _body(request: HttpRequest, cause: str) -> dict[str, object]:
    if request.path.startswith("/v1/"):  # OpenAI's shape
        return {"error": {"message": cause, "type": "server_error", "param": None, "code": None}}
    return {"detail": cause}
