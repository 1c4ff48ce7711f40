"""Background work goes in slices, in turn by site, and keeps its progress."""

from contextlib import suppress
from types import SimpleNamespace

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

import inference
from assistant import tasks
from assistant.documents import integrity, links, prepared, stops, turns, versions
from assistant.ingest import submit
from inference import client
from retrieval import lines, readers
from retrieval.documents import Declared
from retrieval.models import Document, Revision
from tests.support.fixtures import run_pending
from tests.support.mail_files import eml, mbox
from trust.changes import note_change
from trust.models import ChangedInput, PendingLink

pytestmark = pytest.mark.any_model

LINE = "The gate opens at six."
ONE_BY_ONE = versions.Pace(1)


class Killed(BaseException):
    """Stands for the death of the process: nothing handles it."""


@pytest.fixture(autouse=True)
def _one_turn_a_task(monkeypatch):
    monkeypatch.setattr(turns, "TASK_SECONDS", 0)
    monkeypatch.setattr(turns, "_SMALL_FILES_SECONDS", 0)
    monkeypatch.setattr(turns, "LARGE_SLICES", ONE_BY_ONE)
    monkeypatch.setattr(turns, "SMALL_SLICES", versions.Pace(1, heaviest=20))
    monkeypatch.setattr(versions, "_STORING_PER_READING", 0)
    monkeypatch.setattr(lines, "_LARGEST_SMALL_FILE", 2000)


@pytest.fixture
def work(monkeypatch):
    """The files that are read and the chunks that are embedded."""
    done, read, embed = SimpleNamespace(read=[], embedded=[]), readers.read, versions.embed_chunks
    monkeypatch.setattr(readers, "read", lambda name, data: done.read.append(name) or read(name, data))
    monkeypatch.setattr(
        versions, "embed_chunks", lambda chunks, space: done.embedded.extend(chunks) or embed(chunks, space)
    )
    return done


def manual(sections, padding=0):
    text = "".join(f"# Pump {n}\n\nPump {n} is serviced in week {n}.\n\n" for n in range(sections))
    return text + "\n" * padding


def send(person, content, name="a.md", **declared):
    file = ContentFile(content.encode() if isinstance(content, str) else content, name=name)
    return submit(person.viewer, file, Declared(**declared), queue=False)


def turns_until_ready(document, task):
    for taken in range(1, 30):
        task()
        if Document.unscoped.get(pk=document.pk).status == "ready":
            return taken
    raise AssertionError("It never became ready.")


def one_slice(document):
    versions.process(document.revisions.latest("pk").pk, ONE_BY_ONE)


def test_a_small_upload_does_not_wait_for_another_sites_many(owner, outsider):
    for number in range(6):
        send(outsider, f"Locker {number} is blue.")
    turns.ingest_small_files()
    assert turns_until_ready(send(owner, LINE), turns.ingest_small_files) == 1


def test_a_small_upload_waits_for_no_mailbox_and_no_large_file_even_of_its_own_site(owner, work):
    send(owner, manual(3, padding=2000), "large.md")
    messages = [eml(f"Locker {number} is blue.") for number in range(4)]
    run_pending(send(owner, mbox(*messages), "a.mbox"))
    turns.ingest_small_files()
    assert turns_until_ready(send(owner, LINE), turns.ingest_small_files) == 1
    assert "large.md" not in work.read


def test_a_small_file_that_holds_much_is_left_to_the_other_worker(owner, work):
    document = send(owner, manual(21))
    assert turns.ingest_small_files() and not turns.ingest_small_files()
    assert not work.embedded
    turns.do_long_work()
    assert (document.chunks.count(), document.revisions.get().attempts) == (1, 0)


def test_large_files_take_turns_and_each_is_read_once(owner, outsider, work):
    huge = send(outsider, manual(9, padding=20_000), "huge.md")
    turns.do_long_work()
    others = send(owner, manual(2, padding=2000), "other.md")
    assert turns_until_ready(others, turns.do_long_work) == 3
    own = send(outsider, manual(2, padding=2000), "own.md")
    assert turns_until_ready(own, turns.do_long_work) == 3
    turns_until_ready(huge, turns.do_long_work)
    assert (work.read, len(work.embedded)) == (["huge.md", "other.md", "own.md"], 13)


def test_a_sites_ingestion_does_not_stop_anothers_links(owner, outsider):
    owner.add(LINE), outsider.add(LINE)
    send(outsider, manual(3, padding=2000))
    turns.do_long_work()
    assert [each.site_id for each in PendingLink.unscoped.all()] == [outsider.site.pk]


def test_a_file_that_cannot_be_read_just_now_holds_up_no_other(owner, monkeypatch):
    def read(name, data, read=readers.read):
        if name == "away.md":
            raise OSError
        return read(name, data)

    monkeypatch.setattr(readers, "read", read)
    away = send(owner, LINE, "away.md")
    assert turns_until_ready(send(owner, LINE), turns.ingest_small_files) == 1
    assert away.revisions.values_list("status", "attempts").get() == ("processing", 0)


def test_a_file_that_advances_outlives_any_number_of_kills_and_nothing_is_embedded_twice(
    owner, work, monkeypatch
):
    def store_and_die(*arguments, store=versions._store):
        store(*arguments)
        raise Killed

    count = versions.MOST_ATTEMPTS + 2
    document = send(owner, manual(count))
    with monkeypatch.context() as patch:
        patch.setattr(versions, "_store", store_and_die)
        for _ in range(count):
            with pytest.raises(Killed):
                one_slice(document)
    run_pending(document)
    assert (document.status, len(work.embedded), integrity.problems()) == ("ready", count, [])
    assert list(document.chunks.values_list("position", flat=True)) == list(range(count))


@pytest.mark.parametrize(("is_orderly", "status"), [(True, "ready"), (False, "failed")])
def test_only_a_crash_counts_against_a_file(owner, monkeypatch, is_orderly, status):
    def read(name, data):
        if is_orderly:
            stops.ask_to_stop()
        raise Killed

    document = send(owner, LINE)
    for _ in range(versions.MOST_ATTEMPTS):
        with monkeypatch.context() as patch, suppress(Killed):
            patch.setattr(readers, "read", read)
            patch.setattr(stops, "_asked", False)
            tasks.process_revision(0)
    run_pending(document)
    assert document.status == status


def test_an_orderly_stop_does_not_count_against_a_chunks_links(owner, monkeypatch):
    owner.add(LINE)
    monkeypatch.setattr(stops, "_asked", False)
    monkeypatch.setattr("trust.links.upkeep.neighbours", stops.ask_to_stop)
    tasks.take_turns()
    assert PendingLink.unscoped.get().attempts == 0


def test_a_kept_half_is_dropped_if_the_file_now_reads_otherwise(owner, monkeypatch):
    document = send(owner, manual(2))
    one_slice(document)
    prepared.take_kept(document.revisions.get())
    read = readers.read
    monkeypatch.setattr(readers, "read", lambda name, data: read(name, data.replace(b"week", b"year")))
    run_pending(document)
    assert [chunk.text.count("year") for chunk in document.chunks.all()] == [1, 1]


def test_a_version_sent_halfway_through_another_replaces_it_whole(owner):
    one_slice(send(owner, manual(3, padding=2000), external_id="m"))
    document = send(owner, manual(2).replace("week", "year"), external_id="m")
    turns_until_ready(document, turns.do_long_work)
    assert [chunk.text.count("year") for chunk in document.chunks.all()] == [1, 1]


def test_a_change_of_the_directory_between_slices_is_followed(owner):
    document = send(owner, manual(2))
    one_slice(document)
    note_change(owner.site.organization_id, ChangedInput.Kind.DIRECTORY)
    ChangedInput.unscoped.all().delete()
    one_slice(document)
    assert ChangedInput.unscoped.exists()


def test_stored_files_are_read_again_in_turn_by_site(owner, outsider, work):
    outsider.add(LINE), outsider.add(LINE), owner.add(LINE)
    Revision.unscoped.update(reading_version=0)
    turns.read_stored_files(), turns.read_stored_files()
    assert [each.site_id for each in versions.read_earlier()] == [outsider.site.pk]


def test_the_models_work_for_the_documents_organization(owner, monkeypatch):
    owner.add("The gate opens at seven.")
    tenants, run = [], client.run
    monkeypatch.setattr(client, "run", lambda *given: tenants.append(client._tenant.get()) or run(*given))
    owner.add(LINE)
    ingesting = len(tenants)
    monkeypatch.setattr("trust.links.upkeep.find_links", lambda *_: inference.embed([LINE])[:0])
    links.link_now(owner.site.pk)
    assert 0 < ingesting < len(tenants) and set(tenants) == {str(owner.site.organization_id)}


def test_a_new_one_line_document_takes_few_queries(owner):
    owner.add(LINE)
    revision = send(owner, "Lockers are blue.").revisions.get()
    with CaptureQueriesContext(connection) as queries:
        versions.process(revision.pk)
    assert len(queries) <= 55
