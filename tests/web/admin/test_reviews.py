import json
from dataclasses import replace

import pytest

from assistant.answer.drafts.reply import compose
from assistant.answer.types.blocks import Source
from assistant.answer.types.stopwatch import Stopwatch
from assistant.conversation.turns import turns_of
from assistant.ingest import delete_document
from tests.support.quotes import paragraph
from tests.support.reviews import (
    INVENTED,
    QUESTION,
    RETURNS,
    ask_changed,
    ask_with_confidence,
    ask_with_failed_draft,
)
from verification.flags import Flag
from verification.models import Citation, Label, Review
from verification.review.flagging import flag_answer, set_holding

pytestmark = pytest.mark.any_model

QUEUE = "/admin/verification/review/"
WORKSHOP = "Customers who have to return a bicycle bring it to the workshop."


@pytest.fixture
def returns(owner):
    return owner.add(RETURNS, title="Refunds handbook")


def url_of(answer):
    return f"{QUEUE}{answer.reviews.latest('pk').pk}/change/"


def act(person, answer, action, **fields):
    version = answer.reviews.latest("pk").version
    return person.browser.post(url_of(answer), {"action": action, "version": version, **fields})


def api(person, answer):
    return person.get(f"answers/{answer.pk}").json()


def chat(person, answer):
    return person.browser.get(f"/conversations/{answer.message.conversation_id}").text


def all_that_is_read(person, answer):
    return (
        f"{api(person, answer)} {chat(person, answer)} {turns_of(person.viewer, answer.message.conversation)}"
    )


def test_only_a_doubtful_statement_is_flagged(returns, teammate):
    sure, declined = ask_with_confidence(teammate, 0.5), teammate.ask("Who painted Guernica?")
    assert (api(teammate, sure)["review"], declined["review"], declined["needs_review"]) == (
        None,
        None,
        False,
    )
    doubtful = api(teammate, ask_with_confidence(teammate, 0.49))
    assert (doubtful["status"], doubtful["needs_review"]) == ("answered", True)
    assert (doubtful["review"]["status"], doubtful["review"]["text"]) == ("pending", None)
    assert "45 days" in doubtful["text"] and "sent for review" in doubtful["notes"][-1]
    assert Review.unscoped.get().flags == ["low_confidence"]


def test_a_held_answer_shows_nothing_until_approved_and_its_draft_never(returns, owner, reviewer, teammate):
    owner.browser.post("/admin/verification/reviewpolicy/", {"flagged": "hold"})
    answer = ask_with_failed_draft(teammate)
    before = api(teammate, answer)
    assert (before["status"], before["claims"], before["citations"]) == ("held", [], [])
    for hidden in ("45 days", "Refunds handbook", "99 euros"):
        assert hidden not in all_that_is_read(teammate, answer)
        assert hidden in reviewer.browser.get(url_of(answer)).text

    assert act(reviewer, answer, "approve").status_code == 302
    after = api(teammate, answer)
    assert (after["text"], after["needs_review"]) == (before["text"], False)
    assert (after["review"]["status"], after["review"]["text"]) == ("approved", f"{RETURNS} [1]")
    assert [citation["quote"] for citation in after["review"]["citations"]] == [RETURNS]
    assert [claim["verdict"] for claim in after["review"]["claims"]] == ["supported"]
    assert (
        "45 days" in chat(teammate, answer)
        and "45 days" in turns_of(teammate.viewer, answer.message.conversation)[-1].text
    )
    assert "99 euros" not in all_that_is_read(teammate, answer)
    assert Label.unscoped.get().correct


def test_a_held_answer_that_is_rejected_stays_hidden(returns, owner, reviewer, teammate):
    set_holding(owner.viewer, True)
    answer = ask_with_confidence(teammate, 0.3)
    act(reviewer, answer, "reject", comment="Ask the <b>shop</b>.")
    assert "Ask the &lt;b&gt;shop" in chat(teammate, answer)
    assert flag_answer(answer, Flag.SENT_TO_STAFF).held
    assert "45 days" not in all_that_is_read(teammate, answer)


def test_an_edit_is_checked_before_it_is_saved_and_again_if_it_changes(returns, reviewer, teammate):
    answer, wrong = ask_with_confidence(teammate, 0.3), RETURNS.replace("45", "54")
    for shown in (
        act(reviewer, answer, "check", text=wrong),
        act(reviewer, answer, "edit", text=wrong, checked="Another text."),
    ):
        assert '<strong class="fault">54 days</strong>' in shown.text and "do not support all" in shown.text
        assert answer.reviews.get().is_open
    act(reviewer, answer, "edit", text=wrong, checked=wrong)
    assert answer.reviews.get().edited_text == wrong


def test_an_edit_appears_under_the_answer_and_a_bad_one_loses_nothing(returns, reviewer, teammate):
    answer = ask_with_confidence(teammate, 0.3)
    for text, why in [(" ", "Write the"), (answer.text, "unchanged"), ("A month [7]", "no source [7]")]:
        refused = act(reviewer, answer, "edit", text=text)
        assert refused.status_code == 400 and why in refused.text and f">{text}</textarea>" in refused.text
    for bad in ({"text": "a\0"}, {"text": "a" * 20_001}, {"text": "Fine.", "version": "x"}):
        assert act(reviewer, answer, "edit", **bad).status_code == 400

    act(reviewer, answer, "edit", text="Six weeks & three days. [1]")
    page, read = chat(teammate, answer), api(teammate, answer)
    assert page.index("45 days") < page.index("A reviewer wrote") < page.index("Six weeks &amp; three")
    assert (read["text"], read["review"]["text"]) == (answer.text, "Six weeks & three days. [1]")
    (case,) = map(json.loads, reviewer.browser.get(f"{QUEUE}cases/").getvalue().splitlines())
    assert (case["question"], case["sources"], case["answer"]) == (QUESTION, [RETURNS], answer.text)
    assert (case["label"], case["outcome"]) == ("unsupported", "edited")

    # Approving the reviewer's text later says nothing about Lastro's.
    assert flag_answer(answer, Flag.RATED_INCORRECT).text == "Six weeks & three days. [1]"
    assert api(teammate, answer)["review"]["status"] == "edited"
    act(reviewer, answer, "approve")
    assert not Label.unscoped.get().correct


@pytest.mark.real_models
def test_the_draft_is_marked_against_its_evidence(returns, owner, teammate):
    owner.add(WORKSHOP)
    page = owner.browser.get(url_of(ask_with_failed_draft(teammate)))
    draft = page.context["draft"]
    assert "".join(piece.text for piece in draft) == f"{RETURNS} [1] {INVENTED} [?]"
    assert [piece.claim["verdict"] == "supported" for piece in draft if piece.claim] == [True, False]
    (_, (evidence,), _), (consulted, _, _) = page.context["sources"]
    assert evidence.text == RETURNS and {"shown-0", "draft-0"} <= set(evidence.key.split())
    assert consulted.passage == WORKSHOP


def test_a_source_that_only_the_draft_saw_closes_the_review(returns, owner, reviewer):
    owner.add(WORKSHOP, groups=["board"])
    answer = ask_with_failed_draft(owner)
    assert reviewer.browser.get(url_of(answer)).status_code == 404
    assert QUESTION not in reviewer.browser.get(QUEUE).text and QUESTION in owner.browser.get(QUEUE).text
    owner.membership.groups.clear()
    assert owner.browser.get(url_of(answer)).status_code == 404


def test_a_source_that_closed_while_the_answer_was_held_is_not_released(owner, teammate):
    teammate.membership.groups.set(owner.membership.groups.all())
    teammate.viewer = teammate.membership.viewer()
    owner.add(RETURNS, groups=["board"])
    set_holding(owner.viewer, True)
    answer = ask_with_confidence(teammate, 0.3)
    teammate.membership.groups.clear()
    assert "may no longer read source [1]" in act(owner, answer, "approve").text
    assert api(teammate, answer)["review"]["status"] == "pending"


def test_deleting_a_document_scrubs_drafts_and_reviews(returns, owner, teammate):
    edited = ask_with_failed_draft(teammate)
    act(owner, edited, "edit", text="It is 45 days. [1]", comment="Yes, 45 days.")
    flag_answer(edited, Flag.RATED_INCORRECT, "Not 45 days?")
    set_holding(owner.viewer, True)
    held = ask_with_failed_draft(teammate)
    seen = held.reviews.get().version

    delete_document(owner.viewer, returns)
    kept = str([*Review.unscoped.values(), *Citation.unscoped.values(), api(teammate, edited)])
    assert "45 days" not in kept and "99 euros" not in kept
    assert act(owner, held, "edit", text="It is 45 days.", version=seen).status_code == 409
    assert owner.browser.get(f"{QUEUE}cases/").getvalue() == b""


def test_a_deleted_document_leaves_no_heading_or_note_and_the_others_stay(owner, teammate):
    deleted = owner.add(f"# Handbook\n\n## Secret terms\n\n{RETURNS}")
    owner.add(WORKSHOP)

    def quoting_both(_, gathered):
        hits = sorted((source.hit for source in gathered.passages), key=lambda hit: hit.chunk.pk)
        secret, other = (Source(hit, hit.chunk.text) for hit in hits)
        quoted = [paragraph(secret, RETURNS, label="Secret terms"), paragraph(other, WORKSHOP)]
        reply = compose(replace(gathered, quoted=quoted), Stopwatch())
        return replace(reply, notes=["Secret terms say 45 days."])

    answer = ask_changed(teammate, quoting_both)
    assert answer.text.startswith("Secret terms")
    delete_document(owner.viewer, deleted)
    read = api(teammate, answer)
    assert "Secret" not in all_that_is_read(teammate, answer) and read["notes"] == []
    assert [read["text"][claim["start"] : claim["end"]] for claim in read["claims"]] == [WORKSHOP]


def test_the_slower_reviewer_is_told_and_keeps_their_text(returns, owner, reviewer, teammate):
    answer = ask_with_confidence(teammate, 0.3)
    act(owner, answer, "approve")
    late = act(reviewer, answer, "edit", text="My careful wording.")
    assert late.status_code == 409
    assert "owner decided this item first" in late.text and "My careful wording." in late.text
