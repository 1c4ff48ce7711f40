"""The fitted coefficients, which `fit_answers` makes."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from assistant.quoting.signals import Signals

COEFFICIENTS = Path(__file__).with_name("coefficients.json")


@dataclass(frozen=True)
class AnswerModel:
    sentence_weights: Mapping[str, float]
    answer_weights: Mapping[str, float]
    intercept: float

    def chances(self, rows: Sequence[Signals]) -> list[float]:
        """Each sentence's probability of being the answer, if one of them is."""
        scores = np.array([_weighted(self.sentence_weights, row) for row in rows])
        odds = np.exp(scores - scores.max())
        return list(map(float, odds / odds.sum()))

    def confidence(self, signals: Signals) -> float:
        """The probability that the quoted sentences answer the question."""
        return (1 + math.tanh((self.intercept + _weighted(self.answer_weights, signals)) / 2)) / 2


@cache
def shipped_model() -> AnswerModel:
    return AnswerModel(**json.loads(COEFFICIENTS.read_text("utf-8"))["model"])


def _weighted(weights: Mapping[str, float], signals: Signals) -> float:
    return sum(weight * signals[name] for name, weight in weights.items())
