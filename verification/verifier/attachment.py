"""Which figure belongs to which subject."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from retrieval.text.literals import Kind, Literal, comparable, conflicts
from retrieval.text.words import stems

# Tried in this order, between two figures of one kind.
_JOINTS = [
    re.compile(r";| (?:while|whereas|but|enquanto|mas|versus|against|contra) "),
    re.compile(r" (?:and|e) "),
    re.compile(r", "),
]
_IN_ORDER = re.compile(r"respectively|respectivamente")
_TERM_LENGTH = 5  # terms are cut to this length, so "storage" matches "stores" though the stems differ


@dataclass(frozen=True)
class Mention:
    literal: Literal
    about: frozenset[str]  # the words of its own part of the sentence
    passage: int = -1


def mentions(
    text: str, literals: Sequence[Literal], language: str, context: str = "", passage: int = -1
) -> list[Mention]:
    """The figures of a text. `context` is a heading or an earlier sentence, which holds for all of them."""
    figures = [literal for literal in literals if literal.kind is not Kind.NAME]
    found = []
    for kind in dict.fromkeys(figure.kind for figure in figures):
        alike = [figure for figure in figures if figure.kind is kind]
        cuts = [0, *_cuts(text, alike), len(text)]
        parts = [_terms(f"{context} {text[start:end]}", language) for start, end in pairwise(cuts)]
        for figure in alike:
            part = sum(cut <= figure.start for cut in cuts) - 1
            found.append(Mention(figure, parts[part] - _terms(figure.text, language), passage))
    return found


def better_owners(
    claimed: Mention, holders: Sequence[Mention], others: Sequence[Mention]
) -> Iterator[Mention]:
    """Different figures that the sources give for the claim's subject, when the claim's is for another."""
    for other in others:
        fits = not other.literal.loose and all(_fits_better(claimed, other, holder) for holder in holders)
        if fits and conflicts(other.literal, claimed.literal):
            yield other


def _fits_better(claimed: Mention, rival: Mention, holder: Mention) -> bool:
    for_rival = claimed.about & (rival.about - holder.about)
    for_holder = claimed.about & (holder.about - rival.about)
    about_something_else = holder.about - rival.about - claimed.about
    return (
        len(for_rival) >= max(1, 2 * len(for_holder)) and len(for_holder) <= 1 and bool(about_something_else)
    )


def _cuts(text: str, figures: Sequence[Literal]) -> list[int]:
    cuts = []
    for first, second in [] if _IN_ORDER.search(text) else pairwise(figures):
        is_range = second.start - first.end <= len(" and ")
        if comparable(first, second) and not is_range:
            joints = (list(joint.finditer(text, first.end, second.start)) for joint in _JOINTS)
            cuts += [found.start() for found in next(filter(None, joints), [])[-1:]]
    return cuts


def _terms(text: str, language: str) -> frozenset[str]:
    return frozenset(term[:_TERM_LENGTH] for term in stems(text, language))
