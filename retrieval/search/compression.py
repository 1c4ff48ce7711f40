"""Shortening passages for a language model, when they are not among the best."""

import numpy as np

from retrieval.search.hits import Hit
from retrieval.search.hybrid import Found
from retrieval.search.ranking import sentence_scores

_KEPT_WHOLE = 4
_SENTENCES, _SENTENCES_IF_FACTUAL = 12, 18
_FIGURE_BONUS = 0.03


def compressed(found: Found) -> list[str]:
    """Each hit's text: whole, or its likeliest sentences in their order."""
    whole = [hit.chunk.current_text for hit in found.hits[:_KEPT_WHOLE]]
    return whole + [_shortened(found, hit) for hit in found.hits[_KEPT_WHOLE:]]


def _shortened(found: Found, hit: Hit) -> str:
    limit = _SENTENCES_IF_FACTUAL if found.query.intent.factual else _SENTENCES
    if len(hit.sentence_texts) <= limit:
        return hit.chunk.current_text
    has_figure = np.array([any(map(str.isdigit, text)) for text in hit.sentence_texts])
    scores = sentence_scores(found.query, hit, found.matches) + _FIGURE_BONUS * has_figure
    kept = set(np.argsort(-scores)[:limit]) - hit.chunk.retired
    return "\n".join(hit.sentence_texts[number] for number in sorted(kept))
