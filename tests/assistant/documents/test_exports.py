"""Wikis and chats from upload to answer, and files that an earlier release read."""

from datetime import date

import pytest
from django.core.files.base import ContentFile

from assistant.documents import integrity
from assistant.ingest import edit_document, process_now, submit
from assistant.tasks import read_stored_files
from retrieval.documents import Declared
from retrieval.models import Document, Revision
from retrieval.readers import READERS
from retrieval.readers.base import Block, Reading
from tests.support.mail_files import eml, mbox
from tests.support.office_files import zip_file
from trust.feedback import give_signal

pytestmark = pytest.mark.any_model

PAGE = b"---\ntitle: Parking\ndate: 2025-02-03\ndraft: true\n---\n\nA bay costs <del>$40</del> $55 a month."


def add(person, name, data, **declared):
    document = submit(person.viewer, ContentFile(data, name=name), Declared(**declared), queue=False)
    process_now(document)
    document.refresh_from_db()
    return document


def test_each_page_of_a_wiki_is_a_document_for_the_same_readers(owner, teammate):
    pages = {
        "Wiki/p1.md": PAGE,
        f"Wiki/Old/Lockers {'3f' * 16}.md": b"Lockers are free.",
        "Wiki/broken.docx": b"PK\x03\x04",
    }
    wiki = add(owner, "wiki.zip", zip_file(pages), groups=["board"])
    assert set(wiki.children.values_list("title", "kind", "status")) == {
        ("Parking", "draft", "ready"),
        ("Lockers", "archived", "ready"),
        ("broken", "", "failed"),
    }
    page = wiki.children.get(title="Parking")
    assert (page.published_at.date(), page.chunks.get().text) == (
        date(2025, 2, 3),
        "A bay costs $55 a month.",
    )
    assert owner.search("bay costs")["results"] and not teammate.search("bay costs")["results"]


def test_the_archives_of_one_upload_share_the_limit(owner, settings):
    settings.LASTRO_MAX_ARCHIVE_FILES = 3
    packed = zip_file({"a.txt": b"One.", "b.txt": b"Two."})
    add(
        owner, "box.mbox", mbox(*(eml(text, attachments={"a.zip": packed}) for text in ("First.", "Second.")))
    )
    archives = Document.unscoped.filter(part="a.zip")
    assert sorted(archives.values_list("status", flat=True)) == ["failed", "ready"]
    assert "LASTRO_MAX_ARCHIVE_FILES" in archives.get(status="failed").error


def test_a_chat_is_scored_as_one_and_dated_by_its_last_message(owner):
    chat = b"13/02/2025 09:00 - Ana: Is the gate open?\n20/02/2025 09:05 - Rui: The gate opens at 6."
    document, memo = add(owner, "a.txt", chat), add(owner, "b.txt", chat, source_type="memo")
    assert (document.source_type, document.published_at.date()) == ("chat", date(2025, 2, 20))
    assert document.chunks.first().trust_score < memo.chunks.first().trust_score


def test_a_stored_file_is_read_again_and_keeps_what_people_decided(owner, monkeypatch):
    page = b"# Bays\n\nA bay costs <del>$40</del> $55.\n\n# Gate\n\nThe gate opens at 6."
    as_before = [Block("Bays", "heading", level=1), Block("A bay costs <del>$40</del> $55.")]
    as_before += [Block("Gate", "heading", level=1), Block("The gate opens at 6.")]
    with monkeypatch.context() as earlier:
        earlier.setitem(READERS, ".md", lambda data: Reading(as_before))
        earlier.delitem(READERS, ".rtf")
        document = add(owner, "a.md", page)
        message = add(owner, "a.eml", eml(attachments={"a.rtf": rb"{\rtf1 Badges cost $9.}"}))
    give_signal(owner.viewer, gate := document.chunks.get(text__contains="gate"), "validation")
    edit_document(owner.viewer, document, title="Parking", groups=["board"])
    Revision.unscoped.update(reading_version=1)
    read_stored_files()
    document.refresh_from_db()
    assert (document.title, document.groups) == ("Parking", ["board"])
    assert "$40" not in document.chunks.get(text__contains="$55").text
    assert document.chunks.get(pk=gate.pk).signals.count() == 1
    process_now(attachment := message.children.get())
    assert attachment.chunks.get().text == "Badges cost $9." and integrity.problems() == []
