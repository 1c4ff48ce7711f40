import json
from io import StringIO

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

import inference
from assistant.documents import integrity, versions
from assistant.ingest import submit, text_upload
from assistant.tasks import sweep
from retrieval.documents import Declared
from retrieval.models import Chunk, Revision
from tests.support.fixtures import run_pending

pytestmark = pytest.mark.any_model

OLD, NEW = "A garantia é de 12 meses.", "A garantia é de 36 meses."


def texts(person):
    return [result["text"] for result in person.search("garantia")["results"]]


def test_an_upload_becomes_scored_chunks_with_a_history(owner, django_capture_on_commit_callbacks):
    file = SimpleUploadedFile("Garantia.MD", f"# Termos\n{OLD}".encode("cp1252"))
    form = {"file": file, "source_type": "Official", "channel": "intranet", "published_at": "2020-03-01"}
    with django_capture_on_commit_callbacks(execute=True):
        accepted = owner.api.post("/api/v1/documents", form)
        assert (accepted.status_code, accepted.json()["status"]) == (202, "queued")
        assert owner.get("status").json()["pending_jobs"] == 1
    route = f"documents/{accepted.json()['id']}"
    assert owner.get(route).json().items() >= {"status": "ready", "title": "Termos", "error": None}.items()
    (chunk,) = owner.get(f"{route}/chunks").json()["results"]
    assert chunk["trust_breakdown"]["source_authority"] == 0.95
    assert "intranet" in owner.get(f"chunks/{chunk['id']}").json()["explanation"]["source_authority"]
    (first,) = owner.get(f"chunks/{chunk['id']}/history").json()["results"]
    assert (first["old_score"], first["new_score"]) == (None, chunk["trust_score"])
    assert owner.get("status").json()["pending_jobs"] == 0
    assert integrity.problems() == []


def test_the_same_upload_changes_nothing(owner):
    before = owner.add(OLD, external_id="w").chunks.get()
    assert owner.add(OLD, external_id="w").chunks.get() == before


def test_the_old_version_answers_until_the_new_one_is_ready_and_if_it_fails(owner):
    owner.add(OLD, external_id="w")
    assert owner.add(SimpleUploadedFile("w.txt", b""), external_id="w").error == "The file is empty."
    document = submit(owner.viewer, text_upload(NEW), Declared(external_id="w"), queue=False)
    assert texts(owner) == [OLD]
    run_pending(document)
    assert (texts(owner), document.revisions.count()) == ([NEW], 1)


def test_an_older_revision_that_runs_late_does_not_come_back(owner):
    for text in (OLD, NEW):
        document = submit(owner.viewer, text_upload(text), Declared(external_id="w"), queue=False)
    for revision in document.revisions.order_by("-pk"):
        versions.process(revision.pk)
    assert texts(owner) == [NEW]


def test_a_new_version_that_names_no_groups_stays_closed(owner, teammate):
    owner.add(OLD, external_id="w", groups=["Board"])
    owner.add(NEW, external_id="w")
    assert (texts(owner), texts(teammate)) == ([NEW], [])


def test_a_member_cannot_replace_delete_or_dress_up_a_document(owner, teammate):
    document = owner.add(OLD, external_id="w")
    assert "external_id" in teammate.post("documents", text=NEW, external_id="w").json()
    assert "source_type" in teammate.post("documents", text=NEW, source_type="official").json()
    assert teammate.api.delete(f"/api/v1/documents/{document.pk}").status_code == 403
    assert teammate.add(NEW).chunks.get().trust_breakdown["source_authority"] == 0.5


def test_an_outage_loses_nothing_and_the_sweep_finishes_the_job(owner, monkeypatch):
    def down(*arguments):
        raise inference.InferenceError

    document = submit(owner.viewer, text_upload(OLD), Declared(), queue=False)
    with monkeypatch.context() as patch:
        patch.setattr(versions, "embed_chunks", down)
        for _ in range(versions.MOST_ATTEMPTS + 1):
            with pytest.raises(inference.InferenceError):
                run_pending(document)
    sweep()
    assert texts(owner) == [OLD]


def test_a_file_that_keeps_killing_the_worker_fails(owner):
    document = submit(owner.viewer, text_upload(OLD), Declared(), queue=False)
    document.revisions.update(attempts=versions.MOST_ATTEMPTS)
    run_pending(document)
    assert document.status == "failed"
    assert "stopped the worker" in document.error


def test_deleting_removes_the_file_the_chunks_and_the_quotation(owner, django_capture_on_commit_callbacks):
    document = owner.add(OLD)
    file_name = Revision.unscoped.get().file.name
    answer = owner.ask("De quantos meses é a garantia?")
    assert "12 meses" in answer["text"]
    with django_capture_on_commit_callbacks(execute=True):
        assert owner.api.delete(f"/api/v1/documents/{document.pk}").status_code == 204
    after = owner.get(f"answers/{answer['id']}")
    assert "12 meses" not in after.content.decode()
    assert len(after.json()["citations"]) == 1
    assert not Chunk.unscoped.exists()
    assert not default_storage.exists(file_name)


def test_doctor_notices_a_missing_vector_and_file(owner):
    document = owner.add(OLD)
    document.chunks.get().embeddings.all().delete()
    default_storage.delete(name := document.revisions.get().file.name)
    assert integrity.problems() == [
        "Chunks with no vector: 1",
        f"The file {name}, of document {document.pk}, is missing.",
    ]


def test_the_main_job_from_a_terminal(site, tmp_path):
    def run(*arguments):
        printed = StringIO()
        call_command(*arguments, "--site", str(site), stdout=printed)
        return printed.getvalue()

    (tmp_path / "garantia.txt").write_text(OLD)
    assert run("ingest", tmp_path).startswith("1 ready")
    assert "1 unchanged" in run("ingest", tmp_path)
    assert json.loads(run("search", "garantia", "--json"))["results"][0]["title"] == "garantia"
    assert run("ask", "De quantos meses é a garantia?").startswith(f"{OLD} [1]")
    with pytest.raises(CommandError, match="does not exist"):
        run("ingest", tmp_path / "missing")
