"""Fitting the coefficients around the reader, on sets that it was not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from sklearn.linear_model import LogisticRegression

from assistant.answer.evidence.question import Asked, read_question
from assistant.answer.evidence.scope import Scope
from assistant.answer.reader.assessment import Weighed, weigh
from assistant.answer.reader.coefficients import SURELY, SURELY_NOT, AnswerModel, Signals
from assistant.answer.reader.excerpts import choose_excerpts
from assistant.answer.reader.rounds import Read
from assistant.answer.reader.signals import passage_signals, sentence_signals
from evaluation.sets import Row
from evaluation.training.lessons import answering
from retrieval.search.hybrid import Found

# L2 penalties on the standardized coefficients. The confidence models have many signals, so get more.
_PENALTY, _DECIDING_PENALTY = 1.0, 16.0
_FALSE_PREMISE_WEIGHT = 0.66  # quoting a true sentence on a false premise does less harm than a wrong answer


@dataclass(frozen=True, eq=False)
class Example:
    scope: Scope
    row: Row
    found: Found
    reads: list[Read]

    @cached_property
    def asked(self) -> Asked:
        return read_question(self.found.query)


@dataclass(frozen=True)
class Trial:
    """An example once its sentences are chosen."""

    weighed: Weighed
    is_right: bool  # some of what is quoted answers
    kind: str

    def weight(self, caution: float) -> float:
        if self.is_right:
            return 1
        return caution * (_FALSE_PREMISE_WEIGHT if self.kind == "false_premise" else 1)


def fit(examples: Sequence[Example], caution: float) -> AnswerModel:
    """Fits the model. `caution` is how many times worse a wrong answer is than a needless refusal."""
    chooser = fit_choice(examples)
    return fit_confidence(chooser, [attempt(chooser, example) for example in examples], caution)


def fit_choice(examples: Sequence[Example]) -> AnswerModel:
    groups, sentences = [], []
    for example in examples:
        needed = [answering(example.row, read.hit) for read in example.reads]
        if any(needed):
            rows = [passage_signals(example.asked, example.found, read) for read in example.reads]
            groups.append((rows, [bool(each) for each in needed]))
        for read, own in zip(example.reads, needed, strict=True):
            signals = sentence_signals(example.asked, example.found, read) if own else {}
            sentences += [(row, number in own) for number, row in signals.items()]
    return AnswerModel(_choosing(groups), _logistic(sentences, _PENALTY), {}, {})


def attempt(chooser: AnswerModel, example: Example) -> Trial:
    weighed = weigh(chooser, example.asked, example.found, example.reads)
    excerpts = choose_excerpts(example.scope, weighed.assessment)
    places = (each.stretch.places[number] for each in excerpts for number in each.numbers)
    return Trial(
        weighed, any(number in answering(example.row, hit) for hit, number in places), example.row["kind"]
    )


def fit_confidence(chooser: AnswerModel, trials: Sequence[Trial], caution: float) -> AnswerModel:
    judged = [trial for trial in trials if not trial.weighed.assessment.about_another]
    cases = [(trial.weighed.signals, trial.is_right) for trial in judged]
    quick = _logistic(cases, _DECIDING_PENALTY, [trial.weight(caution) for trial in judged])
    model = replace(chooser, quick=quick)
    doubtful = [
        trial for trial in judged if SURELY_NOT < model.quick_confidence(trial.weighed.signals) < SURELY
    ]
    closer = [(trial.weighed.signals | trial.weighed.look_closer(), trial.is_right) for trial in doubtful]
    weights = [trial.weight(caution) for trial in doubtful]
    return replace(model, close=_logistic(closer, _DECIDING_PENALTY, weights))


def _logistic(
    cases: Sequence[tuple[Signals, bool]], penalty: float, importance: Sequence[float] | None = None
) -> dict[str, float]:
    names, table = list(cases[0][0]), _table([signals for signals, _ in cases])
    mean, spread = table.mean(axis=0), _spread(table)
    fitted = LogisticRegression(C=0.5 / penalty, max_iter=1000)
    fitted.fit((table - mean) / spread, [label for _, label in cases], importance)
    weights = fitted.coef_[0] / spread
    return _named([*names, "intercept"], np.append(weights, fitted.intercept_[0] - weights @ mean))


def _choosing(groups: Sequence[tuple[list[Signals], list[bool]]]) -> dict[str, float]:
    """Fits weights so that a softmax within each group gives the most probability to its right rows."""
    spread = _spread(_table([signals for rows, _ in groups for signals in rows]))
    tables = [(_table(rows) / spread, np.array(right)) for rows, right in groups]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = _PENALTY * weights @ weights, 2 * _PENALTY * weights
        for table, right in tables:
            scores = table @ weights
            total += logsumexp(scores) - logsumexp(scores[right])
            slope = slope + softmax(scores) @ table - softmax(scores[right]) @ table[right]
        return float(total), slope

    return _named(
        list(groups[0][0][0]), minimize(loss, np.zeros(len(spread)), jac=True, method="L-BFGS-B").x / spread
    )


def _table(rows: Sequence[Signals]) -> np.ndarray:
    return np.array([list(signals.values()) for signals in rows], dtype=float)


def _spread(table: np.ndarray) -> np.ndarray:
    spread = table.std(axis=0)
    return np.where(spread > 1e-6, spread, 1)


def _named(names: Sequence[str], weights: np.ndarray) -> dict[str, float]:
    return {name: round(float(weight), 4) for name, weight in zip(names, weights, strict=True)}
