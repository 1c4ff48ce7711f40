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
    topic: np.ndarray | None = None  # of what was said just before it


def parse_query(text: str, said_before: str = "") -> Query:
    space, language = active_space(), detect_language(text)
    vector, *topic = inference.embed([text, said_before] if said_before else [text], space.model)
    intent = intent_of(text, vector, space.model)
    return Query(text, language, intent, keywords(text, language), space, vector, *topic)
