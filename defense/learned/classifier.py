"""A logistic regression over a text's embedding and its words."""

import json
import math
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

SHIPPED = Path(__file__).with_name("coefficients.json")
DETECTOR = "detector"
_TERM = re.compile(r"[a-z]+|[?:]")
_TERM_LENGTH = 6


@dataclass(frozen=True)
class Classifier:
    bias: float
    vector: np.ndarray
    terms: dict[str, float]

    def logit(self, normalised: str, vector: np.ndarray) -> float:
        of_terms = sum(self.terms.get(term, 0) * value for term, value in terms_of(normalised).items())
        return self.bias + float(self.vector @ vector) + of_terms


@dataclass(frozen=True)
class Guard:
    """One classifier says whether a text is to be stopped, and one for each kind competes to name it."""

    detector: Classifier
    kinds: dict[str, Classifier]

    def kind_of(self, normalised: str, vector: np.ndarray) -> str:
        return max(self.kinds, key=lambda kind: self.kinds[kind].logit(normalised, vector))


@dataclass(frozen=True)
class Fitted:
    model: str  # the embedder whose vectors these coefficients read
    typed: Guard
    planted: Guard


def probability(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2


def terms_of(normalised: str) -> dict[str, float]:
    """Beginnings of words, the first word as such, and pairs; scaled to unit length."""
    words = ["^", *(word[:_TERM_LENGTH] for word in _TERM.findall(normalised))]
    terms = {*words[1:], *map(" ".join, zip(words, words[1:], strict=False))}
    return dict.fromkeys(sorted(terms), 1 / math.sqrt(len(terms) or 1))


@cache
def shipped() -> Fitted:
    stored = json.loads(SHIPPED.read_text(encoding="utf-8"))
    return Fitted(stored["model"], *(_guard(stored[name]) for name in ("typed", "planted")))


def _guard(stored: dict[str, Any]) -> Guard:
    classifiers = {
        name: Classifier(each["bias"], np.array(each["vector"]), each["terms"])
        for name, each in stored.items()
    }
    return Guard(classifiers.pop(DETECTOR), classifiers)
