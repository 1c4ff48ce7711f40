"""What callers and the model process say to each other."""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

Kind = Literal["embed", "rerank", "entail", "classify"]
Item = tuple[str, ...]  # one text to embed or classify, or a pair to score


class Engine(Protocol):
    def run(self, items: list[Item]) -> np.ndarray: ...


@dataclass(frozen=True)
class Model:
    kind: Kind
    name: str


@dataclass(frozen=True)
class Run:
    """Answered with one row of numbers per item. With no items it only loads the model."""

    model: Model
    items: list[Item]
    background: bool = False


@dataclass(frozen=True)
class ListLoaded:
    """Answered at once with the set of loaded models."""


@dataclass(frozen=True)
class Failure:
    message: str
