"""A chunk's score explained: its dimensions, and its history with a small chart."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Window
from django.db.models.functions import RowNumber
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from retrieval.models import Chunk
from trust.explanations import LABELS, REASONS, explain
from trust.formulas import Facts
from trust.models import ScoreChange
from trust.policy import Policy
from trust.scores import policy_for
from web.dashboards.charts import Axis, Series, line_chart

_SHORTEST_SPAN = timedelta(minutes=5)
_HISTORY_ROWS, _CHARTED_ROWS = 10, 400


def dimensions_of(site_id: int, chunks: Collection[Chunk]) -> dict[int, dict[str, Any]]:
    """Returns the context for pages/dimensions.html, by chunk id."""
    # A partial reader gets no history, which is of the score that full readers see.
    whole = [chunk.pk for chunk in chunks if not chunk.partial]
    changes = ScoreChange.objects.of_tenant(site_id).filter(chunk__in=whole).defer("breakdown")
    ranked = changes.annotate(age=Window(RowNumber(), partition_by="chunk", order_by="-pk"))
    latest: dict[int, list[ScoreChange]] = defaultdict(list)
    for change in ranked.filter(age__lte=_CHARTED_ROWS).order_by("-pk"):
        latest[change.chunk_id].append(change)
    policy = policy_for(site_id)
    return {chunk.pk: _dimensions(chunk, policy, latest[chunk.pk]) for chunk in chunks}


def _dimensions(chunk: Chunk, policy: Policy, changes: list[ScoreChange]) -> dict[str, Any]:
    explained = explain(Facts(**chunk.trust_inputs), policy)
    return {
        "dimensions": [
            (label, chunk.trust_breakdown[name], explained[name]) for name, label in LABELS.items()
        ],
        "chunk": chunk,
        "chart": history_chart(changes[::-1]),
        "history": [
            (change, REASONS.get(change.reason, change.reason.replace("_", " ")))
            for change in changes[:_HISTORY_ROWS]
        ],
    }


def history_chart(changes: Sequence[ScoreChange]) -> SafeString | None:
    """Charts the changes, given oldest first, as steps. Returns None if there are fewer than two."""
    if len(changes) < 2:
        return None
    start = changes[0].created_at
    end = max(timezone.now(), start + _SHORTEST_SPAN)
    moments = [*(change.created_at for change in changes), end]
    steps = [
        (moment.timestamp(), change.new_score)
        for place, change in enumerate(changes)
        for moment in moments[place : place + 2]
    ]
    shape = "H:i" if end - start < timedelta(days=1) else "j M"

    def write(timestamp: float) -> str:
        return date_format(timezone.localtime(datetime.fromtimestamp(timestamp, UTC)), shape)

    x, y = Axis("", start.timestamp(), end.timestamp(), write), Axis("", write="{:.1f}".format)
    return line_chart(_("Trust score over time"), x, y, [Series(_("Trust score"), steps)])
