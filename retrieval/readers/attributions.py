"""The lines with which mail programs introduce an earlier message, in Portuguese and English."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from retrieval.text.document_kinds import QUOTED_MESSAGE
from retrieval.text.literals.dates import SHORT_MONTHS

_LONGEST = 400
_MOST_HEADER_LINES = 14
_WROTE = re.compile(r"(?:On|Em|No dia) (?P<said>.*\d.*) (?:wrote|escreveu) ?:", re.IGNORECASE)
_NAMED_WROTE = re.compile(r"(?P<who>[^<>]{1,80})<[^<>]+@[^<>]+> (?:wrote|escreveu)(?P<when>.{0,60}):")
_TIME = re.compile(
    r"\d{1,2}[:h]\d\d(?::\d\d)?(?:\s?[AP]M)?(?: (?:[+-]\d{4}|GMT\S*|BRT|UTC))?,?", re.IGNORECASE
)
DIVIDER = re.compile(
    rf"-{{2,}} ?(?:{QUOTED_MESSAGE}) ?-{{2,}}"
    r"|begin forwarded message:|início da mensagem (?:re)?encaminhada:",
    re.IGNORECASE,
)
_HEADER = re.compile(
    r"\*?(?:(?P<sender>from|de)|(?P<date>sent|date|data|enviad[oa](?: em)?)|(?P<subject>subject|assunto)"
    r"|to|para|cc|cco|bcc|reply-to|responder a) ?:\*? *(?P<value>.*)",
    re.IGNORECASE,
)
_MONTH = rf"(?P<month>{'|'.join(SHORT_MONTHS)})[a-zç]*\.?"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?P<day>\d\d?) (?:de )?{_MONTH},? (?:de )?(?P<year>\d{{4}})",
        rf"\b{_MONTH} (?P<day>\d\d?),? (?P<year>\d{{4}})",
        r"\b(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
    )
]
_DAY_FIRST = re.compile(r"\b(?P<day>\d\d?)/(?P<month>\d\d?)/(?P<year>\d{4})")


@dataclass(frozen=True)
class Attribution:
    length: int  # in lines
    sender: str = ""
    day: date | None = None


def attribution_at(lines: Sequence[str], start: int) -> Attribution | None:
    first = lines[start]
    if not first or len(first) > _LONGEST:
        return None
    if DIVIDER.fullmatch(first):
        return Attribution(1)
    if (header := _HEADER.fullmatch(first)) and header["sender"]:
        return _header_block(lines[start : start + _MOST_HEADER_LINES])
    if (named := _NAMED_WROTE.fullmatch(first)) and not _WROTE.fullmatch(first):
        return Attribution(1, display_name(named["who"]), _day(named["when"], False))
    for length in (1, 2, 3):  # it may have been wrapped
        joined = " ".join(lines[start : start + length])
        found = len(joined) <= _LONGEST and _WROTE.fullmatch(joined)
        if found and ("@" in joined or _TIME.search(joined)):
            *before, who = _TIME.split(found["said"])
            return Attribution(length, display_name(who) if before else "", _day(joined, first[0] != "O"))
        if lines[min(start + length, len(lines)) - 1].endswith((".", "!", "?", ":")):
            break
    return None


def display_name(sender: str) -> str:
    name = re.split(r"[<\[]", sender)[0].strip(" \"'*,")
    return name or sender.strip(" <>")


def _header_block(lines: Sequence[str]) -> Attribution | None:
    """Reads a block of mail headers. It needs a subject or an address, or an itinerary would pass for one."""
    values: dict[str, str] = {}
    length = 0
    for number, line in enumerate(lines):
        if header := _HEADER.fullmatch(line):
            name = next((name for name in ("sender", "date", "subject") if header[name]), "recipient")
            values.setdefault(name, header["value"][:_LONGEST])
            length = number + 1
        elif line and "@" not in line and ";" not in line:
            break
    if len(values) < 3 or not ("subject" in values or "@" in values["sender"]):
        return None
    in_portuguese = lines[0].lstrip("*")[0] in "Dd"
    return Attribution(length, display_name(values["sender"]), _day(values.get("date", ""), in_portuguese))


def _day(text: str, day_first: bool) -> date | None:
    """Finds a date in the text. An all-digit one such as 03/04/2024 is read only if `day_first` is set."""
    for pattern in [*_DATES, _DAY_FIRST] if day_first else _DATES:
        if found := pattern.search(text):
            month = found["month"].lower()
            number = int(month) if month.isdigit() else SHORT_MONTHS[month]
            try:
                return date(int(found["year"]), number, int(found["day"]))
            except ValueError:
                return None
    return None
