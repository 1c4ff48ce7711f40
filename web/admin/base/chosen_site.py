"""The site that a person last chose, which the chat and every page of the admin open on."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from tenancy.models import Site

_ALL = "all"
# Lists show every site until one is chosen in the admin, so that nothing which waits is hidden unasked.
_NARROWS_LISTS = "lists_of_one_site"


def chosen_site(request: HttpRequest) -> int | None:
    return request.session.get("site")


def choose_site(request: HttpRequest, site_id: int | None) -> None:
    """None chooses all of them for lists."""
    wanted = {"site": site_id or chosen_site(request), _NARROWS_LISTS: site_id is not None}
    if any(request.session.get(name) != value for name, value in wanted.items()):
        request.session.update(wanted)


class SiteFilter(admin.SimpleListFilter):
    title = _("site")
    parameter_name = "site__id__exact"

    def __init__(self, request: HttpRequest, params: Any, model: Any, model_admin: Any) -> None:
        super().__init__(request, params, model, model_admin)
        own, asked = dict(self.lookup_choices), super().value()
        if asked == _ALL or asked in own:
            choose_site(request, None if asked == _ALL else int(asked or 0))
        # A link from another page names its rows, wherever they are.
        is_linked = any(name.endswith("__id__exact") for name in request.GET)
        remembered = (
            str(chosen_site(request)) if request.session.get(_NARROWS_LISTS) and not is_linked else ""
        )
        self._value = asked or (remembered if remembered in own else _ALL)

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [(str(site.pk), str(site)) for site in model_admin.choices(request, Site)]

    def value(self) -> str:
        return self._value

    def has_output(self) -> bool:
        return len(self.lookup_choices) > 1 or self._value != _ALL

    def choices(self, changelist: Any) -> Iterator[Any]:
        for value, label in [(_ALL, _("All")), *self.lookup_choices]:
            address = changelist.get_query_string({self.parameter_name: value})
            yield {"selected": self._value == value, "query_string": address, "display": label}

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self._value == _ALL:
            return queryset
        if not (self._value.isascii() and self._value.isdigit()):
            raise IncorrectLookupParameters
        return queryset.filter(site__id=int(self._value))
