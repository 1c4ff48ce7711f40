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
    topic: np.ndarray | None = None  # of what was said just before it


def parse_query(text: str, said_before: str = "", seeks_answer: bool = False) -> Query:
    """With `seeks_answer` it is near the passages that answer it, whatever their words."""
    space, language = active_space(), detect_language(text)
    embed = inference.embed_questions if seeks_answer else inference.embed
    vector, *topic = embed([text, said_before] if said_before else [text], space.model)
    intent = intent_of(text, vector, space.model, embed)
    return Query(text, language, intent, keywords(text, language), space, vector, seeks_answer, *topic)
