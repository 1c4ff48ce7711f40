"""The models, as functions. One process runs them (`inference.server`); importing this loads none."""

from inference.client import (
    InferenceError,
    InferenceTimeout,
    in_background,
    is_listening,
    noting_inputs,
    on_behalf_of,
    time_limit,
)
from inference.functions import (
    Entailment,
    Reading,
    check,
    checker_version,
    classify,
    embed,
    embed_questions,
    entail,
    is_ready,
    read,
    reader_version,
    rerank,
    warm_up,
)
from inference.language.calls import Usage, complete, has_language_model, limited_to, masking, metering
from inference.language.replies import Completion, LanguageModelError, Message
from inference.memory import remembering

__all__ = [
    "Completion",
    "Entailment",
    "InferenceError",
    "InferenceTimeout",
    "LanguageModelError",
    "Message",
    "Reading",
    "Usage",
    "check",
    "checker_version",
    "classify",
    "complete",
    "embed",
    "embed_questions",
    "entail",
    "has_language_model",
    "in_background",
    "is_listening",
    "is_ready",
    "limited_to",
    "masking",
    "metering",
    "noting_inputs",
    "on_behalf_of",
    "read",
    "reader_version",
    "remembering",
    "rerank",
    "time_limit",
    "warm_up",
]
