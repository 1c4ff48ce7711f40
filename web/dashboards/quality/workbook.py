"""The dashboard as a spreadsheet, made from the very figures that the page is given."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpResponse
from django.utils.translation import gettext as _

from defense.policy import rules_for
from tenancy import days
from tenancy.models import Site
from web.dashboards.quality.activity import Activity
from web.dashboards.quality.charts import Share
from web.dashboards.spreadsheets import Money, Percent, Row, workbook_download


def quality_workbook(activity: Activity, figures: dict[str, Any]) -> HttpResponse:
    site = Site.objects.get(pk=activity.viewer.site_id)
    share = [_("Count"), _("Out of"), _("Share"), _("Interval, from"), _("Interval, to")]
    reasons = [
        (_("Why people rated down"), figures["complaints"]),
        (_("Why people rated up"), figures["praise"]),
    ]
    sheets: dict[str, list[Row]] = {
        _("Summary"): list(_summary(site, activity, figures, share)),
        _("By day"): [
            [_("Day (UTC)"), _("Rated down"), _("Rated up"), *share[1:]],
            *(
                [day["date"], day["tally"].negative, *_cells(day["share"])]
                for day in figures["timeline"]["days"]
            ),
        ],
        _("By kind of answer"): [
            [_("By"), _("Value"), _("Rated up"), *share[1:]],
            *_grouped(figures["breakdowns"]),
        ],
        _("Reasons"): [[_("Rating"), _("Reason"), *share], *_grouped(reasons)],
        _("Findings"): [
            [_("Finding"), _("Evidence"), _("Advice")],
            *([each.headline, each.evidence, each.advice] for each in figures["findings"]),
            *([each.headline, each.evidence, _("Proposed settings")] for each in figures["proposals"]),
        ],
        _("Knowledge gaps"): [
            [_("Subject"), _("Times"), _("Declined"), _("Rated down"), _("Other ways to ask it")],
            *_gaps(activity, figures["gaps"]),
        ],
    }
    name = "-".join(["quality", site.slug, *["sample"] * activity.sample, str(days.today())])
    return workbook_download(f"{name}.xlsx", sheets)


def _summary(site: Site, activity: Activity, figures: dict[str, Any], share: list[str]) -> Iterator[Row]:
    totals = figures["totals"]
    yield [_("Answer quality"), *share]
    yield [_("Rated up"), *_cells(figures["rated_up"])]
    yield [_("Questions"), totals["questions"]]
    yield [_("Declined"), *_cells(figures["declined"])]
    yield [_("Language-model cost"), Money(totals["cost"])]
    yield [_("Tokens"), totals["tokens"]]
    yield []
    yield [_("Site"), f"{site.organization} · {site.name}"]
    yield [_("First day"), activity.start.date()]
    yield [_("Last day"), days.today()]
    yield [_("Intervals"), "95%"]
    if activity.sample:
        yield [_("Sample activity."), _("Every question, rating and cost here is simulated.")]


def _grouped(groups: list[tuple[str, list[Share]]]) -> Iterator[Row]:
    return ([caption, share.label, *_cells(share)] for caption, shares in groups for share in shares)


def _cells(share: Share) -> Row:
    """Like the page, it gives no share of too few. Each is rounded as there, so that the two agree."""
    if not share.enough:
        return [share.count, share.of, _("too few to tell")]
    shown = (share.percent, share.low, share.high)
    return [share.count, share.of, *(Percent(int(each.removesuffix("%")) / 100) for each in shown)]


def _gaps(activity: Activity, gaps: list[Any]) -> Iterator[Row]:
    mask = rules_for(activity.viewer).mask
    for gap in gaps:
        first, *others = (mask(each.text) for each in gap.wordings[:10])
        yield [first, gap.asked, gap.declined, gap.rated_down, "\n".join(others)]
