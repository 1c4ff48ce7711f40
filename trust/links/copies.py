"""Telling a copied statement from an independent confirmation."""

from retrieval.text import document_kinds, negation
from trust.links import subjects
from trust.links.pairs import Pair
from trust.links.shortlist import Passage
from trust.links.statements import Statement

_SHORTEST = 4  # words
_BEYOND_CHANCE = 12


def copied_statements(one: Passage, other: Passage) -> list[tuple[Statement, Statement]]:
    """Returns the pairs of statements that are copies. One short match alone is usually taken for chance."""
    repeated = [(a, b) for a in one.statements for b in other.statements if _repeats(a, b)]
    whole = sum(a.as_written == b.as_written for a, b in repeated)
    is_all = whole == min(len(one.statements), len(other.statements))
    if whole > 1 or is_all or _passes_on(one) or _passes_on(other):
        return repeated
    return [pair for pair in repeated if min(len(s.spelled.split()) for s in pair) >= _BEYOND_CHANCE]


def _repeats(one: Statement, other: Statement) -> bool:
    shorter, longer = sorted((one.spelled, other.spelled), key=len)
    if shorter not in longer or len(shorter.split()) < _SHORTEST:
        return False
    opposed = negation.denies(one.text, one.language) != negation.denies(other.text, other.language)
    return not (opposed or Pair(one, other, 1).rival_figures or subjects.differ(one, other))


def _passes_on(passage: Passage) -> bool:
    chunk = passage.chunk
    says_so = document_kinds.FORWARDED.match(chunk.document.title) or document_kinds.QUOTING.search(
        chunk.text
    )
    return chunk.is_quoted or bool(says_so)
