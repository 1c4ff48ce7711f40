import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from retrieval.models import Document
from tenancy.models import AuditEntry
from tests.support.fixtures import run_pending

pytestmark = pytest.mark.any_model

DOCUMENTS = "/admin/retrieval/document/"


def test_an_uploader_outside_the_groups_sees_the_record_and_not_the_text(owner, reviewer, site):
    sent = {"site": site.pk, "text": "The code is jasper.", "title": "Vault", "published_at": "2026-03-01"}
    reviewer.browser.post(f"{DOCUMENTS}add/", sent | {"groups": [owner.membership.groups.get().pk]})
    document = Document.unscoped.get()
    run_pending(document)

    assert (document.status, document.groups, document.published_at.month) == ("ready", ["board"], 3)
    assert "jasper" in owner.browser.get("/admin/retrieval/chunk/").text
    assert "jasper" not in reviewer.browser.get("/admin/retrieval/chunk/").text
    assert "Vault" in reviewer.browser.get(f"{DOCUMENTS}{document.pk}/change/").text


def test_a_file_that_fails_shows_why(owner, site):
    owner.browser.post(f"{DOCUMENTS}add/", {"site": site.pk, "file": SimpleUploadedFile("a.txt", b" \n ")})
    run_pending(Document.unscoped.get())
    assert "The file has no text." in owner.browser.get(DOCUMENTS).text


def test_bad_input_keeps_what_was_typed(owner, site, settings):
    assert "one of the two" in owner.browser.post(f"{DOCUMENTS}add/", {"site": site.pk}).text
    settings.LASTRO_MAX_FILE_BYTES = 5
    page = owner.browser.post(f"{DOCUMENTS}add/", {"site": site.pk, "text": "Six or more"}).text
    assert "over the limit" in page and "Six or more" in page


def test_deleting_several_goes_through_the_audited_flow(owner, outsider):
    ours, theirs = owner.add("Ours."), outsider.add("Theirs.")
    chosen = {"action": "delete_selected", "_selected_action": [ours.pk, theirs.pk], "post": "yes"}
    owner.browser.post(DOCUMENTS, chosen)
    assert list(Document.unscoped.all()) == [theirs]
    assert AuditEntry.unscoped.filter(action="document_deleted").count() == 1
