"""The queue of conflicts, each settled with its two passages side by side."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from trust.links.precedence import outranks
from trust.links.settlements import AlreadySettled, settle, sides_of, still_open, superseded
from trust.links.ties import date_of
from trust.models import Link, Relation, Resolution
from trust.models.links import WITH_A_WINNER
from web.admin.base import site
from web.admin.base.queue import QueueAdmin, StatusFilter


class ConflictStatus(StatusFilter):
    statuses = [("open", _("open")), ("superseded", _("superseded")), ("settled", _("settled"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Link]) -> QuerySet[Link]:
        if self.value() == "superseded":
            return superseded(queryset)
        is_open = self.value() == "open"
        return still_open(queryset) if is_open else queryset.exclude(resolution=Resolution.OPEN)


@admin.register(Link, site=site)
class ConflictAdmin(QueueAdmin):
    list_display = ["__str__", "one_side", "other_side", "resolution"]
    list_filter = [ConflictStatus, "site"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Link]:
        conflicts = super().get_queryset(request).filter(relation=Relation.CONTRADICTS)
        return conflicts.select_related("first__document", "second__document")

    @admin.display(description=_("one says"))
    def one_side(self, link: Link) -> str:
        return sides_of(link)[0].text

    @admin.display(description=_("the other says"))
    def other_side(self, link: Link) -> str:
        return sides_of(link)[1].text

    def item_view(self, request: HttpRequest, object_id: int) -> HttpResponse:
        link = self.get_object(request, str(object_id))
        if request.method != "POST":
            return self._show(request, link)
        if (decision := _decisions(link).get(request.POST.get("decision", ""))) is None:
            return self._show(request, link, gettext("Choose one of the decisions on this page."), 400)
        try:
            settle(self.viewer_for(request, link), link, *decision)
        except AlreadySettled as problem:
            link = self.get_object(request, str(object_id))
            is_repeated = (link.resolution, link.winner_id) == decision and link.resolved_by == request.user
            if not is_repeated:
                return self._show(request, link, str(problem), 409)
        self.message_user(request, f"{decision[0].label.capitalize()}: {link}")
        return redirect("admin:trust_link_changelist")

    def _show(self, request: HttpRequest, link: Link, problem: str = "", status: int = 200) -> HttpResponse:
        one, other = sides_of(link)
        sides = [
            (side, date_of(side.chunk)) for side in ((other, one) if outranks(other, one) else (one, other))
        ]
        response = self.page(
            request,
            "admin/conflict.html",
            gettext("Conflict %d") % link.pk,
            link=link,
            is_superseded=superseded(Link.objects.of_tenant(link.site_id).filter(pk=link.pk)).exists(),
            sides=sides,
            leader=sides[0][0] if outranks(one, other) or outranks(other, one) else None,
            problem=problem,
        )
        response.status_code = status
        return response


def _decisions(link: Link) -> dict[str, tuple[Resolution, int | None]]:
    """Maps each decision button's value to its resolution and the id of the winning chunk, if any."""
    won = {f"{how}:{pk}": (how, pk) for how in WITH_A_WINNER for pk in (link.first_id, link.second_id)}
    return won | {how.value: (how, None) for how in (Resolution.NO_CONFLICT, Resolution.OPEN)}
