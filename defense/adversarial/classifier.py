"""A logistic regression over a text's embedding and its words."""

import json
import math
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from defense.adversarial.kinds import Kind

SHIPPED = Path(__file__).with_name("coefficients.json")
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
class Fitted:
    model: str  # the embedder whose vectors these coefficients read
    typed: Classifier
    planted: Classifier
    centres: dict[Kind, np.ndarray]  # of each kind's cases

    def nearest_kind(self, vector: np.ndarray) -> Kind:
        return min(self.centres, key=lambda kind: float(np.linalg.norm(self.centres[kind] - vector)))


def terms_of(normalised: str) -> dict[str, float]:
    """Beginnings of words, the first word as such, and pairs; scaled to unit length."""
    words = ["^", *(word[:_TERM_LENGTH] for word in _TERM.findall(normalised))]
    terms = {*words[1:], *map(" ".join, zip(words, words[1:], strict=False))}
    return dict.fromkeys(sorted(terms), 1 / math.sqrt(len(terms) or 1))


@cache
def shipped() -> Fitted:
    stored = json.loads(SHIPPED.read_text(encoding="utf-8"))
    typed, planted = (
        Classifier(stored[name]["bias"], np.array(stored[name]["vector"]), stored[name]["terms"])
        for name in ("typed", "planted")
    )
    centres = {Kind(kind): np.array(vector) for kind, vector in stored["centres"].items()}
    return Fitted(stored["model"], typed, planted, centres)
