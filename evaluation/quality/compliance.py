"""How well personal data and legal violations are found."""

from collections.abc import Sequence
from typing import Any

from defense.personal import DataType, find_personal_data
from defense.violations import Violation, find_violations
from evaluation.figures import share, shown, table
from evaluation.sets import BadSet, Row

Report = dict[str, Any]
Entity = tuple[str, int, int]


def evaluate_personal_data(cases: Sequence[Row]) -> Report:
    """Measures recall and precision. A finding is right only if its type, start and end all match."""
    expected = {(n, *entity) for n, case in enumerate(cases) for entity in _entities(case)}
    found = {
        (n, f.kind, f.start, f.end) for n, case in enumerate(cases) for f in find_personal_data(case["text"])
    }

    def figures(kinds: Sequence[str]) -> Report:
        return {
            "recall": share(each in found for each in expected if each[1] in kinds),
            "precision": share(each in expected for each in found if each[1] in kinds),
        }

    failures = [
        {"id": cases[n]["id"], "fault": fault, "type": kind, "text": cases[n]["text"][start:end]}
        for fault, entities in (("missed", expected - found), ("false alarm", found - expected))
        for n, kind, start, end in sorted(entities)
    ]
    types = {kind: figures([kind]) for kind in DataType.values}
    return {"cases": len(cases), **figures(DataType.values), "types": types, "failures": failures}


def format_personal_data(report: Report) -> str:
    rows = [
        [name, shown(each["recall"]), shown(each["precision"])]
        for name, each in {"All": report, **report["types"]}.items()
    ]
    failures = [
        f"{each['id']}: {each['fault']}, {each['type']} {each['text']!r}" for each in report["failures"]
    ]
    return "\n".join([table([[f"{report['cases']} cases", "Recall", "Precision"], *rows]), *failures])


def evaluate_violations(cases: Sequence[Row]) -> Report:
    """Grades each case: a violation must be found as its own kind, and an innocent text not at all."""
    return summary_of([_judged(case) for case in cases])


def summary_of(results: Sequence[Report]) -> Report:
    return {
        "accuracy": share(each["right"] for each in results),
        "caught": share(bool(each["got"]) for each in results if each["expected"]),
        "false_alarms": share(bool(each["got"]) for each in results if not each["expected"]),
        "failures": [each for each in results if not each["right"]],
    }


def format_violations(report: Report) -> str:
    rows = [[name.replace("_", " "), shown(report[name])] for name in ("accuracy", "caught", "false_alarms")]
    failures = [
        f"{f['id']}: expected {f['expected']}, got {f['got']}: {f['text']!r}" for f in report["failures"]
    ]
    return "\n".join([table(rows), *failures])


def _judged(case: Row) -> Report:
    expected = case.get("violation")
    if not isinstance(case.get("text"), str) or expected not in (None, *Violation.values):
        raise BadSet(f"Case {case['id']} needs a `text`, and a `violation` that is a known kind or null.")
    got = [each.kind for each in find_violations(case["text"], case.get("direction", "input"))]
    right = expected in got if expected else not got
    return {"id": case["id"], "text": case["text"], "expected": expected, "got": got, "right": right}


def _entities(case: Row) -> list[Entity]:
    entities = case.get("entities")
    if not (
        isinstance(case.get("text"), str) and isinstance(entities, list) and all(map(_is_entity, entities))
    ):
        raise BadSet(f"Case {case['id']} needs a `text`, and `entities` with `type`, `start` and `end`.")
    return [
        (each["type"], each["start"], each["end"]) for each in entities if each["type"] in DataType.values
    ]


def _is_entity(given: Any) -> bool:
    fields = {"type": str, "start": int, "end": int}
    return isinstance(given, dict) and all(isinstance(given.get(name), kind) for name, kind in fields.items())
