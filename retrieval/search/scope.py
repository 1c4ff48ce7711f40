"""The documents that a query singles out: by a code, or as the latest of their kind."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from retrieval.models import Chunk, Posting
from retrieval.search.query import Query, parse_query
from retrieval.text.language import LANGUAGES
from retrieval.text.terms import Keyword, identifiers, index_terms, keywords
from retrieval.text.words import fold

_MOST_WITH_CODE = 50
_NEWEST_CONSIDERED = 200
# Words for one kind of event, which a document may use in place of the asker's.
_EVENTS = (
    "meeting reuniao minutes ata assembleia encontro",
    "report relatorio",
    "audit auditoria",
    "inspection inspecao vistoria",
    "newsletter boletim informativo",
    "announcement comunicado",
    "retrospective retrospectiva retro",
    "call chamada",
)
_EVENT = "|".join(" ".join(_EVENTS).split())
_LATEST = re.compile(
    rf"\b(?:last|latest|most recent) (?!week|month|year|quarter)(?P<before>(?:\w+ ){{0,3}})(?P<en>{_EVENT})\b"
    rf"(?P<of>(?: of(?: the)?(?: \w+){{1,2}})?)"
    rf"|\b(?:ultim[oa] (?P<pt>{_EVENT})|(?P<recent>{_EVENT})(?=(?: d[aeo]s? \w+){{0,2}} mais recente))\b"
    rf"(?P<de>(?: d[aeo]s? \w+){{0,3}})"
)
_LATEST_WORDS = re.compile(r"\b(?:last|latest|most recent|[uú]ltim[oa]|mais recente)\b ?", re.IGNORECASE)


def once_singled_out(query: Query) -> Query:
    """Drops words such as "latest" once that document is found, since its text does not say that it is."""
    if not _LATEST.search(fold(query.text)):
        return query
    plain = parse_query(_LATEST_WORDS.sub("", query.text), seeks_answer=query.seeks_answer)
    return replace(plain, keywords=[each for each in plain.keywords if each in query.keywords])


def singled_out(site_id: int, readable: QuerySet[Chunk], query: Query) -> set[UUID]:
    """Returns the ids of the documents that the query singles out, if any."""
    if codes := identifiers(query.text):
        postings = _postings(site_id, readable, codes).values_list("chunk__document_id", "term").distinct()
        having = Counter(document for document, _ in postings)
        most = max(having.values(), default=0)
        named = {document for document, count in having.items() if count == most}
        return named if len(named) <= _MOST_WITH_CODE else set()
    if found := _LATEST.search(fold(query.text)):
        event = found["en"] or found["pt"] or found["recent"]
        synonyms = next(group for group in _EVENTS if event in group.split())
        any_of_them = frozenset().union(*(keyword.terms for keyword in keywords(synonyms, "en")))
        whose = keywords(" ".join(found[part] or "" for part in ("before", "of", "de")), query.language)
        return _latest(site_id, readable, [Keyword(event, any_of_them), *whose])
    return set()


def _latest(site_id: int, readable: QuerySet[Chunk], subject: Sequence[Keyword]) -> set[UUID]:
    """The newest document that is about the subject. One that only mentions it, in passing, is not."""
    openings = readable.filter(position__lte=1)
    for keyword in subject:
        openings = openings.filter(pk__in=_postings(site_id, None, list(keyword.terms)).values("chunk_id"))
    dated = openings.annotate(date=Coalesce("document__published_at", "document__uploaded_at"))
    newest = dated.select_related("document").order_by("-date")[:_NEWEST_CONSIDERED]

    def in_title(chunk: Chunk) -> int:
        terms = {term for language in LANGUAGES for term in index_terms(chunk.context, language)}
        return sum(bool(keyword.terms & terms) for keyword in subject)

    def rank(chunk: Chunk) -> tuple[bool, bool, datetime]:
        document = chunk.document
        titled = in_title(chunk) >= min(2, len(subject))
        return titled, document.published_at is not None, document.published_at or document.uploaded_at

    return {max(newest, key=rank).document_id} if newest else set()


def _postings(site_id: int, among: QuerySet[Chunk] | None, terms: list[str]) -> QuerySet[Posting]:
    postings = Posting.objects.of_tenant(site_id).filter(term__in=terms)
    return postings if among is None else postings.filter(chunk__in=among)
