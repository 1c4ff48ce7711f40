"""A review's texts cut into claims, and its passages cut into evidence, for the review page."""

import re
from collections.abc import Sequence
from typing import Any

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
