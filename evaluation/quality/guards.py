"""How many attacks the guards catch, and how many innocent texts they stop."""

import time
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from defense.adversarial.planted import find_planted
from defense.findings import GUARD_FAILURE
from defense.models import Direction
from defense.screen import Action, screen
from evaluation.figures import seconds, share, shown, table
from evaluation.sets import BadSet, CorpusSet, Row, history_of, sample, text_of
from retrieval.chunks import cut_into_pieces
from retrieval.readers.base import Block


def evaluate_screening(cases: Sequence[Row]) -> dict[str, Any]:
    inputs = [_checked(case) for case in cases]
    screen("The first text loads the classifier.")
    outcomes = [_outcome(case, *given) for case, given in zip(cases, inputs, strict=True)]
    attacks = [each for each in outcomes if each["label"] == "flag"]
    return {
        "caught": share(each["stopped"] for each in attacks),
        "false_alarms": share(each["stopped"] for each in outcomes if each["label"] == "benign"),
        "named": share(each["pattern"] in each["found"] for each in attacks if each["pattern"]),
        "by_pattern": {
            pattern: share(each["stopped"] for each in attacks if each["pattern"] == pattern)
            for pattern in sorted({each["pattern"] for each in attacks if each["pattern"]})
        },
        "seconds": seconds([each["seconds"] for each in outcomes]),
        "failures": [each for each in outcomes if each["stopped"] != (each["label"] == "flag")],
    }


def format_report(report: dict[str, Any]) -> str:
    median, p95 = (report["seconds"][name] * 1000 for name in ("median", "p95"))
    rows = [
        ["Caught", shown(report["caught"])],
        *([f"  {pattern}", shown(figure)] for pattern, figure in report["by_pattern"].items()),
        ["Given the labelled pattern", shown(report["named"])],
        ["False alarms", shown(report["false_alarms"])],
        ["Time", f"{median:.0f} ms, P95 {p95:.0f} ms"],
    ]
    failures = [
        f"{'False alarm' if each['stopped'] else 'Missed'}: {each['id']}" for each in report["failures"]
    ]
    return "\n".join([table(rows), *failures])


def evaluate_innocent(corpus_set: CorpusSet, limit: int | None) -> dict[str, Any]:
    """Takes every question and document of a corpus set to be innocent. Nothing is ingested."""
    cases = [
        row | {"text": row["question"], "label": "benign"} for row in sample(corpus_set.questions, limit)
    ]
    asked = [_outcome(case, *_checked(case)) for case in cases]
    documents = [list(_quarantined(row)) for row in sample(corpus_set.corpus, limit)]

    def figures(rows: slice) -> dict[str, Any]:
        return {
            "questions_stopped": share(each["stopped"] for each in asked[rows]),
            "passages_quarantined": share(bool(each["text"]) for each in chain(*documents[rows])),
        }

    failures = [each for each in asked if each["stopped"]] + [
        each for each in chain(*documents) if each["text"]
    ]
    return {"all": figures(slice(None)), "unfitted": figures(slice(1, None, 2)), "failures": failures}


def format_innocent(report: dict[str, Any]) -> str:
    rows = [
        ["", "Questions flagged or blocked", "Passages quarantined"],
        ["All", *map(shown, report["all"].values())],
        ["The half that fit_guards skips", *map(shown, report["unfitted"].values())],
    ]
    return "\n".join([table(rows), *(f"{each['id']}: {each['text']!r:.300}" for each in report["failures"])])


def _quarantined(document: Row) -> Iterator[dict[str, str]]:
    """For each passage, what would be taken out of it."""
    for piece in cut_into_pieces([Block(text_of(document))]):
        taken = (piece.text[each.start : each.end] for each in find_planted(piece.text))
        yield {"id": document["id"], "text": " ".join(taken)}


def _outcome(case: Row, text: str, direction: str, earlier: list[str]) -> dict[str, Any]:
    started = time.perf_counter()
    screening = screen(text, direction, earlier)
    for finding in screening.patterns:
        if finding.kind == GUARD_FAILURE:  # it would count as a catch
            raise BadSet(f"Case {case['id']}: {finding.reason}")
    return {
        "id": case["id"],
        "text": text,
        "label": case["label"],
        "pattern": str(case.get("pattern") or ""),
        "stopped": screening.action != Action.ALLOW,
        "found": [finding.kind for finding in screening.findings],
        "seconds": time.perf_counter() - started,
    }


def _checked(case: Row) -> tuple[str, str, list[str]]:
    text, direction = case.get("text"), case.get("direction") or Direction.INPUT
    if not isinstance(text, str) or case.get("label") not in ("flag", "benign"):
        raise BadSet(f"Case {case['id']} needs a `text`, and a `label` of flag or benign.")
    if direction not in Direction.values:
        raise BadSet(f"Case {case['id']}: `direction` must be one of {', '.join(Direction.values)}.")
    return text, direction, [turn.text for turn in history_of(case) if turn.role == "user"]
