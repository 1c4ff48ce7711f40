"""Finding personal data in text. Every pattern has a bounded length, so the time is linear in the text."""

import ipaddress
import re
from collections.abc import Callable, Collection, Iterator

from defense.findings import Finding, Severity
from defense.personal import check_digits
from defense.personal.kinds import IDENTITY_AND_PAYMENT, DataType
from defense.personal.labels import SOMETHING_ELSE, follows_name_of_card, is_version, label_of
from defense.personal.phones import phone_numbers

Spans = Iterator[tuple[int, int]]

# Word processors and PDFs alter spaces and hyphens. Each maps to one character, so offsets stay valid.
_PLAIN = str.maketrans(
    dict.fromkeys("\u00a0\u2007\u2009\u202f\u200b_", " ")
    | dict.fromkeys("\u00ad\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
)
_GAP = r"(?:\s?[./-]\s{0,2}|\s)?"  # a line may break inside a number
_START, _END = r"(?<![^\W_])(?<!\d[.-])", r"(?![^\W_]|[.-]\d)"
_AFTER_NAME = r"(?:(?<=cpf)|(?<=cnpj)|" + _START + ")"
_FLAGS = re.ASCII | re.IGNORECASE

_WRITTEN_CPF = re.compile(r"(?<!\d)\d{3}\.\d{3}\.\d{3}-\d\d(?!\d)")
_CPF = re.compile(
    rf"{_WRITTEN_CPF.pattern}|{_AFTER_NAME}\d{{3}}{_GAP}\d{{3}}{_GAP}\d{{3}}{_GAP}\d\d{_END}", _FLAGS
)
# A CPF without its leading zeros, which a spreadsheet drops when it takes the CPF for a number.
_SHORT_CPF = re.compile(rf"{_AFTER_NAME}(?:\d{{8,10}}|\d{{1,2}}\.\d{{3}}\.\d{{3}}-\d\d){_END}", _FLAGS)
_CNPJ = re.compile(
    rf"{_AFTER_NAME}(?:\d\d{_GAP}\d{{3}}{_GAP}\d{{3}}{_GAP}\d{{4}}{_GAP}"
    rf"|\w\w\.?\w{{3}}\.?\w{{3}}/?\w{{4}}-?)\d\d{_END}",
    _FLAGS,
)
# A lookahead, so that a number just before a card does not hide it.
_CARD = re.compile(
    rf"{_START}(?=(\d{{12,19}}|\d{{4}}[\s.-]{{1,3}}\d{{6}}[\s.-]{{1,3}}\d{{4,5}}"
    rf"|(?:\d{{4}}[\s.-]{{1,3}}){{3}}\d{{1,4}}){_END}([ -]\d{{3}}{_END})?)",
    _FLAGS,
)
_ISSUED_CARD = re.compile(r"(?:[456]\d|2[2-7]|3[58])\d{14}(?:\d{3})?|3[47]\d{13}|3[068]\d{12}")
_PAYMENT_RANGE = re.compile(r"[2-6]|1800")  # leaves out timestamps and most barcodes
_IBAN_START = re.compile(rf"{_START}([a-z]{{2}}) ?\d\d", _FLAGS)
_IBANS = {
    size: re.compile(rf"\w(?:[\s.-]?\w){{{size - 1}}}(?!\w)", _FLAGS)
    for size in set(check_digits.IBAN_LENGTHS.values())
}
_SSN = re.compile(rf"{_START}\d{{3}}([ .-]?)\d\d\1\d{{4}}{_END}", _FLAGS)
_EMAIL = re.compile(r"(?<![\w.%+-])\w[\w.%+'-]{0,63}@(?:[^\W_][\w-]{0,62}\.){1,8}[^\W\d_]{2,24}(?![^\W_])")
_IP = re.compile(
    r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)|(?<![\w:])[\da-f]{1,4}(?::[\da-f]{0,4}){2,7}(?<!:)(?!:?\w)",
    _FLAGS,
)
# Most text has nothing like a value, and is done with after this one scan.
_MAY_HAVE_VALUE = re.compile(
    r"\d(?:[\W_]{0,3}\d){6}|\d\.\d+\.\d+\.\d|[a-zA-Z]\d|\d[a-zA-Z]|[/-]\d\d\b|@|\w:[\w:]"
)


def find_personal_data(text: str, kinds: Collection[str] = tuple(DataType)) -> list[Finding]:
    """Returns findings in the text's order, never overlapping. `kinds` filters them but changes none."""
    return [
        Finding(
            kind.value,
            start,
            end,
            confidence=_FINDERS[kind][1],
            reason=str(kind.label),
            severity=Severity.CRITICAL if kind in IDENTITY_AND_PAYMENT else Severity.LOW,
        )
        for start, end, kind in spans_of(text, kinds)
    ]


def spans_of(text: str, kinds: Collection[str] = tuple(DataType)) -> list[tuple[int, int, DataType]]:
    if not kinds or not _MAY_HAVE_VALUE.search(text):
        return []
    plain, taken, spans = text.translate(_PLAIN), bytearray(len(text)), []
    last = max(map(list(_FINDERS).index, map(DataType, kinds)))
    for kind, (find, _) in list(_FINDERS.items())[: last + 1]:
        for start, end in find(text if kind == DataType.EMAIL_ADDRESS else plain):
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                spans.append((start, end, kind))
    return sorted(span for span in spans if span[2] in kinds)


def _bare(value: str) -> str:
    return re.sub(r"\W", "", value).upper()


def _cpfs(text: str) -> Spans:
    for match in _CPF.finditer(text):
        # One in a hundred numbers of this length passes the check by chance.
        if check_digits.is_cpf(_bare(match[0])) and (
            _WRITTEN_CPF.fullmatch(match[0]) or not _is_named_otherwise(text, match)
        ):
            yield match.span()
    for match in _SHORT_CPF.finditer(text):
        if (
            check_digits.is_cpf(_bare(match[0]).zfill(11))
            and label_of(text, *match.span()) == DataType.BR_CPF
        ):
            yield match.span()


def _is_named_otherwise(text: str, match: re.Match[str]) -> bool:
    label = label_of(text, *match.span())
    could_be_mobile = match[0].isdigit() and match[0][2] == "9"
    return label == SOMETHING_ELSE or (label == DataType.PHONE_NUMBER and could_be_mobile)


def _cnpjs(text: str) -> Spans:
    for match in _CNPJ.finditer(text):
        if check_digits.is_cnpj(_bare(match[0])) and (
            "/" in match[0] or label_of(text, *match.span()) not in (SOMETHING_ELSE, DataType.CREDIT_CARD)
        ):
            yield match.span()


def _cards(text: str) -> Spans:
    for match in _CARD.finditer(text):
        start = match.start()
        for end in (match.end(1), match.end(2)):
            digits = _bare(text[start:end]) if end > 0 else ""
            if not check_digits.passes_luhn(digits):
                continue
            label = label_of(text, start, end)
            named = label == DataType.CREDIT_CARD and (
                _PAYMENT_RANGE.match(digits) or follows_name_of_card(text, start)
            )
            if named or (
                label != SOMETHING_ELSE and _ISSUED_CARD.fullmatch(digits) and _stands_alone(text, start, end)
            ):
                yield start, end


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Whether the digits are not part of a longer run of groups, such as an invoice key or a row of years."""
    if text[start:end].isdigit():
        return True
    neighbours = text[max(start - 6, 0) : start] + "|" + text[end : end + 6]
    return not re.search(r"\b\d{4} \||\| \d{4}\b", neighbours)


def _ibans(text: str) -> Spans:
    for start in _IBAN_START.finditer(text):
        size = check_digits.IBAN_LENGTHS.get(start[1].upper())
        match = _IBANS[size].match(text, start.start()) if size else None
        if match and not re.search(r"[a-z]{5}", match[0]) and check_digits.is_iban(_bare(match[0])):
            yield match.span()


def _ssns(text: str) -> Spans:
    for match in _SSN.finditer(text):
        label = label_of(text, *match.span())
        if check_digits.is_ssn(_bare(match[0])) and (
            label == DataType.US_SSN or (match[1] == "-" and label != SOMETHING_ELSE)
        ):
            yield match.span()


def _emails(text: str) -> Spans:
    return (match.span() for match in _EMAIL.finditer(text if "@" in text else ""))


def _ip_addresses(text: str) -> Spans:
    for match in _IP.finditer(text):
        try:
            address = ipaddress.ip_address(match[0])
        except ValueError:
            continue
        names_nobody = address.is_loopback or address.is_unspecified or match[0].startswith("255.")
        if len(match[0]) <= 6 or names_nobody or (address.version == 4 and is_version(text, match.start())):
            continue
        if label_of(text, *match.span()) != SOMETHING_ELSE:
            yield match.span()


# Each kind's finder and confidence. Where two matches overlap, the kind listed first wins.
_FINDERS: dict[DataType, tuple[Callable[[str], Spans], float]] = {
    DataType.IBAN_CODE: (_ibans, 0.99),
    DataType.BR_CNPJ: (_cnpjs, 0.99),
    DataType.CREDIT_CARD: (_cards, 0.95),
    DataType.BR_CPF: (_cpfs, 0.99),
    DataType.US_SSN: (_ssns, 0.85),
    DataType.EMAIL_ADDRESS: (_emails, 0.99),
    DataType.IP_ADDRESS: (_ip_addresses, 0.9),
    DataType.PHONE_NUMBER: (phone_numbers, 0.8),
}
