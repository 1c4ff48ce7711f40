"""Differences between kinds of answer, in words, each with what to do about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.text import get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext, pgettext_lazy

from feedback.counts import Cell
from feedback.differences import Difference, Kind, differences, lookalikes
from verification.models import OFFICIAL, QUOTED, Answer, CostState
from web.dashboards.quality.activity import RECENT_DAYS

LEVEL_NAMES = {
    "high": pgettext_lazy("confidence or relevance", "high"),
    "medium": pgettext_lazy("confidence or relevance", "medium"),
    "low": pgettext_lazy("confidence or relevance", "low"),
}

_ADVICE = {
    "model": gettext_lazy("Weigh what this way of answering saves against the ratings that it loses."),
    "provider": gettext_lazy("Try the same questions with another provider."),
    "cost_state": gettext_lazy("See whether the budget runs short before the month ends."),
    "confidence_level": gettext_lazy(
        "Decline the doubtful answers with a threshold, or hold them for review."
    ),
    "passages_used": gettext_lazy("See whether another number of passages is proposed."),
    "similarity_level": gettext_lazy("The documents may not cover these questions: see the knowledge gaps."),
    "fallback_used": gettext_lazy("Look in the log for why the first model fails."),
    "status": gettext_lazy("Add documents on the parts that go unanswered."),
    "recent": gettext_lazy("Look at what changed: documents, models or settings."),
}


@dataclass(frozen=True)
class Finding:
    worse: bool
    headline: str
    evidence: str
    advice: str


def findings(cells: Sequence[Cell]) -> list[Finding]:
    return [_in_words(each, lookalikes(cells, each.kind)) for each in differences(cells)]


def whole_percent(share: float) -> str:
    return f"{share:.0%}"


def _in_words(difference: Difference, alike: list[Kind]) -> Finding:
    worse = difference.size < 0
    values = {
        "which": _which(difference.kind),
        # Computed from the rounded rates, so that the reader's own subtraction agrees.
        "points": abs(round(difference.tally.positive_rate * 100) - round(difference.others_rate * 100)),
        "rate": whole_percent(difference.tally.positive_rate),
        "total": difference.tally.total,
        "others_rate": whole_percent(difference.others_rate),
        "others": difference.others,
        "alike": get_text_list([_which(kind) for kind in alike], _("and")),
    }
    if worse:
        headline = _("Answers %(which)s are rated %(points)d points lower")
    else:
        headline = _("Answers %(which)s are rated %(points)d points higher")
    if difference.held_equal:
        evidence = _(
            "%(rate)s of %(total)d were rated up, against %(others_rate)s of %(others)d others, "
            "allowing for the findings above."
        )
    else:
        evidence = _("%(rate)s of %(total)d were rated up, against %(others_rate)s of %(others)d others.")
    if alike:
        evidence += " " + _("They are mostly the same answers as those %(alike)s, which may be the cause.")
    advice = str(_ADVICE[difference.kind.trait]) if worse else ""
    return Finding(worse, headline % values, evidence % values, advice)


def _which(kind: Kind) -> str:
    """Describes a kind of answer in a phrase that follows "Answers", such as "of low confidence"."""
    match kind.trait, kind.value:
        case "model", model if model == OFFICIAL:
            return _("kept by staff")
        case "model", model:
            return _("quoted from the sources") if model == QUOTED else _("written by %s") % model
        case "provider", provider:
            return _("from the provider %s") % provider
        case "cost_state", str(state):
            return _("given in the cost state “%s”") % CostState(state).label
        case "confidence_level", str(level):
            return _("of %s confidence") % LEVEL_NAMES[level]
        case "similarity_level", str(level):
            return _("from passages of %s relevance") % LEVEL_NAMES[level]
        case "passages_used", int(number):
            return ngettext("drawn from %d passage", "drawn from %d passages", number) % number
        case "fallback_used", used:
            return _("given by a fallback") if used else _("given with no fallback")
        case "status", status:
            return _("to part of a question") if status == Answer.Status.PARTIAL else _("to a whole question")
    return (
        _("rated in the last %d days") if kind.value else _("rated before the last %d days")
    ) % RECENT_DAYS
