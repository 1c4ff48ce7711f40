import os
import shutil
from contextlib import suppress
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from assistant import processing
from assistant.ingestion import delete_document
from assistant.models import SyncSource
from assistant.tasks import sync_due_sources
from retrieval.models import Chunk, Document
from tests.dovecot import HOST, PASSWORD, USER, running_dovecot
from tests.mail_files import eml

pytestmark = pytest.mark.slow


@pytest.fixture
def run(site):
    def command(*arguments):
        printed = StringIO()
        try:
            call_command(*map(str, arguments), "--site", str(site), stdout=printed, stderr=printed)
        except CommandError as error:
            printed.write(f"Error: {error}")
        return printed.getvalue()

    return command


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs/rh").mkdir(parents=True)
    (tmp_path / "docs/a.txt").write_text("Alfa.")
    (tmp_path / "docs/rh/b.txt").write_text("Beta.")
    return tmp_path / "docs"


def texts():
    return sorted(Chunk.unscoped.filter(position=0).values_list("text", flat=True))


def test_ingest_tells_what_became_of_each_file_and_resumes(run, folder, tmp_path, monkeypatch):
    (folder / "empty.txt").touch()
    (folder / "photo.raw").write_text("x")
    (folder / "~$a.txt").write_text("x")
    (folder / os.fsdecode(b"m\xe9.eml")).write_bytes(
        eml("Gama.", attachments={"c.txt": b"Delta.", "d.zip": b"x"})
    )
    embed = processing.embed_chunks

    def interrupted(chunks, space):
        if chunks[0].text == "Delta.":
            raise KeyboardInterrupt
        return embed(chunks, space)

    with monkeypatch.context() as patch:
        patch.setattr(processing, "embed_chunks", interrupted)
        assert "Run it again" in run("ingest", folder)
    printed = run("ingest", folder)
    assert "empty.txt: The file is empty." in printed
    assert "2 ready, 2 unchanged, 1 failed, 2 skipped" in printed
    assert texts() == ["Alfa.", "Beta.", "Delta.", "Gama."]


def test_a_folder_is_followed_on_its_schedule(run, folder, tmp_path, owner):
    (tmp_path / "outside.txt").write_text("Segredo.")
    (folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    run("sync", "folder", "docs", folder, "--group", "Board")
    sync_due_sources()
    assert texts() == ["Alfa.", "Beta."]

    (folder / "a.txt").write_text("Gama.")
    (folder / "rh/b.txt").rename(folder / "c.txt")
    sync_due_sources()
    assert texts() == ["Alfa.", "Beta."]
    SyncSource.unscoped.update(tried_at="2020-01-01T00:00Z")
    sync_due_sources()
    assert texts() == ["Beta.", "Gama."]

    delete_document(owner.viewer, Document.unscoped.get(external_id="sync:docs/c.txt"))
    run("sync", "folder", "docs", folder, "--source-type", "official")
    assert "1 ready" in run("sync", "run")
    assert list(Document.unscoped.values_list("source_type", "groups")) == [("official", ["board"])]
    run("sync", "remove", "docs", "--delete-documents")
    assert texts() == []


def test_a_folder_that_is_gone_or_suddenly_empty_deletes_nothing(run, folder):
    run("sync", "folder", "docs", folder)
    run("sync", "run")
    shutil.rmtree(folder)
    assert "Unreachable" in run("sync", "run")
    folder.mkdir()
    assert "Error" in run("sync", "run")
    assert "vanished at once" in run("sync", "list")
    assert texts() == ["Alfa.", "Beta."]
    assert "2 deleted" in run("sync", "run", "docs", "--confirm-deletions")
    assert texts() == []


def test_losing_most_of_a_folder_waits_for_the_operator(run, folder):
    for number in range(11):
        (folder / f"rh/{number}.txt").touch()
    run("sync", "folder", "docs", folder)
    run("sync", "run")
    shutil.rmtree(folder / "rh")
    assert "12 of its 13 documents vanished" in run("sync", "run")
    assert texts() == ["Alfa.", "Beta."]


def test_a_mailbox_is_followed_on_a_real_server(run, tmp_path, settings):
    password, box = tmp_path / "password", "Políticas"
    password.write_text(f"{PASSWORD}\n")

    def synced(*options):
        account = ["--host", HOST, "--user", USER, "--password-file", password, "--mailbox", box]
        run("sync", "imap", "mail", *account, *options)
        return run("sync", "run")

    def refill(*bodies):
        with server.client() as client:
            with suppress(client.Error):
                client.delete_folder(box)
            client.create_folder(box)
            for body in bodies:
                client.append(box, eml(body))

    with running_dovecot() as server:
        trusting = ["--port", server.port, "--ca-file", server.certificate]
        refill("Alfa.", "Beta.")
        assert "certificate verify failed" in synced("--port", server.port)
        assert "2 ready" in synced(*trusting)
        documents = set(Document.unscoped.all())

        refill("Beta.", "Alfa.")  # under new numbers
        assert "2 unchanged, 0 failed, 0 deleted" in synced(*trusting)
        assert set(Document.unscoped.all()) == documents

        with server.client() as client:
            client.select_folder(box)
            assert client.search("UNSEEN") == [1, 2]
            client.delete_messages([1])
            client.append(box, eml("Gama."))
            client.append(box, eml("Enorme. " * 1000))
        settings.LASTRO_MAX_FILE_BYTES = 5000
        assert "over the limit" in synced("--starttls", "--port", server.clear_port, *trusting[2:])
        assert texts() == ["Alfa.", "Gama."]

        refill()
        assert "vanished at once" in synced(*trusting)
        password.write_text("wrong")
        assert "refused the user or the password" in run("sync", "run")
    assert "Unreachable" in run("sync", "run")
    assert texts() == ["Alfa.", "Gama."]
    assert PASSWORD not in str(SyncSource.unscoped.values().get())
