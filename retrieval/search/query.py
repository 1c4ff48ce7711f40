"""A query, with the language, intent, keywords and vector that search needs."""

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
    seeks_answer: bool = False
    topic: np.ndarray | None = None  # the vector of what was said just before it


def parse_query(text: str, said_before: str = "", seeks_answer: bool = False) -> Query:
    """Builds a query. With `seeks_answer` it is embedded to lie near its answers, whatever their words."""
    space, language = active_space(), detect_language(text)
    embed = inference.embed_questions if seeks_answer else inference.embed
    vector, *topic = embed([text, said_before] if said_before else [text], space.model)
    intent = intent_of(text, vector, space.model, embed)
    return Query(text, language, intent, keywords(text, language), space, vector, seeks_answer, *topic)
