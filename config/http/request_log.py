"""Each request's correlation id, log line and metrics."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPMethod

from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve

from config.http import metrics
from tenancy import correlation

logger = logging.getLogger("lastro.request")

_POLLED = {"/healthz", "/metrics", "/api/v1/status"}


def observed(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        identifier, began = correlation.begin(request.headers.get("X-Request-ID", "")), time.monotonic()
        request.META["lastro.arrived"] = began  # a time limit counts the wait in line too
        try:
            response = respond(request)
            response["X-Request-ID"] = identifier
            _record(request, response.status_code, time.monotonic() - began)
        finally:
            correlation.end()
        return response

    return middleware


def _record(request: HttpRequest, status: int, seconds: float) -> None:
    route, method = _route(request), request.method if request.method in HTTPMethod.__members__ else "other"
    metrics.REQUESTS.labels(route, method, status).inc()
    metrics.SECONDS.labels(route).observe(seconds)
    fields = {"method": method, "route": route, "status": status, "durationMs": round(seconds * 1000)}
    level = logging.DEBUG if route in _POLLED and status == 200 else logging.INFO
    logger.log(logging.WARNING if status >= 500 else level, "Request ended", extra={"fields": fields})


def _route(request: HttpRequest) -> str:
    """Returns the URL pattern and not the URL itself, which can hold a question."""
    with suppress(Resolver404):
        return "/" + (request.resolver_match or resolve(request.path_info)).route
    return "other"
