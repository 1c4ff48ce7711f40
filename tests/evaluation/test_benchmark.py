import pytest

from evaluation.benchmark.corpus import generated
from evaluation.benchmark.growth import AtSize, measure_growth
from evaluation.benchmark.report import format_report, ratios
from evaluation.benchmark.steps import Report
from evaluation.benchmark.times import Times


def test_the_ratios_are_of_medians():
    medians = {
        "ask": 2,
        "baseline search": 8,
        "verify": 3,
        "baseline entailment": 6,
        "ask during ingestion": 3,
    }
    report = Report("set", times={name: Times.of([1, median, 900]) for name, median in medians.items()})
    report.growth = [AtSize(1000, Times.of([10]), 1), AtSize(9000, Times.of([12]), 0.97)]
    assert list(ratios(report).values()) == [0.25, 0.5, 1.5, 1.2]
    assert "Candidate recall at 9,000 chunks" in format_report(report)


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_site_is_filled_to_each_size_and_searched_through_the_index(owner, monkeypatch):
    monkeypatch.setattr("retrieval.search.semantic.EXACT_SCAN_BELOW", 50)
    agreements = generated(2)
    for row in agreements.corpus:
        owner.add(row["text"], title=row["title"])
    measured = measure_growth(owner.viewer, [120, 60], [agreements.questions[1]["question"]])
    assert [(each.chunks, each.search.runs) for each in measured] == [(60, 1), (120, 1)]
    assert all(each.candidate_recall >= 0.9 for each in measured)
