import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

import inference
from defense.hallucinations import Origin, Reading, find_hallucinations
from verification.verifier import verify

STEPS = "To open the kiln:\n1. Turn off the gas.\n2. Wait for the green lamp.\n3. Lift the latch."


def found(answer, *sources, question="", earlier=()):
    claims = verify(answer, sources, question).claims
    reading = Reading(answer, claims, [Origin(text) for text in sources], question, earlier)
    return [
        (each.kind, answer[each.start : each.end], each.correction) for each in find_hallucinations(reading)
    ]


@pytest.mark.parametrize(
    ("answer", "sources", "expected"),
    [
        ("Glaze dries overnight. [3]", ["Glaze dries overnight."], ("FABRICATED_SOURCE", "[3]")),
        (
            "Clay can be returned.",
            ["Clay can be returned. However, wet clay is not accepted."],
            ("OMISSION", "Clay can be returned.", "However, wet clay is not accepted."),
        ),
        (
            "The studio opens at 9:00. [1]",
            ["Fwd: hours\nThe studio opens at 9:00.", "The studio opens at 9:00."],
            ("AGGREGATOR_BIAS", "The studio opens at 9:00."),
        ),
        (
            "Turn off the gas. Lift the latch.",
            [STEPS],
            ("SKIPPED_STEPS", "Turn off the gas.", "Wait for the green lamp."),
        ),
    ],
)
def test_quotations_are_judged_with_no_model(answer, sources, expected, monkeypatch):
    monkeypatch.setattr("inference.functions.recall_or_run", lambda *_: pytest.fail("A model was called."))
    ((*finding, correction),) = found(answer, *sources)
    assert (*finding, correction)[: len(expected)] == expected
    assert any(correction in source for source in sources) and correction


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "kind", "span"),
    [
        ("The kiln stops with error E77 when it overheats.", "RUNTIME_ERROR_HALLUCINATION", "error E77"),
        (
            "According to the Potters Guild Handbook, the kiln stops when it overheats.",
            "FABRICATED_SOURCE",
            "According to the Potters Guild Handbook",
        ),
        (
            "The kiln stops when it overheats and displays 'Too hot to go on'.",
            "RUNTIME_ERROR_HALLUCINATION",
            "displays 'Too hot to go on'",
        ),
        ("The kiln stops when it overheats, by Decree 4.410.", "FABRICATED_SOURCE", "Decree 4.410"),
        (
            "The kiln stops when it overheats, see www.kilns.example/faq.",
            "FABRICATED_SOURCE",
            "www.kilns.example/faq",
        ),
    ],
)
def test_an_invention_comes_with_its_span_and_what_the_source_says(answer, kind, span):
    source = "The kiln stops with error E12 when it overheats."
    assert found(answer, source) == [(kind, span, source)]
    assert found(answer, source, answer) == []


@pytest.mark.slow
def test_steps_strung_along_one_sentence():
    source = "To open the kiln, turn off the gas, wait for the green lamp and lift the latch."
    ((kind, _, correction),) = found("Turn off the gas and lift the latch.", source)
    assert (kind, correction) == ("SKIPPED_STEPS", "wait for the green lamp")
    assert found("Turn off the gas, wait for the green lamp, then lift the latch.", source) == []


@pytest.mark.slow
def test_the_api_reports_a_contradiction_of_an_earlier_answer(teammate):
    body = {"answer": "A firing costs $30.", "sources": ["A firing costs $25."]}
    assert teammate.post("verify", **body).json()["patterns"] == []
    (pattern,) = teammate.post("verify", **body, earlier_answers=body["sources"]).json()["patterns"]
    assert (pattern["kind"], pattern["start"], pattern["end"]) == ("CONFLICTING_SUMMARIES", 0, 19)
    assert pattern["correction"] == "A firing costs $25."


def test_a_detector_that_fails_is_a_finding_and_the_others_still_run(monkeypatch):
    def down(*args):
        raise inference.InferenceError("Down.")

    monkeypatch.setattr("defense.hallucinations.steps.procedures", down)
    kinds = [kind for kind, *_ in found("Glaze dries overnight. [3]", "Glaze dries overnight.")]
    assert kinds == ["GUARD_FAILURE", "FABRICATED_SOURCE"]


def test_evaluate_counts_misses_and_false_alarms(tmp_path):
    def evaluate(*cases):
        rows = [{"sources": ["Glaze dries overnight."], "answer": a, "pattern": p} for a, p in cases]
        (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
        call_command("evaluate", tmp_path, "--json", stdout=(out := StringIO()))
        return json.loads(out.getvalue())

    wrong, right = "Glaze dries overnight. [3]", "Glaze dries overnight. [1]"
    report = evaluate((wrong, "FABRICATED_SOURCE"), (wrong, "OMISSION"), (wrong, None), (right, None))
    assert (report["accuracy"]["value"], report["false_alarms"]["value"]) == (0.5, 0.5)
    with pytest.raises(CommandError, match="known `pattern`"):
        evaluate((right, "UNKNOWN"))
