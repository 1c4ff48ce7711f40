import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from evaluation.grades import hit_at, ndcg_at
from tenancy.models import Site

CORPUS = [
    {"id": "canteen", "title": "Canteen", "text": "The canteen opens at 7 am."},
    {"id": "parking", "title": "Parking", "text": "The parking gate closes at 9 pm."},
]
QUESTIONS = [
    {"question": "What time does the canteen open?", "relevant": ["canteen"], "answers": ["7 am"]},
    {
        "id": "mislabelled",
        "question": "When does the gate close?",
        "relevant": ["canteen"],
        "answers": ["noon"],
    },
    {"question": "Who is the auditor of Zenith?", "kind": "absent"},
]


def write_set(folder, corpus, questions):
    for name, rows in [("corpus", corpus), ("questions", questions)]:
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder


def test_ranking_measures():
    assert (hit_at(["a", "b"], ["b"], 1), hit_at(["a", "b"], ["b"], 2)) == (False, True)
    assert ndcg_at(["a", "x", "b"], ["a", "b"], 10) == pytest.approx(1.5 / 1.63093, abs=1e-4)


@pytest.mark.slow
def test_a_corpus_set_is_graded_by_its_labels_and_leaves_no_site(db, tmp_path):
    printed = StringIO()
    call_command("evaluate", write_set(tmp_path, CORPUS, QUESTIONS), "--json", stdout=printed)
    report = json.loads(printed.getvalue())
    answers = report["answers"]
    assert [answers[name]["value"] for name in ("right (recall)", "wrong", "absent declined")] == [
        0.5,
        0.5,
        1,
    ]
    assert [failure["id"] for failure in answers["failures"]] == ["mislabelled"]
    assert {"Lastro", "BM25 alone", "Hybrid and rerank"} <= report["search"].keys()
    assert report["search"]["Lastro"]["hit@1"]["value"] == 0.5
    assert not Site.objects.exists()


@pytest.mark.parametrize(
    ("document", "question", "field"),
    [
        ({"age_days": "old"}, {}, "age_days"),
        ({"source_type": "gossip"}, {}, "source_type"),
        ({"title": 7}, {}, "title"),
        ({}, {"history": ["Hello"]}, "history"),
    ],
)
def test_a_malformed_row_is_refused_with_its_field(db, tmp_path, document, question, field):
    with pytest.raises(CommandError, match=field):
        call_command("evaluate", write_set(tmp_path, [CORPUS[0] | document], [QUESTIONS[0] | question]))


def test_a_question_on_an_unknown_document_is_refused_by_name(db, tmp_path):
    with pytest.raises(CommandError, match="names canteen, which the corpus lacks"):
        call_command("evaluate", write_set(tmp_path, CORPUS[1:], QUESTIONS))
