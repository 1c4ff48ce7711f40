"""Web search through the operator's SearXNG. Only its snippets are read: no result page is fetched."""

import json
import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import httpx2
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

from inference.language.waits import waiting_outside

logger = logging.getLogger(__name__)

MOST_RESULTS = 10
MOST_REPLY_BYTES = 2 * 2**20
_LONGEST_TITLE = 500
_LONGEST_TEXT = 2000
# At the start of a word these choose SearXNG's engines, language and time-out, or ask for a redirect.
_OPERATORS = "!:<"
_CAUSES = {
    403: "it refuses the JSON format. Add `json` to `search.formats` in its settings.yml",
    429: "its limiter refused the request. Add this machine to `pass_ip` in its limiter.toml",
}
_validate_url = URLValidator(schemes=["http", "https"])


@dataclass(frozen=True)
class WebResult:
    url: str
    title: str
    text: str
    published_at: datetime | None


class _BadReply(Exception):
    pass


def search_web(query: str, language: str) -> list[WebResult]:
    """Returns results best first, or [] on any failure. The caller checks the site's `web_search` switch."""
    words = _plain(" ".join(word.lstrip(_OPERATORS) for word in _plain(query).split()))
    if not (settings.LASTRO_SEARXNG_URL and words):
        return []
    try:
        with waiting_outside():
            body = _request(words, language)
        rows = _rows(body)
    except (_BadReply, httpx2.HTTPError, httpx2.InvalidURL) as error:
        cause = error if isinstance(error, _BadReply) else f"{type(error).__name__}: {error}"
        logger.warning("The search at LASTRO_SEARXNG_URL failed: %s.", cause)
        return []
    results: dict[str, WebResult] = {}
    for result in filter(None, map(_result, rows)):
        results.setdefault(result.url, result)
    return list(results.values())[:MOST_RESULTS]


def _request(words: str, language: str) -> bytes:
    deadline = time.monotonic() + settings.LASTRO_SEARXNG_SECONDS
    with httpx2.stream(
        "POST",  # keeps the question out of access logs
        settings.LASTRO_SEARXNG_URL.rstrip("/").removesuffix("/search") + "/search",
        data={"q": words, "format": "json", "language": language or "all"},
        headers={"Accept-Encoding": "identity"},
        timeout=settings.LASTRO_SEARXNG_SECONDS,
        follow_redirects=False,
        trust_env=False,
    ) as response:
        status = response.status_code
        if 300 <= status < 400:
            raise _BadReply("it redirects. Set the variable to the final address")
        if status != 200:
            raise _BadReply(_CAUSES.get(status, f"it answered with status {status}"))
        body = bytearray()
        for part in response.iter_raw():
            body += part
            if len(body) > MOST_REPLY_BYTES:
                raise _BadReply(f"its reply is over {MOST_REPLY_BYTES // 2**20} MB")
            if time.monotonic() > deadline:
                raise _BadReply("its reply took longer than LASTRO_SEARXNG_SECONDS")
    return bytes(body)


def _rows(body: bytes) -> list[Any]:
    try:
        reply = json.loads(body)
    except (ValueError, RecursionError):
        raise _BadReply("its reply is not JSON") from None
    if not (isinstance(reply, dict) and isinstance(reply.get("results"), list)):
        raise _BadReply("its reply has no list of results")
    if not reply["results"] and (engines := reply.get("unresponsive_engines")):
        raise _BadReply(f"its engines did not answer: {engines!r:.300}")
    return reply["results"]


def _result(row: Any) -> WebResult | None:
    if not isinstance(row, dict):
        return None
    url, text = _plain(row.get("url")), _plain(row.get("content"))[:_LONGEST_TEXT]
    try:
        _validate_url(url)
    except ValidationError:
        return None
    title = _plain(row.get("title")) or url
    return WebResult(url, title[:_LONGEST_TITLE], text, _date(row.get("publishedDate"))) if text else None


def _plain(value: Any) -> str:
    """One line, without the characters that PostgreSQL or UTF-8 can't hold."""
    characters = value if isinstance(value, str) else ""
    return " ".join("".join(each for each in characters if each.isprintable() or each.isspace()).split())


def _date(value: Any) -> datetime | None:
    with suppress(TypeError, ValueError):
        moment = datetime.fromisoformat(value)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
