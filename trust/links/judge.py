"""Whether two statements conflict, by a classifier that `fit_links` trains."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from scipy.special import expit

from inference import fitted
from trust.links import subjects
from trust.links.pairs import Pair
from trust.links.signals import READERS, Signals, by_entailment, dispute_of, may_deny

SHIPPED = Path(__file__).with_name("conflicts.json")
_FURTHEST_BEHIND = 0.04  # a statement with a clearly closer match in the other passage is about that one
_SURE_IN_ONE_DOCUMENT = 0.9  # whose author mostly means two cases by two figures


@dataclass(frozen=True)
class Stage:
    """A logistic regression on the signals read so far. A pair below its threshold costs no more."""

    weights: Mapping[str, Mapping[str, float]]  # by the point of dispute, and then by signal
    thresholds: Mapping[str, float]  # by the point of dispute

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


def may_conflict(pair: Pair, in_one_document: bool = False) -> bool:
    """Whether the pair passes the tests that call no model."""
    if in_one_document and dispute_of(pair) != "figure":
        return False
    return is_comparable(pair) and _probability(pair, fitted_stages()[:1]) > 0


def conflict(pair: Pair, in_one_document: bool = False) -> bool:
    """Judges a pair that passed `may_conflict`."""
    return _probability(pair, fitted_stages()) > (_SURE_IN_ONE_DOCUMENT if in_one_document else 0)


def _probability(pair: Pair, stages: list[Stage]) -> float:
    """The last stage's probability, or 0 if any stage sets the pair aside."""
    dispute, signals, probability = dispute_of(pair), Signals(), 0.0
    for stage, read in zip(stages, READERS, strict=False):
        if read is by_entailment and not may_deny(pair):
            return 0
        signals |= read(pair)
        if (probability := stage.probability(dispute, signals)) < stage.thresholds[dispute]:
            return 0
    # Two editions often differ only in style, and then the entailment model sees no denial.
    is_restyled = dispute == "wording" and signals.get("most_contradiction", 1) < 0
    return 0 if is_restyled else probability
