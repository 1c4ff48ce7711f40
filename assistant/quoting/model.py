"""The fitted coefficients, which `fit_answers` makes."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from scipy.special import expit, softmax

from assistant.quoting.signals import Signals

COEFFICIENTS = Path(__file__).with_name("coefficients.json")
# Outside these bounds a closer look hardly ever changes the decision, and it costs as much as the search.
_SURELY_NOT, _SURELY = 0.1, 0.9


@dataclass(frozen=True)
class AnswerModel:
    sentence: Mapping[str, float]
    quick: Mapping[str, float]
    close: Mapping[str, float]

    def chances(self, rows: Sequence[Signals]) -> list[float]:
        """Each sentence's probability of being the answer, if one of them is."""
        return list(map(float, softmax([_weighted(self.sentence, row) for row in rows])))

    def confidence(self, signals: Signals, look_closer: Callable[[], Signals]) -> float:
        """The probability that the quoted sentences answer the question."""
        quick = float(expit(_weighted(self.quick, signals)))
        if not _SURELY_NOT < quick < _SURELY:
            return quick
        return float(expit(_weighted(self.close, signals | look_closer())))


@cache
def shipped_model() -> AnswerModel:
    return AnswerModel(**json.loads(COEFFICIENTS.read_text("utf-8"))["model"])


def _weighted(weights: Mapping[str, float], signals: Signals) -> float:
    return sum(weight * (1 if name == "intercept" else signals[name]) for name, weight in weights.items())
