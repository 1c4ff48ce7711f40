from dataclasses import dataclass

import numpy as np

import inference
from retrieval.models import VectorSpace
from retrieval.search.intent import Intent, intent_of
from retrieval.spaces import active_space
from retrieval.text.language import detect_language
from retrieval.text.terms import Keyword, keywords


@dataclass(frozen=True, eq=False)
class Query:
    text: str
    language: str
    intent: Intent
    keywords: list[Keyword]
    space: VectorSpace
    vector: np.ndarray


def parse_query(text: str) -> Query:
    space, language = active_space(), detect_language(text)
    vector = inference.embed([text], space.model)[0]
    return Query(
        text, language, intent_of(text, vector, space.model), keywords(text, language), space, vector
    )
