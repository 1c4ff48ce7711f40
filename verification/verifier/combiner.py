"""A logistic regression from a claim's signals to the probability that it is supported."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from inference import fitted

SHIPPED = Path(__file__).with_name("verifier.json")


@dataclass(frozen=True)
class Combiner:
    weights: Mapping[str, float]
    intercept: float
    threshold: float  # a claim passes from this probability

    def probability(self, features: Mapping[str, float], nudge: float = 0.0) -> float:
        logit = self.intercept + nudge + sum(weight * features[name] for name, weight in self.weights.items())
        return (1 + math.tanh(logit / 2)) / 2


def fitted_combiner() -> Combiner:
    return fitted.load(SHIPPED, _read, "fit_verifier")


def _read(path: Path) -> tuple[fitted.Models, Combiner]:
    stored = json.loads(path.read_text(encoding="utf-8"))
    return stored["models"], Combiner(stored["weights"], stored["intercept"], stored["threshold"])
