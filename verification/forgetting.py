"""Taking a deleted document's text out of the answers and reviews that drew on it."""

import re
from collections import defaultdict
from typing import Any

from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet

from retrieval.models import Chunk, Document
from verification.models import Answer, Citation, Review
from verification.verifier.markup import cited_numbers, without_marks

REMOVED = {
    "en": "(Removed: its source was deleted.)",
    "pt": "(Removido: a fonte foi excluída.)",
}
_LONG_ENOUGH_TO_TELL = 5
_MARKS = re.compile(r"(?: ?\[\d+\])*")
_UP_TO_MARKS = re.compile(r".*?((?: ?\[\d+\])+|\Z)", re.DOTALL)


def forget_document(document: Document) -> dict[int | None, set[str]]:
    """Answers keep the fact of the citation, and lose the quotation and the sentences that rest on it.

    Returns those sentences, quotations and titles, by the person who was told them.
    """
    return _forget(Citation.objects.of_tenant(document.site_id).filter(document=document))


def forget_vanished(answer: Answer) -> None:
    """For sources that were replaced or deleted while the answer was written.

    Call it last in the transaction that stores the answer. From then on a deletion waits, and finds it.
    """
    citations = answer.citations.exclude(document=None)
    ids = list(citations.values_list("document", flat=True))
    with connection.cursor() as cursor:
        cursor.execute("SELECT id FROM retrieval_document WHERE id = ANY(%s) FOR KEY SHARE", [ids])
        deleted = citations.exclude(document__in=[pk for (pk,) in cursor])
    citations.filter(~Exists(Chunk.unscoped.filter(pk=OuterRef("chunk")))).update(chunk=None)
    if deleted.exists():
        _forget(deleted)
        deleted.update(document=None)
        answer.refresh_from_db()


def _forget(citations: QuerySet[Citation]) -> dict[int | None, set[str]]:
    removed: dict[int | None, set[str]] = defaultdict(set)
    for answer in Answer.unscoped.filter(pk__in=citations.values("answer")).select_for_update():
        gone = set(citations.filter(answer=answer).values_list("n", flat=True))
        told = [claim.snapshot() for claim in answer.claims.all()]
        told += [claim for review in answer.reviews.all() for claim in review.released.claims]
        sentences = {without_marks(claim["text"]).strip() for claim in told if _rests_on(claim, gone)}
        shown = citations.filter(answer=answer).exclude(use=Citation.Use.CONSULTED)
        sentences.update(*shown.values_list("quote", "title"))
        removed[answer.user_id] |= {each for each in sentences if len(each) >= _LONG_ENOUGH_TO_TELL}
        _scrub_answer(answer, gone)
        _scrub_reviews(answer, gone)
    citations.update(quote="", passage="", title="", location={})
    return removed


def _rests_on(claim: dict[str, Any], gone: set[int]) -> bool:
    """With no evidence, nothing tells that it doesn't."""
    return not claim["evidence"] or any(evidence["n"] in gone for evidence in claim["evidence"])


def _scrub_answer(answer: Answer, gone: set[int]) -> None:
    claims = [claim.snapshot() | {"pk": claim.pk} for claim in answer.claims.all()]
    answer.text, kept = _without(answer.text, claims, gone, REMOVED[answer.language])
    answer.notes = []  # one may name or quote a source
    answer.save(update_fields=["text", "notes"])
    answer.claims.exclude(pk__in=[claim["pk"] for claim in kept]).delete()
    for claim in kept:
        answer.claims.filter(pk=claim["pk"]).update(start=claim["start"], end=claim["end"])


def _scrub_reviews(answer: Answer, gone: set[int]) -> None:
    """Nothing tells which source a failed claim or a reviewer's words came from, so those go whole."""
    removed, follows_edit = REMOVED[answer.language], False
    for review in answer.reviews.order_by("pk"):
        review.text, review.claims = _without(review.text, review.claims, gone, removed)
        if follows_edit:
            review.text = removed
        if review.status == Review.Status.EDITED:
            review.edited_text, review.edited_cited, follows_edit = removed, [], True
        review.draft = review.comment = ""
        review.draft_claims, review.draft_sources, review.details, review.notes = [], [], [], []
        review.version += 1
        review.save()


def _without(
    text: str, claims: list[dict[str, Any]], gone: set[int], removed: str
) -> tuple[str, list[dict[str, Any]]]:
    """The text less the claims that rest on a source that is gone, and the others where they now are."""
    left, kept, position = "", [], 0
    for claim in claims:
        before = _between(text[position : claim["start"]], gone)
        if not _rests_on(claim, gone):
            left += before
            start, left = len(left), left + text[claim["start"] : claim["end"]]
            kept.append(claim | {"start": start, "end": len(left)})
        elif not left:
            left = removed
        else:
            # A heading or a table's header is in no claim, and goes with the claim under it.
            marks = _MARKS.match(before)
            left += (marks[0] if marks else "") + ("\n" if "\n" in before else " ") + removed
        position = claim["end"]
    return left + _between(text[position:], gone), kept


def _between(text: str, gone: set[int]) -> str:
    """What is in no claim, such as a question or a greeting, is from the source whose mark follows it."""
    return _UP_TO_MARKS.sub(
        lambda found: found[0] if gone.isdisjoint(cited_numbers(found[1])) else found[1], text
    )
