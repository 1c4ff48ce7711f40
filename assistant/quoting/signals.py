"""The inputs of the fitted models: which sentence answers, and whether the best one does."""

import math
from collections.abc import Sequence

import numpy as np

import inference
from assistant.quoting import coverage
from assistant.quoting.asked import Asked
from assistant.quoting.candidates import Candidate, antecedent, in_context
from retrieval.search.hybrid import CONTENDER_MARGIN, Found
from retrieval.search.ranking import keyword_share

Signals = dict[str, float]

_PREMISE_LENGTH = 350


def sentence_signals(asked: Asked, found: Found, options: Sequence[Candidate]) -> list[Signals]:
    gaps = {hit: coverage.gaps(asked, found, hit) for hit in {option.hit for option in options}}
    rows = []
    for option in options:
        hit, number = option.hit, option.number
        own = hit.sentence_terms[number]
        before = hit.sentence_terms[number - 1] if number else set()
        has_kind = coverage.has_expected_kind(asked, option.text, hit.chunk.language)
        rows.append(
            {
                "sentence_logit": option.logit,
                "passage_logit": hit.logit,
                "sentence_cosine": hit.sentence_cosines[number],
                "passage_cosine": hit.whole_cosine,
                "behind_best_in_passage": max(hit.sentence_cosines) - hit.sentence_cosines[number],
                "sentence_share": keyword_share(asked.query, own, found.matches),
                "context_share": keyword_share(asked.query, own | before | hit.context_terms, found.matches),
                "passage_share": keyword_share(asked.query, hit.terms, found.matches),
                "has_expected_kind": float(has_kind),
                "lacks_expected_kind": float(bool(asked.expects) and not has_kind),
                "lacks_name": float(bool(gaps[hit].names)),
                "lacks_figure": float(bool(gaps[hit].codes or gaps[hit].dates or gaps[hit].figures)),
                "length": math.log(len(option.text) + 20),
                "opens_passage": float(number == 0),
                "follows_on": float(antecedent(hit, number) is not None),
            }
        )
    return rows


def quick_signals(asked: Asked, found: Found, best: Candidate, own: Signals) -> Signals:
    """What needs no further model call. `own` are the best sentence's signals."""
    hit = best.hit
    rivals = [other for other in found.hits if other.chunk.document_id != hit.chunk.document_id]
    other_language = float(hit.chunk.language != asked.query.language)
    known = [keyword for keyword in asked.query.keywords if keyword.text in found.matches.chunks_with]
    in_corpus = {term for keyword in known for term in keyword.terms}
    return {
        **{name: own[name] for name in ("sentence_logit", "passage_logit", "lacks_name", "lacks_figure")},
        "lacks_expected_kind": own["lacks_expected_kind"],
        "other_language": other_language,
        "context_share": (1 - other_language) * own["context_share"],
        # Words that other passages have and this one lacks: the question is about those.
        "share_elsewhere": (1 - other_language)
        * (keyword_share(asked.query, in_corpus, found.matches) - own["passage_share"]),
        "fused_lead": min([CONTENDER_MARGIN, *(hit.fused - other.fused for other in rivals)]),
        "logit_lead": min([6.0, *(hit.logit - other.logit for other in rivals)]),
    }


def close_signals(asked: Asked, best: Candidate) -> Signals:
    """A closer look, for questions that the quick signals leave in doubt."""
    hit, keywords = best.hit, asked.query.keywords
    premise = in_context(hit, best.number)
    likeness = coverage.likeness(asked, premise, hit.sentence_terms[best.number] | hit.context_terms)
    is_focus = np.array([keyword.text in asked.focus for keyword in keywords], dtype=bool)
    is_subject = np.array(
        [bool(k.terms & hit.context_terms) or k.text in asked.names for k in keywords], dtype=bool
    )
    # The question itself is the hypothesis: rewording it as a statement measured worse.
    (reading,) = inference.entail([(premise[-_PREMISE_LENGTH:], asked.query.text)])
    (heading_logit,) = inference.rerank(asked.query.text, [hit.chunk.context or hit.sentence_texts[0]])
    return {
        "entailment": math.log(reading.entailment + 1e-3),
        "contradiction": math.log(reading.contradiction + 1e-3),
        # A title that scores well by itself has lent the sentence its score.
        "heading_logit": heading_logit,
        "focus_likeness": float(likeness[is_focus].min(initial=1)),
        "least_likeness": float(likeness.min(initial=1)),
        "likeness_beyond_subject": float(likeness[~is_subject].max()) if not is_subject.all() else 1.0,
    }
