"""Each dimension in a sentence or two, with its inputs."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from retrieval.models import Channel, SourceType
from trust import formulas
from trust.formulas import Facts
from trust.policy import Policy

LABELS = {
    "source_authority": gettext_lazy("Source"),
    "extraction_quality": gettext_lazy("Extraction"),
    "semantic_consistency": gettext_lazy("Vocabulary"),
    "corroboration": gettext_lazy("Corroboration"),
    "temporal_relevance": gettext_lazy("Freshness"),
    "access_control": gettext_lazy("Access"),
    "human_feedback": gettext_lazy("Feedback"),
    "usage_patterns": gettext_lazy("Use"),
}
_EXTRACTION = {"written": gettext_lazy("Clean text written by a person, read whole.")}


def explain(facts: Facts, policy: Policy) -> dict[str, str]:
    return {
        "source_authority": _authority(facts, policy),
        "extraction_quality": str(_EXTRACTION[facts.extraction_method]),
        "semantic_consistency": _consistency(facts),
        "corroboration": _corroboration(facts),
        "temporal_relevance": _freshness(facts, policy),
        "access_control": _access(facts),
        "human_feedback": _feedback(facts),
        "usage_patterns": _usage(facts),
    }


def _authority(facts: Facts, policy: Policy) -> str:
    if formulas.source_authority(facts, policy) < formulas.declared_authority(facts, policy):
        return _("Added by a member, so it counts as a colleague's word until an expert or staff add it.")
    source_type, channel = formulas.origin(facts)
    text = _("Type: %(type)s (%(type_value).2f). Channel: %(channel)s (%(channel_value).2f).") % {
        "type": SourceType(source_type).label,
        "type_value": policy.type_authority[source_type],
        "channel": Channel(channel).label,
        "channel_value": policy.channel_authority[channel],
    }
    if not (facts.source_type or facts.channel):
        text += " " + _("Neither was declared, so these are the defaults.")
    if facts.author_role in ("chief_executive", "executive"):
        text += " " + _("Its author is an executive.")
    return text


def _consistency(facts: Facts) -> str:
    if not facts.ontology_on:
        return _("Neutral: the organization's ontology is not switched on.")
    if not facts.terms:
        return _("Neutral: it has no acronyms or domain names to check.")
    return _(
        "%(matched)d of its %(terms)d terms match the organization's ontology; "
        "%(doubtful)d are undefined acronyms or ambiguous."
    ) % {"matched": facts.matched_terms, "terms": facts.terms, "doubtful": facts.doubtful_terms}


def _corroboration(facts: Facts) -> str:
    if facts.in_conflict:
        return _("Another source contradicts it, and staff have not settled which is right.")
    return ngettext(
        "%(count)d source states this: no independent one confirms it.",
        "%(count)d independent sources state this.",
        facts.sources,
    ) % {"count": facts.sources}


def _freshness(facts: Facts, policy: Policy) -> str:
    if facts.recently_validated:
        return _("Validated in the last 30 days, so it counts as fresh.")
    text = _("Age in days: %(age)d. On its topic (%(topic)s), trust falls to 37%% in %(decay)d days.") % {
        "age": max(facts.age_days, 0),
        "topic": facts.topic,
        "decay": formulas.decay_days(facts, policy),
    }
    return (
        text if facts.own_date else text + " " + _("It has no date of its own, so its upload date is used.")
    )


def _access(facts: Facts) -> str:
    if facts.partial_access:
        return _("You have partial access: figures and personal data are masked.")
    return _("You may read all of it.")


def _feedback(facts: Facts) -> str:
    if not facts.total_feedback:
        return _("Neutral: nobody has validated or corrected it.")
    return _("People's feedback weighs %(positive).1f in favour and %(negative).1f against.") % {
        "positive": facts.positive_feedback,
        "negative": facts.total_feedback - facts.positive_feedback,
    }


def _usage(facts: Facts) -> str:
    if not facts.retrievals:
        return _("Neutral: it had not been retrieved when it was scored.")
    return _("Retrievals: %(retrievals)d. Read, opened, followed up or shared: %(engaged)d.") % {
        "retrievals": facts.retrievals,
        "engaged": facts.engagements,
    }
