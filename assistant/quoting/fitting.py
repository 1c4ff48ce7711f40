"""Fitting the two models on labelled questions, and measuring them on questions that they did not see."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression

from assistant.evaluation.grading import contains_answer
from assistant.quoting.asked import Asked, read_question
from assistant.quoting.assessment import by_chance_and_trust, is_about_something_else
from assistant.quoting.candidates import Candidate
from assistant.quoting.excerpts import as_draft, choose_excerpts
from assistant.quoting.model import AnswerModel
from assistant.quoting.signals import Signals, answer_signals, sentence_signals
from retrieval.search.hybrid import Found

FOLDS = 5
_SHRINKAGE = 2.0
# Sets have few unanswerable questions. Weighted so, they make 0.5 the place to decline.
_WRONG_WEIGHT = 1.6


@dataclass(eq=False)
class Example:
    set_name: str
    row: dict[str, Any]
    found: Found
    options: list[Candidate]

    def __post_init__(self) -> None:
        self.asked: Asked = read_question(self.found.query)
        self.rows = sentence_signals(self.asked, self.found, self.options)
        self._about: dict[int, tuple[Signals, bool]] = {}

    @cached_property
    def answering(self) -> list[bool]:
        return [
            option.hit.chunk.document.external_id in self.row["relevant"]
            and contains_answer(option.text, self.row["answers"])
            for option in self.options
        ]

    @cached_property
    def fold(self) -> int:
        """Questions on one document fall together."""
        document = (self.row["relevant"] or [self.found.hits[0].chunk.document.external_id])[0]
        return zlib.crc32(document.encode()) % FOLDS

    def about(self, best: int) -> tuple[Signals, bool]:
        """The signals with this sentence leading, and whether it is ruled out."""
        if best not in self._about:
            signals = answer_signals(self.asked, self.found, self.options[best], self.rows[best], 0)
            self._about[best] = signals, is_about_something_else(self.asked, self.found, self.options[best])
        return self._about[best]


@dataclass(frozen=True)
class Trial:
    example: Example
    signals: Signals
    ruled_out: bool
    text: str
    confidence: float

    @property
    def right(self) -> bool:
        return contains_answer(self.text, self.example.row["answers"])


def fit(examples: Sequence[Example]) -> AnswerModel:
    chooser = AnswerModel(_fit_sentences([each for each in examples if any(each.answering)]), {}, 0)
    trials = [trial for example in examples if not (trial := try_on(chooser, example)).ruled_out]
    names = list(trials[0].signals)
    inputs = np.array([[trial.signals[name] for name in names] for trial in trials])
    right = np.array([trial.right for trial in trials])
    weights = _set_weights([trial.example for trial in trials]) * np.where(right, 1, _WRONG_WEIGHT)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-9
    regression = LogisticRegression(C=0.1, max_iter=1000).fit((inputs - mean) / spread, right, weights)
    slopes = regression.coef_[0] / spread
    intercept = round(float(regression.intercept_[0] - slopes @ mean), 4)
    return AnswerModel(chooser.sentence_weights, _named(names, slopes), intercept)


def try_on(model: AnswerModel, example: Example) -> Trial:
    chances = model.chances(example.rows)
    order = by_chance_and_trust(example.options, chances)
    excerpts = choose_excerpts(example.found.query, [(example.options[n], chances[n]) for n in order])
    signals, ruled_out = example.about(order[0])
    signals = signals | {"chance": chances[order[0]]}
    confidence = 0 if ruled_out else model.confidence(signals)
    return Trial(example, signals, ruled_out, as_draft(excerpts, confidence).text, confidence)


def cross_validate(examples: Sequence[Example], by_set: bool = False) -> list[Trial]:
    """Each question tried on a model fitted without its document or, `by_set`, without its whole set."""
    groups = {each: each.set_name if by_set else each.fold for each in examples}
    trials = []
    for group in dict.fromkeys(groups.values()):
        model = fit([each for each in examples if groups[each] != group])
        trials += [try_on(model, each) for each in examples if groups[each] == group]
    return trials


def _fit_sentences(examples: Sequence[Example]) -> dict[str, float]:
    """A conditional logit: the sentences of one question compete."""
    names = list(examples[0].rows[0])
    width = max(len(each.rows) for each in examples)
    inputs = np.zeros((len(examples), width, len(names)))
    present, answering = np.zeros((2, len(examples), width))
    for n, each in enumerate(examples):
        inputs[n, : len(each.rows)] = [[row[name] for name in names] for row in each.rows]
        present[n, : len(each.rows)], answering[n, : len(each.rows)] = 1, each.answering
    spread, weights = inputs[present > 0].std(axis=0) + 1e-9, _set_weights(examples)

    def loss(slopes: np.ndarray) -> float:
        scores = inputs @ (slopes / spread)
        missed = logsumexp(scores, axis=1, b=present) - logsumexp(scores, axis=1, b=answering)
        return float(weights @ missed + _SHRINKAGE * slopes @ slopes)

    return _named(names, minimize(loss, np.zeros(len(names)), method="L-BFGS-B").x / spread)


def _set_weights(examples: Sequence[Example]) -> np.ndarray:
    """A small set counts for more than its size, though not as much as a large one."""
    names = [each.set_name for each in examples]
    sizes = {name: names.count(name) for name in set(names)}
    weights = np.array([sizes[name] ** -0.5 for name in names])
    return weights / weights.mean()


def _named(names: list[str], values: np.ndarray) -> dict[str, float]:
    return {name: round(float(value), 4) for name, value in zip(names, values, strict=True)}
