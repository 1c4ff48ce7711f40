"""Whether "more than" or "less than" agrees with the figures. A model often misses this one word."""

import re
from collections.abc import Sequence

from retrieval.text.patterns import any_word
from retrieval.text.words import fold
from verification.verifier.arithmetic import Computation, Mention, size_of
from verification.verifier.claims import Claim
from verification.verifier.passages import keys
from verification.verifier.sources import Sources

_LOWER = re.compile(
    any_word(
        r"""less fewer cheaper lower smaller shorter lighter earlier sooner
        menos menor(?:es)? inferior mais_(?:barat|baix|curt|cedo|leve)\w*"""
    )
)
_HIGHER = re.compile(
    any_word(
        r"""more higher larger bigger greater longer heavier dearer later
        maior(?:es)? superior mais_(?:do_)?que mais_(?:car|alt|long|tarde|pesad)\w*"""
    )
)
EQUATES = re.compile(any_word(r"same equal\w* mesm[oa]s? igua\w+"))
_THAN = re.compile(r"\b(?:than|que)\b")
_DENIAL = {"en": re.compile(r"\b(?:not|no)\b|n't"), "pt": re.compile(r"\bnao\b")}


def points_the_wrong_way(claim: Claim, computation: Computation, sources: Sources) -> bool:
    """False unless the claim plainly compares two things, each told by the words beside its figure."""
    folded = fold(claim.statement)
    said = min(
        filter(None, (each.search(folded) for each in (_LOWER, _HIGHER))), key=re.Match.start, default=None
    )
    than = _THAN.search(folded, said.start()) if said else None
    places = [each.passage for each in computation.operands if each.passage is not None]
    if not (said and than) or len(places) != 2 or _DENIAL[claim.language].search(folded, 0, said.start()):
        return False
    lower = said.re is _LOWER
    first, second = (_about(each, computation, sources) for each in computation.operands)
    left, right = keys(folded[: than.start()]), keys(folded[than.end() :])
    lean = len(left & first) + len(right & second) - len(left & second) - len(right & first)
    one, other = (size_of(each.literal) or 0 for each in computation.operands)
    return lean * (one - other) * (-1 if lower else 1) < 0


def mistakes_equality(claim: Claim, pair: Sequence[Mention]) -> bool:
    """Whether the claim calls two different figures the same, or denies that of two equal ones."""
    folded = fold(claim.statement)
    if not (said := EQUATES.search(folded)):
        return False
    is_denied = bool(_DENIAL[claim.language].search(folded, 0, said.start()))
    return is_denied == (size_of(pair[0].literal) == size_of(pair[1].literal))


def _about(operand: Mention, computation: Computation, sources: Sources) -> frozenset[str]:
    """The words of its passage or, where that has both figures, those that lead up to it."""
    reading = sources.passages[operand.passage or 0].reading
    beside = [each.literal for each in computation.operands if each.passage == operand.passage]
    if len(beside) == 1:
        return keys(reading)
    start = max((each.end for each in beside if each.end <= operand.literal.start), default=0)
    return keys(reading[start : operand.literal.start])
