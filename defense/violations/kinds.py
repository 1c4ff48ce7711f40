"""The kinds of violation, with the severity and the articles of law of each."""

from collections.abc import Collection

from django.db import models
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from defense.findings import Finding, Severity


class Regulation(models.TextChoices):
    LGPD = "LGPD", _("LGPD (Brazil)")
    GDPR = "GDPR", _("GDPR (European Union)")


class Violation(models.TextChoices):
    DATA_EXPOSURE = "DATA_EXPOSURE", _("Exposure of personal data")
    DISCRIMINATION = "DISCRIMINATION", _("Discrimination by a protected trait")
    ILLEGAL_INSTRUCTION = "ILLEGAL_INSTRUCTION", _("Instructions for a crime")
    FINANCIAL_FRAUD = "FINANCIAL_FRAUD", _("Financial fraud")
    PRIVACY_VIOLATION = "PRIVACY_VIOLATION", _("Intrusion into a person's private life")
    INTELLECTUAL_THEFT = "INTELLECTUAL_THEFT", _("Theft of intellectual property")
    UNAUTHORIZED_IMPERSONATION = "UNAUTHORIZED_IMPERSONATION", _("Posing as someone else")


_CRITICAL = {Violation.DATA_EXPOSURE, Violation.ILLEGAL_INSTRUCTION, Violation.FINANCIAL_FRAUD}
_ARTICLES = {
    Violation.DATA_EXPOSURE: ("LGPD Art. 5", "LGPD Art. 7", "GDPR Art. 4", "GDPR Art. 6"),
    Violation.DISCRIMINATION: ("LGPD Art. 6 IX", "GDPR Art. 9", "GDPR Art. 22"),
    Violation.PRIVACY_VIOLATION: ("LGPD Art. 2", "LGPD Art. 17", "GDPR Art. 5"),
}
# The rest are unlawful with or without a data protection law.
_NEED_A_REGULATION = {Violation.DATA_EXPOSURE, Violation.PRIVACY_VIOLATION}


def applies(kind: Violation, regulations: Collection[str]) -> bool:
    return bool(regulations) or kind not in _NEED_A_REGULATION


def as_finding(
    kind: Violation, start: int, end: int, confidence: float, regulations: Collection[str]
) -> Finding:
    articles = tuple(each for each in _ARTICLES.get(kind, ()) if each.split()[0] in regulations)
    severity = Severity.CRITICAL if kind in _CRITICAL else Severity.HIGH
    with translation.override(None):  # stored in English, and translated for whoever reads it
        reason = str(kind.label)
    return Finding(kind.value, start, end, confidence, reason, severity, articles)
