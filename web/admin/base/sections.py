"""The admin's pages, grouped by what people come to do rather than by app."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Model
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Entry:
    model: type[Model]
    purpose: StrOrPromise
    when_empty: StrOrPromise = ""  # what to do next, on a list with no rows
    name: StrOrPromise = ""  # replaces the model's own name in the menu


@dataclass(frozen=True)
class Section:
    name: StrOrPromise
    entries: Sequence[Entry]


def arrange(menu: Sequence[Section], apps: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Regroups Django's list of the pages that a person may open. Those that the menu lacks come last."""
    pages = {page["model"]: page for app in apps for page in app["models"]}

    def listed(entry: Entry) -> dict[str, Any]:
        page = pages.pop(entry.model)
        return page | {"name": entry.name or page["name"], "purpose": entry.purpose}

    sections = [(each.name, [listed(e) for e in each.entries if e.model in pages]) for each in menu]
    sections.append((_("More"), list(pages.values())))
    return [{"name": name, "models": its_pages} for name, its_pages in sections if its_pages]


def entry_at(menu: Sequence[Section], url_name: str) -> Entry | None:
    """The entry that a route of the admin belongs to."""
    entries = (entry for section in menu for entry in section.entries)
    prefixes = {f"{each.model._meta.app_label}_{each.model._meta.model_name}_": each for each in entries}
    return next((entry for prefix, entry in prefixes.items() if url_name.startswith(prefix)), None)
