"""What callers may ask of the local models."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from django.conf import settings

from inference import client
from inference.fitted import path_of
from inference.memory import recall_or_run
from inference.protocol import Item, Model

READER_WEIGHTS = Path(__file__).with_name("weights") / "reader.safetensors"
QUESTION_WEIGHTS = READER_WEIGHTS.with_name("question_encoder.safetensors")
CHECKER_WEIGHTS = READER_WEIGHTS.with_name("checker.safetensors")
MATCHER_WEIGHTS = READER_WEIGHTS.with_name("matcher.safetensors")
_WORTH_REVERSING = 0.1  # under it in one order, the mean of both cannot come near a match


@dataclass(frozen=True)
class Entailment:
    """Probabilities that add up to 1."""

    entailment: float
    neutral: float
    contradiction: float


@dataclass(frozen=True)
class Reading:
    """Logits: that a passage answers a question, and that the answer needs each of its sentences."""

    passage: float
    sentences: list[float]


def embed(texts: Sequence[str], model: str | None = None) -> np.ndarray:
    """A unit vector per text, from the similarity model unless another is named. No text is cut off."""
    if not texts:
        return np.zeros((0, 0), dtype=np.float32)
    return recall_or_run(Model("embed", model or settings.LASTRO_SIMILARITY_MODEL), [(t,) for t in texts])


def embed_questions(texts: Sequence[str], model: str) -> np.ndarray:
    """Like `embed`, but each vector points at the passages that answer, not at those in the same words."""
    return recall_or_run(_question_encoder(model), [(text,) for text in texts])


def rerank(query: str, passages: Sequence[str]) -> list[float]:
    """Each passage's relevance to the query, as a logit."""
    if not passages:
        return []
    model = Model("rerank", settings.LASTRO_RERANKER_MODEL)
    return [float(row[0]) for row in recall_or_run(model, [(query, passage) for passage in passages])]


def read(items: Sequence[Item]) -> list[Reading]:
    """Scores each item: a question, its passage's context, and up to `MOST_SENTENCES_READ` sentences."""
    if not items:
        return []
    return [
        Reading(float(row[0]), list(map(float, row[1 : len(item) - 1])))
        for item, row in zip(items, recall_or_run(_reader(), list(items)), strict=True)
    ]


def reader_version() -> str:
    """A hash of all the weights that Lastro adds to the models for answering."""
    return "+".join(_version(path_of(weights)) for weights in (READER_WEIGHTS, QUESTION_WEIGHTS))


@cache
def _version(weights: Path) -> str:
    return hashlib.sha256(weights.read_bytes()).hexdigest()[:12]


def _question_encoder(model: str) -> Model:
    weights = path_of(QUESTION_WEIGHTS)
    return Model("embed_question", model, weights, _version(weights))


def _reader() -> Model:
    weights = path_of(READER_WEIGHTS)
    return Model("read", settings.LASTRO_READER_MODEL, weights, _version(weights))


def entail(pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
    """Whether each (premise, hypothesis) follows. A pair is read up to 512 tokens."""
    if not pairs:
        return []
    rows = recall_or_run(Model("entail", settings.LASTRO_ENTAILMENT_MODEL), list(pairs))
    return [Entailment(*map(float, row)) for row in rows]


def check(pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
    """Like `entail`, by the checker, which was trained on claims about documents."""
    if not pairs:
        return []
    return [Entailment(*map(float, row)) for row in recall_or_run(_checker(), list(pairs))]


def checker_version() -> str:
    return _checker().version


def _checker() -> Model:
    weights = path_of(CHECKER_WEIGHTS)
    return Model("entail", settings.LASTRO_ENTAILMENT_MODEL, weights, _version(weights))


def same_question(pairs: Sequence[tuple[str, str]]) -> list[float]:
    """The probability that each pair of questions asks the same. Likely pairs are read in both orders."""
    if not pairs:
        return []
    probabilities = recall_or_run(_matcher(), list(pairs))[:, 0].copy()
    if likely := [number for number, each in enumerate(probabilities) if each >= _WORTH_REVERSING]:
        reverse = recall_or_run(_matcher(), [(pairs[number][1], pairs[number][0]) for number in likely])
        probabilities[likely] = (probabilities[likely] + reverse[:, 0]) / 2
    return list(map(float, probabilities))


def speaks_to(statement: str, question: str) -> float:
    """The matcher's probability that a statement is about what the question asks, and not a thing like it."""
    return float(recall_or_run(_matcher(), [(statement, question)])[0, 0])


def _matcher() -> Model:
    weights = path_of(MATCHER_WEIGHTS)
    return Model("entail", settings.LASTRO_ENTAILMENT_MODEL, weights, _version(weights))


def classify(texts: Sequence[str], model: str) -> list[float]:
    """The probability that each text is anything but the model's first class. No text is cut off."""
    if not texts:
        return []
    return [float(row[0]) for row in recall_or_run(Model("classify", model), [(text,) for text in texts])]


def warm_up(report: Callable[[str], None] = lambda message: None, search_model: str = "") -> None:
    """Downloads and loads every model, or raises InferenceError."""
    search = Model("embed", search_model or settings.LASTRO_EMBEDDING_MODEL)
    models = list(dict.fromkeys([search, _question_encoder(search.name), *_fixed_models()]))
    for number, model in enumerate(models, 1):
        report(f"Loading model {number} of {len(models)}: {model.name}")
        try:
            client.run(model, [])
        except client.InferenceError as error:
            hint = "The first start downloads it: check its name and the network, then try again."
            raise client.InferenceError(f"{error}\n{hint}") from error


def is_ready() -> bool:
    try:
        with client.time_limit(2):
            return client.loaded_models() >= set(_fixed_models())
    except client.InferenceError:
        return False


def _fixed_models() -> list[Model]:
    """Returns the models in use, except the search model, which `reembed` may change at any time."""
    return [
        Model("embed", settings.LASTRO_SIMILARITY_MODEL),
        Model("rerank", settings.LASTRO_RERANKER_MODEL),
        _reader(),
        Model("entail", settings.LASTRO_ENTAILMENT_MODEL),
        _checker(),
        _matcher(),
        *([Model("classify", settings.LASTRO_GUARD_MODEL)] if settings.LASTRO_GUARD_MODEL else []),
    ]
