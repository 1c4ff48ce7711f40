"""The YAML or TOML that opens a wiki's page: settings for the site, and a few facts about the page."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

import yaml

from retrieval.text.document_kinds import ARCHIVED, DRAFT
from tenancy import days

_FENCED = re.compile(r"\s*(---|\+\+\+)[ \t]*\n((?:.*\n)*?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_SETTING = re.compile(r"([\w.-]+) ?[:=](.*)")
_LONGEST = 50_000
# Names are compared in lower case, with letters only.
_UPDATED = re.compile(
    r"(?:last|date)?(?:mod|modified|updated?|reviewed|revision|atualizado)(?:at|on|em|date)?"
)
_DATES = ["date", "msdate", "data", "publishdate", "pubdate", "published", "created", "createdat"]
_TITLES = ["title", "titulo", "título"]
_AUTHORS = ["author", "authors", "autor", "autora", "autores"]
_SUMMARIES = ["description", "summary", "descricao", "descrição", "resumo"]
_USUAL = {*_DATES, *_TITLES, *_AUTHORS, *_SUMMARIES, "tags", "layout", "slug", "aliases", "status"}
_FEWEST_WORDS = 4


@dataclass(frozen=True)
class FrontMatter:
    end: int = 0  # where the page's text starts
    title: str = ""
    author: str = ""
    published_at: datetime | None = None
    summary: str = ""
    lines: list[str] = field(default_factory=list)  # for `Reading.front_matter`


def front_matter_of(text: str) -> FrontMatter:
    fenced = _FENCED.match(text[:_LONGEST])
    if not fenced:
        return FrontMatter()
    written = _parsed(fenced[2], is_toml=fenced[1] == "+++") or _line_by_line(fenced[2])
    settings = {re.sub(r"[\W_]", "", name.lower()): value for name, value in written.items()}
    # "Note: we close at five" between two rules is valid YAML too.
    is_usual = settings.keys() <= _USUAL or "title" in settings
    is_coded = any(re.fullmatch(r"[a-z_][\w.-]*", name) for name in written)
    is_coded &= bool(fenced[2].partition("\n")[0].strip() or settings.keys() & _USUAL)
    if not settings or not (is_usual or is_coded):
        return FrontMatter()
    published_at, lines = _date(settings)
    if status := _first(settings, ["status", "situacao", "situação"]):
        lines.append(f"status: {status}")
    flags = (name for name, value in settings.items() if _text(value).lower() == "true")
    lines += [f"{name}: true" for name in flags if re.search(f"{DRAFT}|{ARCHIVED}", name)]
    summary = _first(settings, _SUMMARIES)
    states = len(summary.split()) >= _FEWEST_WORDS and re.search(r"\d|[.!]$", summary)
    return FrontMatter(
        fenced.end(),
        title=_first(settings, _TITLES),
        author=_first(settings, _AUTHORS),
        published_at=published_at,
        summary=summary if states else "",
        lines=lines,
    )


class _Loader(yaml.BaseLoader):
    """Gives only strings, lists and mappings. An alias is empty, so that nothing can multiply."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            self.get_event()
            return yaml.ScalarNode("", "")
        return super().compose_node(parent, index)


def _parsed(source: str, is_toml: bool) -> dict[str, Any]:
    with suppress(yaml.YAMLError, ValueError, RecursionError):
        settings = tomllib.loads(source) if is_toml else _Loader(source).get_single_data()
        return settings if isinstance(settings, dict) else {}
    return {}


def _line_by_line(source: str) -> dict[str, Any]:
    """Settings with a slip that the parser refuses, such as a colon in a title."""
    lines = [_SETTING.fullmatch(line) for line in source.split("\n") if line[:1] not in " \t-#"]
    settings = {line[1]: line[2].strip(" \"'") for line in lines if line}
    return settings if all(lines) and settings.keys() & _USUAL else {}


def _first(settings: dict[str, Any], names: list[str]) -> str:
    return next(filter(None, (_text(settings.get(name)) for name in names)), "")


def _text(value: Any, key: str = "name") -> str:
    """A value, or a list of them, as text. `key` picks the value from a mapping."""
    listed = value if isinstance(value, list) else [value]
    values = [each.get(key) if isinstance(each, dict) else each for each in listed]
    return " ".join(", ".join(str(each) for each in values if isinstance(each, str | int | date)).split())


def _date(settings: dict[str, Any]) -> tuple[datetime | None, list[str]]:
    """The last update, or else the date. One that is not in ISO's order is left for the line to tell."""
    updates = sorted(filter(_UPDATED.fullmatch, settings), key=lambda name: "review" in name)
    for name in [*updates, *_DATES]:
        if re.search(r"\d", stated := _text(settings.get(name), "date")):
            day, label = _day(stated), "updated" if name in updates else "date"
            return day, [f"{label}: {day.date() if day else stated}"]
    return None, []


def _day(stated: str) -> datetime | None:
    with suppress(ValueError):
        year, month, day = map(int, re.split(r"[-/T ]", stated)[:3])
        if 1900 < year < 3000:
            return days.start_of(date(year, month, day))
    return None
