"""A review's texts cut into claims, and its passages cut into evidence, for the review page."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from assistant.check import check_text
from inference import InferenceError
from tenancy.viewer import Viewer
from verification.models import Citation, Review
from verification.review.decisions import MARK
from web.pages.highlights import Claims, Piece, claim_pieces, evidence_pieces, keyed


def marked(review: Review) -> dict[str, Any]:
    shown, drafted = keyed("shown", review.claims), keyed("draft", review.draft_claims)
    draft = [
        Piece(_renumbered(piece.text, review.draft_sources), piece.claim, piece.key)
        for piece in claim_pieces(review.draft, drafted)
    ]
    sources = [(each, _passage(each, shown | drafted)) for each in review.answer.citations.all()]
    return {
        "text": claim_pieces(review.text, shown),
        "draft": draft if review.draft != review.text else [],
        "sources": [(each, pieces, any(piece.key for piece in pieces)) for each, pieces in sources],
    }


def checked_edit(viewer: Viewer, review: Review, text: str) -> dict[str, Any]:
    """The check of a reviewer's text. One that can't be run never keeps them from sending it."""
    try:
        claims = check_text(viewer, text, question=review.answer.question).verification.claims
    except (InferenceError, ValidationError):
        return {"pieces": [Piece(text)], "summary": _("The check could not be run.")}
    if all(claim.is_supported for claim in claims):
        summary = (
            _("The documents support it.") if claims else _("This text states nothing that can be checked.")
        )
    else:
        summary = _("The documents do not support all of it. Change it, or send it if you know better.")
    return {"pieces": claim_pieces(text, keyed("edit", map(asdict, claims))), "summary": summary}


def _renumbered(text: str, numbers: Sequence[int]) -> str:
    """Rewrites the draft's `[n]` marks to this page's source numbers. One with no source becomes [?]."""

    def renumber(mark: re.Match[str]) -> str:
        return f"[{numbers[int(mark[1]) - 1]}]" if 1 <= int(mark[1]) <= len(numbers) else "[?]"

    return MARK.sub(renumber, text)


def _passage(citation: Citation, claims: Claims) -> list[Piece]:
    spans = [
        (evidence["start"], evidence["end"], key)
        for key, claim in claims.items()
        for evidence in claim["evidence"]
        if evidence["n"] == citation.n
    ]
    return evidence_pieces(citation.passage, spans)
