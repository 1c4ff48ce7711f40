"""One round of a sync: add what is new or changed, then hide what is gone."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import filterfalse

from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from assistant.connectors.intake import Taker
from assistant.connectors.items import Item, Refused, Unreachable
from assistant.connectors.missing import missing_from, note_missing, purge, purge_overdue
from assistant.connectors.registry import CONNECTORS
from assistant.documents.locks import exclusively
from assistant.models import SyncSource
from tenancy.models import Notification
from tenancy.notifications import notify_administrators

logger = logging.getLogger(__name__)

UNREACHABLE = "Unreachable, so nothing was deleted."
_PROBLEMS_KEPT = 20


@dataclass
class Round:
    revisions: list[int] = field(default_factory=list)  # still to be processed
    deleted: int = 0
    problems: list[str] = field(default_factory=list)


def due_sources() -> list[SyncSource]:
    now = timezone.now()
    return [
        source
        for source in SyncSource.unscoped.all()
        if not source.tried_at or source.tried_at + timedelta(minutes=source.minutes) <= now
    ]


def follow(
    source: SyncSource, confirm_deletions: bool = False, after_item: Callable[[], None] = lambda: None
) -> Round:
    """Runs one sync round. It is safe to interrupt, since each item is recorded as it is accepted."""
    done, stored = Round(), SyncSource.objects.of_tenant(source.site_id).filter(pk=source.pk)
    with exclusively(f"sync {source.pk}") as alone:
        if not alone:
            return Round(problems=["It is already being synced."])
        stored.update(tried_at=timezone.now())
        try:
            with CONNECTORS[source.kind](**source.address) as items:
                _add_changed(source, items, done, after_item)
        except Unreachable as error:
            done.problems.insert(0, f"{UNREACHABLE} {error}")
            _tell_administrators(source)
        else:
            note_missing(source, {item.key for item in items})
            done.deleted = purge_overdue(source.site)
            if confirm_deletions:
                done.deleted += purge(source.site, missing_from(source), timezone.now())
            stored.update(reached_at=timezone.now())
        stored.update(problems="\n".join(done.problems[:_PROBLEMS_KEPT]))
    return done


def follow_if_due(source_id: int, after_item: Callable[[], None]) -> list[int]:
    """Syncs the source if it is due, logs new problems, and returns the ids of the revisions to process."""
    source = next((each for each in due_sources() if each.pk == source_id), None)
    if source is None:
        return []
    done = follow(source, after_item=after_item)
    for problem in done.problems[:_PROBLEMS_KEPT]:
        if problem not in source.problems:
            logger.warning("Sync %s of %s: %s", source.name, source.site, problem)
    return done.revisions


def _tell_administrators(source: SyncSource) -> None:
    """Tells them once for each outage, which is known by when the source was last reached."""
    occasion, path = f"{source.pk} {source.reached_at}", reverse("admin:index")
    notify_administrators(source.site_id, Notification.Kind.SOURCE_FAILED, path, occasion, name=source.name)


def _add_changed(source: SyncSource, items: list[Item], done: Round, after_item: Callable[[], None]) -> None:
    taker = Taker(source, {item.key for item in items})
    done.revisions = taker.revisions
    for item in filterfalse(taker.has_seen, items):
        try:
            taker.take(item)
        except Refused as error:
            done.problems.append(f"{item.key}: {error}")
        except ValidationError as error:
            done.problems.append(f"{item.key}: {' '.join(error.messages)}")
        after_item()
