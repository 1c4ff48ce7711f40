"""Fitting the combiner. Labels are of whole answers, and an answer is supported when all its claims are."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from evaluation.sets import Row
from verification.verifier import SourceText, Verdict
from verification.verifier.claims import find_claims
from verification.verifier.combiner import Combiner
from verification.verifier.findings import examine
from verification.verifier.signals import DIRECTIONS, Signals, measure
from verification.verifier.sources import Sources

FOLDS = 5
_PENALTY = 1.0
_CLASS_WEIGHT = 100  # the total weight of each label in each set, whatever its size
_FALSE_RECORD_COST = 3
_THRESHOLDS = np.linspace(0.5, 0.9, 17)


@dataclass(frozen=True)
class Example:
    dataset: str
    origin: str  # cases made from one source share it, and are never on both sides of a fold
    supported: bool
    claims: Sequence[Signals]  # the claims that are not quotations
    has_claims: bool = True

    @property
    def is_open(self) -> bool:
        """Whether the combiner decides this example: it has unquoted claims, and none of them is vetoed."""
        return bool(self.claims) and not any(claim.vetoed for claim in self.claims)

    @property
    def cost(self) -> int:
        """What an error on it weighs. A false claim about a meeting, message or row is acted on."""
        is_record = any(claim.features["is_record"] for claim in self.claims)
        return _FALSE_RECORD_COST if is_record and not self.supported else 1

    def confidences(self, combiner: Combiner) -> list[float]:
        known = [0.0 if claim.vetoed else combiner.probability(claim.features) for claim in self.claims]
        return known or [float(self.has_claims)]


def read_example(dataset: str, case: Row, texts: Sequence[str | SourceText], origin: str) -> Example:
    sources = Sources(texts)
    claims = find_claims(case["answer"], sources, case.get("question") or "") if sources.passages else []
    findings = (each for claim in claims if not claim.quoted for each in examine([claim], sources))
    measured = [(each.claim, measure(each)) for each in findings]
    signals = [each for claim, each in measured if claim.counts_as(_likely_verdict(each))]
    return Example(dataset, origin, case["label"] == Verdict.SUPPORTED, signals, bool(claims))


def _likely_verdict(signals: Signals) -> Verdict:
    if signals.contradicts(has_rival=False):
        return Verdict.CONTRADICTED
    return Verdict.UNSUPPORTED if signals.vetoed else Verdict.SUPPORTED


def fit(examples: Sequence[Example]) -> Combiner:
    """Fits the weights and threshold. Raises ValueError unless the open examples have both labels."""
    sizes = Counter((example.dataset, example.supported) for example in examples)
    rows = [example for example in examples if example.is_open]
    if len({example.supported for example in rows}) < 2:
        raise ValueError("Fitting needs more cases, both supported and not.")
    importance = np.array([row.cost * _CLASS_WEIGHT / sizes[row.dataset, row.supported] for row in rows])
    weights, intercept = _regress(rows, importance)
    draft = Combiner(weights, intercept, threshold=0.5)
    weakest = np.array([min(row.confidences(draft)) for row in rows])
    labels = np.array([row.supported for row in rows])
    right = [importance @ ((weakest >= threshold) == labels) for threshold in _THRESHOLDS]
    smoothed = np.convolve(np.pad(right, 1, mode="edge"), np.ones(3), "valid")
    return Combiner(weights, intercept, round(float(_THRESHOLDS[smoothed.argmax()]), 3))


def held_out_combiners(examples: Sequence[Example]) -> list[Combiner]:
    """For each example, a combiner that never saw its source."""
    origins = dict.fromkeys(example.origin for example in examples)
    fold = {origin: number % FOLDS for number, origin in enumerate(origins)}
    fitted = {held: fit([e for e in examples if fold[e.origin] != held]) for held in set(fold.values())}
    return [fitted[fold[example.origin]] for example in examples]


def _regress(rows: Sequence[Example], importance: np.ndarray) -> tuple[Mapping[str, float], float]:
    features = np.array(
        [[claim.features[name] for name in DIRECTIONS] for row in rows for claim in row.claims]
    )
    mean, spread = features.mean(axis=0), np.where(np.ptp(features, axis=0) > 0, features.std(axis=0), 1)
    design = np.column_stack([(features - mean) / spread, np.ones(len(features))])
    owner = np.repeat(np.arange(len(rows)), [len(row.claims) for row in rows])
    labels = np.array([row.supported for row in rows])

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        log_claim = -np.logaddexp(0, -design @ coefficients)
        log_all = np.bincount(owner, log_claim).clip(max=-1e-9)
        not_all = -np.expm1(log_all)
        likelihood = importance @ np.where(labels, log_all, np.log(not_all))
        slope = (importance * np.where(labels, 1, 1 - 1 / not_all))[owner] * -np.expm1(log_claim)
        shrunk = np.append(coefficients[:-1], 0)
        return _PENALTY * shrunk @ shrunk - likelihood, 2 * _PENALTY * shrunk - design.T @ slope

    # Without sign limits, a few cases could teach it that more support is worse.
    limits = [{1: (0, None), -1: (None, 0), 0: (None, None)}[sign] for sign in (*DIRECTIONS.values(), 0)]
    fitted = minimize(loss, np.zeros(len(limits)), jac=True, method="L-BFGS-B", bounds=limits).x
    weights = fitted[:-1] / spread
    named = {name: round(float(weight), 4) for name, weight in zip(DIRECTIONS, weights, strict=True)}
    return named, round(float(fitted[-1] - weights @ mean), 4)
