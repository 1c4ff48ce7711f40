"""From labelled answers to calibrated confidence, and to a threshold with a bound on its error rate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy  # it loads `optimize`, which is large, at first use
from scipy.special import betaincinv

BINS = 5
LEAST_LABELS = 30
LEAST_LABELS_IN_BIN = 10

ASSURANCE = 0.95
# Thresholds, in hundredths, are tested downwards from each of these. One start would not do: the highest
# thresholds have the fewest labels, and a sequence ends at its first failure.
_STARTS = (90, 75, 60, 45, 30)
_TEST_LEVEL = (1 - ASSURANCE) / len(_STARTS)


@dataclass(frozen=True)
class Observation:
    score: float  # raw confidence
    correct: bool
    floor: float = 0  # the threshold in force when the answer was given


@dataclass(frozen=True)
class Bin:
    lower: float
    upper: float
    labels: int
    correct: int
    confidence: float | None = None


@dataclass(frozen=True)
class Cut:
    """The labelled answers that a threshold lets through."""

    threshold: float
    labels: int
    errors: int
    share_answered: float

    @property
    def error_rate(self) -> float:
        return self.errors / self.labels if self.labels else 0

    @property
    def bound(self) -> float:
        return error_bound(self.errors, self.labels)


def bin_of(score: float) -> int:
    return max(0, min(int(score * BINS), BINS - 1))


def fit_bins(observations: Sequence[Observation]) -> list[Bin]:
    """Each bin's share of right answers, pooled with its neighbours wherever it would fall as scores rise."""
    bins = []
    for index in range(BINS):
        inside = [each.correct for each in observations if bin_of(each.score) == index]
        bins.append(Bin(index / BINS, (index + 1) / BINS, len(inside), sum(inside)))
    usable = [each for each in bins if each.labels >= LEAST_LABELS_IN_BIN]
    if len(observations) < LEAST_LABELS or not usable:
        return bins
    rates, weights = [each.correct / each.labels for each in usable], [each.labels for each in usable]
    fitted = dict(
        zip(usable, scipy.optimize.isotonic_regression(rates, weights=weights).x.tolist(), strict=True)
    )
    return [replace(each, confidence=fitted.get(each)) for each in bins]


def error_bound(errors: int, labels: int) -> float:
    """The exact (Clopper-Pearson) upper bound on an error rate, at the level of one test."""
    return float(betaincinv(errors + 1, labels - errors, 1 - _TEST_LEVEL)) if errors < labels else 1.0


def labels_needed(accepted_error_rate: float) -> int:
    """The fewest labels that can show this rate, if none of them is an error."""
    return math.ceil(math.log(_TEST_LEVEL) / math.log1p(-accepted_error_rate))


def cuts(observations: Sequence[Observation]) -> list[Cut]:
    """Returns a cut for each threshold from 0.00 to 0.99."""
    scores = np.array([each.score for each in observations])
    floors = np.array([each.floor for each in observations])
    wrong = np.array([not each.correct for each in observations], dtype=bool)
    found = []
    for threshold in (hundredths / 100 for hundredths in range(100)):
        # Answers given under a higher threshold are only the best of their time, and would flatter this one.
        fair = floors <= threshold
        answered = wrong[fair & (scores >= threshold)]
        share = len(answered) / max(int(fair.sum()), 1)
        found.append(Cut(threshold, len(answered), int(answered.sum()), share))
    return found


def choose_threshold(candidates: Sequence[Cut], accepted_error_rate: float) -> Cut | None:
    """The lowest of `cuts` shown to meet the rate: fixed-sequence tests, Bonferroni over their starts.

    A sequence passes a bad threshold only if it passes the first bad one that it meets. So each errs with
    a chance of at most `_TEST_LEVEL`, whether or not errors fall as scores rise.
    """
    passed = []
    for start in _STARTS:
        for cut in candidates[start::-1]:
            if cut.bound > accepted_error_rate:
                break
            passed.append(cut)
    return min(passed, key=lambda cut: cut.threshold, default=None)
