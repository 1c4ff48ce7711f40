"""Measuring the verifier on labelled answers, beside plain baselines."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

from sklearn.metrics import roc_auc_score
from tqdm import tqdm

from evaluation.intervals import bootstrap_interval
from evaluation.sets import BadSet, Row
from verification.verifier import TooLong, Verdict, Verification, check_size, verify

# Rules that pass a claim from its (keyword, similarity, entailment) votes. An answer needs all to pass.
BASELINES: dict[str, Callable[[bool, bool, bool], bool]] = {
    "keyword and similarity": lambda keyword, similarity, entailment: keyword and similarity,
    "entailment alone": lambda keyword, similarity, entailment: entailment,
    "two of three": lambda *votes: sum(votes) >= 2,
}
_FAILURES_SHOWN = 20


@dataclass(frozen=True)
class Outcome:
    origin: str
    supported: bool  # according to the case's label
    passed: bool
    score: float = 0.0


def evaluate_verification(
    cases: list[Row], *, limit: int | None = None, progress: bool = False
) -> dict[str, Any]:
    """Measures the verifier on the cases, or on a fixed sample of `limit`. Raises BadSet for a bad case."""
    check_cases(cases)
    cases = sample(cases, limit)
    results, seconds = [], []
    for case in tqdm(cases, desc="Verifying", unit="answer", disable=None if progress else True, leave=False):
        started = time.perf_counter()
        results.append(verify(case["answer"], case["sources"], case.get("question")))
        seconds.append(time.perf_counter() - started)
    pairs = list(zip(cases, results, strict=True))
    outcomes = [_outcome(case, result.verdict is Verdict.SUPPORTED, result.score) for case, result in pairs]
    return {
        **summarize(outcomes),
        "unverified": sum(any(c.verdict is Verdict.UNVERIFIED for c in result.claims) for result in results),
        "seconds": {"median": median(seconds), "slowest": max(seconds), "total": sum(seconds)},
        "baselines": {
            name: _rates([_outcome(case, _passes_by_vote(result, rule)) for case, result in pairs])
            for name, rule in BASELINES.items()
        },
        "failures": [
            failure(case, result)
            for (case, result), outcome in zip(pairs, outcomes, strict=True)
            if outcome.passed != outcome.supported
        ],
    }


def check_cases(cases: list[Row]) -> None:
    if not cases:
        raise BadSet("There are no cases.")
    for number, case in enumerate(cases, 1):
        name, sources = f"Case {case.get('id', number)}", case.get("sources")
        if not isinstance(sources, list) or not all(isinstance(source, str) for source in sources):
            raise BadSet(f"{name}: `sources` must be a list of texts.")
        if not isinstance(case.get("answer"), str) or not isinstance(case.get("question") or "", str):
            raise BadSet(f"{name}: `answer` and `question` must be texts.")
        if case.get("label") not in list(Verdict):
            raise BadSet(f"{name}: `label` must be one of {', '.join(Verdict)}.")
        try:
            check_size(case["answer"], sources)
        except TooLong as error:
            raise BadSet(f"{name}: {error}") from error


def sample(cases: list[Row], limit: int | None) -> list[Row]:
    """Returns a fixed sample. A larger one contains every smaller one, so cached model results are reused."""
    if not limit or limit >= len(cases):
        return cases
    order = random.Random(0).sample(range(len(cases)), len(cases))
    return [cases[number] for number in sorted(order[:limit])]


def summarize(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    labels = [outcome.supported for outcome in outcomes]
    return {
        "cases": len(outcomes),
        **_rates(outcomes),
        "interval": bootstrap_interval(outcomes, _balanced_accuracy, lambda outcome: outcome.origin),
        "auc": float(roc_auc_score(labels, [o.score for o in outcomes])) if len(set(labels)) == 2 else None,
    }


def format_summary(summary: dict[str, Any]) -> str:
    low, high = summary["interval"]
    return (
        f"{summary['cases']} cases: "
        f"balanced accuracy {summary['balanced_accuracy']:.3f} ({low:.2f} to {high:.2f}), "
        f"bad passed {_figure(summary['bad_passed'])}, good flagged {_figure(summary['good_flagged'])}, "
        f"AUC {_figure(summary['auc'])}"
    )


def format_report(report: dict[str, Any]) -> str:
    seconds, failures = report["seconds"], report["failures"]
    lines = [
        format_summary(report),
        f"Time per answer: median {seconds['median']:.2f} s, slowest {seconds['slowest']:.2f} s. "
        f"Answers with an unverified claim: {report['unverified']}.",
        "",
        f"{'Method':<24}{'Balanced accuracy':>18}{'Bad passed':>12}{'Good flagged':>14}",
    ]
    for name, rates in {"verifier": report, **report["baselines"]}.items():
        bad, good = _figure(rates["bad_passed"]), _figure(rates["good_flagged"])
        lines.append(f"{name:<24}{rates['balanced_accuracy']:>18.3f}{bad:>12}{good:>14}")
    if failures:
        lines += ["", f"Failures ({min(len(failures), _FAILURES_SHOWN)} of {len(failures)}):"]
    for each in failures[:_FAILURES_SHOWN]:
        lines.append(f"  {each['id']}: {each['label']}, found {each['verdict']}: {each['claim'][:160]!r}")
    return "\n".join(lines)


def _outcome(case: Row, passed: bool, score: float = 0.0) -> Outcome:
    return Outcome("\n".join(case["sources"]), case["label"] == Verdict.SUPPORTED, passed, score)


def _passes_by_vote(result: Verification, rule: Callable[[bool, bool, bool], bool]) -> bool:
    return bool(result.claims) and all(
        claim.votes.get("quotation")
        or rule(*(claim.votes.get(name, False) for name in ("keyword", "similarity", "entailment")))
        for claim in result.claims
    )


def failure(case: Row, result: Verification) -> dict[str, Any]:
    weakest = min(result.claims, key=lambda claim: claim.confidence, default=None)
    claim = weakest.text if weakest else case["answer"]
    return {"id": case.get("id"), "label": case["label"], "verdict": result.verdict.value, "claim": claim}


def _rates(outcomes: Sequence[Outcome]) -> dict[str, float | None]:
    bad_passed, good_flagged = _error_rates(outcomes)
    return {
        "balanced_accuracy": _balanced_accuracy(outcomes),
        "bad_passed": bad_passed,
        "good_flagged": good_flagged,
    }


def _error_rates(outcomes: Sequence[Outcome]) -> list[float | None]:
    errors = ([o.passed != label for o in outcomes if o.supported == label] for label in (False, True))
    return [sum(wrong) / len(wrong) if wrong else None for wrong in errors]


def _balanced_accuracy(outcomes: Sequence[Outcome]) -> float:
    return 1 - fmean(rate for rate in _error_rates(outcomes) if rate is not None)


def _figure(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"
