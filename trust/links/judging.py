"""How one statement bears on another. Cheap tests come first, so that the entailment model runs rarely."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import inference
from retrieval.text.words import fold, words
from trust.links import subjects, wording
from trust.links.statements import Statement, terms_of
from trust.models import Relation
from verification.literals import Date, Kind, Literal, Quantity, conflicts, supports
from verification.verifier.grammar import clause_spans, setting

NEAREST_COSINE = 0.45  # sentences further apart are not compared
_ALIKE, _CLOSE = 0.55, 0.7
_SURE, _LIKELY, _POSSIBLE = 0.9, 0.6, 0.2
_COMMON_NUMBERS = (11, 12, 14, 15, 18, 24, 25, 36, 45, 48, 72, 75, 120, 150, 180, 250, 365)


@dataclass(frozen=True)
class Pair:
    one: Statement
    other: Statement
    cosine: float

    @property
    def same_language(self) -> bool:
        return self.one.language == self.other.language

    @cached_property
    def overlap(self) -> float:
        """The share of the shorter statement's words that the other has."""
        return _overlap(self.one.terms, self.other.terms)

    @cached_property
    def shared_figures(self) -> list[Literal]:
        return [figure for figure in self.one.figures if _is_among(figure, self.other.figures)]

    @cached_property
    def rival_figures(self) -> list[tuple[Literal, Literal]]:
        """Figures that stand in each other's place, and that the other statement lacks."""
        ours = [each for each in self.one.figures if not _is_among(each, self.other.figures)]
        theirs = [each for each in self.other.figures if not _is_among(each, self.one.figures)]
        return [(a, b) for a in ours for b in theirs if _are_rivals(a, b)]

    @property
    def opposed(self) -> bool:
        return wording.denies(self.one.text, self.one.language) != wording.denies(
            self.other.text, self.other.language
        )

    def both_ways(self) -> tuple["Pair", "Pair"]:
        return self, replace(self, one=self.other, other=self.one)


def is_worth_judging(pair: Pair) -> bool:
    """Calls no model."""
    if pair.rival_figures:
        alike = pair.overlap >= 0.5 if pair.same_language else pair.cosine >= _ALIKE
    elif any(map(_is_telling, pair.shared_figures)):
        alike = True
    elif min(len(pair.one.terms), len(pair.other.terms)) < (2 if pair.shared_figures or pair.opposed else 3):
        alike = False
    elif pair.same_language:
        alike = pair.cosine >= _ALIKE and pair.overlap >= (0.4 if pair.shared_figures else 0.6)
    else:
        alike = pair.cosine >= _ALIKE
    close = pair.cosine >= 0.8 or (pair.cosine >= _CLOSE and bool(pair.rival_figures or pair.shared_figures))
    return (alike or close) and not subjects.differ(pair.one, pair.other)


def judge(pair: Pair) -> Relation | None:
    """Of a pair that is worth judging. The order of its two statements does not matter."""
    pair = min(pair.both_ways(), key=lambda each: (each.one.text, each.other.text))
    if rivals := pair.rival_figures or _rival_holders(pair):
        return Relation.CONTRADICTS if _same_but_for(pair, rivals) else None
    if pair.opposed and _deny_each_other(pair):
        return Relation.CONTRADICTS
    return Relation.CORROBORATES if _agree(pair) else None


def _same_but_for(pair: Pair, rivals: list[tuple[Literal, Literal]]) -> bool:
    """Whether one would follow from the other if they gave the same figure.

    The model calls any two figures a contradiction, even a hotel's rate and a meal's. This asks what it can tell.
    """
    if pair.opposed and not any(_side(figure) for rival in rivals for figure in rival):
        return False
    ours, theirs = max(rivals, key=lambda rival: _likeness_of_places(pair, *rival))
    one, other = _clause(pair.one, ours), _clause(pair.other, theirs)
    trials = [(pair.one.text, other.replace(theirs.text, ours.text, 1))]
    trials.append((pair.other.text, one.replace(ours.text, theirs.text, 1)))
    for a, b in _other_rivals(rivals, ours, theirs):
        trials = [
            (trials[0][0], trials[0][1].replace(b.text, a.text, 1)),
            (trials[1][0], trials[1][1].replace(a.text, b.text, 1)),
        ]
    same_words = pair.same_language and pair.overlap == 1 and len(pair.one.terms & pair.other.terms) >= 3
    needed = _POSSIBLE if same_words else _LIKELY
    return any(result.entailment >= needed for result in _entail(trials))


def _other_rivals(
    rivals: list[tuple[Literal, Literal]], ours: Literal, theirs: Literal
) -> Iterator[tuple[Literal, Literal]]:
    used = [ours, theirs]
    for a, b in rivals:
        if a not in used and b not in used:
            used += [a, b]
            yield a, b


def _likeness_of_places(pair: Pair, ours: Literal, theirs: Literal) -> int:
    def around(statement: Statement, figure: Literal) -> frozenset[str]:
        return terms_of(statement.text[max(figure.start - 40, 0) : figure.end + 20], statement.language)

    return len(around(pair.one, ours) & around(pair.other, theirs))


def _rival_holders(pair: Pair) -> list[tuple[Literal, Literal]]:
    """ "The auditor is Ana" and "The auditor is Rui"."""
    ours, theirs = subjects.holder(pair.one), subjects.holder(pair.other)
    if not (ours and theirs) or set(words(ours.text)) & set(words(theirs.text)):
        return []
    return [(ours, theirs)]


def _deny_each_other(pair: Pair) -> bool:
    def topic(statement: Statement) -> frozenset[str]:
        bare = wording.AFFIRMING.sub("", wording.DENYING.sub("", fold(statement.text)))
        return terms_of(bare, statement.language) & statement.terms

    ours, theirs = topic(pair.one), topic(pair.other)
    if pair.same_language:
        same_topic = len(ours & theirs) >= 2 and _overlap(ours, theirs) >= 0.7
    else:
        same_topic = pair.cosine >= _ALIKE
    trials = [(each.one.text, each.other.text) for each in pair.both_ways()]
    return same_topic and all(result.contradiction >= _SURE for result in _entail(trials))


def _agree(pair: Pair) -> bool:
    results = []
    for result in _entail([(_premise(each.one), _claim(each)) for each in pair.both_ways()]):
        if result.entailment >= (_LIKELY if pair.shared_figures else _SURE):
            return True
        results.append(result)
    # Two accounts of one fact each add details of their own, so neither follows from the other.
    telling = any(map(_is_telling, pair.shared_figures)) and not pair.opposed
    return telling and all(result.contradiction < _POSSIBLE for result in results)


def _premise(statement: Statement) -> str:
    return f"{statement.source.context}. {statement.antecedent} {statement.text}".lstrip(". ")


def _claim(pair: Pair) -> str:
    shared = [figure for figure in pair.other.figures if _is_among(figure, pair.one.figures)]
    return _clause(pair.other, shared[0]) if shared else pair.other.text


def _clause(statement: Statement, figure: Literal) -> str:
    text = statement.text
    start, end = next(span for span in clause_spans(text) if figure.start < span[1])
    return (setting(text) if start else "") + text[start:end]


def _entail(trials: list[tuple[str, str]]) -> Iterator[inference.Entailment]:
    """One at a time, since the first often settles it."""
    for trial in trials:
        yield inference.entail([trial])[0]


def _overlap(ours: frozenset[str], theirs: frozenset[str]) -> float:
    return len(ours & theirs) / max(min(len(ours), len(theirs)), 1)


def _is_among(figure: Literal, others: list[Literal]) -> bool:
    return any(supports(figure, other) or supports(other, figure) for other in others)


def _are_rivals(one: Literal, other: Literal) -> bool:
    if _side(one) * _side(other) < 0:
        return False  # a minimum and a maximum
    if one.kind is other.kind is Kind.NUMBER:
        return not (one.loose and other.loose) or conflicts(one, other)  # the noun may be in two languages
    return conflicts(one, other)


def _side(figure: Literal) -> int:
    return figure.value.bound.side if isinstance(figure.value, Quantity) else 0


def _is_telling(figure: Literal) -> bool:
    """Whether two texts would seldom share it by chance."""
    if isinstance(figure.value, Date):
        return bool(figure.value.day and figure.value.month)
    if not isinstance(figure.value, Quantity) or figure.loose:
        return False
    number = figure.value.number
    return len(f"{number:f}".replace(".", "").strip("0")) >= 2 and number not in _COMMON_NUMBERS
