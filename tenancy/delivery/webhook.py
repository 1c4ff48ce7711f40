"""Posting notifications to the operator's Slack or Teams channel, many in one message."""

import html
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import requests
from django.conf import settings
from django.utils import translation

from tenancy.delivery.wording import in_words
from tenancy.models import Outgoing

_SECONDS = 10

Lines = list[tuple[str, str]]  # each with its link


def send(rows: Sequence[Outgoing]) -> Iterator[tuple[Outgoing, str]]:
    """Yields each row, with the cause if the post failed."""
    body = (_for_teams if settings.LASTRO_WEBHOOK_FORMAT == "teams" else _for_slack)(_lines(rows))
    try:
        with requests.post(
            settings.LASTRO_WEBHOOK_URL, json=body, timeout=_SECONDS, allow_redirects=False, stream=True
        ) as response:
            error = "" if response.status_code < 300 else f"status {response.status_code}"
    except requests.RequestException as failure:
        error = type(failure).__name__  # its message has the address, which is a secret
    yield from ((row, error) for row in rows)


def _lines(rows: Sequence[Outgoing]) -> Lines:
    told = defaultdict(list)
    for row in sorted(rows, key=lambda each: each.pk):
        if notification := row.notification:
            with translation.override(row.user.language or settings.LANGUAGE_CODE):
                told[notification.site, in_words(notification), notification.path].append(row.user.shown_name)
    return [
        (f"{site.organization} · {site.name} · {', '.join(names)}: {said}", settings.LASTRO_URL + path)
        for (site, said, path), names in told.items()
    ]


def _for_slack(lines: Lines) -> dict[str, Any]:
    """Escaped, so that no name can mention the channel or pass for a link."""
    escaped = ([html.escape(part, quote=False) for part in line] for line in lines)
    return {"text": "\n".join(f"{said} <{link}>" for said, link in escaped), "unfurl_links": False}


def _for_teams(lines: Lines) -> dict[str, Any]:
    """An Adaptive Card. Unlike a TextBlock, a TextRun reads no Markdown."""
    blocks = [
        {
            "type": "RichTextBlock",
            "inlines": [
                {"type": "TextRun", "text": f"{said} "},
                {"type": "TextRun", "text": link, "selectAction": {"type": "Action.OpenUrl", "url": link}},
            ],
        }
        for said, link in lines
    ]
    card = {"type": "AdaptiveCard", "version": "1.2", "body": blocks}
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}
