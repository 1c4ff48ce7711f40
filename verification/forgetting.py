"""Taking a deleted document's text out of the answers and reviews that drew on it."""

from typing import Any

from retrieval.models import Document
from verification.models import Answer, Citation, Review

REMOVED = {
    "en": "(Removed: its source was deleted.)",
    "pt": "(Removido: a fonte foi excluída.)",
}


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
    answer.save(update_fields=["text"])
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
    pieces, kept = [], []
    copied_to = shift = 0
    for claim in claims:
        if not any(evidence["n"] in gone for evidence in claim["evidence"]):
            kept.append(claim | {"start": claim["start"] + shift, "end": claim["end"] + shift})
            continue
        between = text[copied_to : claim["start"]]
        follows_removal = copied_to > 0 and not between.strip()
        replacement = "" if follows_removal else between + removed
        pieces.append(replacement)
        shift += len(replacement) - (claim["end"] - copied_to)
        copied_to = claim["end"]
    return "".join(pieces) + text[copied_to:], kept
