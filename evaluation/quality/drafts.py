"""Measuring the check of single claims against a site's documents."""

import time
from collections import Counter
from typing import Any

from tqdm import tqdm

from assistant.check import check_text
from evaluation.quality.verification import Outcome, failure, format_summary, summarize
from evaluation.sets import Row
from tenancy.viewer import Viewer
from verification.verifier import Verdict


def evaluate_drafts(viewer: Viewer, drafts: list[Row]) -> dict[str, Any]:
    started, outcomes, failures = time.perf_counter(), [], []
    for draft in tqdm(drafts, desc="Checking", unit="claim", disable=None, leave=False):
        result = check_text(viewer, draft["answer"], question=draft.get("question")).verification
        is_true, passed = draft["label"] == Verdict.SUPPORTED, result.verdict is Verdict.SUPPORTED
        outcomes.append(Outcome(draft["id"], is_true, passed, result.score))
        failures += [failure(draft, result) | {"form": draft.get("form", "")}] * (is_true != passed)
    return summarize(outcomes) | {
        "seconds": (time.perf_counter() - started) / len(drafts),
        "failures": failures,
    }


def format_drafts(report: dict[str, Any]) -> str:
    lines = [f"Claims against the documents, {format_summary(report)}", f"{report['seconds']:.2f} s a claim"]
    for name, is_true in (("True claims lost", True), ("False claims passed", False)):
        forms = Counter(f["form"] for f in report["failures"] if (f["label"] == Verdict.SUPPORTED) == is_true)
        lines.append(f"{name}: {', '.join(f'{form} {n}' for form, n in forms.most_common()) or 'none'}")
    return "\n".join(lines)
