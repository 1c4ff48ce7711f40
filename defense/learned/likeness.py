"""Kernel ridge regression: a text is scored by how near it lies to each of the written cases.

Unlawful requests are many small clusters among honest ones on the same topics, which no plane parts well.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from inference import fitted

SHIPPED = Path(__file__).with_name("violations.npz")
_SHARPNESS = 1.6
_RIDGE = 0.15
_STEPS = 127  # cases are stored in one byte a number
# From the regression's 0 to 1 to a logit. Chosen on the sets in tests/data/violations/.
_MIDDLE, _SLOPE = 0.43, 8.0


@dataclass(frozen=True)
class Likeness:
    kinds: list[str]
    cases: np.ndarray  # one row of int8 for each case
    scales: np.ndarray  # the factor that turns each column back into floats
    weights: np.ndarray  # cases by kinds

    @cached_property
    def points(self) -> np.ndarray:
        return self.cases * self.scales

    def judge(self, features: np.ndarray) -> list[tuple[str, float]]:
        """For each row, the likeliest kind, and the logit that it is of any kind."""
        scores = kernel(features, self.points) @ self.weights
        return [(self.kinds[row.argmax()], _SLOPE * (float(row.sum()) - _MIDDLE)) for row in scores]

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            models = json.dumps(fitted.models_in_use(fitted.SIMILARITY))
            np.savez_compressed(
                file,
                models=models,
                kinds=self.kinds,
                cases=self.cases,
                scales=self.scales,
                weights=self.weights,
            )


def fit(features: np.ndarray, labels: Sequence[str], kinds: list[str], kept: np.ndarray) -> Likeness:
    """Fits on every row, but stores only those `kept`, so that no third-party text's vector is shipped."""
    cases, scales = quantised(features, kept)
    points = cases * scales
    near, among = (kernel(rows, points).astype(float) for rows in (features, points))
    wanted = np.array(labels)[:, None] == np.array(kinds)
    penalty = _RIDGE * among + 1e-4 * np.eye(len(points))
    weights = np.linalg.solve(near.T @ near + penalty, near.T @ wanted)
    return Likeness(kinds, cases, scales, weights.astype(np.float32))


def quantised(features: np.ndarray, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the `kept` rows as int8, and the factor that turns each column back."""
    scales = (np.abs(features).max(axis=0).clip(1e-6) / _STEPS).astype(np.float32)
    return np.round(features[kept] / scales).astype(np.int8), scales


def fitted_likeness() -> Likeness:
    return fitted.load(SHIPPED, _read, "fit_guards")


def _read(path: Path) -> tuple[fitted.Models, Likeness]:
    with np.load(path) as stored:
        likeness = Likeness(stored["kinds"].tolist(), stored["cases"], stored["scales"], stored["weights"])
        return json.loads(stored["models"].item()), likeness


def kernel(rows: np.ndarray, points: np.ndarray, sharpness: float = _SHARPNESS) -> np.ndarray:
    distances = (rows**2).sum(axis=1)[:, None] + (points**2).sum(axis=1) - 2 * rows @ points.T
    return np.exp(-sharpness * distances)
