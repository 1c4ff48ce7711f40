"""Texts cut into pieces for a page: an answer into its claims, and a source into its evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.utils.translation import gettext_lazy as _

from retrieval.models import Chunk

VERDICTS = {
    "supported": _("supported"),
    "unsupported": _("unsupported"),
    "unverified": _("not verified"),
    "contradicted": _("contradicted"),
}
_SENTENCES_AROUND = 2

Claims = dict[str, dict[str, Any]]  # in the API's shape, by a key that is unique in the page
KeyedSpan = tuple[int, int, str]


@dataclass(frozen=True)
class Piece:
    text: str
    claim: dict[str, Any] | None = None
    key: str = ""  # the claim's key; in a passage, the keys of all claims that it is evidence for
    retired: bool = False  # no longer cited as current

    @property
    def verdict(self) -> str:
        return str(VERDICTS[self.claim["verdict"]]) if self.claim else ""

    @property
    def parts(self) -> list[tuple[str, bool]]:
        """A claim's text in parts, each with whether it is a wrong figure or name."""
        claim = self.claim or {}
        cuts = [at - claim["start"] for fault in claim.get("faults", ()) for at in fault]
        return [(self.text[a:b], n % 2 == 1) for n, (a, b) in enumerate(pairwise([0, *cuts, len(self.text)]))]


def keyed(prefix: str, claims: Iterable[dict[str, Any]]) -> Claims:
    return {f"{prefix}-{index}": claim for index, claim in enumerate(claims)}


def claim_pieces(text: str, claims: Claims) -> list[Piece]:
    pieces, done = [], 0
    for key, claim in sorted(claims.items(), key=lambda item: item[1]["start"]):
        start, end = max(claim["start"], done), max(claim["end"], done)
        pieces += [Piece(text[done:start]), Piece(text[start:end], claim, key)]
        done = end
    return [piece for piece in [*pieces, Piece(text[done:])] if piece.text]


def evidence_pieces(
    text: str, spans: Sequence[KeyedSpan], retired: Sequence[range] = (), shown: range | None = None
) -> list[Piece]:
    shown = shown or range(len(text))
    edges = {edge for span in spans for edge in span[:2]} | {e for r in retired for e in (r.start, r.stop)}
    return [
        Piece(
            text[a:b],
            key=" ".join(key for start, end, key in spans if start <= a < end),
            retired=any(a in each for each in retired),
        )
        for a, b in pairwise(sorted({shown.start, shown.stop, *(edge for edge in edges if edge in shown)}))
    ]


def chunk_pieces(chunk: Chunk, spans: Sequence[KeyedSpan] = ()) -> list[Piece]:
    """Returns the pieces of the spans and the sentences around them, or of the whole chunk if no span."""
    sentences = [range(sentence.start, sentence.end) for sentence in chunk.sentences]
    retired = [sentences[number] for number in chunk.retired]
    touched = [n for n, s in enumerate(sentences) if any(a < s.stop and b > s.start for a, b, _key in spans)]
    if not touched:
        return evidence_pieces(chunk.text, spans, retired)
    # Skip the chunk's opening headings, which the page already names above the passage.
    body = next(n for n, each in enumerate(chunk.sentences) if each.kind != "heading" or n == touched[0])
    near = sentences[max(touched[0] - _SENTENCES_AROUND, body) : touched[-1] + _SENTENCES_AROUND + 1]
    before = [Piece("… ")] if near[0] != sentences[body] else []
    after = [Piece(" …")] if near[-1] != sentences[-1] else []
    return before + evidence_pieces(chunk.text, spans, retired, range(near[0].start, near[-1].stop)) + after
