"""What each kind of model gives, from a network of a known family, whichever library runs that."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from scipy.special import softmax

from inference.backends import families
from inference.backends.inputs import Layout, Tokens
from inference.protocol import MOST_SENTENCES_READ, Engine, Item, Kind


class Network(Protocol):
    layout: Layout
    is_thread_safe: bool

    def rows(self, batch: Sequence[Tokens]) -> Sequence[np.ndarray]: ...


def engine_of(kind: Kind, network: Network, folder: Path) -> Engine:
    kinds = {"rerank": _Reranker, "read": _Reader, "entail": _Entailer}
    return kinds.get(kind, _Embedder)(network, folder)  # type: ignore[abstract]


class _Engine(Engine):
    def __init__(self, network: Network, folder: Path) -> None:
        self.network, self.layout = network, network.layout
        self.is_thread_safe = network.is_thread_safe

    def pairs(self, items: list[Item]) -> np.ndarray:
        return np.array(self.network.rows([self.layout.pair(item) for item in items]))


class _Embedder(_Engine):
    def __init__(self, network: Network, folder: Path) -> None:
        super().__init__(network, folder)
        self.window = families.embedding_window(folder)

    def run(self, items: list[Item]) -> np.ndarray:
        windows = [self.layout.windows(text.strip(), self.window) for (text,) in items]
        vectors = _unit(np.array(self.network.rows([each for parts in windows for each in parts])))
        return _unit(np.add.reduceat(vectors, np.cumsum([0, *map(len, windows[:-1])])))


class _Reranker(_Engine):
    def run(self, items: list[Item]) -> np.ndarray:
        return self.pairs(items)[:, -1:]


class _Entailer(_Engine):
    def __init__(self, network: Network, folder: Path) -> None:
        super().__init__(network, folder)
        self.columns = families.entailment_columns(folder)

    def run(self, items: list[Item]) -> np.ndarray:
        return np.array(softmax(self.pairs(items), axis=1)[:, self.columns])


class _Reader(_Engine):
    def run(self, items: list[Item]) -> np.ndarray:
        """Returns a row per item: the passage's logit, then each sentence's, padded with zeros."""
        passages = [self.layout.passage(item) for item in items]
        rows = np.zeros((len(items), 1 + MOST_SENTENCES_READ), dtype=np.float32)
        for row, passage, logits in zip(rows, passages, self.network.rows(passages), strict=True):
            row[: 1 + len(passage.sentences)] = logits[: 1 + len(passage.sentences)]
        return rows


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.array(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
