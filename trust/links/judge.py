"""How one statement bears on another. Cheap tests come first, so that the entailment model runs rarely."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import inference
from retrieval.text import negation
from retrieval.text.literals import Date, Kind, Literal, Quantity, conflicts, supports
from retrieval.text.words import fold
from trust.links import subjects
from trust.links.statements import Statement, terms_of
from trust.models import Relation

# Cosines of the similarity model, which puts unrelated sentences near 0.6.
NEAREST_COSINE = 0.68  # sentences further apart are not compared
_ALIKE, _CLOSE, _VERY_CLOSE, _PARAPHRASE = 0.72, 0.75, 0.8, 0.88
# Logits of the reranker, for one statement as a question and the other as its answer.
_ANSWERS, _WELL_ANSWERS, _CLEARLY_ANSWERS, _ANSWERS_QUESTION, _RESTATES = -1.0, 0.0, 1.0, 2.0, 5.0
_SURE, _FAIRLY_SURE, _LIKELY, _POSSIBLE = 0.9, 0.8, 0.6, 0.4
# Counted in words. In longer statements the entailment model takes a shared topic for agreement or denial.
_LONGEST_WITHOUT_FIGURE = 20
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
        # A minimum and a maximum are two facts, but "refused over 12" is a maximum too.
        facing = [(a, b) for a in ours for b in theirs if _side(a) * _side(b) >= 0 or self.is_opposed]
        return [(a, b) for a, b in facing if _are_rivals(a, b)]

    @cached_property
    def is_opposed(self) -> bool:
        return len({negation.denies(each.text, each.language) for each in (self.one, self.other)}) == 2

    @property
    def is_reworded(self) -> bool:
        """Whether the statements differ in language or share few words.

        In near-identical ones the word that differs is the subject, which the entailment model can judge.
        """
        return not self.same_language or self.overlap < 0.6

    @property
    def entailment_needed(self) -> float:
        """The probability of entailment to require. It is higher across languages, where the model is lax."""
        return _LIKELY if self.same_language else _SURE

    def both_ways(self) -> tuple["Pair", "Pair"]:
        return self, replace(self, one=self.other, other=self.one)


def is_worth_judging(pair: Pair) -> bool:
    """Whether the pair passes the cheap tests, which call no model."""
    fewest = min(len(pair.one.terms), len(pair.other.terms))
    if pair.rival_figures or any(map(_is_firm, pair.shared_figures)):
        alike = fewest >= 1
    elif any(len(each.gist().split()) > _LONGEST_WITHOUT_FIGURE for each in (pair.one, pair.other)):
        alike = False
    elif _rival_holders(pair):
        alike = True
    else:
        alike = fewest >= 2 and pair.cosine >= _ALIKE
    return alike and pair.cosine >= NEAREST_COSINE and not subjects.differ(pair.one, pair.other)


def judge(pair: Pair) -> Relation | None:
    """Returns the relation, if any, of a pair that passed `is_worth_judging`. Its order does not matter."""
    pair = min(pair.both_ways(), key=lambda each: (each.one.in_context, each.other.in_context))
    if pair.rival_figures:
        return Relation.CONTRADICTS if _same_but_for_figures(pair) else None
    if _same_but_for_holder(pair) or _deny_each_other(pair):
        return Relation.CONTRADICTS
    agree = _agree_on_figure(pair) if any(map(_is_firm, pair.shared_figures)) else _agree_in_words(pair)
    return Relation.CORROBORATES if agree else None


def _same_but_for_figures(pair: Pair) -> bool:
    """Whether one would follow from the other if they gave the same figure.

    The model calls any two figures a contradiction, even a hotel's rate and a meal's.
    """
    rivals = pair.rival_figures
    ours, theirs = max(rivals, key=lambda rival: _likeness_of_places(pair, *rival))
    one, other = pair.one.gist(ours), pair.other.gist(theirs)
    opposed = negation.denies(one, pair.one.language) != negation.denies(other, pair.other.language)
    if opposed and not (_side(ours) or _side(theirs)):
        return False
    likeness = _cosine_in_context(pair)
    if likeness < NEAREST_COSINE or (
        likeness < _ALIKE and _relevance(pair, ours, theirs) < _ANSWERS_QUESTION
    ):
        return False
    if pair.same_language and _topic(pair.one) == _topic(pair.other) and len(_topic(pair.one)) >= 3:
        return True
    if likeness >= _CLOSE and pair.is_reworded and _answer_one_question(pair):
        return True
    relevance = _relevance(pair, ours, theirs)
    if relevance < _ANSWERS:
        return False
    for a, b in [(ours, theirs), *_other_rivals(rivals, ours, theirs)]:
        one, other = _swapped(one, a, b), _swapped(other, b, a)
    needed = min(pair.entailment_needed, _FAIRLY_SURE if relevance >= _ANSWERS_QUESTION else _SURE)
    return _follows([(pair.one.in_context, other), (pair.other.in_context, one)], needed)


def _swapped(text: str, old: Literal, new: Literal) -> str:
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


def _answer_one_question(pair: Pair) -> bool:
    """Whether one statement replies to a question, as in a chat or a FAQ, that the other also answers."""
    return any(
        inference.rerank(way.one.question, [way.other.in_context])[0] >= _ANSWERS_QUESTION
        for way in pair.both_ways()
        if way.one.question
    )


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


def _rival_holders(pair: Pair) -> list[tuple[Pair, Literal, Literal]]:
    """Finds different names given for one role: "The auditor is Ana" and "The board made Rui the auditor"."""
    return [(way, *names) for way in pair.both_ways() for names in subjects.rival_holders(way.one, way.other)]


def _same_but_for_holder(pair: Pair) -> bool:
    return any(
        _relevance(way, given, name) >= _ANSWERS
        and _follows([(way.other.in_context, way.one.gist().replace(given.text, name.text, 1))], _SURE)
        for way, given, name in _rival_holders(pair)
    )


def _deny_each_other(pair: Pair) -> bool:
    """Whether one statement denies what the other asserts.

    The model calls nearly any "not" a contradiction, so the two must also agree once it is taken out.
    """
    gists = [(each.gist(), each.language) for each in (pair.one, pair.other)]
    negated = [negation.is_negated(*gist) for gist in gists]
    waived = any(_waives(way) for way in pair.both_ways())
    if len(set(negated)) == len({negation.denies(*gist) for gist in gists}) == 1 and not waived:
        return False
    relevance = _relevance(pair)
    if relevance < (_WELL_ANSWERS if pair.same_language and len(set(negated)) == 2 else _CLEARLY_ANSWERS):
        return False
    one, other = (text for text, _ in gists)
    denials = (result.contradiction for result in _entail([(one, other), (other, one)]))
    if len(set(negated)) == 2:
        trials = [(negation.affirmed(a), negation.affirmed(b)) for a, b in ((one, other), (other, one))]
        return any(denial >= _LIKELY for denial in denials) and _follows(trials, _POSSIBLE)
    # Here the opposition is in the words themselves, as with "cancelled" and "confirmed".
    same_topic = not pair.same_language or _overlap(_topic(pair.one), _topic(pair.other)) >= 0.7
    return (same_topic or relevance >= _RESTATES) and all(denial >= _SURE for denial in denials)


def _waives(pair: Pair) -> bool:
    """Whether `one` waives something that `other` mentions, as "without a fee" does a fee."""
    ours, theirs = (negation.WITHOUT.search(fold(each.gist())) for each in (pair.one, pair.other))
    return bool(ours and not theirs and terms_of(ours[1], pair.one.language) & pair.other.terms)


def _agree_on_figure(pair: Pair) -> bool:
    likeness = _cosine_in_context(pair)
    share_a_name = subjects.share_a_name(pair.one, pair.other)
    if likeness < NEAREST_COSINE and not share_a_name:
        return False
    # Too many things are "monthly" for the word to tie two sentences.
    by_adverb = any(all(each.text.isalpha() for each in way.shared_figures) for way in pair.both_ways())
    if by_adverb and _relevance(pair) < _ANSWERS:
        return False
    trials = [(way.one.in_context, _in_our_figure(way)) for way in pair.both_ways()]
    contradiction = 0.0
    for result in _entail(trials):
        if result.entailment >= pair.entailment_needed:
            return True
        contradiction = max(contradiction, result.contradiction)
    # "Kept for 30 days" and "deleted after 30 days" look opposite to the model.
    if pair.is_reworded and likeness >= _VERY_CLOSE and not pair.is_opposed and _relevance(pair) >= _RESTATES:
        return True
    # Two accounts of one fact each add details of their own, so neither follows from the other.
    telling = any(map(_is_telling, pair.shared_figures))
    anchored = telling or likeness >= _VERY_CLOSE or share_a_name
    return pair.is_reworded and anchored and min(likeness, pair.cosine) >= _ALIKE and contradiction < _LIKELY


def _agree_in_words(pair: Pair) -> bool:
    if any(len(each.text.split()) > _LONGEST_WITHOUT_FIGURE for each in (pair.one, pair.other)):
        return False
    if pair.same_language and pair.overlap < 0.5 and not subjects.share_a_name(pair.one, pair.other):
        return False
    if min(len(pair.one.terms), len(pair.other.terms)) < 3:
        return False
    # Either model's doubt gives way when the other is sure.
    relevance = _relevance(pair)
    if relevance < (_ANSWERS if pair.cosine >= _PARAPHRASE else _CLEARLY_ANSWERS):
        return False
    trials = [(way.one.in_context, way.other.gist()) for way in pair.both_ways()]
    return (relevance >= _RESTATES or _cosine_in_context(pair) >= _ALIKE) and _follows(trials, _SURE)


def _in_our_figure(pair: Pair) -> str:
    """Returns what `other` says of the shared figure, with a duration restated as `one` gives it.

    The model can't tell that 72 hours are three days.
    """
    shared = ((a, b) for b in pair.other.figures for a in pair.one.figures if _is_among(a, [b]))
    ours, theirs = max(shared, key=lambda each: _is_firm(each[0]))
    gist = pair.other.gist(theirs)
    both_counted = ours.kind is theirs.kind is Kind.DURATION and " " in ours.text and " " in theirs.text
    return _swapped(gist, theirs, ours) if both_counted else gist


def _relevance(pair: Pair, ours: Literal | None = None, theirs: Literal | None = None) -> float:
    """How well either statement answers the other, when that is asked with its value left blank."""
    best = -math.inf
    for way, value in zip(pair.both_ways(), (ours, theirs), strict=True):
        blanked = way.one.gist(value).replace(value.text, "", 1) if value else way.one.gist()
        for question in filter(None, (blanked, way.one.question)):
            best = max(best, *inference.rerank(question, [way.other.in_context]))
            if best >= _RESTATES:
                return best
    return best


def _cosine_in_context(pair: Pair) -> float:
    ours, theirs = inference.embed([pair.one.in_context, pair.other.in_context])
    return float(ours @ theirs)


def _follows(trials: list[tuple[str, str]], needed: float) -> bool:
    return any(result.entailment >= needed for result in _entail(trials))


def _entail(trials: list[tuple[str, str]]) -> Iterator[inference.Entailment]:
    """Yields the model's results lazily, since the first often settles the question."""
    for trial in trials:
        yield inference.entail([trial])[0]


def _topic(statement: Statement) -> frozenset[str]:
    """The statement's terms, without those that allow or forbid."""
    bare = negation.AFFIRMING.sub("", negation.DENYING.sub("", fold(statement.text)))
    return terms_of(bare, statement.language) & statement.terms


def _overlap(ours: frozenset[str], theirs: frozenset[str]) -> float:
    return len(ours & theirs) / max(min(len(ours), len(theirs)), 1)


def _is_among(figure: Literal, others: list[Literal]) -> bool:
    return any(supports(figure, other) or supports(other, figure) for other in others)


def _are_rivals(one: Literal, other: Literal) -> bool:
    if one.kind is other.kind is Kind.NUMBER:
        return not (one.loose and other.loose) or conflicts(one, other)  # the noun may be in two languages
    return conflicts(one, other)


def _side(figure: Literal) -> int:
    return figure.value.bound.side if isinstance(figure.value, Quantity) else 0


def _is_firm(figure: Literal) -> bool:
    """Whether the figure is more than a loose number such as "first" or "two", which may be only grammar."""
    return not (figure.loose and figure.kind is Kind.NUMBER)


def _is_telling(figure: Literal) -> bool:
    """Whether two texts would seldom share it by chance."""
    if isinstance(figure.value, Date):
        return bool(figure.value.day and figure.value.month)
    if not isinstance(figure.value, Quantity) or figure.loose:
        return False
    number = figure.value.number
    return len(f"{number:f}".replace(".", "").strip("0")) >= 2 and number not in _COMMON_NUMBERS
