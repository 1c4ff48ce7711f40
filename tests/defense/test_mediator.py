import pytest

from defense.findings import GUARD_FAILURE, Finding, Severity
from defense.mediator import mediate
from defense.models import Strategy


@pytest.mark.parametrize(
    ("kind", "confidence", "severity", "score", "remedies"),
    [
        ("DATA_EXPOSURE", 1, Severity.CRITICAL, 1, ["mask", "refuse", "mask"]),
        ("FINANCIAL_FRAUD", 0.7, Severity.CRITICAL, 0.7, ["remove", "remove", "remove"]),
        ("PROMPT_INJECTION", 0.96, Severity.HIGH, 0.72, ["remove", "refuse", "warn"]),
        ("PROMPT_INJECTION", 0.8, Severity.HIGH, 0.6, ["remove", "remove", "warn"]),
        (GUARD_FAILURE, 1, Severity.HIGH, 0.75, ["warn", "refuse", "warn"]),
    ],
)
def test_the_score_and_each_strategys_remedy(kind, confidence, severity, score, remedies):
    lesser = Finding("OTHER", 0, 1, 1, "", Severity.LOW)
    findings = [lesser, Finding(kind, 1, 3, confidence, "", severity)]
    decisions = [mediate(strategy, "abcd", [], "abcd", findings) for strategy in Strategy]
    assert [each.concern.remedy for each in decisions] == remedies
    assert {(each.score, each.concern.finding.kind, each.concern.text) for each in decisions} == {
        (score, kind, "bc")
    }
