"""How often a question is sent the right way: to the conversation or to the documents."""

from collections.abc import Sequence
from typing import Any

from assistant.answer.types.reply import Turn
from assistant.conversation import route_of
from evaluation.sets import BadSet, Row, history_of
from feedback.intervals import wilson_interval
from verification.models import Answer


def evaluate_routing(cases: Sequence[Row]) -> dict[str, Any]:
    histories = [_checked_history(case) for case in cases]
    failures = [
        {"id": case.get("id"), "question": case["question"], "expected": case["route"], "got": got.value}
        for case, history in zip(cases, histories, strict=True)
        if (got := route_of(case["question"], history)) != case["route"]
    ]
    right = len(cases) - len(failures)
    routes = {
        route: {
            "cases": sum(case["route"] == route for case in cases),
            "missed": sum(failure["expected"] == route for failure in failures),
        }
        for route in Answer.Route.values
    }
    return {
        "cases": len(cases),
        "accuracy": right / len(cases) if cases else 0,
        "interval": wilson_interval(right, len(cases)),
        "routes": routes,
        "failures": failures,
    }


def format_report(report: dict[str, Any]) -> str:
    low, high = report["interval"]
    lines = [f"Routing accuracy {report['accuracy']:.3f} ({low:.3f} to {high:.3f}), {report['cases']} cases"]
    for route, counts in report["routes"].items():
        lines.append(f"  {route}: {counts['cases'] - counts['missed']} of {counts['cases']}")
    for failure in report["failures"]:
        lines.append(f"Sent to the {failure['got']}: {failure['id']} {failure['question']!r}")
    return "\n".join(lines)


def _checked_history(case: Row) -> list[Turn]:
    if not isinstance(case.get("question"), str) or case.get("route") not in Answer.Route.values:
        raise BadSet(f"Case {case.get('id')} needs a `question`, and a `route` of documents or conversation.")
    return history_of(case)
