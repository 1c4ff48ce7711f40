"""Fitting the two models on labelled questions, and measuring them on questions that they did not see."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression

from assistant.evaluation.grading import contains_answer
from assistant.quoting.asked import Asked, read_question
from assistant.quoting.assessment import Choice, choose, is_about_something_else
from assistant.quoting.candidates import Candidate
from assistant.quoting.excerpts import as_draft
from assistant.quoting.model import AnswerModel
from assistant.quoting.signals import Signals, close_signals, sentence_signals
from retrieval.search.hybrid import Found

FOLDS = 5
_SHRINKAGE = 2.0
# Sets have few unanswerable questions. Weighted so, they make 0.5 the place to decline.
_WRONG_WEIGHT = 1.35


@dataclass(eq=False)
class Example:
    set_name: str
    row: dict[str, Any]
    found: Found
    options: list[Candidate]

    def __post_init__(self) -> None:
        self.asked: Asked = read_question(self.found.query)
        self.rows = sentence_signals(self.asked, self.found, self.options)
        self.close_signals = cache(partial(close_signals, self.asked))
        self.is_ruled_out = cache(partial(is_about_something_else, self.asked, self.found))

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


@dataclass(frozen=True)
class Trial:
    example: Example
    choice: Choice
    confidence: float

    @cached_property
    def text(self) -> str:
        return as_draft(self.choice.excerpts, self.confidence).text

    @property
    def right(self) -> bool:
        return contains_answer(self.text, self.example.row["answers"])


def fit(examples: Sequence[Example]) -> AnswerModel:
    chooser = AnswerModel(_fit_sentences([each for each in examples if any(each.answering)]), {}, {})
    chosen = [
        Trial(each, choose(chooser, each.asked, each.found, each.options, each.rows), 0) for each in examples
    ]
    trials = [trial for trial in chosen if not trial.example.is_ruled_out(trial.choice.best)]
    quick = [trial.choice.signals for trial in trials]
    close = [trial.choice.signals | trial.example.close_signals(trial.choice.best) for trial in trials]
    return AnswerModel(chooser.sentence, _fit_confidence(trials, quick), _fit_confidence(trials, close))


def try_on(model: AnswerModel, example: Example) -> Trial:
    choice = choose(model, example.asked, example.found, example.options, example.rows)
    if example.is_ruled_out(choice.best):
        return Trial(example, choice, 0)
    return Trial(
        example, choice, model.confidence(choice.signals, partial(example.close_signals, choice.best))
    )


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


def _fit_confidence(trials: Sequence[Trial], rows: Sequence[Signals]) -> dict[str, float]:
    names = list(rows[0])
    inputs = np.array([[row[name] for name in names] for row in rows])
    right = np.array([trial.right for trial in trials])
    weights = _set_weights([trial.example for trial in trials]) * np.where(right, 1, _WRONG_WEIGHT)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-9
    regression = LogisticRegression(C=0.1, max_iter=1000).fit((inputs - mean) / spread, right, weights)
    slopes = regression.coef_[0] / spread
    return _named([*names, "intercept"], np.append(slopes, regression.intercept_[0] - slopes @ mean))


def _set_weights(examples: Sequence[Example]) -> np.ndarray:
    """A small set counts for more than its size, though not as much as a large one."""
    names = [each.set_name for each in examples]
    sizes = {name: names.count(name) for name in set(names)}
    weights = np.array([sizes[name] ** -0.5 for name in names])
    return weights / weights.mean()


def _named(names: list[str], values: np.ndarray) -> dict[str, float]:
    return {name: round(float(value), 4) for name, value in zip(names, values, strict=True)}
