"""The coefficients that weigh the reader's scores with other signals. `fit_answers` makes them."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from scipy.special import expit, softmax

import inference
from inference import fitted

SHIPPED = Path(__file__).with_name("answers.json")
# Outside these bounds a closer look hardly ever changes the decision, and it costs as much as the search.
SURELY_NOT, SURELY = 0.15, 0.9

Signals = dict[str, float]


@dataclass(frozen=True)
class AnswerModel:
    passage: Mapping[str, float]
    sentence: Mapping[str, float]
    quick: Mapping[str, float]
    close: Mapping[str, float]

    def passage_chances(self, rows: Sequence[Signals]) -> list[float]:
        """Each passage's probability of being the one that answers, if one does."""
        return list(map(float, softmax([_weighted(self.passage, row) for row in rows])))

    def sentence_chance(self, signals: Signals) -> float:
        """The probability that the answer needs a sentence, if its passage answers."""
        return float(expit(_weighted(self.sentence, signals)))

    def quick_confidence(self, signals: Signals) -> float:
        return float(expit(_weighted(self.quick, signals)))

    def confidence(self, signals: Signals, look_closer: Callable[[], Signals]) -> float:
        """The probability that the likeliest sentences answer the question."""
        quick = self.quick_confidence(signals)
        if not SURELY_NOT < quick < SURELY:
            return quick
        return float(expit(_weighted(self.close, signals | look_closer())))


def fitted_model() -> AnswerModel:
    reader, model = fitted.load(SHIPPED, _read, "fit_answers")
    if reader != inference.reader_version():
        raise fitted.UnusableFile(SHIPPED, "was fitted with other weights of the reader", "fit_answers")
    return model


def _read(path: Path) -> tuple[fitted.Models, tuple[str, AnswerModel]]:
    stored = json.loads(path.read_text("utf-8"))
    return stored["models"], (stored["reader"], AnswerModel(**stored["model"]))


def _weighted(weights: Mapping[str, float], signals: Signals) -> float:
    return sum(weight * (1 if name == "intercept" else signals[name]) for name, weight in weights.items())
