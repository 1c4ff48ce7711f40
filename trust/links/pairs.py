"""Two statements side by side: their shared words, and the figures that agree or compete."""

from dataclasses import dataclass, replace
from functools import cached_property

import inference
from retrieval.text import negation
from retrieval.text.literals import Kind, Literal, Quantity, conflicts, supports
from retrieval.text.meetings import CALLS_OFF
from retrieval.text.words import fold
from trust.links.statements import Statement

# The similarity model puts unrelated sentences near 0.6. Those further apart than this are not compared.
NEAREST_COSINE = 0.68


@dataclass(frozen=True)
class Pair:
    one: Statement
    other: Statement
    cosine: float
    behind: float = 0  # how much closer either statement is to another in the other's passage

    @classmethod
    def of(cls, one: Statement, other: Statement) -> "Pair":
        """Returns the pair, in order, of two statements that have no stored vectors."""
        ours, theirs = inference.embed([one.embedded, other.embedded])
        return cls(one, other, float(ours @ theirs)).in_order()

    @property
    def same_language(self) -> bool:
        return self.one.language == self.other.language

    @cached_property
    def overlap(self) -> float:
        """The share of the shorter statement's words that the other has."""
        return overlap(self.one.terms, self.other.terms)

    @cached_property
    def shared_figures(self) -> list[Literal]:
        return [figure for figure in self.one.figures if is_among(figure, self.other.figures)]

    @cached_property
    def rival_figures(self) -> list[tuple[Literal, Literal]]:
        """Figures that stand in each other's place, and that the other statement lacks."""
        ours = [each for each in self.one.figures if not is_among(each, self.other.figures)]
        theirs = [each for each in self.other.figures if not is_among(each, self.one.figures)]
        # A minimum and a maximum are two facts, but "refused over 12" is a maximum too.
        facing = [(a, b) for a in ours for b in theirs if _side(a) * _side(b) >= 0 or self.is_opposed]
        return [(a, b) for a, b in facing if _are_rivals(a, b)]

    @cached_property
    def is_opposed(self) -> bool:
        return len({negation.denies(each.text, each.language) for each in (self.one, self.other)}) == 2

    @cached_property
    def one_calls_off(self) -> bool:
        """Whether just one of the two cancels or moves something."""
        return len({bool(CALLS_OFF.search(fold(each.text))) for each in (self.one, self.other)}) == 2

    @property
    def is_reworded(self) -> bool:
        """Whether the statements differ in language or share few words.

        In near-identical ones the word that differs is the subject, which the entailment model can judge.
        """
        return not self.same_language or self.overlap < 0.6

    @cached_property
    def cosine_in_context(self) -> float:
        ours, theirs = inference.embed([self.one.in_context, self.other.in_context])
        return float(ours @ theirs)

    def in_order(self) -> "Pair":
        """Returns the same pair whichever came first, so that the order of arrival decides nothing."""
        return min(self.both_ways(), key=lambda each: (each.one.in_context, each.other.in_context))

    def both_ways(self) -> tuple["Pair", "Pair"]:
        return self, replace(self, one=self.other, other=self.one)


def swapped(text: str, old: Literal, new: Literal) -> str:
    """Replaces `old` with `new`, keeping a duration's unit word: the model misreads "within 60 dias"."""
    written = new.text
    if (
        isinstance(old.value, Quantity)
        and isinstance(new.value, Quantity)
        and old.value.unit == new.value.unit
    ):
        ours, theirs = old.text.split(), new.text.split()
        if old.kind is Kind.DURATION and len(ours) == len(theirs) == 2 and ours[1][:3] != theirs[1][:3]:
            written = f"{new.value.number:g} {ours[1]}"
    return text.replace(old.text, written, 1)


def overlap(ours: frozenset[str], theirs: frozenset[str]) -> float:
    return len(ours & theirs) / max(min(len(ours), len(theirs)), 1)


def is_among(figure: Literal, others: list[Literal]) -> bool:
    return any(supports(figure, other) or supports(other, figure) for other in others)


def _are_rivals(one: Literal, other: Literal) -> bool:
    if one.kind is other.kind is Kind.NUMBER:
        return not (one.loose and other.loose) or conflicts(one, other)  # the noun may be in two languages
    return conflicts(one, other)


def _side(figure: Literal) -> int:
    return figure.value.bound.side if isinstance(figure.value, Quantity) else 0


def is_firm(figure: Literal) -> bool:
    """Whether the figure is more than a loose number such as "first" or "two", which may be only grammar."""
    return not (figure.loose and figure.kind is Kind.NUMBER)


def relevances(pair: Pair, ours: Literal | None = None, theirs: Literal | None = None) -> list[float]:
    """How well each statement answers the other, when that is asked with its value left blank."""
    scores = []
    for way, value in zip(pair.both_ways(), (ours, theirs), strict=True):
        blanked = way.one.gist(value).replace(value.text, "", 1) if value else way.one.gist()
        asked = filter(None, (blanked, way.one.question))
        scores.append(max((inference.rerank(each, [way.other.in_context])[0] for each in asked), default=-10))
    return scores
