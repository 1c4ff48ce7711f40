"""Changing a checked reply, so that its claims' offsets, its marks and its citations stay right."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from assistant.answer.drafts.quotations import quotation
from assistant.answer.drafts.repair import Piece, assemble, repair
from assistant.answer.types.blocks import Source
from assistant.answer.types.reply import CheckedDraft, Draft, Reply
from defense.hallucinations import Hallucination, Pattern, Place
from defense.hallucinations.answer import share_in, terms_of
from retrieval.masks import mask
from retrieval.text.language import detect_language
from verification.verifier import CheckedClaim, Evidence, Verdict, Verification

Span = tuple[int, int]
_MARKS = re.compile(r"(?: ?\[\d+\])*")
_NUMBERED = re.compile(r"(?:\d{1,2}|[a-z])[.)] |[-*•] |(?i:step|passo|etapa) \d{1,2}\W{1,3} ")
_RESTATED = 0.6  # the share of a claim's words that a sentence needs, to take its place


def completed(reply: Reply, verification: Verification, findings: Sequence[Hallucination]) -> Reply:
    """Adds to the reply the source sentences that each finding calls for, at the place that it names."""
    pieces: list[Piece] = []
    for sentence in _sentences(reply.text, verification):
        own = [each for each in findings if any(piece.claim.start == each.start for piece in sentence)]
        pieces += _with_grounds(sentence, own, reply.sources)
    quoted: set[Evidence] = set()
    for piece in list(pieces):
        if piece.claim.sentence < 0 and piece.claim.evidence[0] in quoted:
            pieces.remove(piece)
        quoted.update(piece.claim.evidence[:1] if piece.claim.votes.get("quotation") else ())
    # An added quotation is a sentence of its own.
    numbered = [
        replace(piece, claim=replace(piece.claim, sentence=-1 - at)) if piece.claim.sentence < 0 else piece
        for at, piece in enumerate(pieces)
    ]
    return _as_reply(reply, assemble(numbered, _checked(reply, verification)))


def masked(reply: Reply, spans: Sequence[Span]) -> Reply:
    """Masks the values at these spans in the text, claims and citations. Offsets stay the same."""
    values = re.compile("|".join(re.escape(reply.text[start:end]) for start, end in spans))

    def hide(text: str) -> str:
        return mask(text, [lambda text: (found.span() for found in values.finditer(text))])

    def hidden(claim: CheckedClaim) -> CheckedClaim:
        evidence = tuple(replace(each, text=hide(each.text)) for each in claim.evidence)
        return replace(claim, text=hide(claim.text), evidence=evidence)

    verification = reply.verification and replace(
        reply.verification, claims=tuple(map(hidden, reply.verification.claims))
    )
    sources = [_less(source, values.findall(source.text)) for source in reply.sources]
    return replace(reply, text=hide(reply.text), verification=verification, sources=sources)


def without(reply: Reply, spans: Sequence[Span], question: str, language: str) -> Reply | None:
    """Removes the claims that the spans touch, and their dependents. Returns None if nothing safe is left."""
    removed = [reply.text[start:end] for start, end in spans]
    if reply.verification is None:
        text = re.sub("|".join(map(re.escape, removed)), "[…]", reply.text)
        return replace(reply, text=text)
    claims = reply.verification.claims
    gone = [c for c in claims if any(start < c.end and c.start < end for start, end in spans)]
    removed += [claim.text for claim in gone]

    def judged(claim: CheckedClaim) -> CheckedClaim:
        evidence = tuple(each for each in claim.evidence if not any(text in each.text for text in removed))
        stands = evidence and claim not in gone
        return replace(claim, evidence=evidence) if stands else replace(claim, verdict=Verdict.UNSUPPORTED)

    sources = [_less(source, removed) for source in reply.sources]
    verification = replace(reply.verification, claims=tuple(map(judged, claims)))
    kept = repair(_checked(replace(reply, sources=sources), verification), question, language)
    if kept is None or any(text in kept.draft.text for text in removed):
        return None
    return _as_reply(reply, kept)


def _less(source: Source, texts: Sequence[str]) -> Source:
    return replace(source, removed=(*source.removed, *(text for text in texts if text in source.text)))


def _sentences(text: str, verification: Verification) -> Iterator[list[Piece]]:
    """Splits a checked text into sentences, each a list of its claims with the text that precedes them."""
    sentence: list[Piece] = []
    end = 0
    for claim in verification.claims:
        if sentence and sentence[-1].claim.sentence != claim.sentence:
            yield sentence
            sentence = []
        sentence.append(Piece(text[end : claim.start], claim.text, claim))
        end = marks.end() if (marks := _MARKS.match(text, claim.end)) else claim.end
    yield sentence


def _with_grounds(sentence: list[Piece], findings: list[Hallucination], sources: list[Source]) -> list[Piece]:
    opening = sentence[0].before
    is_item = opening.endswith("- ")
    has_steps = any(finding.kind == Pattern.SKIPPED_STEPS for finding in findings)
    gap = "\n- " if is_item else "\n" if has_steps or _NUMBERED.match(sentence[0].text) else " "
    before: list[Piece] = []
    after: list[Piece] = []
    kept = sentence
    for finding in findings:
        grounds = [each if is_item else _with_number(each, sources[each.source]) for each in finding.grounds]
        added = [Piece(gap, claim.text, claim) for claim in (quotation(each, 0, -1) for each in grounds)]
        if finding.place is Place.INSTEAD and len(kept) == 1 and _restates(added[0], kept[0]):
            kept = [added.pop(0)]
        (before if finding.place is Place.BEFORE else after).extend(added)
    pieces = [*before, replace(kept[0], before=gap), *kept[1:], *after]
    return [replace(pieces[0], before=opening), *pieces[1:]]


def _restates(quoted: Piece, claimed: Piece) -> bool:
    language = detect_language(quoted.text)
    return share_in(terms_of(claimed.text, language), terms_of(quoted.text, language)) >= _RESTATED


def _with_number(step: Evidence, source: Source) -> Evidence:
    start = source.text.rfind("\n", 0, step.start) + 1
    if not _NUMBERED.fullmatch(source.text, start, step.start):
        return step
    return replace(step, start=start, text=source.text[start : step.end])


def _checked(reply: Reply, verification: Verification) -> CheckedDraft:
    return CheckedDraft(Draft(reply.text, reply.sources, reply.confidence), verification)


def _as_reply(reply: Reply, checked: CheckedDraft) -> Reply:
    draft = checked.draft
    return replace(reply, text=draft.text, sources=draft.sources, verification=checked.verification)
