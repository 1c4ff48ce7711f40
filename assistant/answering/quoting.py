"""Answers made of the sources' own sentences."""

import math

import inference
from assistant.answering.reply import Draft, Source
from retrieval.search.hybrid import Found
from retrieval.search.ranking import sentence_scores

_SENTENCES_RERANKED = 8
_LEAST_LOGIT = 1.0


def quote(found: Found) -> Draft | None:
    guesses = [
        (score + 0.2 * hit.relevance, hit, text)
        for hit in found.hits[:3]
        for score, text in zip(
            sentence_scores(found.query, hit, found.matches), hit.sentence_texts, strict=True
        )
    ]
    best = sorted(guesses, key=lambda guess: -guess[0])[:_SENTENCES_RERANKED]
    logits = inference.rerank(found.query.text, [f"{hit.chunk.context}\n{text}" for _, hit, text in best])
    if max(logits, default=-math.inf) < _LEAST_LOGIT:
        return None
    _, hit, text = best[logits.index(max(logits))]
    return Draft(f"{text} [1]", [Source(hit, hit.chunk.text)], 1 / (1 + math.exp(-max(logits) / 2)))
