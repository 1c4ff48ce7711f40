"""Each role as a command of its own, twice over, on an outside PostgreSQL and Redis."""

import json
import shutil
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from urllib.parse import quote

import psycopg
import pytest
from django.conf import settings

from config.runtime.postgres import EmbeddedPostgres, django_database
from tests.support.installation import Installation, eventually, free_port

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("redis-server"), reason="redis-server is not installed"),
]

SWEEP_SECONDS = settings.CELERY_BEAT_SCHEDULE["sweep"]["schedule"]


class Cluster(Installation):
    def start_redis(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.redis_port), "--save", ""]
        self.redis = subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL)
        self.started.append(self.redis)

    def begin(self):
        self.redis_port, self.ports = free_port(), [self.port, free_port()]
        self.environment["CELERY_BROKER_URL"] = f"redis://127.0.0.1:{self.redis_port}/0"
        self.start_redis()
        self.key = self.create_key()
        announcing = [self.start("models")]
        announcing += [self.start("web", "--port", port) for port in self.ports]
        self.beats = [self.start("beat"), self.start("beat")]
        self.start("worker")
        self.start("worker")
        for process in announcing:
            assert process.stdout.readline(), self.log.read_text()

    def rows(self, query):
        with psycopg.connect(self.environment["DATABASE_URL"]) as connection:
            return connection.execute(query).fetchall()

    def sweeps(self):
        ended = [
            line["timestamp"] for line in self.log_lines() if line.get("task") == "assistant.tasks.sweep"
        ]
        return [datetime.fromisoformat(each) for each in ended]

    def is_idle(self):
        return json.loads(self.call("/api/v1/status", self.key)[1]) == {"pending_jobs": 0, "pending_links": 0}


@pytest.fixture(scope="module")
def lastro(tmp_path_factory):
    """The outside PostgreSQL is another home's, which this one knows only by its address."""
    elsewhere = tmp_path_factory.mktemp("database")
    for folder in ("postgres", "run"):
        (elsewhere / folder).mkdir()
    variables = {
        "DATABASE_URL": f"postgres://lastro@{quote(django_database(elsewhere)['HOST'], safe='')}:5432/lastro",
        "LASTRO_LOG_LEVEL": "debug",
        "LASTRO_METRICS_TOKEN": "scrape",
        "LASTRO_WEB_PROCESSES": "2",
    }
    with (
        EmbeddedPostgres(elsewhere, settings.LASTRO_CACHE / "postgresql-18").running(),
        Cluster(tmp_path_factory.mktemp("roles"), **variables) as cluster,
    ):
        cluster.begin()
        yield cluster


def test_each_document_is_ingested_once_though_its_task_is_sent_twice(lastro):
    for number in range(8):
        lastro.submit(
            lastro.key, f"Locker {number} belongs to team {number + 20}.", port=lastro.ports[number % 2]
        )
    twice = (
        "from assistant.tasks import process_revision as task; [task.delay(n // 2 + 1) for n in range(16)]"
    )
    assert lastro.run("shell", "-c", twice)[0] == 0

    def runs():
        return Counter(
            line["ids"][0] for line in lastro.log_lines() if "process_revision" in line.get("task", "")
        )

    eventually(lambda: len(runs()) == 8 and min(runs().values()) >= 3 and lastro.is_idle())
    assert lastro.rows("SELECT status, attempts FROM retrieval_revision") == [("ready", 1)] * 8
    assert lastro.rows("SELECT count(*) FROM retrieval_chunk") == [(8,)]
    assert lastro.rows("SELECT count(*) FROM trust_scorechange WHERE reason = 'ingested'") == [(8,)]
    for port in lastro.ports:
        assert "team 23" in lastro.call("/api/v1/search", lastro.key, {"query": "Locker 3"}, port=port)[1]


def test_counts_hold_across_processes(lastro):
    key = lastro.create_key("rui")
    lastro.rows("DELETE FROM config_ratewindow RETURNING 1")
    with ThreadPoolExecutor(8) as callers:
        list(callers.map(lambda n: lastro.call("/v1/models", key, port=lastro.ports[n % 2]), range(40)))
    assert lastro.rows("SELECT count FROM config_ratewindow") == [(40,)]
    for port in lastro.ports * 3:
        assert 'route="/v1/models",status="200"} 20.0' in lastro.call("/metrics", "scrape", port=port)[1]


def test_one_of_two_schedulers_fires_and_another_takes_over(lastro):
    seen = len(lastro.sweeps())
    eventually(lambda: len(lastro.sweeps()) >= seen + 3)
    first, _, third = lastro.sweeps()[seen : seen + 3]
    assert (third - first).total_seconds() > SWEEP_SECONDS * 1.25  # two would send three in one period

    lastro.start("beat")
    for beat in lastro.beats:
        beat.kill()
    seen = len(lastro.sweeps())
    eventually(lambda: len(lastro.sweeps()) > seen + 1)


def test_an_upload_outlives_the_broker(lastro):
    lastro.redis.kill()
    lastro.redis.wait()
    document = lastro.submit(lastro.key, "The ferry leaves at noon.")
    assert 'lastro_up{service="broker"} 0.0' in lastro.call("/metrics", "scrape")[1]
    assert lastro.status_of(lastro.key, document) == "queued"
    lastro.start_redis()
    eventually(lambda: lastro.status_of(lastro.key, document) == "ready")
