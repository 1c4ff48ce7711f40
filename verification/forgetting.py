"""Taking a deleted document's text out of the answers that drew on it."""

from retrieval.models import Document
from verification.models import Answer, Citation

REMOVED = {
    "en": "(Removed: its source was deleted.)",
    "pt": "(Removido: a fonte foi excluída.)",
}


def forget_document(document: Document) -> None:
    """Answers keep the fact of the citation, and lose the quotation and the sentences that rest on it."""
    citations = Citation.objects.of_tenant(document.site_id).filter(document=document)
    answers = Answer.objects.of_tenant(document.site_id).filter(pk__in=citations.values("answer"))
    for answer in answers.select_for_update():
        _remove_claims(answer, set(citations.filter(answer=answer).values_list("n", flat=True)))
    citations.update(quote="", title="", location={})


def _remove_claims(answer: Answer, gone: set[int]) -> None:
    pieces: list[str] = []
    copied_to = shift = 0
    for claim in answer.claims.all():
        if not any(evidence["n"] in gone for evidence in claim.evidence):
            claim.start, claim.end = claim.start + shift, claim.end + shift
            claim.save(update_fields=["start", "end"])
            continue
        between = answer.text[copied_to : claim.start]
        follows_removal = copied_to > 0 and not between.strip()
        replacement = "" if follows_removal else between + REMOVED[answer.language]
        pieces.append(replacement)
        shift += len(replacement) - (claim.end - copied_to)
        copied_to = claim.end
        claim.delete()
    answer.text = "".join(pieces) + answer.text[copied_to:]
    answer.save(update_fields=["text"])
