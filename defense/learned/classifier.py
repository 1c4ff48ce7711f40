"""A logistic regression over a text's embedding and its words."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from inference import fitted

SHIPPED = Path(__file__).with_name("guards.json")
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
class Guards:
    typed: Guard
    planted: Guard


def probability(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2


def terms_of(normalised: str) -> dict[str, float]:
    """Returns word prefixes and their pairs, with "^" before the first, as a unit-length vector."""
    words = ["^", *(word[:_TERM_LENGTH] for word in _TERM.findall(normalised))]
    terms = {*words[1:], *map(" ".join, zip(words, words[1:], strict=False))}
    return dict.fromkeys(sorted(terms), 1 / math.sqrt(len(terms) or 1))


def fitted_guards() -> Guards:
    return fitted.load(SHIPPED, _read, "fit_guards")


def _read(path: Path) -> tuple[fitted.Models, Guards]:
    stored = json.loads(path.read_text(encoding="utf-8"))
    return stored["models"], Guards(_guard(stored["typed"]), _guard(stored["planted"]))


def _guard(stored: dict[str, Any]) -> Guard:
    classifiers = {
        name: Classifier(each["bias"], np.array(each["vector"]), each["terms"])
        for name, each in stored.items()
    }
    return Guard(classifiers.pop(DETECTOR), classifiers)
