"""Simulated verdicts from a known curve, to show what the fit recovers. They say nothing of real people."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from trust.calibration.curves import Verdict, curve_through, fit_bins, raw_scores
from trust.formulas import along
from trust.policy import DEFAULT_CURVE, WEIGHTS

# The values that each dimension takes on chunks that nobody has rated.
_VALUES = {
    "source_authority": (0.45, 0.5, 0.75, 0.95),
    "extraction_quality": (0.6, 0.8, 0.95, 0.95),
    "semantic_consistency": (0.2, 0.5, 0.5, 0.9),
    "corroboration": (0.1, 0.33, 0.33, 0.67),
    "temporal_relevance": (0.05, 0.37, 0.7, 1.0),
    "access_control": (1.0,),
    "human_feedback": (0.5,),
    "usage_patterns": (0.3, 0.5, 0.5, 0.7),
}
_RUNS = 20


@dataclass(frozen=True)
class Recovery:
    """Mean distances from the true chance of a validation, on chunks that the fit never saw."""

    fitted: float
    default: float


def true_chance(raw: np.ndarray) -> np.ndarray:
    return expit(25 * (raw - 0.6))


def simulated_verdicts(count: int, seed: int, weights: Mapping[str, float] = WEIGHTS) -> list[Verdict]:
    """Returns random verdicts from simulated people who judge by `weights`."""
    random = np.random.default_rng(seed)
    columns = [random.choice(values, count).tolist() for values in _VALUES.values()]
    unjudged = [Verdict(0, dict(zip(_VALUES, row, strict=True)), False) for row in zip(*columns, strict=True)]
    shown = along(DEFAULT_CURVE, raw_scores(unjudged, WEIGHTS))
    validated = random.random(count) < true_chance(raw_scores(unjudged, weights))
    return [
        Verdict(float(score), each.breakdown, bool(right))
        for each, score, right in zip(unjudged, shown, validated, strict=True)
    ]


def recovery(count: int) -> Recovery:
    unseen = raw_scores(simulated_verdicts(2000, seed=_RUNS), WEIGHTS)

    def distance(curve: tuple[tuple[float, float], ...]) -> float:
        return float(np.abs(along(curve, unseen) - true_chance(unseen)).mean())

    distances = []
    for verdicts in (simulated_verdicts(count, seed) for seed in range(_RUNS)):
        bins = fit_bins(raw_scores(verdicts, WEIGHTS), [each.validated for each in verdicts])
        distances.append(distance(curve_through(bins) or DEFAULT_CURVE))
    return Recovery(float(np.mean(distances)), distance(DEFAULT_CURVE))
