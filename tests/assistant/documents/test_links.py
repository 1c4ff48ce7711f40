"""Links from end to end: the queue, scores, answers, pages and staff's decisions."""

from dataclasses import replace
from datetime import timedelta
from functools import partial
from io import StringIO
from itertools import permutations

import pytest
from django.core.management import call_command
from django.utils import timezone

import inference
from assistant import tasks
from assistant.answer.evidence.scope import Scope
from assistant.answer.reader.assessment import assess
from assistant.answer.reader.attempts import further_attempts
from assistant.answer.reader.choice import by_corroboration
from assistant.documents.links import link_now
from assistant.documents.turns import do_long_work
from assistant.ingest import delete_document, submit, text_upload
from retrieval.documents import Declared
from retrieval.models import Chunk
from trust.links import comparison, shortlist, upkeep
from trust.models import Link, PendingLink

pytestmark = pytest.mark.slow

QUESTION = "How many days of study leave do employees get?"
# By external id: type, channel, age in days, text.
DOCUMENTS = {
    "policy": ("official", "intranet", 10, "Employees get 12 days of study leave a year."),
    "old": ("official", "intranet", 700, "Employees get 5 days of study leave a year. Lockers are blue."),
    "mail": ("colleague_email", "email", 5, "Each employee has 12 days a year of leave for studying."),
    "forward": ("colleague_email", "email", 2, "Each employee has 12 days a year of leave for studying."),
}


@pytest.fixture(autouse=True)
def _models_run_once_for_each_input(tmp_path_factory):
    with inference.remembering(tmp_path_factory.getbasetemp() / "links.sqlite"):
        yield


def add(person, *names, link=True, text=None, **declared):
    """The chunk of each."""
    documents = []
    for name in names:
        source_type, channel, age, usual = DOCUMENTS[name]
        origin = {"source_type": source_type, "channel": channel, "author": f"{name}@ipe.example"}
        date = timezone.now() - timedelta(days=age)
        described = {"external_id": name, "title": f"The {name}", "published_at": date} | origin | declared
        documents.append(person.add(text or usual, **described))
        if link:
            link_now(person.site.pk)
    return [document.chunks.get() for document in documents]


def add_open_conflict(person):
    """With no date of its own, the policy leads but supersedes nothing."""
    return *add(person, "policy", published_at=None), *add(person, "old")


def seen(person, chunk):
    """Its corroboration, who confirms it and who contradicts it."""
    shown = person.get(f"chunks/{chunk.pk}").json()
    lists = (sorted(each["external_id"] for each in shown[name]) for name in ("corroborated_by", "conflicts"))
    return round(shown["trust_breakdown"]["corroboration"], 2), *lists


def scores(site):
    return {c.document.external_id: round(c.trust_score, 3) for c in Chunk.objects.of_tenant(site.pk)}


def decide(person, decision):
    link = Link.unscoped.filter(relation="contradicts").first()
    return person.browser.post(f"/admin/trust/link/{link.pk}/change/", {"decision": decision})


def chat(person):
    return person.browser.post("/", {"question": QUESTION}, follow=True).text


def test_a_second_source_raises_the_score_and_its_forward_does_not(owner):
    policy, mail = add(owner, "policy", "mail")
    assert seen(owner, policy) == (0.53, ["mail"], [])
    add(owner, "forward")
    assert (seen(owner, policy)[0], seen(owner, mail)) == (0.53, (0.53, ["policy"], []))
    assert "Says the same" in owner.browser.get(f"/passages/{policy.pk}").text
    assert "Also stated in" in chat(owner)


@pytest.mark.parametrize("is_dated", [True, False])
def test_the_later_policy_leads_and_without_a_date_goes_to_review(owner, teammate, is_dated):
    policy, old = add(owner, "policy", "old") if is_dated else add_open_conflict(owner)
    assert seen(teammate, policy) == (0.33 if is_dated else 0.1, [], ["old"])
    teammate.post(f"chunks/{old.pk}/feedback", kind="validation")

    answer = teammate.ask(QUESTION)
    assert "12 days" in answer["text"] and "5 days" not in answer["text"]
    (other,) = answer["conflicts"]
    assert (other["chunk_id"], other["external_id"]) == (old.pk, "old")
    assert other["quote"] == "Employees get 5 days of study leave a year."
    assert answer["needs_review"] != is_dated
    other_side = chat(teammate).partition("Says otherwise")[2]
    assert str(old.document.published_at.year) in other_side
    assert f"{other['trust_score']:.2f}" in other_side
    assert teammate.ask("What colour are the lockers?")["conflicts"] == []


def test_a_search_puts_the_leading_side_first_only_for_what_is_disputed(owner):
    add(owner, "policy", "old")
    for query, first in [("5 days of study leave a year", "policy"), ("blue lockers", "old")]:
        assert owner.search(query)["results"][0]["external_id"] == first


def test_staff_settle_a_conflict_and_can_reopen_it(owner, reviewer):
    policy, old = add_open_conflict(owner)
    assert "5 days" in reviewer.browser.get("/admin/trust/link/").text
    assert decide(reviewer, "right:0").status_code == 400

    assert decide(reviewer, f"right:{old.pk}").status_code == 302
    answer = owner.ask(QUESTION)
    assert "5 days" in answer["text"] and "12 days" not in answer["text"]
    assert (answer["conflicts"], seen(owner, old)) == ([], (0.33, [], []))
    assert "5 days" not in reviewer.browser.get("/admin/trust/link/").text
    assert decide(owner, f"replaces:{policy.pk}").status_code == 409

    decide(reviewer, "open")
    assert "12 days" in owner.ask(QUESTION)["text"]
    decide(reviewer, "no_conflict")
    assert seen(owner, policy) == seen(owner, old) == (0.33, [], [])


def test_deleting_the_winner_brings_the_loser_back(owner):
    policy, _old = add(owner, "policy", "old")
    decide(owner, f"replaces:{policy.pk}")
    delete_document(owner.viewer, policy.document)
    assert "5 days" in owner.ask(QUESTION)["text"]


def test_no_order_of_ingestion_changes_a_score_and_deleting_undoes_each_source(owner):
    known = {}
    for number, order in enumerate(list(permutations(DOCUMENTS))[::5]):
        chunks = []
        for name in order:
            chunks += add(owner, name, link=number % 2 == 0)
        link_now(owner.site.pk)
        for chunk in reversed(chunks):
            now = scores(owner.site)
            assert known.setdefault(frozenset(now), now) == now
            delete_document(owner.viewer, chunk.document)
    for present, expected in list(known.items())[1:4]:
        chunks = add(owner, *sorted(present))
        assert scores(owner.site) == expected
        for chunk in chunks:
            delete_document(owner.viewer, chunk.document)


@pytest.mark.parametrize("name", ["old", "mail"])
def test_a_restricted_source_shows_nowhere_to_those_outside_its_group(owner, reviewer, name):
    (policy,) = add(owner, "policy")
    before = reviewer.get(f"chunks/{policy.pk}").json()["explanation"]
    (restricted,) = add(owner, name, groups=["board"], title="Quartzo")

    assert seen(owner, restricted)[1:] in ((["policy"], []), ([], ["policy"]))
    assert seen(reviewer, policy) == (0.33, [], [])
    assert reviewer.get(f"chunks/{policy.pk}").json()["explanation"] == before
    assert reviewer.get(f"chunks/{policy.pk}/history").json()["count"] == 1
    answer = reviewer.ask(QUESTION)
    assert (answer["conflicts"], answer["notes"], answer["needs_review"]) == ([], [], False)
    pages = [reviewer.browser.get(path).text for path in (f"/passages/{policy.pk}", "/admin/trust/link/")]
    assert "Quartzo" not in "".join([*pages, chat(reviewer)])
    assert "Quartzo" in owner.browser.get(f"/passages/{policy.pk}").text


def test_restricting_or_rewriting_a_source_takes_its_effect_away(owner):
    policy, _old = add(owner, "policy", "old")
    add(owner, "old", groups=["board"])
    assert seen(owner, policy) == (0.33, [], ["old"])
    add(owner, "old", text="Lockers are blue.", groups=[])
    assert seen(owner, policy) == (0.33, [], [])


def test_no_link_crosses_a_site(owner, neighbour):
    add(owner, "policy")
    add(neighbour, "old")
    assert not Link.unscoped.exists()


def test_personal_data_is_masked_in_the_other_side(owner, teammate):
    cpf = "529.982.247-25"
    (policy,) = add(owner, "policy", published_at=None)
    add(owner, "old", text=f"Employees get 5 days of study leave a year, said the holder of CPF {cpf}.")
    (other,) = teammate.ask(QUESTION)["conflicts"]
    link = Link.unscoped.get()
    paths = (f"/passages/{policy.pk}", "/admin/trust/link/", f"/admin/trust/link/{link.pk}/change/")
    for shown in [other["quote"], chat(teammate), *(owner.browser.get(path).text for path in paths)]:
        assert "5 days" in shown and cpf not in shown


def test_links_wait_for_ingestion_and_the_sweep_finishes_them(owner):
    _policy, old = add(owner, "policy", "old", link=False)
    assert owner.get("status").json() == {"pending_jobs": 0, "pending_links": 2}
    queued = submit(owner.viewer, text_upload("The gate opens at six."), Declared(), queue=False)
    do_long_work()
    assert PendingLink.unscoped.count() == 2

    delete_document(owner.viewer, queued)
    tasks.sweep()
    assert owner.get("status").json()["pending_links"] == 0
    assert seen(owner, old) == (0.1, [], ["policy"])


def test_a_retrieved_chunk_is_linked_first(owner):
    add(owner, "policy", link=False)
    gate = owner.add("The gate opens at six.").chunks.get()
    owner.search("When does the gate open?", top_k=1)
    assert upkeep.waiting(owner.site.pk).first().pk == gate.pk


def test_an_outage_loses_nothing_and_a_bad_chunk_blocks_nothing(owner, monkeypatch):
    def failing(error):
        def fail(*arguments):
            raise error

        return fail

    add(owner, "policy", link=False)
    monkeypatch.setattr(upkeep, "find_links", failing(inference.InferenceError("down")))
    with pytest.raises(inference.InferenceError):
        do_long_work()
    assert PendingLink.unscoped.get().attempts == 0

    monkeypatch.setattr(upkeep, "find_links", failing(ValueError("odd")))
    link_now(owner.site.pk)
    assert not PendingLink.unscoped.exists()


def test_the_chunks_linked_together_with_a_bad_one_get_their_links(owner, monkeypatch):
    def fail_on_the_gate(passage, neighbours):
        return [1 / 0] if "gate" in passage.chunk.text else comparison.find_links(passage, neighbours)

    owner.add("The gate opens at six.")
    add(owner, "policy", "old", link=False)
    monkeypatch.setattr(upkeep, "find_links", fail_on_the_gate)
    link_now(owner.site.pk)
    assert Link.unscoped.get().relation == "contradicts" and not PendingLink.unscoped.exists()


def test_a_turn_that_runs_out_keeps_what_it_linked_and_blames_none_of_the_rest(owner):
    add(owner, "policy", "old", "mail", link=False)
    assert upkeep.link_chunks(upkeep.next_to_link(owner.site.pk), until=0) == 1
    assert [each.attempts for each in upkeep.waiting(owner.site.pk)] == [0, 0]


def test_a_chunk_queued_again_while_it_is_being_linked_is_linked_again(owner, monkeypatch):
    def requeue(chunk, *others):
        upkeep.queue_chunks(chunk.site_id, [chunk.pk])
        return shortlist.neighbours(chunk, *others)

    add(owner, "policy")
    add(owner, "old", link=False)
    monkeypatch.setattr(upkeep, "neighbours", requeue)
    upkeep.link_chunks(upkeep.next_to_link(owner.site.pk), until=0)
    assert PendingLink.unscoped.exists() and not Link.unscoped.exists()


def test_a_new_chunk_costs_no_more_among_many_alike(owner, monkeypatch):
    judged = []
    monkeypatch.setattr(comparison, "conflict", lambda pair, within: judged.append(pair))
    for days in range(20, 30 + shortlist.MOST_NEIGHBOURS):
        owner.add(f"Employees get {days} days of study leave a year.")
    PendingLink.unscoped.all().delete()
    add(owner, "policy")
    assert 0 < len(judged) <= comparison.MOST_JUDGED


def test_the_ingest_command_links_with_no_server(site, tmp_path):
    for name in ("policy", "old"):
        (tmp_path / f"{name}.txt").write_text(DOCUMENTS[name][-1])
    call_command("ingest", tmp_path, site=str(site), stdout=StringIO())
    printed = StringIO()
    call_command("link", site=str(site), stdout=printed)
    assert printed.getvalue() == "Chunks linked: 0. Open conflicts: 1.\n"


def test_a_doubtful_question_follows_a_link_to_a_source_that_the_search_missed(owner):
    policy, mail = add(owner, "policy", "mail")
    found = Scope(owner.viewer).candidates(QUESTION)
    first = assess(replace(found, hits=[hit for hit in found.hits if hit.chunk == mail]))
    doubtful, by_link = replace(first, confidence=0.1), partial(by_corroboration, Scope(owner.viewer))
    (best,) = further_attempts(doubtful, lambda text: doubtful, lambda text: [], by_link).parts
    assert policy in [hit.chunk for hit in best.found.hits] and best.confidence > 0.5
