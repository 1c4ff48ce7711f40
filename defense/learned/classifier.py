"""The classifier of attacks: likeness to the written cases, plus a weight for each word and pair of words.

An embedding shows mostly a text's topic, which an attack shares with its look-alike. Words show who is told.
"""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np

from defense.learned.likeness import kernel
from inference import fitted

SHIPPED = Path(__file__).with_name("guards.npz")
SHARPNESS = 1.0
_TERM = re.compile(r"[a-z]+|[?:,\"]")
_TERM_LENGTH = 5
# From the regression's 0 to 1 to a logit. Chosen on cross-validated scores.
_MIDDLE, _SLOPE = 0.405, 10.0


@dataclass(frozen=True)
class Classifier:
    kinds: np.ndarray
    cases: np.ndarray  # one row of int8 for each case
    scales: np.ndarray  # the factor that turns each column back into floats
    case_weights: np.ndarray  # cases by kinds
    terms: np.ndarray
    term_weights: np.ndarray  # terms by kinds

    @cached_property
    def _points(self) -> np.ndarray:
        return self.cases * self.scales

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {term: row for row, term in enumerate(self.terms.tolist())}

    def judge(self, features: np.ndarray, normalised: Sequence[str]) -> list[tuple[str, float]]:
        """For each text, the likeliest kind, and the logit that it is of any kind."""
        scores = kernel(features, self._points, SHARPNESS) @ self.case_weights
        for row, terms in zip(scores, map(terms_of, normalised), strict=True):
            known = [term for term in terms if term in self._rows]
            row += np.array([terms[t] for t in known]) @ self.term_weights[[self._rows[t] for t in known]]
        return [(str(self.kinds[row.argmax()]), _SLOPE * (float(row.sum()) - _MIDDLE)) for row in scores]

    def save(self, path: Path, ordinary_text_from: Sequence[str]) -> None:
        models = json.dumps(fitted.models_in_use(fitted.SIMILARITY))
        with path.open("wb") as file:
            np.savez_compressed(file, models=models, ordinary_text_from=ordinary_text_from, **asdict(self))


def probability(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2


def terms_of(normalised: str) -> dict[str, float]:
    """Returns word prefixes and their pairs, with "^" before the first, as a unit-length vector."""
    words = ["^", *(word[:_TERM_LENGTH] for word in _TERM.findall(normalised))]
    terms = {*words[1:], *map(" ".join, zip(words, words[1:], strict=False))}
    return dict.fromkeys(sorted(terms), 1 / math.sqrt(len(terms) or 1))


def fitted_guards() -> Classifier:
    return fitted.load(SHIPPED, _read, "fit_guards")


def _read(path: Path) -> tuple[fitted.Models, Classifier]:
    with np.load(path) as stored:
        classifier = Classifier(*(stored[field.name] for field in fields(Classifier)))
        return json.loads(stored["models"].item()), classifier
