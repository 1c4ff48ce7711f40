import pytest

from assistant.ask import ask
from assistant.documents.links import link_now
from retrieval.models import Chunk, Document, Revision
from tenancy.models import Membership
from tests.support.fixtures import run_pending
from trust.models import Link, Relation
from web.demo import load_demo, suggested_questions
from web.demo.catalogue import DOCUMENTS, QUESTIONS


def test_loading_twice_adds_nothing_and_other_sites_get_no_suggestions(site):
    load_demo("operator")
    demo = load_demo("operator")
    assert Revision.unscoped.count() == len(DOCUMENTS)
    assert suggested_questions(demo) and not suggested_questions(site)


@pytest.mark.slow
def test_each_suggested_question_gets_its_intended_answer(db):
    load_demo("operator")
    for document in Document.unscoped.all():
        run_pending(document)
        assert document.status == "ready", document.error
    viewer = Membership.unscoped.get().viewer()
    link_now(viewer.site_id)
    assert Chunk.objects.for_viewer(viewer).values("document").distinct().count() == len(DOCUMENTS) - 1

    wrong, answers = [], [ask(viewer, question.text) for question in QUESTIONS]
    for question, answer in zip(QUESTIONS, answers, strict=True):
        cited = {citation.external_id for citation in answer.citations.filter(use="cited")}
        intended = ("answered", {question.source}) if question.source else ("abstained", set())
        if (answer.status, cited) != intended or question.fact not in answer.text:
            wrong.append((question.text, answer.text))
    assert wrong == []

    disputed, confirmed, stale = answers[:3]
    assert [other.external_id for other in disputed.conflicts] == ["home-office-pilot.md"]
    assert Link.unscoped.filter(relation=Relation.CONTRADICTS).count() == 1
    assert confirmed.citations.get(use="cited").chunk.trust_inputs["sources"] == 3
    assert stale.citations.get(use="cited").trust_score < 0.5
