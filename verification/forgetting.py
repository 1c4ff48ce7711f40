"""Taking a deleted document's text out of the answers and reviews that drew on it."""

import re
from typing import Any

from retrieval.models import Document
from verification.models import Answer, Citation, Review

REMOVED = {
    "en": "(Removed: its source was deleted.)",
    "pt": "(Removido: a fonte foi excluída.)",
}
_MARKS = re.compile(r"(?: ?\[\d+\])*")


def forget_document(document: Document) -> None:
    """Answers keep the fact of the citation, and lose the quotation and the sentences that rest on it."""
    citations = Citation.objects.of_tenant(document.site_id).filter(document=document)
    answers = Answer.objects.of_tenant(document.site_id).filter(pk__in=citations.values("answer"))
    for answer in answers.select_for_update():
        gone = set(citations.filter(answer=answer).values_list("n", flat=True))
        _scrub_answer(answer, gone)
        _scrub_reviews(answer, gone)
    citations.update(quote="", passage="", title="", location={})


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
        before = text[position : claim["start"]]
        if not any(evidence["n"] in gone for evidence in claim["evidence"]):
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
    return left + text[position:], kept
