"""What every API view shares: the viewer, limits on the body, and the shape of errors."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from errno import EDQUOT, ENOSPC
from tempfile import SpooledTemporaryFile
from typing import IO, Any, BinaryIO, cast

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.core.exceptions import ValidationError as DjangoValidationError
from django.db import InterfaceError, OperationalError
from django.http import Http404
from django.utils.translation import gettext as _
from psycopg.errors import DiskFull
from rest_framework import exceptions, parsers, serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from inference import InferenceError
from tenancy.viewer import Viewer

logger = logging.getLogger(__name__)

_LARGEST_OFFSET = 2**31
_BLOCK = 2**20


class TooLarge(exceptions.APIException):
    status_code = 413


class Unavailable(exceptions.APIException):
    status_code = 503
    wait = 10  # becomes Retry-After


class OutOfSpace(exceptions.APIException):
    status_code = 507
    wait = 300


class JSONParser(parsers.BaseParser):
    """Wraps DRF's JSON parser, so that `largest_body` limits the body and Django's form limit does not."""

    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            return parsers.JSONParser().parse(stream, media_type, parser_context)
        except RecursionError as error:
            raise exceptions.ParseError("The JSON is nested too deeply.") from error


class AlwaysJson(DefaultContentNegotiation):
    """Renders JSON whatever the Accept header says, so that a client gets the real error and not a 406."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


class Page(LimitOffsetPagination):
    default_limit = 50
    max_limit = 1000


class ApiView(APIView):
    parser_classes: Any = [JSONParser]
    content_negotiation_class: Any = AlwaysJson
    largest_body = 2**20
    main_field = "body"

    @property
    def viewer(self) -> Viewer:
        return cast(Viewer, self.request.auth)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if "chunked" in request.headers.get("Transfer-Encoding", "").lower():
            _spool(request, self.largest_body)
        if int(request.META.get("CONTENT_LENGTH") or 0) > self.largest_body:
            raise TooLarge(
                {self.main_field: [f"The request is over the limit of {self.largest_body} bytes."]}
            )

    def validated(self, serializer: type[serializers.Serializer[Any]]) -> dict[str, Any]:
        given = serializer(data=self.request.data)
        given.is_valid(raise_exception=True)
        return dict(given.validated_data)

    def paginated(self, rows: Any, serializer: type[serializers.Serializer[Any]]) -> Response:
        bounds = PageQuery(data=self.request.query_params)
        bounds.is_valid(raise_exception=True)
        page = Page()
        shown: Any = page.paginate_queryset(rows, self.request, self)
        return page.get_paginated_response(serializer(shown, many=True, context={"viewer": self.viewer}).data)

    def handle_exception(self, exc: Exception) -> Response:
        return super().handle_exception(as_api_error(exc))


class PageQuery(serializers.Serializer[Any]):
    limit = serializers.IntegerField(min_value=1, default=Page.default_limit, help_text="At most 1000.")
    offset = serializers.IntegerField(min_value=0, max_value=_LARGEST_OFFSET, default=0)


def _spool(request: Request, limit: int) -> None:
    """Buffers a chunked body and sets its length, since Django reads a body with no length as empty."""
    body, received = SpooledTemporaryFile(_BLOCK), request.META["wsgi.input"]  # noqa: SIM115
    while body.tell() <= limit and (block := received.read(_BLOCK)):
        body.write(block)
    request.META["CONTENT_LENGTH"] = str(body.tell())
    body.seek(0)
    request._request._stream = cast(BinaryIO, body)


def as_api_error(error: Exception) -> Exception:
    if isinstance(error, DjangoValidationError):
        return exceptions.ValidationError(serializers.as_serializer_error(error))
    if isinstance(error, Http404):
        return exceptions.NotFound()
    if isinstance(error, exceptions.UnsupportedMediaType):
        return exceptions.ParseError(f"{error.detail} Send application/json.")
    if isinstance(error, RequestDataTooBig):
        return TooLarge({"text": ["This is too long for a form's field. Send it as `file`, or as JSON."]})
    if isinstance(error, SuspiciousOperation):
        return exceptions.ParseError(str(error))
    if isinstance(error, InferenceError):
        return Unavailable(_("%s Try again shortly.") % error)
    if getattr(error, "errno", None) in (ENOSPC, EDQUOT) or isinstance(error.__cause__, DiskFull):
        return OutOfSpace(_("The server's disk is full, so this was not saved. Tell its operator."))
    if isinstance(error, OperationalError | InterfaceError):
        return Unavailable(_("The database is not available. Try again shortly."))
    return error


def reported(error: Exception) -> exceptions.APIException:
    """Converts an error for a stream or tool result. An unexpected one is logged and given no details."""
    known = as_api_error(error)
    if isinstance(known, exceptions.APIException):
        return known
    logger.error("A request failed.", exc_info=error)
    return exceptions.APIException()


def causes(detail: Any, field: str = "") -> Iterator[tuple[str, str]]:
    """Each cause of an error, with the path of its field, such as `messages.0.role`."""
    if isinstance(detail, dict):
        for name, each in detail.items():
            inner = "" if name in ("detail", "non_field_errors") else name
            yield from causes(each, f"{field}.{inner}".strip("."))
    elif isinstance(detail, list):
        for each in detail:
            yield from causes(each, field)
    else:
        yield field, detail
