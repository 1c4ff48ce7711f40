import io
import json

import pytest
from django.core.management import call_command

from assistant.models import OfficialAnswer
from tests.support.fixtures import Person
from tests.support.official import LEAVE, TWENTY_DAYS, is_served, keep, process_all
from tests.support.ratings import send_rating
from verification.models import Label
from verification.review.flagging import set_holding

pytestmark = pytest.mark.any_model


@pytest.mark.real_models
def test_rewordings_are_served_in_both_languages_and_similar_questions_are_not(reviewer, teammate):
    keep(reviewer, "How much is the bicycle allowance?", "The bicycle allowance is 45 euros a month.")
    for rewording in ("What is the amount of the bike allowance?", "Qual é o valor do auxílio-bicicleta?"):
        assert teammate.ask(rewording)["text"] == "The bicycle allowance is 45 euros a month. [1]"
    for similar in ("How much is the meal allowance?", "Quem aprova o auxílio-bicicleta?"):
        answer = teammate.ask(similar)
        assert answer["status"] == "abstained" and "45" not in answer["text"]


def test_it_says_who_verified_it_and_is_found_by_search(reviewer, teammate):
    official = keep(reviewer)
    answer = teammate.ask("how long is PATERNITY leave")
    assert (answer["status"], answer["text"], answer["needs_review"]) == (
        "answered",
        f"{TWENTY_DAYS} [1]",
        False,
    )
    assert (answer["official"]["id"], answer["official"]["verified_by"]) == (str(official.pk), "reviewer")
    assert answer["notes"] == [f"Official answer, verified by reviewer on {official.verified_at:%Y-%m-%d}."]
    assert [each["verdict"] for each in answer["claims"]] == ["supported"]
    (found,) = teammate.search("paternity leave")["results"]
    assert (found["title"], found["id"]) == (LEAVE, answer["citations"][0]["chunk_id"])
    assert teammate.get("documents").json()["count"] == 0


def test_it_waits_as_a_job_and_answers_no_other_question(reviewer, teammate):
    reviewer.post("official-answers", question=LEAVE, text=f"{TWENTY_DAYS} The canteen opens at nine.")
    assert teammate.get("status").json()["pending_jobs"] == 1 and not is_served(teammate)
    process_all()
    assert is_served(teammate) and teammate.ask("When does the canteen open?")["status"] == "abstained"


def test_a_long_answer_is_served_whole_and_once(reviewer, teammate):
    steps = [
        f"- Step {n} is to sign form number {n} at the <b>front</b> desk of the building." for n in range(40)
    ]
    text = "\n".join(["Do these in order:", *steps])
    keep(reviewer, text=text)
    served = teammate.ask(LEAVE)["text"]
    assert [line.partition(" [")[0] for line in served.splitlines()] == text.splitlines()


def test_groups_sites_and_scopes_limit_it(owner, reviewer, teammate, neighbour):
    keep(reviewer, text="Directors get 30 days.", groups=["Board"])
    assert (
        not any(map(is_served, (teammate, reviewer, neighbour)))
        and not teammate.search("paternity")["results"]
    )
    keep(reviewer, wordings=["Paternity leave is how long?"])
    assert (
        "30 days" in owner.ask("Paternity leave is how long?")["text"]
        and "20 calendar" in teammate.ask(LEAVE)["text"]
    )
    other = owner.add("The gate opens at six.")
    assert not is_served(teammate, document_ids=[str(other.pk)]) and not is_served(
        teammate, trust_threshold=0.99
    )


def test_it_may_not_show_a_source_to_those_who_may_not_read_it(owner, reviewer):
    source = str(owner.add(TWENTY_DAYS, groups=["board"]).pk)
    given = {"question": LEAVE, "text": TWENTY_DAYS, "sources": [source]}
    assert "Only board may read" in owner.post("official-answers", **given).json()["groups"][0]
    assert "sources" in reviewer.post("official-answers", groups=["board"], **given).json()
    assert owner.post("official-answers", groups=["board"], **given).json()["sources"] == [source]


@pytest.mark.parametrize(
    "wrong",
    [
        {"question": "???"},
        {"question": "Is 529.982.247-25 the CPF of Ana?"},
        {"text": "x" * 5001},
        {"text": 7},
        {"review_on": "2001-01-01"},
        {"wordings": ["a\0"]},
    ],
)
def test_bad_input_names_its_field_and_keeps_nothing(reviewer, wrong):
    response = reviewer.post("official-answers", **{"question": LEAVE, "text": TWENTY_DAYS} | wrong)
    assert (response.status_code, response.json().keys()) == (400, wrong.keys())
    assert not OfficialAnswer.unscoped.exists()


def test_the_same_question_replaces_it_and_no_upload_does(owner, reviewer, teammate):
    first, earlier = keep(reviewer), teammate.ask(LEAVE)
    assert keep(owner, "how long is paternity leave", "It is 25 days now.", wordings=["Dad time?"]) == first
    assert teammate.ask("dad time")["text"] == "It is 25 days now. [1]"
    assert "changed or withdrawn" in teammate.get(f"answers/{earlier['id']}").json()["notes"][-1]
    upload = owner.post("documents", text="It is 90 days.", external_id=first.document.external_id)
    edit = owner.api.patch(f"/api/v1/documents/{first.document_id}", {"title": "Other"}, format="json")
    assert (upload.status_code, edit.status_code) == (400, 403)


def test_deleting_it_takes_its_text_out_of_past_answers(reviewer, teammate):
    official, answer = keep(reviewer), teammate.ask(LEAVE)
    assert reviewer.api.delete(f"/api/v1/official-answers/{official.pk}").status_code == 204
    assert "20 calendar" not in teammate.get(f"answers/{answer['id']}").text and not is_served(teammate)


def test_personal_data_in_it_is_masked_and_survives_an_edit(reviewer, teammate):
    official = keep(reviewer, text="Quote the CPF 529.982.247-25 at the desk.")
    address = f"/api/v1/official-answers/{official.pk}"
    shown = reviewer.api.get(address).json()["text"]
    assert "529" not in shown + teammate.ask(LEAVE)["text"]
    reviewer.api.patch(address, {"text": shown.replace("desk", "gate")}, format="json")
    assert OfficialAnswer.unscoped.get().text == "Quote the CPF 529.982.247-25 at the gate."


def test_it_is_neither_held_nor_counted_in_calibration(owner, site):
    set_holding(owner.viewer, True)
    keep(owner)
    asker = Person(site, "asker", "member")
    answer = asker.ask(LEAVE)
    send_rating(asker, answer["id"], 1)
    assert answer["status"] == "answered" and not Label.unscoped.exists()


def test_evaluate_measures_rewordings_and_near_misses(db, tmp_path):
    cases = [f"Q en: {LEAVE}", f"A: {TWENTY_DAYS}", "+ en: Paternity leave is how long?", "+ pt: E o pai?"]
    (tmp_path / "official.txt").write_text("\n".join([*cases, "- en: How long is the sabbatical?"]))
    call_command("evaluate", str(tmp_path), "--json", stdout=(printed := io.StringIO()))
    report = json.loads(printed.getvalue())
    assert (report["found"]["value"], report["wrongly_served"]["value"]) == (0.5, 0)
    assert [each["asked"] for each in report["failures"]] == ["E o pai?"]
