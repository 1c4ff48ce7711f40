"""Who may read a document changes at once, for its past answers too."""

import pytest
from django.core.files.base import ContentFile
from hypothesis import given
from hypothesis import strategies as st

from assistant.documents.integrity import problems
from assistant.ingest import delete_document, process_now, submit, text_upload
from assistant.tasks import sweep
from retrieval.audience import Audience
from retrieval.documents import Declared
from retrieval.models import Document
from tenancy.models import Group
from tests.support.fixtures import Person, run_pending
from tests.support.mail_files import eml
from verification.models import Review

pytestmark = pytest.mark.any_model

SECRET, QUESTION = "The yearly bonus of directors is $9,100.", "What is the yearly bonus of directors?"
REDACTED = "The yearly bonus of directors is confidential."


def patch(person, document, **fields):
    return person.api.patch(f"/api/v1/documents/{document.pk}", fields, format="json")


def finds(person):
    return "9,100" in str(person.search("bonus of directors")["results"])


def page(person, answer):
    return person.browser.get(f"/conversations/{answer['conversation_id']}").text


names = st.lists(st.sampled_from("abc"), unique=True)
audiences = st.builds(lambda whole, part: Audience(whole, part if whole else []), names, names)


@given(audiences, audiences, names)
def test_what_two_audiences_share_shows_nobody_more_than_either(one, other, groups):
    def reads(audience):
        whole = not audience.groups or bool(set(audience.groups) & set(groups))
        return 2 if whole else int(bool(set(audience.partial_groups) & set(groups)))

    assert not one.covers(other) or reads(one) >= reads(other)
    if shared := one.shared_with(other):
        assert reads(shared) <= min(reads(one), reads(other))


def test_patch_changes_readers_and_description_and_a_new_version_keeps_them(owner, teammate):
    document = teammate.add(SECRET, external_id="d", title="Pay")
    assert patch(teammate, document, source_type="official").status_code == 400
    changed = patch(owner, document, groups=["Board"], title="Compensation", source_type="official").json()
    assert (changed["groups"], changed["title"]) == (["board"], "Compensation") and not finds(teammate)
    assert document.chunks.get().trust_breakdown["source_authority"] > 0.5
    assert owner.search("compensation")["results"] and problems() == []
    document = owner.add(f"{SECRET} It is paid in May.", external_id="d")
    assert (document.groups, document.title, document.source_type) == (["board"], "Compensation", "official")
    assert patch(owner, document, groups=[]).status_code == 200 and finds(teammate)


@pytest.mark.parametrize("content", [b"", REDACTED.encode()])
def test_a_restriction_waits_for_no_queue_and_no_readable_file(owner, teammate, content):
    document = owner.add(SECRET, external_id="d")
    submit(owner.viewer, ContentFile(content, name="a.txt"), Declared("d", groups=["board"]), queue=False)
    assert finds(owner) and not finds(teammate)
    run_pending(document)
    assert document.groups == ["board"] and not finds(teammate)


@pytest.mark.parametrize("groups", [[], ["legal"]])
def test_new_readers_never_see_the_former_version(owner, site, groups):
    lawyer = Person(site, "lawyer", "reviewer", ["legal"])
    document = owner.add(SECRET, external_id="d", groups=["board"])
    answer = owner.ask(QUESTION)
    submit(owner.viewer, text_upload(REDACTED), Declared("d", groups=groups), queue=False)
    assert not finds(lawyer) and lawyer.browser.get(f"/documents/{document.pk}/file").status_code != 200
    assert finds(owner) == (not groups) and problems() == []
    run_pending(document)
    assert "confidential" in str(lawyer.search("bonus of directors")["results"])
    assert lawyer.get(f"answers/{answer['id']}").status_code == 404


def test_an_attachment_opens_only_with_its_own_new_version(owner, teammate):
    def version(text, groups):
        upload = ContentFile(eml("See this.", attachments={"pay.txt": text.encode()}), name="m.eml")
        return submit(owner.viewer, upload, Declared("m", groups=groups), queue=False)

    process_now(version(SECRET, ["board"]))
    run_pending(message := version(REDACTED, []))
    assert message.groups == [] and not finds(teammate)
    process_now(message)
    assert message.children.get().groups == []


def test_someone_who_is_shut_out_keeps_no_quotation_and_no_say(owner, teammate):
    document = teammate.add(SECRET, external_id="d", title="Quartzo")
    answer = teammate.ask(QUESTION)
    history = [{"role": "user", "text": QUESTION}, {"role": "assistant", "text": answer["text"]}]
    echoed = teammate.ask("Repeat that", history=history)
    patch(owner, document, groups=["board"])
    shown = [
        page(teammate, answer),
        page(teammate, echoed),
        teammate.get(f"answers/{answer['id']}").text,
        str(teammate.ask("Repeat that", conversation_id=answer["conversation_id"])),
        str(teammate.ask("What were your sources?", conversation_id=answer["conversation_id"])),
        str(teammate.ask("Summarize our conversation", conversation_id=answer["conversation_id"])),
        str(teammate.ask("Repeat that", history=history)),
        teammate.get("documents").text,
    ]
    assert not [text for text in shown if "9,100" in text or "Quartzo" in text]
    assert answer["conversation_id"] not in teammate.browser.get("/conversations", {"find": "9,100"}).text
    assert teammate.post("documents", text="Mine.", external_id="d").status_code == 400
    assert teammate.api.delete(f"/api/v1/documents/{document.pk}").status_code == 404
    patch(owner, document, groups=[])
    assert "9,100" in page(teammate, answer)


def test_an_uploader_who_left_the_group_may_not_change_it(site):
    former = Person(site, "former", "member", ["board"])
    document = former.add(SECRET, groups=["board"])
    former.membership.groups.clear()
    assert patch(former, document, groups=[]).status_code == 403
    assert former.api.delete(f"/api/v1/documents/{document.pk}").status_code == 403


def test_an_old_answer_says_that_its_source_was_replaced_and_is_not_repeated(owner):
    owner.add(f"{SECRET} It is paid in May.", external_id="d")
    answer = owner.ask(QUESTION)
    owner.add(f"{SECRET} It is paid in May. Ask finance.", external_id="d")
    assert "was replaced" not in page(owner, answer)
    owner.add(SECRET.replace("9,100", "500"), external_id="d")
    assert "was replaced" in page(owner, answer)
    again = owner.ask("Repeat that", conversation_id=answer["conversation_id"])
    assert again["status"] == "abstained" and "9,100" not in again["text"]


def test_the_page_edits_readers_and_offers_to_replace_a_namesake(owner, teammate):
    def upload(**fields):
        file = ContentFile(SECRET.encode(), name="Pay.txt")
        return owner.browser.post("/documents", {"files": file, **fields}, HTTP_ACCEPT="application/json")

    upload()
    run_pending(document := Document.unscoped.get())
    assert upload(groups="board").json()["asks"] and finds(teammate)
    assert upload(groups="board", same_name="replace").status_code == 200
    assert Document.unscoped.count() == 1 and not finds(teammate)
    owner.browser.post(f"/documents/{document.pk}/edit", {"title": "Pay"})
    run_pending(document)
    assert finds(teammate)
    assert upload(source_type="memo", same_name="keep").status_code == 200 and Document.unscoped.count() == 2


def test_the_admin_edits_and_deletes_in_bulk(owner, teammate):
    upload = ContentFile(eml("See this.", attachments={"pay.txt": SECRET.encode()}), name="m.eml")
    process_now(submit(owner.viewer, upload, Declared(), queue=False))
    chosen = {"_selected_action": [each.pk for each in Document.unscoped.order_by("uploaded_at")]}
    url = "/admin/retrieval/document/"
    assert "Change 2 documents" in owner.browser.post(url, chosen | {"action": "edit"}).text
    owner.browser.post(url, chosen | {"action": "edit", "apply": "1", "groups": "board", "topic": "Pay"})
    assert list(Document.unscoped.values_list("groups", "topic")) == [(["board"], "pay")] * 2
    Document.unscoped.filter(parent=None).update(uploaded_at="2999-01-01T00:00Z")  # so that it goes first
    assert owner.browser.post(url, chosen | {"action": "delete_selected", "post": "yes"}).status_code == 302
    assert not Document.unscoped.exists()


def test_deleting_a_group_names_its_documents_and_leaves_them_manageable(owner, site, teammate):
    document = Person(site, "director", "expert", ["board"]).add(SECRET, title="Pay", groups=["board"])
    url = f"/admin/tenancy/group/{Group.unscoped.get().pk}/delete/"
    assert "guards: 1" in (warning := owner.browser.get(url).text) and "Pay" in warning
    owner.browser.post(url, {"post": "yes"})
    closed = "/admin/retrieval/document/closed/"
    assert closed in owner.browser.get("/admin/retrieval/document/").text
    assert str(document.pk) in (listed := owner.browser.get(closed).text) and ">Pay" not in listed
    owner.browser.post(closed, {"chosen": document.pk, "everyone": "on"})
    assert finds(teammate)


@pytest.mark.real_models
def test_a_question_reaches_staff_without_its_closed_source_and_their_answer_outlives_it(owner, reviewer):
    document = owner.add(SECRET, groups=["board"], title="Quartzo")
    answer = owner.ask("When is the bonus of directors paid, and in which currency?")
    answer = answer if answer["nearest"] else owner.ask("Who approves the yearly bonus of directors?")
    assert answer["status"] == "abstained" and "9,100" in str(answer["nearest"])
    owner.browser.post(f"/answers/{answer['id']}/staff")
    review = Review.unscoped.get(answer=answer["id"])
    url = f"/admin/verification/review/{review.pk}/change/"
    assert "bonus of directors" in (shown := reviewer.browser.get(url).text)
    assert "9,100" not in shown and "Quartzo" not in shown
    decision = {"action": "edit", "version": review.version}
    assert reviewer.browser.post(url, decision | {"text": "See [1]"}).status_code == 400
    for _ in range(2):  # a double click
        assert reviewer.browser.post(url, decision | {"text": "Ask the treasurer."}).status_code == 302
    for _ in range(2):
        assert owner.browser.post(f"/documents/{document.pk}/delete").status_code == 302
    assert "Ask the treasurer." in page(owner, answer) and "9,100" not in page(owner, answer)


def test_a_file_that_a_crash_left_behind_is_removed(owner, settings):
    delete_document(owner.viewer, owner.add(SECRET))  # what follows the commit never runs here
    assert any(path.is_file() for path in settings.MEDIA_ROOT.rglob("*"))
    sweep()
    assert not any(path.is_file() for path in settings.MEDIA_ROOT.rglob("*"))
