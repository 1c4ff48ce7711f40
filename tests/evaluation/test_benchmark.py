import pytest

from evaluation.benchmark.corpus import generated
from evaluation.benchmark.growth import AtSize, measure_growth
from evaluation.benchmark.load import Load, Waits, measure_load
from evaluation.benchmark.report import format_report, ratios
from evaluation.benchmark.served import Client
from evaluation.benchmark.steps import Report
from evaluation.benchmark.times import Times
from tests.support.installation import Installation
from tests.support.model_process import WORD_BACKEND, models_on


def test_the_ratios_are_of_medians():
    medians = {"ask": 2, "baseline search": 8, "verify": 3, "baseline entailment": 6}
    report = Report("set", times={name: Times.of([1, median, 900]) for name, median in medians.items()})
    report.growth = [AtSize(1000, Times.of([10]), 1), AtSize(9000, Times.of([12]), 0.97)]
    idle, loaded = (Waits(Times.of([ask]), Times.of([upload])) for ask, upload in ((2, 5), (3, 20)))
    report.load = Load(idle, loaded, others_refused=0, flood_answered=40, flood_refused=7)
    assert list(ratios(report).values()) == [0.25, 0.5, 1.2, 1.5, 4]
    for line in ("Candidate recall at 9,000 chunks", "until links are done", "Others' requests refused"):
        assert line in format_report(report)


@pytest.mark.slow
def test_a_flood_keeps_its_backlog_and_gets_no_other_tenant_refused(tmp_path, settings):
    def client_of(organization):
        place = ["--org", organization, "--site", "hq", "--user", "ana", "--role", "member"]
        return Client(f"http://127.0.0.1:{served.port}", served.run("create_key", *place)[1].strip())

    with Installation(tmp_path, **models_on(WORD_BACKEND, settings)) as served:
        served.serve()
        *quiet, flooder = map(client_of, ("quiet", "calm", "flooding"))
        load = measure_load(quiet, flooder, runs=6)
        assert flooder.pending("jobs")
    assert [(each.ask.runs, each.upload.runs) for each in (load.idle, load.loaded)] == [(6, 2), (6, 2)]
    assert load.flood_answered and not load.others_refused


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
