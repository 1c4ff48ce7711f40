"""Whether two statements confirm each other. Cheap tests come first, so that the models run rarely."""

from collections.abc import Iterator

import inference
from retrieval.text.literals import Date, Kind, Literal, Quantity
from trust.links import subjects
from trust.links.pairs import NEAREST_COSINE, Pair, is_among, is_firm, relevances, swapped

_ALIKE, _VERY_CLOSE, _PARAPHRASE = 0.72, 0.8, 0.88  # cosines
# Logits of the reranker, for one statement as a question and the other as its answer.
_ANSWERS, _CLEARLY_ANSWERS, _RESTATES = -1.0, 1.0, 5.0
_SURE, _LIKELY = 0.9, 0.6
# Counted in words. In longer statements the entailment model takes a shared topic for agreement.
_LONGEST_WITHOUT_FIGURE = 20
_COMMON_NUMBERS = (11, 12, 14, 15, 18, 24, 25, 36, 45, 48, 72, 75, 120, 150, 180, 250, 365)


def may_agree(pair: Pair) -> bool:
    """Whether the pair passes the tests that call no model."""
    fewest = min(len(pair.one.terms), len(pair.other.terms))
    if any(map(is_firm, pair.shared_figures)):
        alike = fewest >= 1
    else:
        is_short = all(len(each.text.split()) <= _LONGEST_WITHOUT_FIGURE for each in (pair.one, pair.other))
        alike = is_short and fewest >= 3 and pair.cosine >= _ALIKE
        if alike and pair.same_language and pair.overlap < 0.5:
            alike = subjects.share_a_name(pair.one, pair.other)
    return alike and not (pair.rival_figures or pair.one_calls_off or subjects.differ(pair.one, pair.other))


def agree(pair: Pair) -> bool:
    """Judges a pair that passed `may_agree`."""
    return _agree_on_figure(pair) if any(map(is_firm, pair.shared_figures)) else _agree_in_words(pair)


def _agree_on_figure(pair: Pair) -> bool:
    likeness = pair.cosine_in_context
    share_a_name = subjects.share_a_name(pair.one, pair.other)
    if likeness < NEAREST_COSINE and not share_a_name:
        return False
    # Too many things are "monthly" for the word to tie two sentences.
    by_adverb = any(all(each.text.isalpha() for each in way.shared_figures) for way in pair.both_ways())
    if by_adverb and max(relevances(pair)) < _ANSWERS:
        return False
    trials = [(way.one.in_context, _in_our_figure(way)) for way in pair.both_ways()]
    # The entailment model is lax across languages.
    contradiction, needed = 0.0, _LIKELY if pair.same_language else _SURE
    for result in _entail(trials):
        if result.entailment >= needed:
            return True
        contradiction = max(contradiction, result.contradiction)
    # "Kept for 30 days" and "deleted after 30 days" look opposite to the model.
    if (
        pair.is_reworded
        and likeness >= _VERY_CLOSE
        and not pair.is_opposed
        and max(relevances(pair)) >= _RESTATES
    ):
        return True
    # Two accounts of one fact each add details of their own, so neither follows from the other.
    telling = any(map(_is_telling, pair.shared_figures))
    anchored = telling or likeness >= _VERY_CLOSE or share_a_name
    return pair.is_reworded and anchored and min(likeness, pair.cosine) >= _ALIKE and contradiction < _LIKELY


def _agree_in_words(pair: Pair) -> bool:
    # Either model's doubt gives way when the other is sure.
    relevance = max(relevances(pair))
    if relevance < (_ANSWERS if pair.cosine >= _PARAPHRASE else _CLEARLY_ANSWERS):
        return False
    trials = [(way.one.in_context, way.other.gist()) for way in pair.both_ways()]
    return (relevance >= _RESTATES or pair.cosine_in_context >= _ALIKE) and _follows(trials, _SURE)


def _in_our_figure(pair: Pair) -> str:
    """Returns what `other` says of the shared figure, with a duration restated as `one` gives it.

    The model can't tell that 72 hours are three days.
    """
    shared = ((a, b) for b in pair.other.figures for a in pair.one.figures if is_among(a, [b]))
    ours, theirs = max(shared, key=lambda each: is_firm(each[0]))
    gist = pair.other.gist(theirs)
    both_counted = ours.kind is theirs.kind is Kind.DURATION and " " in ours.text and " " in theirs.text
    return swapped(gist, theirs, ours) if both_counted else gist


def _follows(trials: list[tuple[str, str]], needed: float) -> bool:
    return any(result.entailment >= needed for result in _entail(trials))


def _entail(trials: list[tuple[str, str]]) -> Iterator[inference.Entailment]:
    """Yields the model's results lazily, since the first often settles the question."""
    for trial in trials:
        yield inference.entail([trial])[0]


def _is_telling(figure: Literal) -> bool:
    """Whether two texts would seldom share it by chance."""
    if isinstance(figure.value, Date):
        return bool(figure.value.day and figure.value.month)
    if not isinstance(figure.value, Quantity) or figure.loose:
        return False
    number = figure.value.number
    return len(f"{number:f}".replace(".", "").strip("0")) >= 2 and number not in _COMMON_NUMBERS
