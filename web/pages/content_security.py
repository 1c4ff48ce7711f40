"""The Content-Security-Policy: a page runs, loads and posts to nothing but this server's own files."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

_STRICT = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
# Swagger UI brings inline styles and icons. It shows nothing that a user wrote.
_API_DOCS = f"{_STRICT}; style-src 'self' 'unsafe-inline'; img-src 'self' data:"


def content_security_policy(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response.setdefault("Content-Security-Policy", _API_DOCS if request.path == "/api/docs" else _STRICT)
        return response

    return middleware
