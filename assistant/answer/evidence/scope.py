"""Where a question is looked up: for whom, in which documents and above what trust."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from uuid import UUID

from django.db.models import Q
from django.db.models.functions import Lower

from assistant.answer.evidence.spelling import respelled
from assistant.answer.evidence.topics import topic_to_outline
from assistant.documents.visibility import filters_for, shown_chunks, shown_documents
from assistant.models import OfficialAnswer
from retrieval.models import Chunk, Revision
from retrieval.readers import READERS
from retrieval.search.hybrid import Found, find_candidates
from retrieval.search.keyword import bm25
from retrieval.search.query import Query, parse_query
from retrieval.text.terms import keywords
from retrieval.text.words import fold
from tenancy.viewer import Viewer

CANDIDATES = 12  # the most passages that a search gives to choose from
PASSAGES = 8  # the most passages that a language model is given
_SUFFIXES = "|".join(re.escape(suffix) for suffix in READERS if suffix)
_SUFFIX = re.compile(rf"(?<=\S)(?:{_SUFFIXES})\b", re.IGNORECASE)
_NAME_START = re.compile(r"^|[\s\"'“`(]")
_LEADS_TO_FILE = (
    r"(?:\b(?:in|on|from|of|according to|n[oa]|d[oa]|de|em|segundo|conforme) )?"
    r"(?:\b(?:the|[oa]) )?(?:\b(?:file|document|arquivo|documento) )?[\"'“`]?"
)
_MOST_NAMED, _LONGEST_NAME = 10, 255


@dataclass(frozen=True)
class Scope:
    viewer: Viewer
    trust_threshold: float = 0
    document_ids: Collection[UUID] = ()  # empty means every document
    said_before: str = ""
    follows_up: bool = False  # the question was completed from the conversation
    without: Q | None = None  # chunks that are not searched
    # Set at a site that has some. They answer only their own questions, so they are not searched.
    has_official_answers: bool = False
    as_said: bool = False  # the question asks what was said then, so a later source replaces nothing
    # Searches that were only glanced at, each kept for one later reader. Derived scopes share the list.
    _spare: list[tuple["Scope", str, Found]] = field(default_factory=list, compare=False, repr=False)

    def glance(self, question: str) -> Found:
        """Like `candidates`, for a caller that changes nothing in them, so that the search can be reused."""
        found = self.candidates(question)
        self._spare.append((self, question, found))
        return found

    def candidates(self, question: str) -> Found:
        """Searches without reranking, and again if the passages found spell the question differently."""
        for number, (scope, asked, _found) in enumerate(self._spare):
            if (scope, asked) == (self, question):
                return self._spare.pop(number)[-1]
        found = self._search(question)
        text = respelled(found, self._count_chunks)
        return found if text == found.query.text else self._search(text)

    def chunks(self, most: int | None = None, **lookups: object) -> list[Chunk]:
        """Loads chunks as the viewer is shown them, within this scope's documents and trust threshold."""
        shown = shown_chunks(self.viewer, **lookups)[:most]
        return [chunk for chunk in shown if chunk.trust_score >= self.trust_threshold and self.has(chunk)]

    def has(self, chunk: Chunk) -> bool:
        ids = self.document_ids
        return not ids or chunk.document_id in ids or chunk.document.parent_id in ids

    def _count_chunks(self, text: str) -> dict[str, int]:
        return bm25(self.viewer, keywords(text, "en"), limit=1).chunks_with

    def _search(self, question: str) -> Found:
        ids = self.document_ids
        where = Q(document__in=ids) | Q(document__parent__in=ids) if ids else None
        if self.has_official_answers and not ids:
            official = OfficialAnswer.objects.of_tenant(self.viewer.site_id)
            where = ~Q(document__in=official.values("document"))
        if self.without:
            where = (where or Q()) & ~self.without
        filters = filters_for(self.viewer, self.trust_threshold, where)
        query = parse_query(question, self.said_before, seeks_answer=True)
        return find_candidates(self.viewer, _about_topic(query), CANDIDATES, filters)


def _about_topic(query: Query) -> Query:
    """Drops request words such as "summarize" from the keywords, since the answer need not have them."""
    if not (of_topic := keywords(topic_to_outline(query.text) or "", query.language)):
        return query
    asking = {each.text for each in keywords(fold(query.text), query.language)} - {k.text for k in of_topic}
    return replace(query, keywords=[each for each in query.keywords if each.text not in asking])


def within_named_files(scope: Scope, question: str) -> tuple[Scope, str]:
    """Narrows the scope to the files that the question names, and removes those names from the question."""
    named: set[UUID] = set()
    for before in [question[: found.end()] for found in _SUFFIX.finditer(question)][:_MOST_NAMED]:
        name, documents = _ending_in_file(scope, before[-_LONGEST_NAME:])
        if documents:
            named |= documents
            rest = re.sub(rf"{_LEADS_TO_FILE}{re.escape(name)}[\"'”`]?,?", "", question, flags=re.IGNORECASE)
            question = rest.replace(" ?", "?").strip() or name
    return (replace(scope, document_ids=named) if named else scope), question


def _ending_in_file(scope: Scope, text: str) -> tuple[str, set[UUID]]:
    """Returns the longest stored file name that ends the text (it may have spaces), and its documents."""
    names = [text[start.end() :] for start in _NAME_START.finditer(text)]
    revisions = Revision.objects.of_tenant(scope.viewer.site_id).annotate(name=Lower("file_name"))
    stored = set(revisions.filter(name__in=[name.lower() for name in names]).values_list("name", flat=True))
    for name in (name for name in names if name.lower() in stored):
        called = revisions.filter(name=name.lower()).values("document")
        # A name that is masked for this viewer is not used, or guessing it would tell what it hides.
        ids = {
            each.pk for each in shown_documents(scope.viewer, pk__in=called)[:_MOST_NAMED] if not each.masked
        }
        if ids := ids & set(scope.document_ids or ids):
            return name, ids
    return "", set()
