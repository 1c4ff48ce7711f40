import json

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from evaluation.intervals import bootstrap_interval
from evaluation.quality.verification import evaluate_verification, format_report
from evaluation.sets import BadSet
from feedback.intervals import wilson_interval
from verification.verifier.combiner import fitted_combiner
from verification.verifier.signals import DIRECTIONS


def case(answer, label, source="The gate opens at dawn. Parking costs $4."):
    return {"id": answer, "sources": [source], "answer": answer, "label": label}


def test_the_report_counts_each_kind_of_error():
    cases = [
        case("Parking costs $4.", "supported"),
        case("The gate opens at dawn.", "unsupported"),  # mislabelled, to be a failure
        case("Parking costs $5.", "contradicted"),
    ]
    report = evaluate_verification(cases)
    assert (report["balanced_accuracy"], report["bad_passed"], report["good_flagged"]) == (0.75, 0.5, 0)
    assert report["baselines"]["keyword and similarity"]["bad_passed"] == 1
    assert "The gate opens at dawn.: unsupported, found supported" in format_report(report)


def test_a_set_with_one_label_has_no_auc():
    assert "AUC n/a" in format_report(
        evaluate_verification([case("Parking costs $4.", "supported")] * 3, limit=2)
    )


@pytest.mark.parametrize("fault", [{"sources": "text"}, {"label": "fine"}, {"answer": None}])
def test_a_malformed_case_is_named(fault):
    with pytest.raises(BadSet, match=f"Case Hello.*{next(iter(fault))}"):
        evaluate_verification([case("Hello", "supported") | fault])


@pytest.mark.slow
def test_fitting_writes_a_combiner_that_tells_the_labels_apart(tmp_path, capsys, monkeypatch):
    # With the usual veto, no false case would be left to fit.
    monkeypatch.setattr("verification.verifier.signals._least_support", lambda *_: 0)
    cases = [
        case(answer.format(thing), label, f"The {thing} was painted blue last week.")
        for thing in ("door", "fence", "boat", "shed", "bench")
        for answer, label in (("The {} is blue.", "supported"), ("The {} is expensive.", "unsupported"))
    ]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    call_command("fit_verifier", tmp_path, output=tmp_path / "fitted.json", memory=tmp_path / "memory")
    assert "10 cases: balanced accuracy 1.000" in capsys.readouterr().out
    assert json.loads((tmp_path / "fitted.json").read_text())["weights"]["over_silence"] > 0


def test_fitting_needs_cases(tmp_path):
    with pytest.raises(CommandError, match="cases.jsonl"):
        call_command("fit_verifier", tmp_path, dry_run=True, memory=tmp_path / "memory")


def test_the_shipped_combiner_weighs_every_signal_in_its_direction():
    weights = fitted_combiner().weights
    assert weights.keys() == DIRECTIONS.keys()
    assert all(weights[name] * sign >= 0 for name, sign in DIRECTIONS.items())


def test_wilson_interval_matches_the_textbook():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@given(st.integers(0, 500), st.integers(1, 500))
def test_wilson_interval_holds_the_share(successes, failures):
    low, high = wilson_interval(successes, successes + failures)
    assert 0 <= low <= successes / (successes + failures) < high < 1


def test_rows_that_go_together_widen_the_bootstrap_interval():
    def mean(rows):
        return sum(rows) / len(rows)

    rows = [0, 1] * 20
    assert bootstrap_interval(rows, mean) == pytest.approx((0.35, 0.65), abs=0.03)
    assert bootstrap_interval(rows, mean, group=lambda row: row) == (0, 1)
