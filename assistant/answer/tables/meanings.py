"""What a word or a column's name is about, such as a payee or a deadline: a small network over its vector."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.special import expit

import inference
from inference import fitted

SHIPPED = Path(__file__).with_name("meanings.npz")
# Labels that are no column's meaning: a verb, an idle word, one that picks out rows, any other.
VERB, IDLE, NARROWING, OTHER = MANNERS = ("verb", "idle", "narrowing", "other")


@dataclass(frozen=True)
class Meanings:
    labels: list[str]
    sorts: list[str]  # of each label: who, where, when, money, count, measure, code, thing or label
    layers: list[np.ndarray]  # weights and biases, in turn
    known: frozenset[str]  # the folded words that it was fitted on
    heading: frozenset[str]  # those of them that are in columns' names, and so name a class of things
    _of_sorts: dict[tuple[str, ...], np.ndarray] = field(default_factory=dict)

    def chances(self, vectors: np.ndarray) -> np.ndarray:
        centre, first, first_bias, second, second_bias = self.layers
        return expit(np.maximum((vectors - centre) @ first + first_bias, 0) @ second + second_bias)

    def of_sorts(self, sorts: tuple[str, ...]) -> np.ndarray:
        """Whether each label is of one of these sorts."""
        if sorts not in self._of_sorts:
            self._of_sorts[sorts] = np.isin(self.sorts, sorts)
        return self._of_sorts[sorts]

    def save(self, path: Path) -> None:
        models = fitted.models_in_use(fitted.SIMILARITY)
        about = json.dumps(
            {
                "models": models,
                "labels": self.labels,
                "sorts": self.sorts,
                "known": sorted(self.known),
                "heading": sorted(self.heading),
            }
        )
        with path.open("wb") as file:
            np.savez_compressed(file, *(layer.astype(np.float16) for layer in self.layers), about=about)


@dataclass(frozen=True, eq=False)
class Meaning:
    vector: np.ndarray  # from the centre of all words, since their own vectors lie close together
    chances: np.ndarray  # of each label

    def of(self, *labels: str) -> float:
        return max(self._by_label[label] for label in labels)

    @cached_property
    def _by_label(self) -> dict[str, float]:
        return dict(zip(fitted_meanings().labels, self.chances.tolist(), strict=True))

    def of_sort(self, *sorts: str) -> float:
        return float(self.only(*sorts).chances.max())

    def only(self, *sorts: str) -> "Meaning":
        return Meaning(self.vector, self.chances * fitted_meanings().of_sorts(sorts))

    def shared_with(self, other: "Meaning") -> float:
        """How surely both are about the same thing."""
        return float(np.minimum(self.chances, other.chances)[: -len(MANNERS)].max())

    def cosine(self, other: "Meaning") -> float:
        return float(self.vector @ other.vector)


def meanings_of(texts: Sequence[str]) -> dict[str, Meaning]:
    if not (distinct := list(dict.fromkeys(texts))):
        return {}
    vectors = inference.embed([text.lower() or "-" for text in distinct])
    centred = vectors - fitted_meanings().layers[0]
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    return dict(zip(distinct, map(Meaning, centred, fitted_meanings().chances(vectors)), strict=True))


def fitted_meanings() -> Meanings:
    return fitted.load(SHIPPED, _read, "fit_tables")


def _read(path: Path) -> tuple[fitted.Models, Meanings]:
    with np.load(path) as stored:
        about = json.loads(stored["about"].item())
        layers = [stored[name].astype(np.float32) for name in stored.files if name != "about"]
    known, heading = frozenset(about["known"]), frozenset(about["heading"])
    return about["models"], Meanings(about["labels"], about["sorts"], layers, known, heading)
