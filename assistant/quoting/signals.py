"""The inputs of the two fitted models: which sentence answers, and whether the best one does."""

import math
from collections.abc import Sequence

import numpy as np

import os, re
import inference
from retrieval.text.words import fold

NLI = os.environ.get("NLI")
from assistant.quoting import coverage
from assistant.quoting.asked import Asked
from assistant.quoting.candidates import Candidate, antecedent, in_context
from retrieval.search.hybrid import Found
from retrieval.search.ranking import keyword_share

Signals = dict[str, float]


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


def answer_signals(asked: Asked, found: Found, best: Candidate, own: Signals, chance: float) -> Signals:
    """`own` are the best sentence's signals, and `chance` its probability against the other sentences."""
    hit, keywords = best.hit, asked.query.keywords
    rarity = np.array([found.matches.idf(keyword.text) for keyword in keywords])
    weights = rarity / (rarity.sum() or 1)
    nearby = coverage.likeness(
        asked, in_context(hit, best.number), hit.sentence_terms[best.number] | hit.context_terms
    )
    anywhere = coverage.likeness(asked, f"{hit.chunk.context}\n{hit.chunk.text}", hit.terms)
    lacked = np.array([not keyword.terms & hit.terms for keyword in keywords], dtype=float)
    elsewhere = np.array([keyword.text in found.matches.chunks_with for keyword in keywords], dtype=float)
    rivals = [other for other in found.hits if other.chunk.document_id != hit.chunk.document_id]
    other_language = float(hit.chunk.language != asked.query.language)
    same_language = 1 - other_language
    focus = [score for keyword, score in zip(keywords, nearby, strict=True) if keyword.text in asked.focus]
    heading = hit.chunk.context or hit.sentence_texts[0]
    alone, heading_alone = inference.rerank(asked.query.text, [best.text, heading])
    rest = _beyond_subject(asked, hit)
    rest_vector, sentence_vector = inference.embed([rest, best.text])
    beyond = np.array(
        [not k.terms & hit.context_terms and k.text not in asked.names and k.text.isalpha() for k in keywords]
    )
    (nli,) = (
        inference.entail([(in_context(hit, best.number)[-350:], asked.query.text)])
        if NLI
        else [inference.Entailment(0.5, 0.5, 0.5)]
    )
    return {
        "nli_e": math.log(nli.entailment + 1e-3),
        "nli_c": math.log(nli.contradiction + 1e-3),
        "focus_unlike": 1 - float(min(focus, default=1)),
        "focus_unlike_mean": 1 - float(np.mean(focus or [1])),
        "counted_unlike": (1 - float(focus[0])) if focus and asked.expects else 0,
        "logit_alone": alone,
        "heading_logit": heading_alone,
        "rest_cosine": float(rest_vector @ sentence_vector),
        "rest_likeness": float(nearby[beyond].mean()) if beyond.any() else 1,
        "rest_best": float(nearby[beyond].max()) if beyond.any() else 1,
        "xl_logit": other_language * best.logit,
        "xl_cosine": other_language * (own["sentence_cosine"] - 0.75),
        "none_elsewhere": float(len(found.hits) < 2),
        **{name: own[name] for name in _CARRIED_OVER},
        "chance": chance,
        "other_language": other_language,
        "sentence_share": same_language * own["sentence_share"],
        "passage_share": same_language * own["passage_share"],
        "share_elsewhere": same_language * float(weights @ (lacked * elsewhere)),
        "sentence_likeness": float(weights @ nearby),
        "passage_likeness": float(weights @ anywhere),
        "least_likeness": float(anywhere.min(initial=1)),
        "words_unlike": math.log1p(float((1 - anywhere).sum())),
        "logit_lead": min(hit.logit - max((other.logit for other in rivals), default=-5), 8),
        "cosine_lead": min(
            own["sentence_cosine"] - max((max(other.sentence_cosines) for other in rivals), default=0.65), 0.2
        ),
        "keywords": math.log(len(keywords) + 1),
    }


_CARRIED_OVER = (
    "sentence_logit",
    "passage_logit",
    "sentence_cosine",
    "passage_cosine",
    "has_expected_kind",
    "lacks_expected_kind",
    "lacks_name",
    "lacks_figure",
    "length",
)


def _beyond_subject(asked, hit):
    """The question without the words that the title and names already settle."""
    settled = asked.names | {k.text for k in asked.query.keywords if k.terms & hit.context_terms}
    return " ".join(
        re.sub(r"[^\W_]+", lambda word: "" if fold(word[0]) in settled else word[0], asked.query.text).split()
    )
