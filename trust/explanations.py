"""Each dimension in a sentence or two, with its inputs."""

from django.template.defaultfilters import floatformat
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
REASONS = {
    "ingested": gettext_lazy("first scored"),
    "validation": gettext_lazy("validated"),
    "correction": gettext_lazy("someone corrected it"),
    "corrected": gettext_lazy("written as a correction"),
    "correction_rejected": gettext_lazy("a correction was rejected"),
    "correction_undone": gettext_lazy("a correction was undone"),
    "described": gettext_lazy("its document's description changed"),
    "used_in_decision": gettext_lazy("used in a decision"),
    "ignored": gettext_lazy("marked as not useful"),
    "feedback_withdrawn": gettext_lazy("feedback was withdrawn"),
    "used": gettext_lazy("its use changed"),
    "daily": gettext_lazy("daily update"),
    "aged": gettext_lazy("it grew older"),
    "new_version": gettext_lazy("its document has a new version"),
    "settings_changed": gettext_lazy("the weights or tables changed"),
    "calibrated": gettext_lazy("scores were calibrated"),
    "directory": gettext_lazy("the directory of people changed"),
    "ontology": gettext_lazy("the ontology changed"),
    "linked": gettext_lazy("another source confirms or contradicts it"),
    "linked_source_changed": gettext_lazy("a source that it is linked to changed or was deleted"),
    "conflict_settled": gettext_lazy("staff settled a conflict"),
    "conflict_reopened": gettext_lazy("staff reopened a conflict"),
    "rescored": gettext_lazy("scored again by command"),
}
TOPICS = {
    "financial": gettext_lazy("financial"),
    "product": gettext_lazy("product"),
    "process": gettext_lazy("process"),
    "history": gettext_lazy("history"),
}
_EXTRACTION = {
    "written": gettext_lazy("Clean text written by a person, read whole."),
    "transcript": gettext_lazy("A transcript of speech, in which a word or a figure may be misheard."),
    "quoted": gettext_lazy("Quoted or forwarded in an email, so it may have been cut or changed."),
    "slides": gettext_lazy("Text from slides, without their pictures and layout."),
    "layout": gettext_lazy("From a PDF page whose columns or tables were inferred from the spacing."),
    "ocr": gettext_lazy("Recognized from a scanned page, so a letter or digit may be wrong."),
}


def explain(facts: Facts, policy: Policy) -> dict[str, str]:
    return {
        "source_authority": _authority(facts, policy),
        "extraction_quality": str(_EXTRACTION[facts.extraction_method]),
        "semantic_consistency": _consistency(facts),
        "corroboration": _corroboration(facts),
        "temporal_relevance": _freshness(facts, policy),
        "access_control": _access(facts),
        "human_feedback": f"{_feedback(facts)} {_correction(facts)}".strip(),
        "usage_patterns": _usage(facts),
    }


def _authority(facts: Facts, policy: Policy) -> str:
    if facts.extraction_method == "quoted":
        return _("Quoted or forwarded in an email, so it counts as a colleague's word, whoever is named.")
    if formulas.is_provisional(facts):
        return _("A draft or an archived copy, so it has half the authority of a current document.")
    if formulas.granted_authority(facts, policy) < formulas.declared_authority(facts, policy):
        return _("Added by a member, so it counts as a colleague's word until an expert or staff add it.")
    source_type, channel = formulas.origin(facts)
    text = _("Type: %(type)s (%(type_value)s). Channel: %(channel)s (%(channel_value)s).") % {
        "type": SourceType(source_type).label,
        "type_value": floatformat(policy.type_authority[source_type], 2),
        "channel": Channel(channel).label,
        "channel_value": floatformat(policy.channel_authority[channel], 2),
    }
    if source_type == "official" and not facts.source_type:
        text += " " + _("Minutes and policies count as official.")
    elif not (facts.source_type or facts.channel):
        text += " " + _("Neither was declared, so these are the defaults.")
    if facts.author_role == "chief_executive":
        text += " " + _("Its author is the chief executive.")
    elif facts.author_role == "executive":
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
    if facts.partial_access:
        return _("Counted as one source: other sources would reveal what is masked.")
    if facts.superseded:
        return _("A later source of at least the same authority says otherwise.")
    if facts.in_conflict:
        return _("Another source contradicts it, and staff have not settled which is right.")
    return ngettext(
        "%(count)d source states this: no independent one confirms it.",
        "%(count)d independent sources state this.",
        facts.sources,
    ) % {"count": facts.sources}


def _freshness(facts: Facts, policy: Policy) -> str:
    if formulas.counts_as_fresh(facts):
        return _("Validated in the last 30 days, so it counts as fresh.")
    if facts.extraction_method == "quoted" and not facts.own_date:
        return _("The email that quotes it gives no date for it, so it counts as old.")
    topic = TOPICS.get(facts.topic, facts.topic)
    text = _("Age in days: %(age)d. On its topic (%(topic)s), freshness falls to 37%% in %(decay)d days.") % {
        "age": max(facts.age_days, 0),
        "topic": topic if facts.own_topic else _("%s, inferred") % topic,
        "decay": formulas.decay_days(facts, policy),
    }
    undated = _("It has no date of its own, so it starts at half and ages from its upload.")
    return text if facts.own_date else f"{text} {undated}"


def _access(facts: Facts) -> str:
    if facts.partial_access:
        return _("You have partial access: figures and personal data are masked.")
    return _("You may read all of it.")


def _feedback(facts: Facts) -> str:
    if not facts.total_feedback:
        return _("Neutral: nobody has validated or corrected it.")
    return _("People's feedback weighs %(positive)s in favour and %(negative)s against.") % {
        "positive": floatformat(facts.positive_feedback, 1),
        "negative": floatformat(facts.total_feedback - facts.positive_feedback, 1),
    }


def _correction(facts: Facts) -> str:
    if facts.corrected:
        return _("It was corrected, so its score is held at no more than %s.") % floatformat(
            formulas.CORRECTED_CAP
        )
    if facts.offset is not None:
        return _("It is a correction, so its score started at %s.") % floatformat(formulas.CORRECTED_START)
    return ""


def _usage(facts: Facts) -> str:
    if not facts.retrievals:
        return _("Neutral: it had not been retrieved when it was scored.")
    return _("Retrievals: %(retrievals)d. Read, opened, followed up or shared: %(engaged)d.") % {
        "retrievals": facts.retrievals,
        "engaged": facts.engagements,
    }
