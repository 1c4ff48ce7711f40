"""What the conflict classifier is told of a pair of statements, from the cheapest signals to the dearest."""

import math
from difflib import SequenceMatcher

import inference
from retrieval.text import negation
from retrieval.text.document_kinds import NUMBERED_PART
from retrieval.text.literals import Kind, Literal
from retrieval.text.meetings import REVISES
from retrieval.text.words import fold, words
from trust.links import subjects
from trust.links.pairs import Pair, is_firm, overlap, relevances, swapped
from trust.links.statements import Statement, terms_of

Signals = dict[str, float]

DISPUTES = ("figure", "denial", "name", "wording")
_LONGEST_READ, _MOST_WORDS = 400, 80  # of a statement, in characters and in words
_NO_DENIAL = 0.025  # a probability of contradiction
_NAMED = (Kind.NAME, Kind.CODE)


def dispute_of(pair: Pair) -> str:
    """What the two would disagree on. The classifier weighs the signals differently for each."""
    if _rivals(pair):
        return "figure"
    if _one_denies(pair) or pair.one_calls_off or any(map(_waives, pair.both_ways())):
        return "denial"
    return "name" if _rival_holders(pair) or all(map(_has_new_name, pair.both_ways())) else "wording"


def by_words(pair: Pair) -> Signals:
    """Returns the signals that call no model."""
    return {
        name: float(value) for name, value in (_likeness(pair) | _setting(pair) | _difference(pair)).items()
    }


def by_relevance(pair: Pair) -> Signals:
    answers = relevances(pair, *_first_rivals(pair))
    return {
        "cosine_in_context": pair.cosine_in_context,
        "most_relevance": max(answers),
        "least_relevance": min(answers),
    }


def may_deny(pair: Pair) -> bool:
    """One pass of the entailment model, in place of four, sets most pairs aside.

    With rival figures, it is enough that either statement may deny the other.
    """
    one, other = _gists(pair)
    doubts = (inference.entail([way])[0].contradiction >= _NO_DENIAL for way in [(one, other), (other, one)])
    return any(doubts) if _rivals(pair) else all(doubts)


def by_entailment(pair: Pair) -> Signals:
    """Asks whether the two deny each other, and whether they'd agree with the same figure, name or polarity.

    Asked only the first, the model calls any two figures a contradiction, even a hotel's rate and a meal's.
    """
    one, other = _gists(pair)
    aligned = _aligned(pair, one, other)
    readings = inference.entail([(one, other), (other, one), *aligned])
    denials = [_odds(each.contradiction) for each in readings[:2]]
    return {
        "most_contradiction": max(denials),
        "least_contradiction": min(denials),
        "entailment": max(_odds(each.entailment) for each in readings[:2]),
        "is_aligned": float(bool(aligned)),
        "aligned_entailment": max((_odds(each.entailment) for each in readings[2:]), default=0),
        "aligned_contradiction": min((_odds(each.contradiction) for each in readings[2:]), default=0),
    }


READERS = (by_words, by_relevance, by_entailment)


def _gists(pair: Pair) -> tuple[str, str]:
    ours, theirs = _first_rivals(pair)
    return pair.one.gist(ours)[:_LONGEST_READ], pair.other.gist(theirs)[:_LONGEST_READ]


def _likeness(pair: Pair) -> Signals:
    one, other = both = pair.one, pair.other
    spelled = [words(each.text)[:_MOST_WORDS] for each in both]
    matcher = SequenceMatcher(None, spelled[0], spelled[1], autojunk=False)
    names = " ".join(name.text for each in both for name in each.literals if name.kind in _NAMED)
    shared = one.terms & other.terms
    return {
        "cosine": pair.cosine,
        "behind": pair.behind,
        "same_language": pair.same_language,
        "overlap": pair.overlap,
        "same_wording": matcher.ratio(),
        "only_adds": all(edit != "replace" for edit, *_ in matcher.get_opcodes()),
        "shared_terms": math.log1p(len(shared)),
        # An organization's name is in every other sentence.
        "shared_common_terms": math.log1p(min(len(shared - terms_of(names, one.language)), 8)),
        "own_terms": math.log1p(min(len(one.terms - other.terms), len(other.terms - one.terms))),
        "shortest": math.log1p(min(map(len, spelled))),
        "longest": math.log1p(max(map(len, spelled))),
    }


def _setting(pair: Pair) -> Signals:
    """How far the headings and the passages around the two are about one thing."""
    both = pair.one, pair.other
    headings = [terms_of(each.source.context, each.language) for each in both]
    nearest = [terms_of(each.source.headings[-1], each.language) for each in both]
    passages = [terms_of(both[n].source.text, both[n].language) | headings[n] for n in (0, 1)]
    named = [_share(nearest[n], passages[1 - n]) for n in (0, 1)]
    known = [_share(both[n].terms, passages[1 - n]) for n in (0, 1)]
    return {
        "heading_overlap": overlap(*headings),
        "nearest_heading_overlap": _share(nearest[0] | nearest[1], nearest[0] & nearest[1]),
        "most_heading_named": max(named),
        "least_heading_named": min(named),
        "most_known": max(known),
        "least_known": min(known),
    }


def _difference(pair: Pair) -> Signals:
    rivals, (one, other) = _rivals(pair), (pair.one, pair.other)
    return {
        "firm_rivals": any(is_firm(a) and is_firm(b) for a, b in rivals),
        "rivals_in_one_place": min(_likeness_of_places(pair, *rivals[0]), 3) if rivals else 0,
        # A figure that the other passage also has is a second fact.
        "new_rivals": any(
            a.text not in other.source.text and b.text not in one.source.text for a, b in rivals
        ),
        "shared_figure": any(map(is_firm, pair.shared_figures)),
        "opposed": _one_denies(pair),
        "waives": any(map(_waives, pair.both_ways())),
        "rival_holders": bool(_rival_holders(pair)),
        "new_names": sum(map(_has_new_name, pair.both_ways())),
        "revises": any(REVISES.search(fold(each.text)) for each in (one, other)),
    }


def _rivals(pair: Pair) -> list[tuple[Literal, Literal]]:
    """Rival figures, those among the same words first."""
    stated = ((a, b) for a, b in pair.rival_figures if not (_refers(pair.one, a) or _refers(pair.other, b)))
    return sorted(stated, key=lambda rival: -_likeness_of_places(pair, *rival))


def _refers(statement: Statement, figure: Literal) -> bool:
    """Whether the figure only says where to read on, as a web address or "article 5" does."""
    if figure.kind is Kind.LINK:
        return "@" not in figure.text
    return figure.kind is Kind.NUMBER and bool(NUMBERED_PART.search(fold(statement.text[: figure.start])))


def _first_rivals(pair: Pair) -> tuple[Literal | None, Literal | None]:
    return next(iter(_rivals(pair)), (None, None))


def _aligned(pair: Pair, one: str, other: str) -> list[tuple[str, str]]:
    """Premises and hypotheses in which the point of dispute has been made the same."""
    if rivals := _rivals(pair):
        used: list[Literal] = []
        for ours, theirs in rivals:
            if ours not in used and theirs not in used:
                used += [ours, theirs]
                one, other = swapped(one, ours, theirs), swapped(other, theirs, ours)
        return [(_premise(pair.one), other), (_premise(pair.other), one)]
    if negation.is_negated(one, pair.one.language) != negation.is_negated(other, pair.other.language):
        one, other = negation.affirmed(one), negation.affirmed(other)
        return [(one, other), (other, one)]
    return [
        (_premise(way.other), way.one.gist().replace(given.text, name.text, 1))
        for way, given, name in _rival_holders(pair)[:2]
    ]


def _premise(statement: Statement) -> str:
    return statement.in_context[-_LONGEST_READ:]


def _odds(probability: float) -> float:
    return math.log((probability + 1e-3) / (1 - probability + 1e-3))


def _likeness_of_places(pair: Pair, ours: Literal, theirs: Literal) -> int:
    def around(statement: Statement, figure: Literal) -> frozenset[str]:
        return terms_of(statement.text[max(figure.start - 40, 0) : figure.end + 20], statement.language)

    return len(around(pair.one, ours) & around(pair.other, theirs))


def _rival_holders(pair: Pair) -> list[tuple[Pair, Literal, Literal]]:
    """Finds different names given for one role: "The auditor is Ana" and "The board made Rui the auditor"."""
    return [(way, *names) for way in pair.both_ways() for names in subjects.rival_holders(way.one, way.other)]


def _one_denies(pair: Pair) -> bool:
    both = pair.one, pair.other
    negated = {negation.is_negated(each.gist(), each.language) for each in both}
    return (pair.is_opposed or len(negated) == 2) and not any(map(_sets_a_condition, both))


def _sets_a_condition(statement: Statement) -> bool:
    """Whether it is like "no leave without approval", which forbids nothing outright."""
    is_negated = negation.is_negated(statement.text, statement.language)
    return is_negated and bool(negation.WITHOUT.search(fold(statement.text)))


def _waives(pair: Pair) -> bool:
    """Whether `one` waives something that `other` mentions, as "without a fee" does a fee."""
    ours, theirs = (negation.WITHOUT.search(fold(each.gist())) for each in (pair.one, pair.other))
    is_mentioned = ours and not theirs and terms_of(ours[1], pair.one.language) & pair.other.terms
    return bool(is_mentioned) and not _sets_a_condition(pair.one)


def _has_new_name(pair: Pair) -> bool:
    """Whether `one` has a name that the other's whole passage lacks."""
    known = set(words(f"{pair.other.source.context} {pair.other.source.text}"))
    return any(not set(words(each.text)) & known for each in pair.one.literals if each.kind in _NAMED)


def _share(terms: frozenset[str], among: frozenset[str]) -> float:
    return len(terms & among) / max(len(terms), 1)
