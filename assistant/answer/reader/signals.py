"""The inputs of the fitted models: which passage answers, with which sentences, and whether any does."""

import math
from collections.abc import Sequence

from scipy.special import logsumexp

import inference
from assistant.answer.evidence.question import Asked
from assistant.answer.reader import coverage
from assistant.answer.reader.coefficients import Signals
from assistant.answer.reader.context import in_context, line_with, terms_in_context
from assistant.answer.reader.rounds import Read
from retrieval.search.hits import Hit
from retrieval.search.hybrid import Found
from retrieval.search.ranking import keyword_share

_PREMISE_LENGTH = 350
_LONG_QUESTION = 10  # keywords
_FAR_AHEAD = 0.25  # in fused score


def passage_signals(asked: Asked, found: Found, read: Read) -> Signals:
    hit, gaps = read.hit, coverage.gaps(asked, found, read.hit)
    shares = [keyword_share(asked.query, terms_in_context(hit, n), found.matches) for n in read.sentences]
    return {
        "passage_logit": read.logit,
        "best_sentence_logit": max(read.sentences.values()),
        "fused": hit.fused,
        "passage_cosine": hit.whole_cosine,
        "best_cosine": max(hit.sentence_cosines),
        "passage_share": keyword_share(asked.query, hit.terms, found.matches),
        "heading_share": keyword_share(asked.query, hit.context_terms, found.matches),
        "best_share": max(shares),
        "lacks_name": float(bool(gaps.names)),
        "lacks_figure": float(bool(gaps.codes or gaps.dates or gaps.figures)),
    }


def sentence_signals(asked: Asked, found: Found, read: Read) -> dict[int, Signals]:
    hit, logits = read.hit, read.sentences
    shares = {n: keyword_share(asked.query, terms_in_context(hit, n), found.matches) for n in logits}
    best_cosine, total = max(hit.sentence_cosines[n] for n in logits), logsumexp(list(logits.values()))
    rows = {}
    for number, logit in logits.items():
        text, line = hit.sentence_texts[number], line_with(hit, number)
        has_kind = bool(asked.expects) and coverage.has_expected_kind(asked, text, hit.chunk.language)
        behind = max(shares.values()) - shares[number]
        rows[number] = {
            "logit": logit,
            "among_others": logit - float(total),
            "behind_best_logit": max(logits.values()) - logit,
            "behind_best_cosine": best_cosine - hit.sentence_cosines[number],
            "behind_best_share": behind,
            "outmatched_entry": float(behind > 0 and (line.role == "row" or line.depth > 0)),
            "has_expected_kind": float(has_kind),
            "lacks_expected_kind": float(bool(asked.expects) and not has_kind),
            "length": math.log(len(text) + 20),
            "is_question": float(text.endswith("?")),
        }
    return rows


def quick_signals(
    asked: Asked, found: Found, reads: Sequence[Read], best: Read, number: int, own: Signals
) -> Signals:
    """Returns the likeliest sentence's signals that need no model call. `own` are its passage's signals."""
    hit, query = best.hit, asked.query
    same_language = float(hit.chunk.language == query.language)
    known = [keyword for keyword in query.keywords if keyword.text in found.matches.chunks_with]
    in_corpus = keyword_share(query, {term for keyword in known for term in keyword.terms}, found.matches)
    rivals = [other.fused for other in found.hits if other is not hit and not other.aside]
    has_kind = coverage.has_expected_kind(asked, hit.chunk.text, hit.chunk.language)
    return {
        **{name: own[name] for name in ("passage_logit", "lacks_name", "lacks_figure", "passage_cosine")},
        "highest_logit": max(each.logit for each in reads),
        "sentence_logit": best.sentences[number],
        "sentence_cosine": hit.sentence_cosines[number],
        "lacks_expected_kind": float(bool(asked.expects) and not has_kind),
        "other_language": 1 - same_language,
        "in_portuguese": float(hit.chunk.language == "pt"),
        "context_share": same_language * keyword_share(query, terms_in_context(hit, number), found.matches),
        # Words that other passages have and this one lacks: the question is about those.
        "share_elsewhere": same_language * (in_corpus - own["passage_share"]),
        "share_nowhere": same_language * (1 - in_corpus),
        "fused_lead": min([_FAR_AHEAD, *(hit.fused - rival for rival in rivals)]),
        "question_length": math.log(min(len(query.keywords), _LONG_QUESTION) + 1),
        "is_formal": float(asked.is_formal),
        "is_long": float(len(query.keywords) > _LONG_QUESTION),
    }


def by_style(asked: Asked, signals: Signals) -> Signals:
    """Adds a `formal_` copy of each signal, zero unless the question is formal, to be weighted separately."""
    return signals | {f"formal_{name}": value * asked.is_formal for name, value in signals.items()}


def close_signals(asked: Asked, hit: Hit, number: int) -> Signals:
    """Returns costlier signals (entailment, word likeness), for when the quick ones leave doubt."""
    keywords, premise = asked.query.keywords, in_context(hit, number)
    likeness = coverage.likeness(asked, premise, terms_in_context(hit, number))
    # The question itself is the hypothesis: rewording it as a statement measured worse.
    (reading,) = inference.entail([(premise[-_PREMISE_LENGTH:], asked.query.text[-_PREMISE_LENGTH:])])
    signals = {
        "entailment": math.log(reading.entailment + 1e-3),
        "contradiction": math.log(reading.contradiction + 1e-3),
        "least_likeness": float(likeness.min(initial=1)),
        "mean_likeness": float(likeness.mean()) if keywords else 1.0,
    }
    return by_style(asked, signals)
