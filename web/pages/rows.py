"""The rows that an answer was computed from, as a page and as a download."""

from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from assistant.answer.tables.work import Work, work_behind
from tenancy.signed_in import viewers_of
from verification.models import Answer
from web.dashboards.downloads import csv_download
from web.pages.base import SitePage

_ROWS_A_PAGE = 200


class Rows(SitePage):
    def work(self, id: UUID, n: int) -> Work | None:
        answer = get_object_or_404(Answer.objects.for_viewer(*viewers_of(self.request)), pk=id)
        self.enter(answer.site_id)
        get_object_or_404(answer.citations, n=n)
        return work_behind(self.viewer, answer, n)

    def get(self, request: HttpRequest, id: UUID, n: int) -> HttpResponseBase:
        work: Any = self.work(id, n)
        if work is None:
            return self.page("pages/rows.html", 410)
        return self.page(
            "pages/rows.html",
            work=work,
            id=id,
            n=n,
            listed=Paginator(work, _ROWS_A_PAGE).get_page(request.GET.get("page")),
        )


class RowsFile(Rows):
    def get(self, request: HttpRequest, id: UUID, n: int) -> HttpResponseBase:
        if (work := self.work(id, n)) is None:
            raise Http404
        return csv_download("rows.csv", work.lines())
