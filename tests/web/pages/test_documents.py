import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from assistant.ingest import submit, text_upload
from retrieval.documents import Declared
from retrieval.models import Document
from tests.support.fixtures import Person, run_pending
from trust.feedback import give_signal

pytestmark = pytest.mark.any_model

HOURS, PRICES = "# Hours\nThe gate opens at six.", "# Prices\nA ticket costs 12 euros."


def file(name, text):
    return SimpleUploadedFile(name, text.encode())


@pytest.fixture
def worked(django_capture_on_commit_callbacks):
    """Within it, queued work is done."""
    return lambda: django_capture_on_commit_callbacks(execute=True)


def test_each_file_of_an_upload_has_its_own_outcome(owner, teammate, settings, worked):
    settings.LASTRO_MAX_FILE_BYTES = 100
    files = [file("<b>gate.txt", "It opens at six."), file("empty.txt", ""), file("large.txt", "x" * 101)]
    with worked():
        refused = owner.browser.post(
            "/documents", {"files": files, "groups": ["board"], "source_type": "memo"}
        )
    assert refused.status_code == 400 and "over the limit" in refused.text
    page = owner.browser.get("/documents").text
    assert "&lt;b&gt;gate" in page and "The file is empty." in page and "2 documents" in page
    assert "gate" not in owner.browser.get("/documents?status=failed").text
    assert "no documents" in teammate.browser.get("/documents").text


def test_a_file_sent_twice_is_one_document_and_a_namesake_replaces_nothing(teammate):
    def send(text, **form):
        form["files"] = file("a.txt", text)
        return teammate.browser.post("/documents", form, headers={"Accept": "application/json"}).json()[
            "text"
        ]

    assert [send("One."), send("One.")] == ["Received", "Already here"]
    assert "Replace it, or keep both?" in send("Two.") and send("Two.", same_name="keep") == "Received"
    assert "Only experts" in send("Three.", source_type="official", same_name="keep")
    assert Document.unscoped.count() == 2


def test_titles_are_found_as_they_are_shown(owner, site):
    owner.add("Texto.", title="Licitação 7731", groups=["board"], partial_groups=["interns"])
    intern = Person(site, "intern", "member", ["interns"])

    def finds(person, words):
        return "1 document" in person.browser.get("/documents", {"q": words}).text

    assert finds(owner, "7731 LICITACAO") and finds(intern, "licitacao") and not finds(intern, "7731")
    assert owner.browser.get("/documents", {"q": "\0", "page": "x"}).status_code == 400


@pytest.mark.parametrize("way", ["page", "admin", "api"])
def test_a_failed_file_is_read_again_once_its_limit_is_raised(owner, settings, worked, way):
    settings.LASTRO_MAX_ROWS = 1
    document = owner.add(file("a.csv", "item,price\ntea,3\ncoffee,4\n"))
    assert document.status == "failed"
    settings.LASTRO_MAX_ROWS = 10
    with worked():
        if way == "api":
            assert owner.post(f"documents/{document.pk}/retry").json()["status"] == "queued"
        elif way == "page":
            owner.browser.post(f"/documents/{document.pk}/retry")
        else:
            chosen = {"action": "retry", "_selected_action": [document.pk]}
            owner.browser.post("/admin/retrieval/document/", chosen)
    document.refresh_from_db()
    assert (document.status, document.error, document.revisions.get().progress > 90) == ("ready", "", True)


def test_a_new_version_keeps_readers_origin_and_feedback(owner, worked):
    document = owner.add(f"{HOURS}\n{PRICES}", groups=["board"], source_type="official")
    hours = document.chunks.first()
    give_signal(owner.viewer, hours, "validation")

    def replace_with(text):
        with worked():
            owner.browser.post(f"/documents/{document.pk}/versions", {"file": file("v2.md", text)})
        return owner.browser.get(f"/documents/{document.pk}").text

    page = replace_with("")
    assert "12 euros" in page and "The file is empty." in page and "earlier version still answers" in page
    page = replace_with(f"{PRICES.replace('12', '15')}\n{HOURS}")
    assert "15 euros" in page and "12 euros" not in page
    document.refresh_from_db()
    assert (document.groups, document.source_type) == (["board"], "official")
    assert document.chunks.last() == hours and hours.signals.count() == 1


def test_a_document_that_never_answered_takes_the_readers_of_its_next_upload(owner, teammate):
    run_pending(submit(owner.viewer, file("Open.txt", ""), Declared(external_id="d"), queue=False))
    submit(owner.viewer, text_upload(HOURS), Declared(external_id="d", groups=["board"]), queue=False)
    assert teammate.get("documents").json()["count"] == 0
