"""Which of several rows or items has the most, and how two of them compare, said in words."""

import re
from collections.abc import Sequence
from dataclasses import replace

from retrieval.text.patterns import any_word
from retrieval.text.words import fold
from verification.verifier.arithmetic import Computation, Mention, are_alike, in_order, size_of
from verification.verifier.claims import Claim
from verification.verifier.columns import Figures
from verification.verifier.passages import keys
from verification.verifier.sources import Sources

SUPERLATIVE = re.compile(
    r"(?:\bthe|'s) (?:(?:second|third) )?(?:most|least|fewest|worst|\w{3,}est)\b"
    r"|\b(?:[oa] (?:\w+ ){0,4}?|com )(?:mais|menos|maior|menor)\b"
    r"(?!.* que\b| de \S*\d)"
)
_LOWEST = re.compile(
    any_word(
        r"""least fewest cheapest lowest smallest shortest earliest soonest lightest
        menor menos mais_(?:barat|baix|curt|antig|cedo|leve)\w*"""
    )
)
# Which end of a column these mean depends on what it measures, and a runner-up is not computed.
UNCLEAR_RANK = re.compile(
    any_word(
        r"""best worst oldest youngest newest slowest fastest (?:second|third)_(?:most|least|\w+est)
        mais_(?:velh|nov|jove|lent|rapid)\w* (?:segund|terceir)[oa]_(?:\w+_)?(?:mais|menos|maior|menor)"""
    )
)
_MOST_SHOWN, _MOST_NAMING_CELLS, _LONGEST_NAME = 4, 2, 80


def ranks(claim: Claim) -> bool:
    folded = fold(claim.statement)
    return bool(SUPERLATIVE.search(folded)) and not UNCLEAR_RANK.search(folded)


def ranked(claim: Claim, cells: Figures) -> list[Mention]:
    """The cells, from the end that the claim speaks of."""
    return cells.rising if _LOWEST.search(fold(claim.statement)) else cells.falling


def ranking(claim: Claim, in_rank: Sequence[Mention], sources: Sources) -> Computation | None:
    leaders = in_rank[:_MOST_SHOWN]
    end = "lowest" if _LOWEST.search(fold(claim.statement)) else "highest"
    owner, column = _owner(leaders[0], claim, sources), _column(leaders[0], sources)
    is_tie = size_of(leaders[0].literal) in (size_of(each.literal) for each in leaders[1:])
    meaning = (
        f"{owner} {'is tied for' if is_tie else 'has'} the {end} {column}." if are_alike(leaders) else ""
    )
    ordered = in_order(leaders)
    return ordered and replace(ordered, meaning=meaning)


def compared(claim: Claim, pair: Sequence[Mention], sources: Sources, by: str = "") -> str:
    """How two rows stand to each other, from the side of the one that the claim names first."""
    if not are_alike(pair):
        return ""
    said = fold(claim.statement)

    def first_named(cell: Mention) -> int:
        own, other = (keys(_owner(each, claim, sources)) for each in (cell, pair[cell is pair[0]]))
        return min((at for key in own - other if (at := said.find(key)) >= 0), default=len(said))

    first, second = sorted(pair, key=first_named)
    one, other = (_owner(each, claim, sources) for each in (first, second))
    gap = (size_of(first.literal) or 0) - (size_of(second.literal) or 0)
    relation = "the same as" if not gap else f"{by} {'more' if gap > 0 else 'less'} than".strip()
    return f"The {_column(first, sources)} of {one} is {relation} that of {other}."


def _column(cell: Mention, sources: Sources) -> str:
    return (sources.passages[cell.passage or 0].column_of(cell.literal) or "figure").replace("_", " ")


def _owner(cell: Mention, claim: Claim, sources: Sources) -> str:
    """The row by the values that the claim calls it by, or the item by what stands before its figure."""
    row, said = sources.passages[cell.passage or 0], keys(claim.statement)
    values = [row.cell(name) for name, span in row.cells.items() if cell.literal.start not in span]
    if not values:
        return row.reading[: cell.literal.start].strip("-*•:–— ")[:_LONGEST_NAME]
    naming = sorted(values, key=lambda value: -len(said & keys(value)) / (len(keys(value)) + 1))
    others = [each for each in naming[1:_MOST_NAMING_CELLS] if keys(each) and keys(each) <= said]
    return ", ".join([naming[0], *others])[:_LONGEST_NAME]
