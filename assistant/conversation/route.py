"""Whether a question is about the conversation or for the documents."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from django.conf import settings

import inference
from assistant.answer.types.reply import Turn
from assistant.conversation import route_examples
from assistant.conversation.prompts import is_about_conversation
from assistant.conversation.route_cues import continues_recall, lean_of_wording, readings
from assistant.conversation.vocabulary import LONGEST_ABOUT_CONVERSATION
from verification.models import Answer

_SIMILARITY_WEIGHT = 35
_EVEN_MARGIN = 0.01
_MOST_FROM_SIMILARITY = 3.4
_MOST_FROM_LOOSE_SIMILARITY = 1.9
_PARAPHRASE = 0.92
_UNSURE_WITHIN = 1.5


def route_of(question: str, history: Sequence[Turn]) -> Answer.Route:
    about = len(question) <= LONGEST_ABOUT_CONVERSATION and _is_about_conversation(question, history)
    return Answer.Route.CONVERSATION if about else Answer.Route.DOCUMENTS


def _is_about_conversation(question: str, history: Sequence[Turn]) -> bool:
    if continues_recall(question, history):
        return True
    lean = max(_lean(reading, history) for reading in readings(question))
    if not history:
        # With no history, skip the search only when the question is clearly about the conversation.
        return lean >= _UNSURE_WITHIN
    opinion = is_about_conversation(question, history) if abs(lean) < _UNSURE_WITHIN else None
    return lean > 0 if opinion is None else opinion


def _lean(text: str, history: Sequence[Turn]) -> float:
    lean = lean_of_wording(text, history)
    could_turn = -_MOST_FROM_SIMILARITY <= lean <= _MOST_FROM_SIMILARITY
    return lean + _lean_of_similarity(text) if could_turn else lean


def _lean_of_similarity(question: str) -> float:
    model = settings.LASTRO_SIMILARITY_MODEL
    vector = inference.embed([question], model)[0]
    conversation, documents = (float((vectors @ vector).max()) for vectors in _example_vectors(model))
    lean = _SIMILARITY_WEIGHT * (conversation - documents - _EVEN_MARGIN)
    # Only a paraphrase of an example can take a question with no cue in its wording to the conversation.
    most = _MOST_FROM_SIMILARITY if conversation >= _PARAPHRASE else _MOST_FROM_LOOSE_SIMILARITY
    return float(np.clip(lean, -_MOST_FROM_SIMILARITY, most))


@cache
def _example_vectors(model: str) -> tuple[np.ndarray, np.ndarray]:
    return (
        inference.embed(route_examples.ABOUT_THE_CONVERSATION, model),
        inference.embed(route_examples.FOR_THE_DOCUMENTS, model),
    )
