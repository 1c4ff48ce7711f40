"""A chunk's score over time, as a small chart."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from trust.models import ScoreChange
from web.dashboards.charts import Axis, Series, line_chart

_SHORTEST_SPAN = timedelta(minutes=5)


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
