"""The API for the rows that an answer was computed from."""

from uuid import UUID

from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from assistant.answer.tables.work import work_behind
from verification.models import Answer
from web.api.base import ApiView
from web.dashboards.downloads import csv_download


class AnswerRows(ApiView):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, id: UUID, n: int) -> HttpResponseBase:
        """All the rows behind citation `n` of a computed answer, as CSV. 404 once their table has changed."""
        answer = get_object_or_404(Answer.objects.for_viewer(self.viewer), pk=id)
        if (work := work_behind(self.viewer, answer, n)) is None:
            raise Http404
        return csv_download("rows.csv", work.lines())
