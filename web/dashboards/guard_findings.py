"""The guards' findings by kind over time."""

from collections import Counter, defaultdict
from datetime import UTC, date, timedelta
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils.formats import date_format
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from defense.models import StoredFinding
from tenancy.days import start_of, today
from web.dashboards.charts import Axis, Series, line_chart, round_top

DAYS = 30
_MOST_LINES = 4
_LEAST_TOP = 5


def totals_by_kind(findings: QuerySet[StoredFinding]) -> list[dict[str, Any]]:
    counted = findings.values("kind").annotate(
        recent=Count("pk", filter=Q(created_at__gte=start_of(today() - timedelta(DAYS - 1)))),
        ever=Count("pk"),
        released=Count("released_at"),
    )
    return [dict(row) for row in counted.order_by("-recent", "kind")]


def findings_chart(findings: QuerySet[StoredFinding]) -> SafeString | None:
    """Charts the daily counts of the commonest kinds. Returns None if there are no recent findings."""
    last = today()
    recent = findings.filter(created_at__gte=start_of(last - timedelta(DAYS))).order_by()
    daily: dict[str, Counter[int]] = defaultdict(Counter)
    for kind, day, count in recent.values_list("kind", TruncDate("created_at", tzinfo=UTC)).annotate(
        count=Count("pk")
    ):
        daily[kind][day.toordinal()] = count
    if not daily:
        return None
    days = range(last.toordinal() - DAYS, last.toordinal() + 1)
    commonest = sorted(daily, key=lambda kind: (-daily[kind].total(), kind))[:_MOST_LINES]
    top = round_top(max(_LEAST_TOP, *(max(daily[kind].values()) for kind in commonest)))
    x = Axis("", days[0], days[-1], lambda day: date_format(date.fromordinal(round(day)), "j M"))
    y = Axis(_("Findings a day"), 0, top, "{:g}".format)
    series = [Series(kind, [(day, daily[kind][day]) for day in days]) for kind in commonest]
    return line_chart(_("Findings by kind over time"), x, y, series)
