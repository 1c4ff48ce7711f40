"""Whether two statements conflict, by a classifier that `fit_links` trains."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from scipy.special import expit

from inference import fitted
from trust.links import subjects
from trust.links.pairs import Pair
from trust.links.signals import READERS, Signals, dispute_of

SHIPPED = Path(__file__).with_name("conflicts.json")
_FURTHEST_BEHIND = 0.04  # a statement with a clearly closer match in the other passage is about that one


@dataclass(frozen=True)
class Stage:
    """A logistic regression on the signals read so far. A pair below its threshold costs no more."""

    weights: Mapping[str, Mapping[str, float]]  # by the point of dispute, and then by signal
    threshold: float

    def probability(self, dispute: str, signals: Signals) -> float:
        given = signals | {"intercept": 1}
        return float(expit(sum(weight * given[name] for name, weight in self.weights[dispute].items())))


def fitted_stages() -> list[Stage]:
    return fitted.load(SHIPPED, _read, "fit_links")


def _read(path: Path) -> tuple[fitted.Models, list[Stage]]:
    stored = json.loads(path.read_text("utf-8"))
    return stored["models"], [Stage(**each) for each in stored["stages"]]


def is_comparable(pair: Pair) -> bool:
    """Whether the two say something, in different words, of what may be the same thing."""
    one, other = pair.one, pair.other
    says_more = one.spelled != other.spelled and one.terms and other.terms
    return bool(says_more) and pair.behind <= _FURTHEST_BEHIND and not subjects.cannot_conflict(one, other)


def may_conflict(pair: Pair) -> bool:
    """Whether the pair passes the tests that call no model."""
    return is_comparable(pair) and _passes(pair, fitted_stages()[:1])


def conflict(pair: Pair) -> bool:
    """Judges a pair that passed `may_conflict`."""
    return _passes(pair, fitted_stages())


def _passes(pair: Pair, stages: list[Stage]) -> bool:
    dispute, signals = dispute_of(pair), Signals()
    for stage, read in zip(stages, READERS, strict=False):
        signals |= read(pair)
        if stage.probability(dispute, signals) < stage.threshold:
            return False
    return True
