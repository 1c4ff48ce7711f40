"""The part of an answer that may be shown."""

import re
from collections import defaultdict

from retrieval.text.language import detect_language
from verification.verifier import grammar
from verification.verifier.layout import Block, Role, Sentence, introduces, read_blocks, read_sentences
from verification.verifier.markup import blank_marks, with_marks, without_marks
from verification.verifier.results import Alignment, CheckedClaim, Verification

_NUMBERED = re.compile(r"(\s*)(\d+)([.)]\s+)")


def supported_text(answer: str, verification: Verification) -> str:
    """The answer without its failed claims, citing the sources that support it. Empty if none is left."""
    claims: dict[int, list[CheckedClaim]] = defaultdict(list)
    for claim in verification.claims:
        claims[claim.sentence].append(claim)
    blocks = read_blocks(answer)
    kept: dict[int, list[str]] = defaultdict(list)
    after_removal = has_claims = False
    for number, sentence in enumerate(read_sentences(answer, blocks, detect_language(blank_marks(answer)))):
        own = claims[number]
        text = _sentence(answer, sentence, own)
        if after_removal:
            text = "" if grammar.needs_antecedent(text) else _reopened(text)
        if text:
            kept[sentence.block].append(text)
            has_claims = has_claims or bool(own)
        after_removal = not text or not all(claim.is_supported for claim in own)
    return _assemble(answer, blocks, _without_orphans(answer, blocks, kept)) if has_claims else ""


def _sentence(answer: str, sentence: Sentence, claims: list[CheckedClaim]) -> str:
    if not claims:
        return without_marks(answer[sentence.start : sentence.until]).strip()
    if not all(claim.is_supported for claim in claims):
        return _standing_clauses(answer, sentence, claims)
    pieces, start = [], sentence.start
    for claim, following in zip(claims, [*claims[1:], None], strict=True):
        end = claim.end if following else sentence.until
        shares_marks = following is not None and _citations(following) == _citations(claim)
        piece = answer[start:end]
        pieces.append(
            " " * piece.startswith(" ") + with_marks(piece, () if shares_marks else _citations(claim))
        )
        start = end
    return "".join(pieces)


def _standing_clauses(answer: str, sentence: Sentence, claims: list[CheckedClaim]) -> str:
    """Each supported clause that can be a sentence by itself."""
    opening = grammar.setting(sentence.reading)
    standing = []
    for previous, claim in zip([None, *claims], claims, strict=False):
        text = without_marks(claim.text).strip()
        is_cut_by_length = previous is not None and not answer[previous.end : claim.start].strip()
        if is_cut_by_length:
            return ""
        if claim.is_supported and not (previous and grammar.needs_antecedent(text)):
            text = grammar.capitalized(opening + text if previous else text).rstrip(".,;:")
            standing.append(with_marks(text if text.endswith(("!", "?")) else f"{text}.", _citations(claim)))
    return " ".join(standing)


def _citations(claim: CheckedClaim) -> tuple[int, ...]:
    if claim.alignment is Alignment.EXACT:  # any source that has the sentence will do
        return tuple(n for n in claim.cited if n in claim.supported_by) or claim.supported_by[:1]
    return claim.supported_by


def _reopened(text: str) -> str:
    """ "However, ..." has lost what it answered."""
    rest = grammar.without_connective(text)
    return text if rest == text else grammar.capitalized(rest)


def _without_orphans(answer: str, blocks: list[Block], kept: dict[int, list[str]]) -> dict[int, str]:
    """Drops the headings, lead-ins and table headers that have nothing left under them."""
    parents = {block.parent for block in blocks}
    needed: set[int | None] = set()
    bodies: dict[int, str] = {}
    for number, block in reversed(list(enumerate(blocks))):
        sentences = kept.get(number, [])
        if block.role is Role.HEADING:
            below = blocks[number + 1] if number + 1 in bodies else None
            has_subsection = (
                below and below.role is Role.HEADING and below.body - below.start > block.body - block.start
            )
            sentences = sentences if number in needed or has_subsection else []
        elif block.role is Role.TABLE_HEADER:
            sentences = sentences if number in needed else []
        elif block.role is Role.ROW and block.parent is not None:
            sentences = (
                []
                if blocks[block.parent].role is Role.TABLE_HEADER and block.parent not in kept
                else sentences
            )
        elif sentences and introduces(answer, block) and number not in needed:
            is_followed = number not in parents and number + 1 in bodies
            if not is_followed and blank_marks(sentences[-1]).rstrip(" *_").endswith(":"):
                sentences = sentences[:-1]
        if sentences:
            bodies[number] = " ".join(sentences)
            needed.add(block.parent)
            if block.role is Role.TABLE_HEADER:
                bodies[number + 1] = answer[blocks[number + 1].start : blocks[number + 1].end]
        elif number in needed:
            needed.add(block.parent)
    return bodies


def _assemble(answer: str, blocks: list[Block], bodies: dict[int, str]) -> str:
    lines = []
    last_number: dict[str, int] = {}  # of each numbered list, by its indent
    new_paragraph = False
    for number, block in enumerate(blocks):
        gap = answer[blocks[number - 1].end : block.start] if number else ""
        new_paragraph = new_paragraph or gap.count("\n") > 1
        bullet = without_marks(answer[block.start : block.body])
        if numbered := _NUMBERED.fullmatch(bullet):
            indent, written, closing = numbered.groups()
            if written == "1" or indent not in last_number:
                last_number[indent] = int(written) - 1
            last_number[indent] += number in bodies
            bullet = f"{indent}{last_number[indent]}{closing}"
        if number in bodies:
            lines.append("\n" * new_paragraph + bullet + bodies[number])
            new_paragraph = False
    return "\n".join(lines).strip()
