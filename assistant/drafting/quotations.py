"""Checking a quoted draft. Finding each quotation in its source takes no model and no reading of layout."""

import re
from collections.abc import Iterator
from dataclasses import replace

from assistant.answering.reply import CheckedDraft, Draft, Source
from verification.verifier import Alignment, CheckedClaim, Evidence, Verdict, Verification

_MARK = re.compile(r" \[(\d{1,3})\](?=\s|$)")
_NUMBERS = r"\d[\d ,;–-]{0,20}"
_BRACKETED = re.compile(rf"\[({_NUMBERS})\]")
_FOOTNOTES = re.compile(rf"(?<=[.!?])(?: ?\[{_NUMBERS}\]){{1,10}}$")


def check_quotations(draft: Draft) -> CheckedDraft | None:
    """The draft with a claim for each marked quotation, or None if any is not in the source it cites."""
    text, position = "", 0
    claims: list[CheckedClaim] = []
    while position < len(draft.text):
        # A source can have marks of its own, so the longest reading that it bears out is the one.
        readings = list(_readings(draft, position))
        if not readings:
            return None
        before, evidence, position = readings[-1]
        text += _without_own_marks(before)
        claims.append(quotation(evidence, len(text), len(claims)))
        text += f"{claims[-1].text} [{evidence.source + 1}]"
    return CheckedDraft(replace(draft, text=text), Verification(tuple(claims), 1.0)) if claims else None


def _readings(draft: Draft, position: int) -> Iterator[tuple[str, Evidence, int]]:
    """Each way to read on: the spacing and heading before a quotation, its place, and where its mark ends."""
    for mark in _MARK.finditer(draft.text, position):
        number, piece = int(mark[1]) - 1, draft.text[position : mark.start()]
        if 0 <= number < len(draft.sources):
            source = draft.sources[number]
            quote = _under_heading(piece.lstrip(), source)
            if quote and (start := source.text.find(quote)) >= 0:
                yield (
                    piece.removesuffix(quote),
                    Evidence(number, start, start + len(quote), quote),
                    mark.end(),
                )


def _under_heading(piece: str, source: Source) -> str:
    headings = (f"{heading}\n" for heading in source.hit.chunk.headings)
    return piece.removeprefix(next(filter(piece.startswith, headings), ""))


def _without_own_marks(text: str) -> str:
    """A source's "[3]" would be taken for a citation."""
    return _BRACKETED.sub(r"(\1)", _FOOTNOTES.sub("", text))


def quotation(evidence: Evidence, start: int, sentence: int) -> CheckedClaim:
    text, cited = _without_own_marks(evidence.text), (evidence.source + 1,)
    return CheckedClaim(
        text,
        start,
        start + len(text),
        Verdict.SUPPORTED,
        confidence=1.0,
        evidence=(evidence,),
        cited=cited,
        supported_by=cited,
        votes={"quotation": True},
        alignment=Alignment.EXACT,
        sentence=sentence,
    )
