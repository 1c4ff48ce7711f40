"""Stored codes, in the reader's language."""

from django import template
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from defense.findings import Severity
from web.pages.highlights import VERDICTS

register = template.Library()

_SEVERITIES: dict[str, object] = {
    Severity.CRITICAL: pgettext_lazy("severity", "critical"),
    Severity.HIGH: pgettext_lazy("severity", "high"),
    Severity.MEDIUM: pgettext_lazy("severity", "medium"),
    Severity.LOW: pgettext_lazy("severity", "low"),
}
_JOBS = {
    "sweep": _("recover lost work"),
    "forget": _("forget expired sessions and counts"),
    "sync": _("sync folders and mailboxes"),
    "calibrate confidence": _("calibrate confidence"),
    "retention": _("delete expired conversations"),
    "purge": _("delete documents that are long missing"),
    "digest": _("send digests"),
    "rescore": _("rescore"),
    "calibrate trust": _("calibrate trust"),
}


@register.filter
def severity(code: str) -> str:
    return str(_SEVERITIES[code])


@register.filter
def verdict(code: str) -> str:
    return str(VERDICTS[code])


@register.filter
def flag_detail(detail: str) -> str:
    """Translates the reason in a flag's detail, which a guard stores in English as `KIND: reason`."""
    kind, colon, reason = detail.partition(": ")
    return kind + colon + gettext(reason)


@register.filter
def job_name(name: str) -> str:
    return str(_JOBS.get(name, name))
