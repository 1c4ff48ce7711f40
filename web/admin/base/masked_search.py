"""Admin search that cannot reveal masked personal data."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import smart_split, unescape_string_literal

from retrieval.masks import mask
from web.admin.base import ScopedAdmin
from web.pages.personal_data import rules_of


class MaskedSearch(ScopedAdmin):
    """Searches the text as it is shown. Otherwise a few searches would spell out a masked number."""

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        found, may_repeat = super().get_search_results(request, queryset, search_term)
        if not search_term:
            return found, may_repeat
        wanted = [
            (unescape_string_literal(each) if each[0] in "\"'" and each[0] == each[-1] else each).casefold()
            for each in smart_split(search_term)
        ]
        finders, masked_out = [rules.spans for rules in rules_of(request)], []
        for pk, *values in found.values_list("pk", *self.search_fields).iterator():
            stored = list(map(str, values))
            shown = [mask(text, finders) for text in stored]
            if shown != stored and not all(word in "\n".join(shown).casefold() for word in wanted):
                masked_out.append(pk)
        return found.exclude(pk__in=masked_out), may_repeat
