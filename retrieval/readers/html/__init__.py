"""Web pages and HTML mail: what a reader sees, without the site's navigation."""

import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime

from django.utils.translation import gettext as _
from selectolax.lexbor import LexborHTMLParser

from retrieval.readers import limits
from retrieval.readers.base import Block, Reading, Unreadable, decode, repaired
from retrieval.readers.html.forms import write_fields
from retrieval.readers.html.hidden import mark_struck_classes, tidy
from retrieval.readers.html.walk import Walk
from retrieval.readers.struck import standing

_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:[bh]r|img|input|meta|link|col|p|li|d[dt]|t[dhr]|option|a)\b)([a-z][a-z\d]*+)(?=[\s>])", re.I
)
_MOST_NESTING = 200_000_000  # the depths of all tags, added up


def read_html(data: bytes) -> Reading:
    limits.check_markup(len(data))
    limits.check_tags(data.count(b"<"))
    page = parsed(decode(data))
    blocks = _page_blocks(page, Walk(shows_addresses=True))
    title = page.css_first("head > title")
    heading = next((block.text for block in blocks if block.level == 1), "")
    return Reading(
        blocks,
        title=_meta(page, "og:title") or (tidy(repaired(title.text())) if title else "") or heading,
        author=_meta(page, "author", "dc.creator"),
        published_at=_date(page),
    )


def mail_blocks(html: str) -> list[Block]:
    """Leaves out every address, since those in mail mostly track who clicks."""
    return _page_blocks(parsed(html), Walk(shows_addresses=False))


def fragment_blocks(html: str) -> list[Block]:
    return _page_blocks(parsed(html), Walk(shows_addresses=True))


def parsed(html: str) -> LexborHTMLParser:
    """Refuses nesting that would keep the parser for minutes: it goes through the open tags at each tag."""
    opened: list[str] = []
    counts: Counter[str] = Counter()
    nesting, last = 0, 0
    for tag in _NESTING_TAG.finditer(html):
        nesting += len(opened) * html.count("<", last, tag.start())
        name, last = tag[2].lower(), tag.start()
        if not tag[1]:
            opened.append(name)
            counts[name] += 1
        elif counts[name]:
            while (inner := opened.pop()) != name:
                counts[inner] -= 1
            counts[name] -= 1
    if nesting + len(opened) * html.count("<", last) > _MOST_NESTING:
        raise Unreadable(
            _("The page has thousands of tags one inside another. Save it again from a browser.")
        )
    return LexborHTMLParser(html)


def _page_blocks(page: LexborHTMLParser, walk: Walk) -> list[Block]:
    mark_struck_classes(page)
    write_fields(page)
    return standing(walk.blocks_of(page.body)) if page.body else []


def _meta(page: LexborHTMLParser, *names: str) -> str:
    for name in names:
        if node := page.css_first(f'meta[name="{name}" i], meta[property="{name}" i]'):
            return tidy(repaired(node.attributes.get("content") or ""))
    return ""


def _date(page: LexborHTMLParser) -> datetime | None:
    stated = _meta(page, "article:modified_time", "article:published_time", "date", "dc.date")
    if not stated and (time := page.css_first("article header time[datetime]")):
        stated = time.attributes["datetime"] or ""
    with suppress(ValueError):
        date = datetime.fromisoformat(stated)
        return date if date.tzinfo else date.replace(tzinfo=UTC)
    return None
