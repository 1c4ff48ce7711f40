"""One real `serve`, whose processes are killed while it ingests, and which is then backed up and restored."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psutil
import psycopg
import pytest
from django.conf import settings

from assistant.documents.versions import MOST_ATTEMPTS
from config.runtime.postgres import EmbeddedPostgres
from tests.support.installation import Installation, eventually
from tests.support.model_process import model_socket

pytestmark = pytest.mark.slow

HELD = "The crate in the yard holds nine pumps."
FREE = "The gate opens at six."
# Stops the worker in the middle of storing HELD, for as long as a test has the lock.
TRAP = """
CREATE FUNCTION trap() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(7); RETURN NULL; END';
CREATE TRIGGER trap AFTER INSERT ON retrieval_chunk FOR EACH ROW
    WHEN (NEW.text ~ 'crate') EXECUTE FUNCTION trap()
"""
BOILER = "The boiler is serviced every March by Oliveira Heating."


class Serving(Installation):
    def begin(self):
        self.postgres = EmbeddedPostgres(self.home, settings.LASTRO_CACHE / "postgresql-18")
        self.serve()
        self.key = self.create_key()
        self.boiler = self.upload(self.key, BOILER)
        with self.postgres.connect() as connection:
            connection.execute(TRAP)

    @contextmanager
    def trap(self):
        with self.postgres.connect() as connection:
            connection.execute("SELECT pg_advisory_lock(7)")
            yield

    def is_trapped(self, document, attempt=1):
        waiting = "SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = 7 AND NOT granted"
        return self.attempts(document) == attempt and self.rows(waiting)

    def rows(self, query, *parameters):
        """None while the database is away."""
        with suppress(psycopg.OperationalError), self.postgres.connect() as connection:
            return connection.execute(query, parameters).fetchall()

    def attempts(self, document):
        return self.rows("SELECT attempts FROM retrieval_revision WHERE document_id = %s", document)[0][0]

    def database_processes(self):
        server = psutil.Process(int((self.postgres.data / "postmaster.pid").read_text().split()[0]))
        return [server, *server.children()]

    def victims(self, name):
        if name == "task":
            return [process for process in self.processes("worker") if not process.children()]
        if name == "postgres":
            return self.database_processes()[:1]
        if name == "everything":
            return self.processes() + self.database_processes()
        return self.processes(name)


def kill(processes):
    assert processes
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


@pytest.fixture(scope="module")
def lastro(tmp_path_factory):
    variables = {
        "LASTRO_MODEL_SOCKET": model_socket(),
        "LASTRO_METRICS_TOKEN": "scrape",
        "LASTRO_QUESTIONS_WAITING": "1",
    }
    with Serving(tmp_path_factory.mktemp("faults"), **variables) as installation:
        installation.begin()
        yield installation


def outcome(lastro, document):
    """Its status, and for each of its chunks the text, whether it answers and its first scores."""
    eventually(lambda: lastro.status_of(lastro.key, document) in ("ready", "failed"))
    chunks = lastro.rows(
        "SELECT text, published, (SELECT count(*) FROM trust_scorechange"
        "  WHERE chunk_id = chunk.id AND reason = 'ingested')"
        " FROM retrieval_chunk chunk WHERE document_id = %s",
        document,
    )
    return lastro.status_of(lastro.key, document), chunks


@pytest.mark.parametrize("victim", ["task", "worker", "web", "postgres", "everything"])
def test_every_accepted_document_becomes_ready_once_after_a_kill(lastro, victim):
    with lastro.trap():
        held, waiting = lastro.submit(lastro.key, HELD), lastro.submit(lastro.key, FREE)
        eventually(lambda: lastro.is_trapped(held))
        kill(lastro.victims(victim))
        if victim in ("postgres", "everything"):
            eventually(lambda: lastro.rows("SELECT FROM pg_locks WHERE objid = 7") in (None, []))
    if victim == "everything":
        eventually(lambda: not lastro.processes() and lastro.postgres.has_died())
        lastro.serve()
    assert outcome(lastro, held) == ("ready", [(HELD, True, 1)])
    assert outcome(lastro, waiting) == ("ready", [(FREE, True, 1)])
    assert lastro.attempts(held) > 1 or victim in ("web", "postgres")  # an outage is not the file's fault
    eventually(lambda: lastro.call("/healthz")[0] == 200)


def test_a_file_that_kills_its_worker_fails_alone(lastro):
    with lastro.trap():
        poison, innocent = lastro.submit(lastro.key, HELD), lastro.submit(lastro.key, FREE)
        eventually(lambda: lastro.status_of(lastro.key, innocent) == "ready")  # by the other process
        for attempt in range(1, MOST_ATTEMPTS + 1):
            eventually(lambda attempt=attempt: lastro.is_trapped(poison, attempt))
            kill(lastro.victims("task"))
        assert outcome(lastro, poison) == ("failed", [])
    assert "stopped the worker" in lastro.call(f"/api/v1/documents/{poison}", lastro.key)[1]
    assert outcome(lastro, innocent) == ("ready", [(FREE, True, 1)])
    assert lastro.attempts(innocent) == 1


def test_twenty_at_once_get_an_answer_or_are_told_when_to_return(lastro):
    def ask(number):
        body = {"question": f"Who services the boiler of hall {number}?", "stream": number % 2 == 0}
        return lastro.request("/api/v1/ask", lastro.key, body)

    with ThreadPoolExecutor(20) as people:
        replies = people.map(ask, range(20))
        assert lastro.call("/healthz")[0] == 200
        replies = list(replies)
    assert {status for status, *_ in replies} == {200, 503}
    assert all('"citations"' in text for status, text, _ in replies if status == 200)
    assert all(int(headers["Retry-After"]) > 0 for status, _, headers in replies if status == 503)
    assert ask(20)[0] == 200


def test_an_upload_and_its_task_share_an_id_in_a_log_that_holds_no_text(lastro):
    identifier = lastro.request("/api/v1/documents", lastro.key, {"text": "Quinces ripen."})[2][
        "X-Request-ID"
    ]

    def loggers():
        return {line["logger"] for line in lastro.log_lines() if line["correlationId"] == identifier}

    eventually(lambda: loggers() == {"lastro.request", "lastro.task"})
    assert not [word for word in ("Quinces", "crate", "boiler", lastro.key) if word in lastro.log.read_text()]
    assert 'route="/api/v1/documents",status="202"' in lastro.call("/metrics", "scrape")[1]


def contents(installation, key, document):
    def get(path, body=None):
        status, text = installation.call(f"/api/v1/{path}", key, body)
        assert status == 200, text
        return json.loads(text)

    [chunk] = get(f"documents/{document}/chunks")["results"]
    return {
        "documents": get("documents")["results"],
        "chunk": chunk,
        "history": get(f"chunks/{chunk['id']}/history"),
        "found": [hit["id"] for hit in get("search", {"query": "Who services the boiler?"})["results"]],
        "files": {path.name: path.read_bytes() for path in installation.home.glob("files/*/*")},
    }


def test_a_backup_made_while_serving_is_restored_while_serving(lastro, tmp_path):
    eventually(lambda: '"pending_links":0' in lastro.call("/api/v1/status", lastro.key)[1])
    before = contents(lastro, lastro.key, lastro.boiler)
    assert lastro.run("backup", tmp_path / "saved")[0] == 0
    lastro.upload(lastro.key, "The boiler was sold.")

    status, _, errors = lastro.run("restore", tmp_path / "saved")
    assert (status, "--overwrite" in errors) == (1, True)
    assert lastro.run("restore", tmp_path / "saved", "--overwrite")[0] == 0
    eventually(lambda: lastro.call("/healthz")[0] == 200)
    assert contents(lastro, lastro.key, lastro.boiler) == before
    lastro.upload(lastro.key, "Bicycles are parked behind the canteen.")
    status, output, _ = lastro.run("doctor")
    assert status == 0, output

    with Installation(tmp_path) as empty:
        assert empty.run("restore", tmp_path / "saved")[0] == 0
        assert {path.name: path.read_bytes() for path in empty.home.glob("files/*/*")} == before["files"]
        assert (empty.home / "secret_key").read_text() == (lastro.home / "secret_key").read_text()
