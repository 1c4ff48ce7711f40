from datetime import UTC, datetime

import pytest

from config.checks import check_settings
from retrieval.web import MOST_REPLY_BYTES, MOST_RESULTS, WebResult, search_web
from tenancy.models import AuditEntry

pytestmark = pytest.mark.any_model

PAGE = "https://news.example.org/selic"


def test_results_come_from_the_snippets_and_no_page_is_fetched(searxng):
    searxng.add(f"{searxng.url}/page", "Selic", "A taxa  subiu\nem março.", "2026-03-18T10:00:00")
    searxng.add(PAGE, None, "Sem\x00 data\ud800.", "ontem")
    assert search_web("taxa & inflação?", "pt") == [
        WebResult(
            f"{searxng.url}/page", "Selic", "A taxa subiu em março.", datetime(2026, 3, 18, 10, tzinfo=UTC)
        ),
        WebResult(PAGE, PAGE, "Sem data.", None),
    ]
    assert searxng.requests == [
        {"path": "/search", "q": "taxa & inflação?", "format": "json", "language": "pt"}
    ]


def test_only_distinct_web_pages_with_text_are_kept(searxng):
    for url in ("javascript:alert(1)", "ftp://example.org/a", "//example.org", "http://[", None, PAGE, PAGE):
        searxng.add(url, "Title", "Text.")
    searxng.add(f"{PAGE}/empty", "Title", "")
    searxng.results.append("not a result")
    assert [result.url for result in search_web("selic", "pt")] == [PAGE]
    for number in range(MOST_RESULTS):
        searxng.add(f"{PAGE}/{number}", "Title", "Text.")
    assert len(search_web("selic", "pt")) == MOST_RESULTS


def test_a_question_cannot_use_searxngs_operators(searxng):
    search_web("!!g :fr <850 !images rate at 10:30!", "en")
    assert searxng.requests[0]["q"] == "g fr 850 images rate at 10:30!"


def test_nothing_is_sent_without_an_address_or_a_question(searxng, settings, caplog):
    assert search_web(" !! ", "en") == []
    settings.LASTRO_SEARXNG_URL = ""
    assert search_web("selic", "pt") == []
    assert (searxng.requests, caplog.text) == ([], "")


def test_json_switched_off_is_explained(searxng, caplog):
    searxng.formats = ["html"]
    assert search_web("salário", "pt") == []
    assert "search.formats" in caplog.text
    assert "salário" not in caplog.text


@pytest.mark.parametrize(
    ("cause", "reply"),
    {
        "redirects": (307, {"Location": "/elsewhere"}, b""),
        "limiter": (429, {}, b""),
        "status 500": (500, {}, b""),
        "not JSON": (200, {}, b"<html>"),
        "no list": (200, {}, b'{"results": 3}'),
        "CAPTCHA": (200, {}, b'{"results": [], "unresponsive_engines": [["brave", "CAPTCHA"]]}'),
        "over 2 MB": (200, {}, b" " * (MOST_REPLY_BYTES + 1)),
    }.items(),
)
def test_a_bad_reply_gives_nothing_and_logs_its_cause(searxng, caplog, cause, reply):
    searxng.forced = reply
    assert search_web("selic", "pt") == []
    assert cause in caplog.text
    assert len(searxng.requests) == 1


def test_a_server_that_hangs_is_given_up(searxng, settings, caplog):
    settings.LASTRO_SEARXNG_SECONDS = 0.05
    searxng.answering.clear()
    assert search_web("selic", "pt") == []
    assert "Timeout" in caplog.text


def test_an_address_without_a_scheme_fails_the_check(settings):
    settings.LASTRO_SEARXNG_URL = "searxng:8080"
    assert [error.id for error in check_settings()] == ["lastro.E030"]


def test_a_sites_admin_turns_it_on_and_cannot_change_the_slug(site, owner):
    assert not site.web_search
    owner.browser.post(
        f"/admin/tenancy/site/{site.pk}/change/",
        {"web_search": "on", "name": "Sede", "slug": "x", "date_order": "language"},
    )
    site.refresh_from_db()
    assert (site.web_search, site.name, site.slug) == (True, "Sede", "matriz")
    entry = AuditEntry.objects.of_tenant(site.pk).get(action="site_changed")
    assert (entry.user, entry.details["web_search"]) == (owner.user, True)
