"""The types of personal data, and the canonical form of their values."""

import re
import unicodedata

from django.db import models
from django.utils.translation import gettext_lazy as _


class DataType(models.TextChoices):
    BR_CPF = "BR_CPF", _("CPF")
    BR_CNPJ = "BR_CNPJ", _("CNPJ")
    CREDIT_CARD = "CREDIT_CARD", _("Payment card number")
    IBAN_CODE = "IBAN_CODE", _("IBAN")
    US_SSN = "US_SSN", _("US Social Security number")
    PHONE_NUMBER = "PHONE_NUMBER", _("Phone number")
    EMAIL_ADDRESS = "EMAIL_ADDRESS", _("Email address")
    IP_ADDRESS = "IP_ADDRESS", _("IP address")


IDENTITY_AND_PAYMENT = frozenset({DataType.BR_CPF, DataType.CREDIT_CARD, DataType.IBAN_CODE, DataType.US_SSN})


def canonical(kind: str, value: str) -> str:
    """Returns a form that is the same however the value is punctuated."""
    value = unicodedata.normalize("NFKC", value).strip().lower()
    if kind in (DataType.EMAIL_ADDRESS, DataType.IP_ADDRESS):
        return value
    if kind == DataType.PHONE_NUMBER:
        return re.sub(r"\D", "", re.sub(r"^\+\s?(?:55|1)", "", value)).lstrip("0")
    return re.sub(r"[^a-z0-9]", "", value)
