import errno
import os

import pytest
from django.db import connection, transaction
from kombu.exceptions import OperationalError

from assistant.ingest import submit, text_upload
from assistant.tasks import process_revision
from retrieval.documents import Declared
from retrieval.models import Document
from tests.support.fixtures import run_pending

TEXT = "The gate opens at six."


def failing_with(code, only=""):
    """PostgreSQL itself raises the error, in place of each statement that holds `only`."""

    def wrapper(execute, sql, parameters, many, context):
        if only not in sql or "SAVEPOINT" in sql:
            return execute(sql, parameters, many, context)
        with transaction.atomic():
            return execute(f"DO $$ BEGIN RAISE SQLSTATE '{code}'; END $$", None, many, context)

    return connection.execute_wrapper(wrapper)


def assert_nothing_was_kept(response, settings):
    assert response.status_code == 507
    assert "disk is full" in response.json()["detail"]
    assert response["Retry-After"]
    assert not Document.unscoped.exists()
    assert not list(settings.MEDIA_ROOT.glob("*/*"))


def test_uploads_are_refused_before_the_disk_is_full(owner, settings):
    settings.LASTRO_RESERVED_BYTES = 2**62
    assert_nothing_was_kept(owner.post("documents", text=TEXT), settings)
    assert owner.get("status").status_code == 200


def test_a_write_that_fails_leaves_no_part_of_the_file(owner, settings, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert_nothing_was_kept(owner.post("documents", text=TEXT), settings)


def test_a_full_database_says_so(owner, settings):
    with failing_with("53100", only='INSERT INTO "retrieval_document"'):
        response = owner.post("documents", text=TEXT)
    assert_nothing_was_kept(response, settings)


def test_what_was_accepted_waits_for_room(owner, settings):
    revision = submit(owner.viewer, text_upload(TEXT), Declared(), queue=False).revisions.get()
    settings.LASTRO_RESERVED_BYTES = 2**62
    process_revision(revision.pk)
    assert Document.unscoped.get().status == "queued"
    settings.LASTRO_RESERVED_BYTES = 0
    process_revision(revision.pk)
    assert Document.unscoped.get().status == "ready"


def test_a_document_whose_file_is_gone_fails_instead_of_waiting_for_ever(owner):
    document = submit(owner.viewer, text_upload(TEXT), Declared(), queue=False)
    stored = document.revisions.get().file
    stored.storage.delete(stored.name)
    run_pending(document)
    assert (document.status, "missing" in document.error) == ("failed", True)


def test_an_upload_is_accepted_without_the_broker(owner, monkeypatch, django_capture_on_commit_callbacks):
    def lost(*arguments):
        raise OperationalError

    monkeypatch.setattr(process_revision, "delay", lost)
    with django_capture_on_commit_callbacks(execute=True):
        assert owner.post("documents", text=TEXT).status_code == 202
    assert owner.get("status").json()["pending_jobs"] == 1


@pytest.mark.parametrize("path", ["/healthz", "/api/v1/status", "/v1/models", "/", "/admin/"])
def test_a_lost_database_is_a_503(owner, path):
    client = owner.browser if path in ("/", "/admin/") else owner.api
    client.raise_request_exception = False
    with failing_with("57P01"):
        response = client.get(path)
    assert (response.status_code, response["Retry-After"]) == (503, "10")
    assert "The database is not available" in response.text
