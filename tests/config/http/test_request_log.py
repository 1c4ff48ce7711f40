import json
import logging
import subprocess
import sys
import uuid

import pytest
from django.db import IntegrityError
from prometheus_client.parser import text_string_to_metric_families

from assistant.ingest import submit, text_upload
from config.logs import JsonFormatter
from retrieval.documents import Declared
from verification.models import Answer

pytestmark = pytest.mark.any_model


@pytest.fixture
def lines(caplog):
    caplog.set_level(logging.INFO, "lastro")
    caplog.handler.setFormatter(JsonFormatter())
    return lambda: [json.loads(line) for line in caplog.text.splitlines()]


def test_a_request_is_logged_by_its_pattern_under_the_callers_id(client, lines):
    given = uuid.uuid4()
    response = client.get("/api/v1/chunks/7?q=secret", headers={"X-Request-ID": given.hex})
    [line] = lines()
    assert line["correlationId"] == response["X-Request-ID"] == str(given)
    assert (line["route"], line["status"]) == ("/api/v1/chunks/<int:id>", 401)
    assert uuid.UUID(client.get("/secret", headers={"X-Request-ID": "secret"})["X-Request-ID"])
    assert "secret" not in str(lines())


def test_a_rating_has_its_requests_id(owner):
    answer = Answer.unscoped.get(pk=owner.ask("Hello")["id"])
    body = {"organizationId": "ipe", "siteId": "matriz", "aiInteractionId": answer.pk, "rating": 1}
    response = owner.api.post("/api/ai/feedback", body, format="json")
    assert response.json()["correlationId"] == response["X-Request-ID"]


@pytest.mark.parametrize("kind", [ValueError, KeyError, IntegrityError])
def test_an_error_is_logged_without_what_it_quotes(kind, lines):
    try:
        raise kind("Failing row contains (the merger)")
    except kind as error:
        logging.getLogger("any").exception("Failed for ana@ipe.example: %s", error)
        logging.getLogger("celery.app.trace").exception("%(name)s: %(exc)s", {"name": "t", "exc": "merger"})
    assert "merger" not in str(lines())
    line = lines()[0]
    assert line["message"] == "Failed for <EMAIL_ADDRESS>: …"
    assert line["error"]["type"] == kind.__name__
    assert __file__ in line["error"]["stack"][0]


def test_metrics_need_their_token(client, owner, settings):
    def scrape(token):
        return client.get("/metrics", headers={"Authorization": f"Bearer {token}"})

    def value(name, **labels):
        samples = [s for family in text_string_to_metric_families(scrape("t").text) for s in family.samples]
        return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())

    assert scrape("").status_code == 401
    settings.LASTRO_METRICS_TOKEN = "t"
    assert {scrape(wrong).status_code for wrong in ("", "tt", "é", owner.key)} == {401}
    before = value("lastro_requests_total", route="/api/v1/status", status="200")
    owner.get("status")
    submit(owner.viewer, text_upload("The gate opens at six."), Declared(), queue=False)
    assert value("lastro_requests_total", route="/api/v1/status", status="200") == before + 1
    assert value("lastro_documents", status="queued") == value("lastro_up", service="database") == 1


@pytest.mark.slow
def test_the_deployment_check_is_clean_behind_a_tls_proxy(settings, monkeypatch):
    monkeypatch.setenv("LASTRO_ALLOWED_HOSTS", "lastro.example.com")
    monkeypatch.setenv("LASTRO_TRUSTED_ORIGINS", "https://lastro.example.com")
    command = [sys.executable, settings.BASE_DIR / "manage.py", "check", "--deploy", "--fail-level=WARNING"]
    checked = subprocess.run(command, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
