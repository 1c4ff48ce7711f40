"""The few tables that a question may be about."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from django.db.models import Q

from assistant.answer.evidence.scope import Scope
from assistant.answer.tables.links import Named
from assistant.answer.tables.plans import Plan
from assistant.answer.tables.views import View, views_of
from assistant.answer.tables.wording import Wording
from retrieval.audience import readable_by
from retrieval.masks import partly_readable_by
from retrieval.models import Table, TableWord
from retrieval.search.hybrid import Found
from retrieval.tables.queries import BadQuery

_BY_SEARCH, _BY_WORDS = 4, 2
_MOST_WORDS_READ = 5000
_MOST_SIBLINGS = 60


def has_tables(scope: Scope) -> bool:
    viewer = scope.viewer
    shown = readable_by(viewer, "document__") | partly_readable_by(viewer, "document__")
    return Table.objects.of_tenant(viewer.site_id).filter(shown).exists()


def tables_found(scope: Scope, found: Found) -> dict[int, int]:
    """The place of each table's best passage among those found, by the table's id."""
    chunks = [hit.chunk for hit in found.hits]
    tables = Table.objects.of_tenant(scope.viewer.site_id).filter(
        document__in={c.document_id for c in chunks}
    )
    spans = list(tables.values_list("pk", "document", "start", "end"))
    places: dict[int, int] = {}
    for place, chunk in enumerate(chunks):
        for pk, document, start, end in spans:
            if document == chunk.document_id and start < chunk.end and chunk.start < end:
                places.setdefault(pk, place)
    return places


def candidates(scope: Scope, wording: Wording, found: dict[int, int]) -> list[View]:
    """One large table can fill a search, so those that have the question's rarest words are added."""
    ids = [*list(found)[:_BY_SEARCH], *_sharing_words(scope, wording)[:_BY_WORDS]]
    return views_of(scope, list(dict.fromkeys(ids)))


def _sharing_words(scope: Scope, wording: Wording) -> list[int]:
    asked = {
        part: place
        for place in wording.content
        if place not in wording.cued and not wording.is_idle(place)
        for form in wording.words[place].forms
        for part in form.split()
    }
    words = TableWord.objects.for_viewer(scope.viewer).filter(word__in=asked)
    if ids := scope.document_ids:
        words = words.filter(Q(table__document__in=ids) | Q(table__document__parent__in=ids))
    having: dict[int, dict[int, float]] = defaultdict(dict)
    for table, column, word in words.values_list("table", "column", "word")[:_MOST_WORDS_READ]:
        having[asked[word]][table] = max(having[asked[word]].get(table, 0), 1.5 if column < 0 else 1)
    scores: dict[int, float] = defaultdict(float)
    for tables in having.values():
        for table, weight in tables.items():
            scores[table] += weight / math.sqrt(len(tables))
    return sorted(scores, key=lambda table: (-scores[table], table))


def siblings(scope: Scope, best: Plan, known: Sequence[Plan]) -> list[Plan]:
    """The plan again for each table with the same columns that the question names as well."""
    table, asked = best.view.table, {form for word in best.wording.words for form in word.forms}
    same = Table.objects.of_tenant(table.site_id).filter(layout=table.layout)
    others = same.exclude(pk__in=[each.view.table.pk for each in (best, *known)]).values_list("pk", flat=True)
    named, plans = asked.intersection(Named.of(best.view.about).words), []
    for view in views_of(scope, list(others[:_MOST_SIBLINGS])) if best.is_whole else ():
        with suppress(BadQuery):
            best.query.check(view.columns)
            if named <= Named.of(view.about).words.keys() and view.masked.isdisjoint(
                best.query.computed_from
            ):
                plans.append(replace(best, view=view))
    return plans
