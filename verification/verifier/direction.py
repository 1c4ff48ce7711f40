"""Whether "more than" or "less than" agrees with the figures. A model often misses this one word."""

import re

from retrieval.text.patterns import any_word
from retrieval.text.words import fold
from verification.verifier.arithmetic import Computation, size_of
from verification.verifier.claims import Claim
from verification.verifier.passages import Sources
from verification.verifier.row_choice import keys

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
_THAN = re.compile(r"\b(?:than|que)\b")
_TURNED_ROUND = re.compile(r"\b(?:not|no|nao)\b|n't")


def points_the_wrong_way(claim: Claim, computation: Computation, sources: Sources) -> bool:
    """False unless the claim plainly compares two things, each told by the words of its own passage."""
    folded = fold(claim.statement)
    lower, places = _LOWER.search(folded), [each.passage for each in computation.operands]
    than = _THAN.search(folded, said.start()) if (said := lower or _HIGHER.search(folded)) else None
    if not than or _TURNED_ROUND.search(folded) or len(set(places) - {None}) != 2 or len(places) != 2:
        return False
    first, second = (keys(sources.passages[number or 0].reading) for number in places)
    left, right = keys(folded[: than.start()]), keys(folded[than.end() :])
    lean = len(left & first) + len(right & second) - len(left & second) - len(right & first)
    one, other = (size_of(each.literal) or 0 for each in computation.operands)
    return lean * (one - other) * (-1 if lower else 1) < 0
