"""Rebuilding a draft from its supported claims, so that nothing else in it can reach the reader."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from assistant.answer.types.reply import CheckedDraft, Draft
from retrieval.text import grammar
from retrieval.text.references import without_connective
from retrieval.text.words import stems
from verification.verifier import Alignment, CheckedClaim, asides
from verification.verifier.layout import Block, Role, read_blocks
from verification.verifier.markup import plain, without_marks

_BRACKETED_NUMBERS = re.compile(r"\[(\d[\d ,;–-]{0,20})\]")
_JOINT = re.compile(r"[,;]? ?(?:\w{1,8}(?: que)?,? )?")
# A sentence may be cut at these. "But" qualifies what came before, and a bare "and" may join two names.
_FULL_STOPS = {";", ", and", ", e"}
_STEP = re.compile(r"[ \t]*(\d{1,2})[.)]")
_REPLY = re.compile(r"yes|no|sim|n[aã]o", re.IGNORECASE)
_AFTER_A_REPLY = re.compile(rf"\b(?:{_REPLY.pattern})\W+$", re.IGNORECASE)
_LONGEST_FRAGMENT = 6  # words


@dataclass(frozen=True)
class Piece:
    before: str  # spacing, a bullet, a conjunction, or the line that a list or table needs
    text: str
    claim: CheckedClaim


def repair(checked: CheckedDraft, question: str, language: str) -> CheckedDraft | None:
    """Rebuilds the draft from its supported claims, without verifying again. Returns None if none is left."""
    pieces = list(_Pruner(checked, question, language).pieces())
    # A "Yes" or "No" with no reason gives the reader nothing to check, and a quotation serves better.
    has_reason = any(not _REPLY.fullmatch(plain(piece.text).rstrip(".!")) for piece in pieces)
    return assemble(pieces, checked) if has_reason else None


def assemble(pieces: list[Piece], checked: CheckedDraft) -> CheckedDraft:
    draft, verification = checked.draft, checked.verification
    used = [number for piece in pieces for number in _citations(piece.claim)]
    order = list(dict.fromkeys([*used, *range(1, len(draft.sources) + 1)]))
    renumbered = {old: new for new, old in enumerate(order, 1)}
    text, claims = "", []
    for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
        text = (text + piece.before).lstrip()
        claims.append(_moved(piece, len(text), renumbered))
        marks = "".join(f"[{number}]" for number in claims[-1].cited)
        text += piece.text if following and _share_a_mark(piece, following) else f"{piece.text} {marks}"
    intact = len(claims) == len(verification.claims)
    score = verification.score if intact else min(claim.confidence for claim in claims)
    return CheckedDraft(
        Draft(text, [draft.sources[old - 1] for old in order], draft.confidence),
        replace(verification, claims=tuple(claims), score=score),
    )


def _share_a_mark(piece: Piece, following: Piece) -> bool:
    """Whether one [n] mark serves both: quotations on a line from one source, or "No" and its reason."""
    if _REPLY.fullmatch(plain(piece.text)) and piece.claim.sentence == following.claim.sentence:
        return True
    are_quoted = piece.claim.votes.get("quotation") and following.claim.votes.get("quotation")
    return bool(are_quoted) and "\n" not in following.before and piece.claim.cited == following.claim.cited


def _citations(claim: CheckedClaim) -> list[int]:
    """Returns the sources to cite: a quotation needs only one, but other claims may rest on all together."""
    if claim.alignment is not Alignment.EXACT:
        return list(claim.supported_by)
    return [number for number in claim.cited if number in claim.supported_by] or [claim.supported_by[0]]


def _moved(piece: Piece, start: int, renumbered: dict[int, int]) -> CheckedClaim:
    claim = piece.claim
    return replace(
        claim,
        text=piece.text,
        start=start,
        end=start + len(piece.text),
        cited=tuple(sorted(renumbered[number] for number in _citations(claim))),
        supported_by=tuple(renumbered[number] for number in claim.supported_by),
        evidence=tuple(replace(e, source=renumbered[e.source + 1] - 1) for e in claim.evidence),
    )


class _Pruner:
    def __init__(self, checked: CheckedDraft, question: str, language: str) -> None:
        self.text, self.language = checked.draft.text, language
        self.claims = sorted(checked.verification.claims, key=lambda claim: claim.start)
        self.blocks = read_blocks(self.text)
        self.known = " ".join([question, *(source.text for source in checked.draft.sources)])
        self.shown: set[Block] = set()
        self.ruled: set[int | None] = set()  # tables whose "| --- |" line was already written

    def pieces(self) -> Iterator[Piece]:
        follows_kept, end, said = False, 0, set()
        for _, group in groupby(self.claims, key=lambda claim: claim.sentence):
            clauses = list(group)
            if len(clauses) > 1 and _is_unsure_reply(clauses[0]):
                del clauses[0]
            kept = self._standing(clauses)
            dangles = not follows_kept and grammar.needs_antecedent(self._wording(clauses[0]))
            wording = tuple(self._wording(claim) for claim in kept)
            repeats = wording in said and not _is_fragment(wording[0])
            opening = self._opening(kept[0], end) if kept and not (dangles or repeats) else None
            follows_kept = opening is not None and kept == clauses
            if opening is not None:
                yield from self._sentence(opening, kept, whole=kept == clauses)
                end = kept[-1].end
                said.add(wording)

    def _standing(self, clauses: list[CheckedClaim]) -> list[CheckedClaim]:
        """The clauses before the first that failed, if the sentence can end there."""
        kept = list(takewhile(lambda claim: claim.is_supported and claim.supported_by, clauses))
        if not kept or kept == clauses:
            return kept
        joint = without_marks(self.text[kept[-1].end : clauses[len(kept)].start])
        return kept if joint.strip() in _FULL_STOPS else []

    def _sentence(self, opening: str, clauses: list[CheckedClaim], whole: bool) -> Iterator[Piece]:
        for previous, claim in zip([None, *clauses], clauses, strict=False):
            text = self._wording(claim)
            if previous:
                joint = without_marks(self.text[previous.end : claim.start])
                opening = joint if joint and _JOINT.fullmatch(joint) else "; "
            elif claim.text[0].isupper() or _AFTER_A_REPLY.search(
                self.text, max(0, claim.start - 12), claim.start
            ):
                text = grammar.capitalized(text)
            if claim is clauses[-1] and not whole:
                text = text.rstrip(",;:.") + "."
            yield Piece(opening, text, claim)

    def _wording(self, claim: CheckedClaim) -> str:
        def own_brackets(found: re.Match[str]) -> str:
            """A source's own "[3]" is kept, in a form that is no citation."""
            in_context = claim.text[max(0, found.start() - 12) : found.end()]
            return f"({found[1]})" if any(in_context in e.text for e in claim.evidence) else found[0]

        text = without_marks(_BRACKETED_NUMBERS.sub(own_brackets, claim.text)).strip()
        if text.count("**") % 2:  # the matching "**" is past the full stop, or in a removed sentence
            text = text.replace("**", "")
        if claim.alignment is Alignment.EXACT and self._is_verbatim(text):
            return text
        # The verifier skips "Sure," and "According to source 9,", so they are not shown either.
        return without_connective(asides.without_attribution(without_connective(text)))

    def _opening(self, claim: CheckedClaim, previous_end: int) -> str | None:
        """Returns the text that goes before a sentence, or None if it needs a lead-in that was dropped."""
        block = next(block for block in reversed(self.blocks) if block.start <= claim.start)
        if block in self.shown:
            return " "
        lead_in = self._lead_in(block, claim)
        if lead_in is None:
            return None
        if block.role is Role.ROW and block.parent not in self.ruled:
            self.ruled.add(block.parent)
            lead_in += "|" + " --- |" * len(without_marks(claim.text).strip("| ").split("|")) + "\n"
        self.shown.add(block)
        gap = "\n\n" if "\n\n" in self.text[previous_end : block.start] else "\n"
        return (
            gap
            + lead_in
            + (self._bullet(block) if block.role is Role.ITEM and claim.start >= block.body else "")
        )

    def _bullet(self, item: Block) -> str:
        """A step keeps its number, so that a reader sees where one was left out."""
        number = _STEP.match(self.text, item.start, item.body)
        return f"{number[1]}. " if number else "- "

    def _lead_in(self, block: Block, claim: CheckedClaim) -> str | None:
        """Returns the table header or list opening that the claim needs, or None if it can't be shown."""
        if block.parent is None or (parent := self.blocks[block.parent]) in self.shown:
            return ""
        needed = block.role is Role.ROW or (block.role is Role.ITEM and _is_fragment(plain(claim.text)))
        if not needed:
            return ""
        line = without_marks(self.text[parent.body : parent.end]).strip()
        judged = any(parent.start <= other.start < parent.end for other in self.claims)
        if judged or not self._has_no_new_word(line):
            return None
        self.shown.add(parent)
        return f"{line}\n"

    def _is_verbatim(self, text: str) -> bool:
        return text.rstrip(".") in self.known

    def _has_no_new_word(self, line: str) -> bool:
        return set(stems(line, self.language)) <= set(stems(self.known, self.language))


def _is_unsure_reply(claim: CheckedClaim) -> bool:
    """Whether this is a failed "Yes" or "No", which the rest of its sentence can do without."""
    return not claim.is_supported and bool(_REPLY.fullmatch(plain(claim.text)))


def _is_fragment(text: str) -> bool:
    return text[:1].islower() or (len(text.split()) <= _LONGEST_FRAGMENT and not grammar.has_verb(text))
