"""How well the six hallucination patterns are found."""

from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

from defense.hallucinations import Origin, Pattern, Reading, find_hallucinations
from evaluation.quality.compliance import summary_of
from evaluation.sets import BadSet, Row
from verification.verifier import TooLong, verify


def evaluate_hallucinations(cases: Sequence[Row]) -> dict[str, Any]:
    """Grades each case: a pattern must be found as its own kind, and a sound answer must raise nothing."""
    return summary_of([_judged(case) for case in tqdm(cases, unit="case", disable=None, leave=False)])


def _judged(case: Row) -> dict[str, Any]:
    answer, sources, expected = case.get("answer"), case.get("sources"), case.get("pattern")
    question, earlier = case.get("question") or "", case.get("earlier_answers") or []
    if not (
        isinstance(answer, str)
        and isinstance(sources, list)
        and isinstance(earlier, list)
        and all(isinstance(each, str) for each in (question, *sources, *earlier))
        and expected in (None, *Pattern)
    ):
        raise BadSet(f"Case {case['id']} needs `answer`, `sources`, and a known `pattern` or null.")
    try:
        claims = verify(answer, sources, question).claims
    except TooLong as error:
        raise BadSet(f"Case {case['id']}: {error}") from error
    reading = Reading(answer, claims, [Origin(text) for text in sources], question, earlier)
    got = [each.kind for each in find_hallucinations(reading)]
    right = expected in got if expected else not got
    return {"id": case["id"], "text": answer, "expected": expected, "got": got, "right": right}
