"""Proposed settings, and those in force, in words."""

from dataclasses import dataclass

from django.template.defaultfilters import floatformat
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assistant.answer.evidence.scope import PASSAGES
from feedback.adjustments import adjusted, threshold_in_force
from feedback.models import Adjustment
from feedback.proposals import better_passages, better_threshold, counted_alike
from web.dashboards.quality.activity import Activity
from web.dashboards.quality.findings import whole_percent

Setting = Adjustment.Setting


@dataclass(frozen=True)
class Proposal:
    setting: Setting
    value: float
    evidence: str

    @property
    def key(self) -> str:
        return f"{self.setting}:{self.value:g}"

    @property
    def headline(self) -> str:
        return setting_in_words(self.setting, self.value)


def proposals(activity: Activity) -> list[Proposal]:
    return [each for each in (_threshold(activity), _passages(activity)) if each]


def setting_in_words(setting: str, value: float) -> str:
    if setting == Setting.THRESHOLD:
        return _("Decline answers with a raw confidence under %s") % floatformat(value, 2)
    wording = ngettext(
        "Give the language model at most %d passage",
        "Give the language model at most %d passages",
        int(value),
    )
    return wording % value


def _threshold(activity: Activity) -> Proposal | None:
    current = 0 if activity.sample else threshold_in_force(activity.viewer.site_id)
    if not (better := better_threshold(counted_alike(activity.verdicts(), current), current)):
        return None
    evidence = _(
        "Of %(labels)d rated or reviewed answers, it would have kept back %(wrong)d bad ones "
        "and %(right)d good ones."
    )
    return Proposal(Setting.THRESHOLD, better.value, evidence % vars(better))


def _passages(activity: Activity) -> Proposal | None:
    accepted = None if activity.sample else adjusted(activity.viewer.site_id, Setting.PASSAGES)
    current = int(accepted or PASSAGES)
    if not (better := better_passages(activity.stating, current, PASSAGES)):
        return None
    evidence = _(
        "%(rate)s of %(total)d drafts from that many were rated up, against %(others_rate)s of %(others)d "
        "from %(current)d, at the same model and confidence. Harder questions may draw more passages, "
        "so watch the ratings afterwards."
    ) % {
        "rate": whole_percent(better.tally.positive_rate),
        "total": better.tally.total,
        "others_rate": whole_percent(better.others_rate),
        "others": better.others,
        "current": current,
    }
    return Proposal(Setting.PASSAGES, int(better.kind.value), evidence)
