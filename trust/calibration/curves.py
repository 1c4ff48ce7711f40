"""Fitting the calibration curve and weights to people's verdicts on chunks, and measuring the scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # it loads `optimize`, which is large, at first use
from numpy.typing import ArrayLike

from trust.formulas import HIGH_TRUST, along
from trust.policy import DEFAULT_CURVE

LEAST_VERDICTS = 50
# People mostly validate. A curve fitted on praise alone would make everything green.
LEAST_OF_EACH = 5
LEAST_FOR_WEIGHTS = 200
_MOST_BINS = 10
_FOLDS = 5
_LEAST_SPREAD = 0.02
_PULL_TO_CURRENT = 0.25
_LEAST_GAIN = 0.002


@dataclass(frozen=True)
class Verdict:
    """People's verdict on one chunk, with its score and breakdown from before the first feedback."""

    score: float
    breakdown: Mapping[str, float]
    validated: bool


@dataclass(frozen=True)
class Bin:
    lower: float
    upper: float
    mean: float
    chunks: int
    validated: int

    @property
    def share(self) -> float:
        return self.validated / self.chunks


@dataclass(frozen=True)
class Proposal:
    weights: dict[str, float]
    brier_before: float  # both Brier scores are measured on held-out verdicts
    brier_after: float


@dataclass(frozen=True)
class Standing:
    """How the scores that people were shown foretold their verdicts."""

    chunks: int
    bins: list[Bin]
    brier: float
    correlation: float | None
    high: int
    high_and_wrong: int

    @property
    def high_error_rate(self) -> float | None:
        return self.high_and_wrong / self.high if self.high else None


def raw_scores(verdicts: Sequence[Verdict], weights: Mapping[str, float]) -> np.ndarray:
    return _dimensions(verdicts, weights) @ np.array(list(weights.values())) / sum(weights.values())


def fit_bins(scores: ArrayLike, validated: ArrayLike) -> list[Bin]:
    """Bins of about equal counts, which never part equal scores."""
    values, right = np.round(np.asarray(scores), 4), np.asarray(validated, dtype=bool)
    if not values.size:
        return []
    count = min(max(round(values.size ** (1 / 3)) - 1, 1), _MOST_BINS)
    edges = np.unique(np.quantile(values, np.arange(1, count) / count, method="lower"))
    places = np.searchsorted(edges, values)
    bins = []
    for place in np.unique(places):
        inside = values[places == place]
        lower, upper, mean = (float(each) for each in (inside.min(), inside.max(), inside.mean()))
        bins.append(Bin(lower, upper, mean, inside.size, int(right[places == place].sum())))
    return bins


def curve_through(bins: Sequence[Bin]) -> tuple[tuple[float, float], ...]:
    """Returns a rising curve, so that calibration keeps the order of scores, or () with too few verdicts."""
    chunks, validated = sum(each.chunks for each in bins), sum(each.validated for each in bins)
    if chunks < LEAST_VERDICTS or min(validated, chunks - validated) < LEAST_OF_EACH:
        return ()
    counts, means = np.array([each.chunks for each in bins]), np.array([each.mean for each in bins])
    shares = [(each.validated + 0.5) / (each.chunks + 1) for each in bins]  # never a certain 0 or 1
    fitted = scipy.optimize.isotonic_regression(shares, weights=counts).x.round(4)
    # Bins that the fit pooled become one point.
    points = [
        (round(float(np.average(means[fitted == level], weights=counts[fitted == level])), 4), float(level))
        for level in np.unique(fitted)
    ]
    return ((0.0, 0.0), *(point for point in points if min(point) > 0 and max(point) < 1), (1.0, 1.0))


def standing(verdicts: Sequence[Verdict]) -> Standing | None:
    if not verdicts:
        return None
    scores = np.array([verdict.score for verdict in verdicts])
    right = np.array([verdict.validated for verdict in verdicts], dtype=float)
    correlation = float(np.corrcoef(scores, right)[0, 1]) if np.ptp(scores) and np.ptp(right) else None
    high, brier = right[scores > HIGH_TRUST], float(np.mean((scores - right) ** 2))
    return Standing(len(verdicts), fit_bins(scores, right), brier, correlation, high.size, int(sum(1 - high)))


def propose_weights(verdicts: Sequence[Verdict], current: Mapping[str, float]) -> Proposal | None:
    """Proposes weights if they beat the current ones on held-out verdicts by two standard errors."""
    right = np.array([verdict.validated for verdict in verdicts], dtype=float)
    if len(verdicts) < LEAST_FOR_WEIGHTS or min(right.sum(), (1 - right).sum()) < LEAST_OF_EACH * _FOLDS:
        return None
    dimensions, weights = _dimensions(verdicts, current), np.array(list(current.values()))
    weights = weights / weights.sum()
    folds = np.random.default_rng(0).permutation(len(verdicts)) % _FOLDS
    before, after = np.zeros(len(verdicts)), np.zeros(len(verdicts))
    for held_out in (folds == fold for fold in range(_FOLDS)):
        learned = _learn(dimensions[~held_out], right[~held_out], weights)
        before[held_out] = _squared_errors(dimensions @ weights, right, held_out)
        after[held_out] = _squared_errors(dimensions @ learned, right, held_out)
    gains = before - after
    if gains.mean() < max(_LEAST_GAIN, 2 * gains.std() / np.sqrt(gains.size)):
        return None
    proposed = dict(zip(current, _learn(dimensions, right, weights).round(3).tolist(), strict=True))
    return Proposal(proposed, float(before.mean()), float(after.mean()))


def _dimensions(verdicts: Sequence[Verdict], weights: Mapping[str, float]) -> np.ndarray:
    rows = [[verdict.breakdown[name] for name in weights] for verdict in verdicts]
    return np.array(rows).reshape(len(verdicts), len(weights))


def _learn(dimensions: np.ndarray, right: np.ndarray, current: np.ndarray) -> np.ndarray:
    """Fits non-negative weights by logistic regression. A dimension that barely varies keeps its weight."""
    varies = dimensions.std(axis=0) > _LEAST_SPREAD
    if not (share := current[varies].sum()):
        return current
    centred, prior = dimensions[:, varies] - dimensions[:, varies].mean(axis=0), current[varies] / share

    def loss(parameters: np.ndarray) -> float:
        slopes, logits = parameters[1:], parameters[0] + centred @ parameters[1:]
        strayed = slopes - slopes.sum() * prior
        return float(np.sum(np.logaddexp(0, logits) - right * logits) + _PULL_TO_CURRENT * strayed @ strayed)

    slopes = scipy.optimize.minimize(
        loss, np.append(0, prior), bounds=[(None, None), *[(0, None)] * prior.size]
    ).x[1:]
    learned = current.copy()
    if slopes.sum():
        learned[varies] = share * slopes / slopes.sum()
    return learned


def _squared_errors(raw: np.ndarray, right: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    curve = curve_through(fit_bins(raw[~held_out], right[~held_out])) or DEFAULT_CURVE
    return (along(curve, raw[held_out]) - right[held_out]) ** 2
