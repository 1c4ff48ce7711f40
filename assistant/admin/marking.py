"""A review's texts cut into claims, and its passages cut into evidence, for the review page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.utils.translation import gettext_lazy as _

from verification.models import Citation, Review
from verification.review.deciding import MARK

_VERDICTS = {
    "supported": _("supported"),
    "unsupported": _("unsupported"),
    "unverified": _("not verified"),
    "contradicted": _("contradicted"),
}


@dataclass(frozen=True)
class Piece:
    text: str
    claim: dict[str, Any] | None = None
    key: str = ""  # of a claim; in a passage, of every claim that the piece is evidence for

    @property
    def verdict(self) -> str:
        return str(_VERDICTS[self.claim["verdict"]]) if self.claim else ""


def marked(review: Review) -> dict[str, Any]:
    shown, drafted = _keyed("shown", review.claims), _keyed("draft", review.draft_claims)
    draft = [
        Piece(_renumbered(piece.text, review.draft_sources), piece.claim, piece.key)
        for piece in _claim_pieces(review.draft, drafted)
    ]
    sources = [(each, _evidence_pieces(each, shown | drafted)) for each in review.answer.citations.all()]
    return {
        "text": _claim_pieces(review.text, shown),
        "draft": draft if review.draft != review.text else [],
        "sources": [(each, pieces, any(piece.key for piece in pieces)) for each, pieces in sources],
    }


def _keyed(prefix: str, claims: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {f"{prefix}-{index}": claim for index, claim in enumerate(claims)}


def _claim_pieces(text: str, claims: dict[str, dict[str, Any]]) -> list[Piece]:
    pieces, done = [], 0
    for key, claim in sorted(claims.items(), key=lambda item: item[1]["start"]):
        start, end = max(claim["start"], done), max(claim["end"], done)
        pieces += [Piece(text[done:start]), Piece(text[start:end], claim, key)]
        done = end
    return [piece for piece in [*pieces, Piece(text[done:])] if piece.text]


def _renumbered(text: str, numbers: Sequence[int]) -> str:
    """The draft's marks as this page numbers the sources. One that names no source becomes [?]."""

    def renumber(mark: re.Match[str]) -> str:
        return f"[{numbers[int(mark[1]) - 1]}]" if 1 <= int(mark[1]) <= len(numbers) else "[?]"

    return MARK.sub(renumber, text)


def _evidence_pieces(citation: Citation, claims: dict[str, dict[str, Any]]) -> list[Piece]:
    spans = [
        (evidence["start"], evidence["end"], key)
        for key, claim in claims.items()
        for evidence in claim["evidence"]
        if evidence["n"] == citation.n
    ]
    edges = sorted({0, len(citation.passage), *(edge for span in spans for edge in span[:2])})
    return [
        Piece(citation.passage[a:b], key=" ".join(key for start, end, key in spans if start <= a < end))
        for a, b in pairwise(edges)
    ]
