"""What callers and the model process say to each other."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

import numpy as np

Kind = Literal["embed", "embed_question", "rerank", "read", "entail", "classify"]
Item = tuple[str, ...]  # one text to embed or classify, a pair to score, or a question and a passage to read

MOST_SENTENCES_READ = 60  # of one passage


class Engine(Protocol):
    def run(self, items: list[Item]) -> np.ndarray:
        """One row of numbers for each item. `inference.functions` says what a row of each kind means."""


@dataclass(frozen=True)
class Model:
    kind: Kind
    name: str
    weights: Path | None = None  # weights that Lastro trained, which are added to the model
    version: str = ""  # a hash of those weights


@dataclass(frozen=True)
class Run:
    """A request for one row of numbers per item. With no items it only loads the model."""

    model: Model
    items: list[Item]
    background: bool = False
    tenant: str = ""


@dataclass(frozen=True)
class ListLoaded:
    """A request for the set of loaded models. It is answered at once, without queueing."""


@dataclass(frozen=True)
class Failure:
    message: str


@dataclass(frozen=True)
class Lesson:
    """For training the reader: an item to read, and whether the answer needs each of its sentences."""

    item: Item
    needed: list[bool]


@dataclass(frozen=True)
class Trial:
    """For training the checker or the matcher. The label counts from 0: supported, not said, contradicted."""

    premise: str
    claim: str
    label: int


@dataclass(frozen=True)
class SearchLessons:
    """For training the question encoder: one corpus, and questions that it answers."""

    passages: np.ndarray  # a vector each
    sentences: np.ndarray  # a vector each
    passage_of_sentence: np.ndarray
    questions: list[str]
    vectors: np.ndarray  # each question's vector from the base model
    keyword_scores: np.ndarray  # by question and passage
    answers: np.ndarray  # by question and passage: whether it answers
