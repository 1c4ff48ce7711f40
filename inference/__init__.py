"""The models, as functions. One process runs them (`inference.server`); importing this loads none."""

from inference.client import InferenceError, InferenceTimeout, in_background, is_listening, time_limit
from inference.functions import Entailment, embed, entail, is_ready, rerank, warm_up
from inference.memory import remembering

__all__ = [
    "Entailment",
    "InferenceError",
    "InferenceTimeout",
    "embed",
    "entail",
    "in_background",
    "is_listening",
    "is_ready",
    "remembering",
    "rerank",
    "time_limit",
    "warm_up",
]
